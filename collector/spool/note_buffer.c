#include "collector/spool/note_buffer.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "common/tracefile/writer.h"

void note_buffer_cleanup(struct note_buffer *notes)
{
	buffer_cleanup(&notes->permanent);
	buffer_cleanup(&notes->timed);
}

void note_buffer_add(struct note_buffer *notes, const struct note *note)
{
	bool is_permanent =
		note->kind == NOTE_FACT || note->kind == NOTE_WARNING || note->kind == NOTE_PROBE;

	note_encode(note, is_permanent ? &notes->permanent : &notes->timed);
}

void note_buffer_move(struct note_buffer *from, struct note_buffer *to)
{
	buffer_add(&to->permanent, from->permanent.data, from->permanent.size);
	buffer_add(&to->timed, from->timed.data, from->timed.size);
	buffer_truncate(&from->permanent, 0);
	buffer_truncate(&from->timed, 0);
}

void note_buffer_pair(struct note_buffer *notes, enum note_kind kind, int64_t ts, int64_t first,
		      int64_t second)
{
	note_buffer_add(notes, &(struct note){ kind, 2, ts, { first, second }, { 0 } });
}

void note_buffer_fact(struct note_buffer *notes, const char *key, const char *format, ...)
{
	AUTO(buffer) struct buffer bytes = { 0 };
	va_list arguments;
	char *value;

	va_start(arguments, format);
	if (vasprintf(&value, format, arguments) >= 0) {
		buffer_printf(&bytes, "%s%c%s", key, '\0', value);
		note_buffer_add(notes,
				&(struct note){ .kind = NOTE_FACT, .bytes = buffer_slice(&bytes) });
		free(value);
	}
	va_end(arguments);
}

void note_buffer_warn(struct note_buffer *notes, const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) >= 0) {
		note_buffer_add(notes,
				&(struct note){ .kind = NOTE_WARNING, .bytes = slice_of(text) });
		if (notes->warn)
			notes->warn(text);
		free(text);
	}
	va_end(arguments);
}

void note_buffer_arguments(struct note_buffer *notes, int64_t ts, pid_t pid, pid_t event_pid,
			   struct slice arguments)
{
	char link[32], path[PATH_MAX];

	snprintf(link, sizeof(link), "/proc/%d/cwd", pid);

	ssize_t size = readlink(link, path, sizeof(path));

	note_buffer_add(notes, &(struct note){ NOTE_ARGV, 1, ts, { event_pid }, arguments });
	if (size > 0)
		note_buffer_add(notes,
				&(struct note){ NOTE_CWD, 1, ts, { event_pid }, { path, size } });
}
