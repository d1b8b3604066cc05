/* Text measured in the terminal's columns: cutting, padding and wrapping. */
#pragma once

#include "analyzer/render/terminal.h"
#include "common/base/buffer.h"

/* The first three take text that text_add_printable() has already made safe. */
size_t layout_width(struct slice text);
/* Appends `text`, cut to at most `width` with an ellipsis. Returns the width appended. */
size_t layout_add_cut(struct buffer *out, const struct terminal *terminal, struct slice text,
		      size_t width);
void layout_add_spaces(struct buffer *out, size_t count);

/*
 * Prints untrusted `text`, wrapped at spaces, and a newline. The caller has already printed
 * `indent` columns of the first line; later lines are indented to match.
 */
void layout_print_wrapped(const struct terminal *terminal, size_t indent, const char *text);
/* Prints `label`, padded to `indent` columns, and `text` wrapped beside it. Both are untrusted. */
void layout_print_labelled(const struct terminal *terminal, enum style style, const char *label,
			   size_t indent, const char *text);
/* Prints one untrusted line, cut to fit, and a newline. */
void layout_print_line(const struct terminal *terminal, enum style style, const char *text);
