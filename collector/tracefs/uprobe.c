#include "collector/tracefs/uprobe.h"

#include <tracefs.h>

#include "common/base/mem.h"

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
	AUTO(buffer) struct buffer fetches = { 0 };
	struct uprobe_event *event = &uprobe->events[side];

	event->name = uprobe_event_name(uprobe->group, side, site->symbol, site->serial);
	uprobe_add_fetches(&fetches, side, signature);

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
