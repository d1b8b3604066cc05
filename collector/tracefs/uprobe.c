#include "collector/tracefs/uprobe.h"

#include <tracefs.h>

#include "collector/tracefs/control_file.h"
#include "common/base/mem.h"

static int read_format(const char *group, struct uprobe_event *event, struct error *err)
{
	AUTO(mem) char *file = control_file_of_event(group, event->name, "format");
	AUTO(mem) char *format = tracefs_instance_file_read(NULL, file, NULL);
	const char *id = format ? strstr(format, "\nID: ") : NULL;

	if (!id)
		return error_errno(err, "cannot read the format of %s", event->name);
	event->id = strtoul(id + strlen("\nID: "), NULL, 10);
	buffer_add_text(&event->format, format);
	return 0;
}

/* The first point makes the event, and the kernel adds later ones to it. */
static int define_point(const struct uprobe *uprobe, enum uprobe_side side, int fd,
			const struct uprobe_point *point, const struct signature *signature,
			struct error *err)
{
	AUTO(buffer) struct buffer line = { 0 };
	bool is_return_probe = side == UPROBE_RETURN && !point->roles;

	/* The kernel splits a definition at spaces, which the binary's own path may hold. */
	buffer_printf(&line, "%c:%s/%s /proc/self/fd/%d:0x%llx ", is_return_probe ? 'r' : 'p',
		      uprobe->group, uprobe->events[side].name, fd,
		      (unsigned long long)point->offset);
	uprobe_add_fetches(&line, side, point, signature);

	int rc = control_file_append(NULL, "uprobe_events", buffer_text(&line))
			 ? 0
			 : error_errno(err, "the kernel refused the probe");

	if (rc == -EINVAL && point->roles)
		return error_remedy(err, rc, "probes on return instructions need Linux 5.4");
	return rc;
}

int uprobe_define(struct uprobe *uprobe, const char *group, const struct uprobe_function *function,
		  const struct signature *signature, struct error *err)
{
	*uprobe = (struct uprobe){ .group = mem_string(group) };
	if (!tracefs_file_exists(NULL, (char[]){ "uprobe_events" })) {
		error_describe(err, false, "this kernel has no uprobes");
		return error_remedy(err, -ENOTSUP, "use one built with CONFIG_UPROBE_EVENTS");
	}
	for (size_t side = 0; side < UPROBE_SIDES; side++)
		uprobe->events[side].name =
			uprobe_event_name(group, side, function->symbol, function->serial);

	int rc = define_point(uprobe, UPROBE_ENTRY, function->fd, &function->entry, signature, err);

	if (rc == 0 && !function->sites.count)
		rc = define_point(uprobe, UPROBE_RETURN, function->fd, &function->entry, signature,
				  err);
	for (size_t i = 0; i < function->sites.count && rc == 0; i++)
		rc = define_point(uprobe, UPROBE_RETURN, function->fd, &function->sites.items[i],
				  signature, err);
	for (size_t side = 0; side < UPROBE_SIDES && rc == 0; side++)
		rc = read_format(group, &uprobe->events[side], err);
	return rc;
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
	AUTO(mem)
	char *file =
		control_file_of_event(uprobe->group, uprobe->events[UPROBE_ENTRY].name, "filter");

	if (!control_file_replace(instance, file, filter))
		return error_errno(err, "the kernel refused the filter %s", filter);
	return 0;
}

int uprobe_set_enabled(struct uprobe *uprobe, struct tracefs_instance *instance,
		       enum uprobe_side side, bool on, struct error *err)
{
	struct uprobe_event *event = &uprobe->events[side];
	AUTO(mem) char *file = control_file_of_event(uprobe->group, event->name, "enable");

	if (event->is_on != on && !control_file_replace(instance, file, on ? "1" : "0"))
		return error_errno(err, "the kernel cannot turn the probe %s", on ? "on" : "off");
	event->is_on = on;
	return 0;
}

char *uprobe_read_profile(void)
{
	return tracefs_instance_file_read(NULL, "uprobe_profile", NULL);
}

/* A line is "  PATH NAME HITS", and each site has one. */
int64_t uprobe_hits(const struct uprobe *uprobe, const char *profile)
{
	int64_t most = 0;

	for (size_t side = 0; side < UPROBE_SIDES; side++) {
		AUTO(mem) char *word = mem_printf(" %s ", uprobe->events[side].name);

		for (const char *at = profile; (at = strstr(at, word)); at++) {
			int64_t hits = strtoll(at + strlen(word), NULL, 10);

			most = MAX(most, hits);
		}
	}
	return most;
}

/* A line is "p:GROUP/EVENT ...", and "-:GROUP/EVENT" removes all of the event's lines. */
int uprobe_remove_group(const char *group, struct error *err)
{
	AUTO(mem) char *all = tracefs_instance_file_read(NULL, "uprobe_events", NULL);
	AUTO(mem) char *start = mem_printf(":%s/", group);
	int rc = 0;

	for (const char *at = all; at && (at = strstr(at, start)); at++) {
		AUTO(mem) char *line = mem_printf("-%.*s", (int)strcspn(at, " \n"), at);

		/* ENOENT: an earlier line took it, or the watchdog and a new start are both at
		 * work. */
		if (!control_file_append(NULL, "uprobe_events", line) && errno != ENOENT)
			rc = error_errno(err, "cannot remove the uprobes of the group %s", group);
	}
	return rc;
}
