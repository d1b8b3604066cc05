/* The words of a line in uprobe_events: the group, the event's name, and the values to fetch. */
#pragma once

#include <stdint.h>

#include "common/base/buffer.h"
#include "common/callspec/signature.h"
#include "common/symbols/machine_code.h"

enum uprobe_side {
	UPROBE_ENTRY,
	UPROBE_RETURN,
	UPROBE_SIDES,
};

/* One place of an event. */
struct uprobe_point {
	uint64_t offset; /* in the file */
	unsigned roles;	 /* enum site_role; 0 for an entry, and for the kernel's return probe */
	uint64_t target; /* of a jump */
	bool is_go;
	struct register_store store; /* with SITE_STORE */
};

/* The group of an instance's events. The caller frees it. */
char *uprobe_group_name(const char *instance_name);
/* A name that is unique on this machine if `serial` is unique in the group. The caller frees it. */
char *uprobe_event_name(const char *group, enum uprobe_side side, const char *symbol,
			unsigned serial);
/* Appends the fetch arguments for the fields that common/tracefile/probe_note.h describes. */
void uprobe_add_fetches(struct buffer *out, enum uprobe_side side, const struct uprobe_point *point,
			const struct signature *signature);
/* What returning from a function adds to the stack pointer. */
uint32_t uprobe_popped_bytes(void);
