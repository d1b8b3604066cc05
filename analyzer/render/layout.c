#include "analyzer/render/layout.h"

#include <wchar.h>

#include "common/base/cleanup.h"
#include "common/base/text.h"

/* The longest start of `text` that is at most *width wide; *width becomes its width. */
static struct slice take_fitting(struct slice text, size_t *width)
{
	size_t size = 0, used = 0;

	while (size < text.size) {
		uint32_t c;
		size_t step = text_decode((struct slice){ text.data + size, text.size - size }, &c);
		int known = step > 1 ? wcwidth((wchar_t)c) : 1;
		size_t columns = known < 0 ? 1 : known;

		if (used + columns > *width)
			break;
		used += columns;
		size += MAX(step, 1);
	}
	*width = used;
	return (struct slice){ text.data, size };
}

size_t layout_width(struct slice text)
{
	size_t width = SIZE_MAX;

	take_fitting(text, &width);
	return width;
}

size_t layout_add_cut(struct buffer *out, const struct terminal *terminal, struct slice text,
		      size_t width)
{
	size_t used = width;

	if (take_fitting(text, &used).size == text.size) {
		buffer_add(out, text.data, text.size);
		return used;
	}
	size_t mark = MIN(terminal->utf8 ? 1 : 3, width);

	used = width - mark;
	text = take_fitting(text, &used);
	buffer_add(out, text.data, text.size);
	buffer_add_text(out, terminal->utf8 && mark ? "…" : &"..."[3 - mark]);
	return used + mark;
}

void layout_add_spaces(struct buffer *out, size_t count)
{
	memset(buffer_reserve(out, count), ' ', count);
	buffer_commit(out, count);
}

/* A word wider than the line stays whole, so that a path or a command can be copied. */
static size_t first_line_size(struct slice text, size_t width)
{
	size_t size = take_fitting(text, &width).size;

	if (size == text.size)
		return size;
	const char *space = memrchr(text.data, ' ', size + 1);

	if (!space)
		space = memchr(text.data, ' ', text.size);
	return space ? (size_t)(space - text.data) : text.size;
}

void layout_print_wrapped(const struct terminal *terminal, size_t indent, const char *text)
{
	AUTO(buffer) struct buffer safe = { 0 };
	size_t room = !terminal->width ? SIZE_MAX : MAX(terminal->width, indent + 1) - indent;

	text_add_printable(&safe, slice_of(text));
	struct slice rest = buffer_slice(&safe);

	for (;;) {
		size_t size = first_line_size(rest, room);
		size_t taken = size + strspn(rest.data + size, " ");

		while (size && rest.data[size - 1] == ' ')
			size--;
		fprintf(terminal->stream, "%.*s\n", (int)size, rest.data);
		rest = (struct slice){ rest.data + taken, rest.size - taken };
		if (!rest.size)
			return;
		fprintf(terminal->stream, "%*s", (int)indent, "");
	}
}

static void print_styled(const struct terminal *terminal, enum style style, const char *text)
{
	fprintf(terminal->stream, "%s%s%s", style ? terminal_style(terminal, style) : "", text,
		style ? terminal_style(terminal, STYLE_PLAIN) : "");
}

void layout_print_labelled(const struct terminal *terminal, enum style style, const char *label,
			   size_t indent, const char *text)
{
	AUTO(buffer) struct buffer safe = { 0 };

	text_add_printable(&safe, slice_of(label));
	size_t used = layout_width(buffer_slice(&safe));

	print_styled(terminal, style, buffer_text(&safe));
	if (used && used >= indent) {
		fputc('\n', terminal->stream);
		used = 0;
	}
	fprintf(terminal->stream, "%*s", (int)(indent - used), "");
	layout_print_wrapped(terminal, indent, text);
}

void layout_print_line(const struct terminal *terminal, enum style style, const char *text)
{
	AUTO(buffer) struct buffer safe = { 0 };
	AUTO(buffer) struct buffer line = { 0 };

	text_add_printable(&safe, slice_of(text));
	layout_add_cut(&line, terminal, buffer_slice(&safe), terminal->width ?: SIZE_MAX);
	print_styled(terminal, style, buffer_text(&line));
	fputc('\n', terminal->stream);
}
