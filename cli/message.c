#include "cli/message.h"

#include <stdarg.h>
#include <stdio.h>

#include "common/base/cleanup.h"
#include "common/base/text.h"

static void print_line(const char *prefix, const char *text)
{
	AUTO(buffer) struct buffer line = { 0 };

	text_add_printable(&line, slice_of(text));
	fprintf(stderr, "%s%s\n", prefix, buffer_text(&line));
}

void message_print(const char *format, ...)
{
	char text[4096];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	print_line("percept: ", text);
}

void message_error(const struct error *err)
{
	print_line("percept: ", err->text);
	if (err->remedy[0])
		print_line("         ", err->remedy);
}
