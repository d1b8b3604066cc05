/* The live view for pipes and logs. */
#pragma once

#include "analyzer/live/frame.h"
#include "analyzer/render/output.h"

/* Appends or prints one line of JSON. It has the execs, exits and slow calls of that second alone.
 */
void stream_add_frame(struct buffer *line, const struct monitor *monitor,
		      const struct frame *frame);
void stream_print_frame(FILE *stream, const struct monitor *monitor, const struct frame *frame);
/* Prints the event as one line of text or of JSON. */
void stream_print_event(FILE *stream, enum format format, const struct monitor *monitor,
			const struct live_event *live_event);
