/*
 * The kernel's side of one traced function: an entry event and a return event. Their definitions
 * are global, and belong to a group that is named after the instance that uses them.
 */
#pragma once

#include <stdint.h>

#include "collector/tracefs/uprobe_definition.h"
#include "common/base/array.h"
#include "common/base/error.h"

struct tracefs_instance;

struct uprobe {
	char *group;
	struct uprobe_event {
		char *name; /* unique on this machine */
		uint16_t id;
		bool is_on;
		struct buffer format;
	} events[UPROBE_SIDES];
};

struct uprobe_function {
	int fd; /* the binary */
	const char *symbol;
	unsigned serial; /* tells apart the functions of one group */
	struct uprobe_point entry;
	ARRAY(struct uprobe_point) sites; /* of the return event; with none, it is a return probe */
};

/* Defines both events, turned off. They stay defined until uprobe_remove_group(). */
int uprobe_define(struct uprobe *uprobe, const char *group, const struct uprobe_function *function,
		  const struct signature *signature, struct error *err);
void uprobe_cleanup(struct uprobe *uprobe);

/* Only entries that pass `filter`, a tracefs filter, are stored. */
int uprobe_filter(const struct uprobe *uprobe, struct tracefs_instance *instance,
		  const char *filter, struct error *err);
int uprobe_set_enabled(struct uprobe *uprobe, struct tracefs_instance *instance,
		       enum uprobe_side side, bool on, struct error *err);

/* The text of uprobe_profile, which the caller frees, or NULL. */
char *uprobe_read_profile(void);
/* How often any process has hit the busiest of the function's probes, stored or not. */
int64_t uprobe_hits(const struct uprobe *uprobe, const char *profile);

/* Deletes the group's definitions. No instance may have them turned on. */
int uprobe_remove_group(const char *group, struct error *err);
