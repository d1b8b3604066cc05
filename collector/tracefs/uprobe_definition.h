/* The words of a line in uprobe_events: the group, the event's name, and the values to fetch. */
#pragma once

#include <stdint.h>

#include "common/base/buffer.h"
#include "common/callspec/signature.h"

enum uprobe_side {
	UPROBE_ENTRY,
	UPROBE_RETURN,
	UPROBE_SIDES,
};

/* The group of an instance's events. The caller frees it. */
char *uprobe_group_name(const char *instance_name);
/* A name that is unique on this machine if `serial` is unique in the group. The caller frees it. */
char *uprobe_event_name(const char *group, enum uprobe_side side, const char *symbol,
			unsigned serial);
/* Appends the fetch arguments for the fields that common/tracefile/probe_note.h describes. */
void uprobe_add_fetches(struct buffer *out, enum uprobe_side side,
			const struct signature *signature);
/* What returning from a function adds to the stack pointer. */
uint32_t uprobe_popped_bytes(void);
