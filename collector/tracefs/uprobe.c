#include "collector/tracefs/uprobe.h"

#include <ctype.h>
#include <inttypes.h>
#include <tracefs.h>

#include "common/base/mem.h"

/* The kernel takes names of up to 63 bytes. */
#define MAX_NAME_PART 32

/* Where a calling convention has the return address and the integer arguments, on entry. */
static const struct convention {
	const char *return_address;
	const char *args[SIGNATURE_MAX_ARGS];
	uint32_t popped;
} convention =
#ifdef __aarch64__
	{ "%lr", { "%x0", "%x1", "%x2", "%x3", "%x4", "%x5", "%x6", "%x7" }, 0 };
#else
	{ "$stack0", { "%di", "%si", "%dx", "%cx", "%r8", "%r9", "$stack1", "$stack2" }, 8 };
#endif

uint32_t uprobe_popped_bytes(void)
{
	return convention.popped;
}

static void add_identifier(struct buffer *out, const char *text)
{
	for (size_t i = 0; text[i] && i < MAX_NAME_PART; i++)
		buffer_add_char(out, isascii(text[i]) && isalnum(text[i]) ? text[i] : '_');
}

/* FNV-1a: it keeps apart the names that add_identifier() would make alike. */
static uint32_t hash_name(const char *name)
{
	uint32_t hash = 2166136261U;

	for (; *name; name++)
		hash = (hash ^ (unsigned char)*name) * 16777619U;
	return hash;
}

char *uprobe_group_name(const char *instance_name)
{
	struct buffer name = { 0 };

	add_identifier(&name, instance_name);
	buffer_printf(&name, "_%08" PRIx32, hash_name(instance_name));
	return buffer_take(&name);
}

static void add_fetch(struct buffer *out, const char *name, const char *place, enum value_type type)
{
	static const char *const kernel_types[] = {
		[VALUE_INT] = "s32",   [VALUE_UINT] = "u32", [VALUE_LONG] = "s64",
		[VALUE_ULONG] = "u64", [VALUE_PTR] = "x64",
	};

	if (type == VALUE_STR)
		buffer_printf(out, " %s=+0(%s):string %s_at=%s:x64", name, place, name, place);
	else if (type != VALUE_VOID)
		buffer_printf(out, " %s=%s:%s", name, place, kernel_types[type]);
}

static void add_fetches(struct buffer *out, enum uprobe_side side,
			const struct signature *signature)
{
	buffer_add_text(out, "sp=%sp:x64");
	if (side == UPROBE_RETURN) {
		add_fetch(out, "result", "$retval", signature->result);
		return;
	}
	add_fetch(out, "from", convention.return_address, VALUE_PTR);
	for (size_t i = 0; i < signature->arg_count; i++) {
		AUTO(mem) char *name = mem_printf("arg%zu", i + 1);

		add_fetch(out, name, convention.args[i], signature->args[i]);
	}
}

static int read_format(const char *group, struct uprobe_event *event, struct error *err)
{
	AUTO(mem) char *format = tracefs_event_file_read(NULL, group, event->name, "format", NULL);
	const char *id = format ? strstr(format, "\nID: ") : NULL;

	if (!id)
		return error_errno(err, "cannot read the format of %s", event->name);
	event->id = strtoul(id + strlen("\nID: "), NULL, 10);
	buffer_add_text(&event->format, format);
	return 0;
}

static int define_event(struct uprobe *uprobe, enum uprobe_side side,
			const struct uprobe_site *site, const struct signature *signature,
			struct error *err)
{
	/* The kernel splits a definition at spaces, which the binary's own path may hold. */
	AUTO(mem) char *path = mem_printf("/proc/self/fd/%d", site->fd);
	AUTO(buffer) struct buffer fetches = { 0 }, name = { 0 };
	struct uprobe_event *event = &uprobe->events[side];

	/* uprobe_profile leaves the group out, so the name has the group's hash. */
	buffer_add_text(&name, side == UPROBE_ENTRY ? "call_" : "return_");
	add_identifier(&name, site->symbol);
	buffer_printf(&name, "%s_%u", strrchr(uprobe->group, '_'), site->serial);
	event->name = buffer_take(&name);
	add_fetches(&fetches, side, signature);

	struct tracefs_dynevent *definition =
		(side == UPROBE_ENTRY ? tracefs_uprobe_alloc : tracefs_uretprobe_alloc)(
			uprobe->group, event->name, path, site->offset, buffer_text(&fetches));
	int rc = definition && tracefs_dynevent_create(definition) == 0
			 ? 0
			 : error_errno(err, "the kernel refused the probe");

	tracefs_dynevent_free(definition);
	return rc < 0 ? rc : read_format(uprobe->group, event, err);
}

int uprobe_define(struct uprobe *uprobe, const char *group, const struct uprobe_site *site,
		  const struct signature *signature, struct error *err)
{
	*uprobe = (struct uprobe){ .group = mem_string(group) };
	if (!tracefs_file_exists(NULL, "uprobe_events")) {
		error_describe(err, false, "this kernel has no uprobes");
		return error_remedy(err, -ENOTSUP, "use one built with CONFIG_UPROBE_EVENTS");
	}
	int rc = define_event(uprobe, UPROBE_ENTRY, site, signature, err);

	return rc < 0 ? rc : define_event(uprobe, UPROBE_RETURN, site, signature, err);
}

void uprobe_cleanup(struct uprobe *uprobe)
{
	free(uprobe->group);
	for (size_t side = 0; side < UPROBE_SIDES; side++) {
		free(uprobe->events[side].name);
		buffer_cleanup(&uprobe->events[side].format);
	}
}

int uprobe_filter(const struct uprobe *uprobe, struct tracefs_instance *instance,
		  const char *filter, struct error *err)
{
	if (tracefs_event_file_write(instance, uprobe->group, uprobe->events[UPROBE_ENTRY].name,
				     "filter", filter) < 0)
		return error_errno(err, "the kernel refused the filter %s", filter);
	return 0;
}

int uprobe_set_enabled(struct uprobe *uprobe, struct tracefs_instance *instance,
		       enum uprobe_side side, bool on, struct error *err)
{
	struct uprobe_event *event = &uprobe->events[side];

	if (event->is_on != on && tracefs_event_file_write(instance, uprobe->group, event->name,
							   "enable", on ? "1" : "0") < 0)
		return error_errno(err, "the kernel cannot turn the probe %s", on ? "on" : "off");
	event->is_on = on;
	return 0;
}

char *uprobe_read_profile(void)
{
	return tracefs_instance_file_read(NULL, "uprobe_profile", NULL);
}

/* A line is "  PATH NAME HITS". */
int64_t uprobe_hits(const struct uprobe *uprobe, const char *profile)
{
	AUTO(mem) char *word = mem_printf(" %s ", uprobe->events[UPROBE_ENTRY].name);
	const char *found = strstr(profile, word);

	return found ? strtoll(found + strlen(word), NULL, 10) : 0;
}

int uprobe_remove_group(const char *group, struct error *err)
{
	struct tracefs_dynevent **all = tracefs_dynevent_get_all(
		TRACEFS_DYNEVENT_UPROBE | TRACEFS_DYNEVENT_URETPROBE, group);
	int rc = 0;

	/* ENOENT: the watchdog and a new start may both be at work. */
	for (struct tracefs_dynevent **one = all; one && *one; one++)
		if (tracefs_dynevent_destroy(*one, false) < 0 && errno != ENOENT)
			rc = error_errno(err, "cannot remove the uprobes of the group %s", group);
	tracefs_dynevent_list_free(all);
	return rc;
}
