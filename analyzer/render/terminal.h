/* An output stream, with its width and whether it takes colour and UTF-8. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

struct terminal {
	FILE *stream;
	size_t width; /* COLUMNS, else the terminal's; 0 with neither: nothing is cut or wrapped */
	bool colour;  /* on a terminal, without NO_COLOR */
	bool utf8;    /* by the locale; otherwise charts are drawn in ASCII */
};

enum style {
	STYLE_PLAIN, /* ends any other */
	STYLE_BOLD,
	STYLE_DIM,
	STYLE_GOOD,
	STYLE_WARNING,
	STYLE_BAD,
	STYLE_ACCENT,
};

/* Adopts the user's character set, and no other part of the locale. main() calls it once. */
void terminal_use_locale(void);

struct terminal terminal_of(FILE *stream);
/* Whether the stream is a terminal that understands escape codes. */
bool terminal_is_interactive(FILE *stream);
/* The width to draw a chart in: 80 when there is no limit. */
size_t terminal_drawing_width(const struct terminal *terminal);
/* The escape code that starts a style, or "" without colour. */
const char *terminal_style(const struct terminal *terminal, enum style style);
