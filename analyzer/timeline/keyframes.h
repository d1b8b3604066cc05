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
	int64_t ts;	/* of the last change before that */
	change_list live;
};

void keyframe_cleanup(struct keyframe *keyframe);
/* Finds the last keyframe before `ts`. If there is none, `out` stays zeroed: chunk 0. */
int keyframe_find(struct store *store, const struct window *window, int64_t ts,
		  struct keyframe *out, struct error *err);
/* Likewise, the first keyframe after the start of chunk `number`, which is at `ts` or later. */
int keyframe_find_next(struct store *store, const struct window *window, int64_t ts, int64_t number,
		       struct keyframe *out, struct error *err);
/* Writes the recording's keyframes, unless it has them or the database is temporary. */
int keyframes_write(struct store *store, const struct window *window, struct error *err);
/*
 * The same in a transaction of its own, unless the database is read-only. A failure is not
 * reported: without keyframes a walk gives the same steps, only more slowly.
 */
void keyframes_ensure(struct store *store, const struct window *window);
