/* Reads a sample's "frames": an array of objects, or by hand, of functions' names. */
#pragma once

#include <json-c/json.h>

#include "analyzer/ingest/event.h"
#include "common/base/array.h"
#include "common/base/buffer.h"
#include "common/base/error.h"

/* A zeroed one is ready. */
struct frame_decoder {
	ARRAY(struct event_frame) frames;
	struct buffer bytes;
};

void frame_decoder_cleanup(struct frame_decoder *decoder);

/* Sets the sample's frames, which the decoder holds until the next call. */
int frames_decode(struct frame_decoder *decoder, struct json_object *array,
		  struct event_sample *sample, struct error *err);
