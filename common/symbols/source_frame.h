/* A function, and the place in the source that it has reached. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/base/array.h"

struct source_frame {
	char *function, *file; /* either may be NULL */
	int32_t line;	       /* 0 if not known */
	bool is_inlined;
};

typedef ARRAY(struct source_frame) source_frame_list;

static inline void source_frames_cleanup(source_frame_list *frames)
{
	ARRAY_EACH(frame, *frames) {
		free(frame->function);
		free(frame->file);
	}
	free(frames->items);
}
