/* The part of a line after the event's name, in each way that tools print it. */
#pragma once

#include "analyzer/ingest/reorder_buffer.h"

enum body_shape {
	BODY_FIELDS,	/* one line, unless a name in it holds a newline */
	BODY_FREE_TEXT, /* any following line that is no event belongs to it */
	BODY_FRAMES,	/* a function on each following line */
};

struct body_kind {
	const char *name;
	enum event_type type;
	enum body_shape shape;
	/*
	 * Sets the payload, which borrows from `body`; NULL if there is none. A switch's state is
	 * left in slot->state_code, for task_state.h.
	 */
	bool (*parse)(struct slice body, struct reorder_slot *slot);
};

/* Never NULL: an event that the model has no use for is an EVENT_OTHER. */
const struct body_kind *body_kind_of(struct slice event_name);

/*
 * Whether `line` is a frame of a stack, as ftrace or perf prints one. *function is empty for a
 * frame with no name or outside the kernel.
 */
bool body_parse_frame(struct slice line, struct slice *function);
