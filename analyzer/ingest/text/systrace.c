#include "analyzer/ingest/text/systrace.h"

#include <strings.h>

#include "analyzer/ingest/text/columns.h"
#include "analyzer/ingest/text/pattern.h"
#include "common/base/compiler.h"

/* The first pages held the trace in a JavaScript string. */
#define OLD_OPENING "var linuxPerfData = \"\\"
#define OLD_CLOSING "\\n\";"

bool systrace_begins(struct slice line)
{
	static const char *const openings[] = { "<!doctype html", "<html", "<columns", "<script",
						"<!--" };

	line = slice_skip_blanks(line);
	for (size_t i = 0; i < LENGTH_OF(openings); i++) {
		size_t size = strlen(openings[i]);

		if (line.size >= size && strncasecmp(line.data, openings[i], size) == 0)
			return true;
	}
	return false;
}

/* Leaves in `line` what follows the opening. */
static bool opens_block(struct slice *line)
{
	union capture c[PATTERN_MAX_CAPTURES];
	struct slice text = slice_skip_blanks(*line);

	if (slice_cut_prefix(&text, OLD_OPENING)) {
		*line = text;
		return true;
	}
	const char *end = slice_starts_with(text, "<") ? memchr(text.data, '>', text.size) : NULL;

	if (!end || !pattern_match((struct slice){ text.data, end - text.data }, "<script %p", c) ||
	    !slice_contains(c[0].text, "trace-data"))
		return false;
	*line = slice_after(text, end + 1 - text.data);
	return true;
}

bool systrace_filter(enum systrace_place *place, struct slice *line)
{
	struct columns columns;

	if (*place == SYSTRACE_OUTSIDE) {
		if (!opens_block(line))
			return false;
		*place = SYSTRACE_BLOCK_START;
	}
	if (*place == SYSTRACE_BLOCK_START) {
		struct slice text = slice_skip_blanks(*line);

		if (!text.size)
			return false;
		bool is_ftrace = slice_starts_with(text, "#") ||
				 slice_starts_with(text, "TRACE:") ||
				 (text.data[0] != '{' && columns_parse(*line, &columns));

		*place = is_ftrace ? SYSTRACE_TRACE : SYSTRACE_OUTSIDE;
		if (!is_ftrace)
			return false;
	}
	if (slice_cut_suffix(line, "</script>") || slice_cut_suffix(line, OLD_CLOSING))
		*place = SYSTRACE_OUTSIDE;
	else if (slice_starts_with(slice_skip_blanks(*line), "</script>"))
		*place = SYSTRACE_OUTSIDE, line->size = 0;
	return true;
}
