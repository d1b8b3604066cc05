#include "analyzer/ingest/text/rejects.h"

#include <inttypes.h>

#include "analyzer/ingest/text/pattern.h"
#include "common/base/text.h"
#include "common/base/units.h"

#define EXCERPT_BYTES 60

static const struct {
	const char *anomaly, *fault, *remedy;
} reasons[REJECT_REASON_COUNT] = {
	[REJECT_UNREADABLE] = { "unreadable_line", "could not be read",
				"Mend or remove such lines, or load the binary trace if there is "
				"one." },
	[REJECT_TOO_LONG] = { "overlong_line", "went over the limit of 64 KB",
			      "Shorten or remove such lines." },
	[REJECT_TOO_LATE] = { "out_of_order_line", "came too far out of time order",
			      "Sort the lines by time, or split the file if it joins several "
			      "traces." },
};

void rejects_cleanup(struct rejects *rejects)
{
	for (size_t i = 0; i < REJECT_REASON_COUNT; i++)
		buffer_cleanup(&rejects->examples[i]);
}

void rejects_add(struct rejects *rejects, enum reject_reason reason, int64_t line_number,
		 struct slice line)
{
	struct buffer *examples = &rejects->examples[reason];

	if (rejects->count[reason]++ >= REJECTS_SHOWN)
		return;
	line = slice_skip_blanks(line);
	buffer_printf(examples, "%sline %" PRId64 " \"", examples->size ? ", " : "", line_number);
	text_add_printable(examples, (struct slice){ line.data, MIN(line.size, EXCERPT_BYTES) });
	buffer_add_text(examples, line.size > EXCERPT_BYTES ? "...\"" : "\"");
}

void rejects_report(const struct rejects *rejects, struct reorder_buffer *reorder)
{
	for (size_t i = 0; i < REJECT_REASON_COUNT; i++) {
		AUTO(buffer) struct buffer text = { 0 };
		int64_t count = rejects->count[i];

		if (!count)
			continue;
		buffer_printf(&text, "%s line%s %s and %s left out: %s%s. %s",
			      units_count(count).text, count == 1 ? "" : "s", reasons[i].fault,
			      count == 1 ? "was" : "were", buffer_text(&rejects->examples[i]),
			      count > REJECTS_SHOWN ? " and more" : "", reasons[i].remedy);
		reorder_buffer_add_count(reorder, EVENT_ANOMALY, slice_of(reasons[i].anomaly),
					 count);
		reorder_buffer_add_warning(reorder, buffer_slice(&text));
	}
}
