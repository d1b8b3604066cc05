/* Turns one parsed line into an event, and fills in what a hand-written line leaves out. */
#pragma once

#include <json-c/json.h>

#include "analyzer/ingest/jsonl/fields.h"
#include "analyzer/ingest/jsonl/frames.h"
#include "common/base/array.h"
#include "common/base/buffer.h"
#include "common/base/cpulist.h"
#include "common/base/error.h"

/* A zeroed one is at the start of a file. */
struct line_decoder {
	struct event event;
	int64_t ts;
	struct cpulist switched;
	int32_t on_cpu[MAX_CPUS]; /* for the CPUs in `switched` */
	struct buffer bytes[JSONL_MAX_FIELDS];
	ARRAY(struct slice) frames;
	struct frame_decoder user_frames;
};

void line_decoder_cleanup(struct line_decoder *decoder);

/* Sets decoder->event, which borrows from `line`. */
int line_decode(struct line_decoder *decoder, enum event_type type, struct json_object *line,
		struct error *err);
