/* Every live stretch at some chunks' starts, so that a window need not read what precedes it. */
#pragma once

#include "analyzer/derive/focus.h"
#include "analyzer/timeline/codec.h"

struct keyframe {
	int64_t number; /* of the chunk that follows it */
	change_list live;
};

void keyframe_cleanup(struct keyframe *keyframe);
/* The last one before the focus's window. If there is none, `out` stays zeroed: the beginning. */
int keyframe_find(struct store *store, const struct focus *focus, struct keyframe *out,
		  struct error *err);
int keyframes_write(struct store *store, const struct focus *focus, struct error *err);
