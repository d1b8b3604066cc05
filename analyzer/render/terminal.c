#include "analyzer/render/terminal.h"

#include <langinfo.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/base/compiler.h"

#define DEFAULT_WIDTH 80
#define MIN_WIDTH 20
#define MAX_WIDTH 10000

static const char *variable(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

void terminal_use_locale(void)
{
	const char *name = variable("LC_ALL") ?: variable("LC_CTYPE") ?: variable("LANG");

	/* ssh passes on the name of a locale that the server may not have. */
	if (!setlocale(LC_CTYPE, "") && name &&
	    (strcasestr(name, "UTF-8") || strcasestr(name, "UTF8")))
		setlocale(LC_CTYPE, "C.UTF-8");
}

bool terminal_is_interactive(FILE *stream)
{
	const char *kind = variable("TERM");

	return isatty(fileno(stream)) && !(kind && strcmp(kind, "dumb") == 0);
}

static size_t width_of(FILE *stream)
{
	const char *columns = variable("COLUMNS");
	long width = columns ? strtol(columns, NULL, 10) : 0;
	struct winsize size;

	if (width <= 0 && ioctl(fileno(stream), TIOCGWINSZ, &size) == 0)
		width = size.ws_col ? size.ws_col : DEFAULT_WIDTH;
	return width <= 0 ? 0 : MIN(MAX(width, MIN_WIDTH), MAX_WIDTH);
}

struct terminal terminal_of(FILE *stream)
{
	return (struct terminal){
		.stream = stream,
		.width = width_of(stream),
		.colour = terminal_is_interactive(stream) && !variable("NO_COLOR"),
		.utf8 = strcmp(nl_langinfo(CODESET), "UTF-8") == 0,
	};
}

size_t terminal_drawing_width(const struct terminal *terminal)
{
	return terminal->width ? terminal->width : DEFAULT_WIDTH;
}

const char *terminal_style(const struct terminal *terminal, enum style style)
{
	static const char *const codes[] = {
		[STYLE_PLAIN] = "\033[0m",   [STYLE_BOLD] = "\033[1m",	   [STYLE_DIM] = "\033[2m",
		[STYLE_GOOD] = "\033[32m",   [STYLE_WARNING] = "\033[33m", [STYLE_BAD] = "\033[31m",
		[STYLE_ACCENT] = "\033[36m",
	};

	return terminal->colour ? codes[style] : "";
}
