/* Writes events as the JSON Lines that jsonl/source.h reads back. */
#pragma once

#include "analyzer/ingest/event.h"
#include "common/base/buffer.h"

/* Appends `{"v":1,"seq":SEQUENCE,"type":"TYPE"`, for the caller to go on and close. */
void jsonl_begin_line(struct buffer *out, int64_t sequence, const char *type);

/* Appends the event's line. It depends on no other line, so lines can be filtered freely. */
void jsonl_add_event(struct buffer *out, int64_t sequence, const struct event *event);
