/*
 * Reads a timeline's changes backward, from about `ts` to the recording's start. They are not
 * clipped to the window, and some are later than `ts`.
 */
#pragma once

#include "analyzer/model/change.h"
#include "analyzer/store/store.h"
#include "analyzer/timeline/window.h"

struct rewind;

int rewind_open(struct store *store, struct window window, int64_t ts, struct rewind **out,
		struct error *err);
void rewind_free(struct rewind *rewind);
DEFINE_AUTO(rewind)

/* Like walk_next(). Each batch is earlier than the one before, but is itself in time order. */
int rewind_next(struct rewind *rewind, const struct change **changes, struct error *err);
