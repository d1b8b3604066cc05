#include "collector/spool/note_buffer.h"

#include <stdarg.h>
#include <stdio.h>

#include "common/tracefile/writer.h"

void notebook_cleanup(struct notebook *notebook)
{
	buffer_cleanup(&notebook->lasting);
	buffer_cleanup(&notebook->timed);
}

void notebook_add(struct notebook *notebook, const struct note *note)
{
	bool lasts =
		note->kind == NOTE_FACT || note->kind == NOTE_WARNING || note->kind == NOTE_PROBE;

	note_encode(note, lasts ? &notebook->lasting : &notebook->timed);
}

void notebook_move(struct notebook *from, struct notebook *to)
{
	buffer_add(&to->lasting, from->lasting.data, from->lasting.size);
	buffer_add(&to->timed, from->timed.data, from->timed.size);
	buffer_truncate(&from->lasting, 0);
	buffer_truncate(&from->timed, 0);
}

void notebook_pair(struct notebook *notebook, enum note_kind kind, int64_t ts, int64_t first,
		   int64_t second)
{
	notebook_add(notebook, &(struct note){ kind, 2, ts, { first, second }, { 0 } });
}

void notebook_fact(struct notebook *notebook, const char *key, const char *format, ...)
{
	AUTO(buffer) struct buffer bytes = { 0 };
	va_list arguments;
	char *value;

	va_start(arguments, format);
	if (vasprintf(&value, format, arguments) >= 0) {
		buffer_printf(&bytes, "%s%c%s", key, '\0', value);
		notebook_add(notebook,
			     &(struct note){ .kind = NOTE_FACT, .bytes = buffer_slice(&bytes) });
		free(value);
	}
	va_end(arguments);
}

void notebook_warn(struct notebook *notebook, const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) >= 0) {
		notebook_add(notebook,
			     &(struct note){ .kind = NOTE_WARNING, .bytes = slice_of(text) });
		if (notebook->warn)
			notebook->warn(text);
		free(text);
	}
	va_end(arguments);
}
