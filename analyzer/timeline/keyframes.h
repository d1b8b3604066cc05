/*
 * A keyframe holds the state of every live thread and CPU at the start of a chunk. A walk begins at
 * the last keyframe before its window, and so need not read the chunks before that.
 */
#pragma once

#include "analyzer/store/store.h"
#include "analyzer/timeline/codec.h"
#include "analyzer/timeline/window.h"

struct keyframe {
	int64_t number; /* of the chunk that follows it */
	change_list live;
};

void keyframe_cleanup(struct keyframe *keyframe);
/* The last one before the window. If there is none, `out` stays zeroed: the beginning. */
int keyframe_find(struct store *store, const struct window *window, struct keyframe *out,
		  struct error *err);
/*
 * Writes the recording's keyframes, unless it has them or the database is temporary or read-only.
 * A failure is not reported: without keyframes a window is slower, but no less right.
 */
void keyframes_ensure(struct store *store, const struct window *window);
