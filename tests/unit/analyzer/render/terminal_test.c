#include <fcntl.h>
#include <sys/ioctl.h>

#include "analyzer/render/terminal.h"
#include "common/base/cleanup.h"
#include "common/base/mem.h"
#include "tests/unit/suite.h"

static void set_variable(const char *name, const char *value)
{
	if (value)
		setenv(name, value, 1);
	else
		unsetenv(name);
}

/* The terminal_of() a stream, with TERM=xterm and at most one other variable that it reads. */
static struct terminal terminal_with(FILE *stream, const char *name, const char *value)
{
	static const char *const names[] = { "TERM", "COLUMNS", "NO_COLOR" };
	char *saved[LENGTH_OF(names)];

	for (size_t i = 0; i < LENGTH_OF(names); i++) {
		saved[i] = getenv(names[i]) ? mem_string(getenv(names[i])) : NULL;
		set_variable(names[i], i ? NULL : "xterm");
	}
	set_variable(name, value);

	struct terminal terminal = terminal_of(stream);

	for (size_t i = 0; i < LENGTH_OF(names); i++) {
		set_variable(names[i], saved[i]);
		free(saved[i]);
	}
	return terminal;
}

static void a_file_has_no_colour_and_only_the_width_asked_for(void)
{
	FILE *file = fopen("/dev/null", "w");
	struct terminal plain = terminal_with(file, "COLUMNS", NULL);

	CU_ASSERT(!plain.colour);
	ASSERT_INT(plain.width, 0);
	ASSERT_INT(terminal_drawing_width(&plain), 80);
	ASSERT_TEXT(terminal_style(&plain, STYLE_BOLD), "");
	ASSERT_INT(terminal_with(file, "COLUMNS", "72").width, 72);
	ASSERT_INT(terminal_with(file, "COLUMNS", "3").width, 20);
	ASSERT_INT(terminal_with(file, "COLUMNS", "wide").width, 0);
	fclose(file);
}

static void a_terminal_has_its_own_width_and_colour_unless_told_otherwise(void)
{
	int fd = posix_openpt(O_RDWR | O_NOCTTY);

	CU_ASSERT_FATAL(fd >= 0);

	FILE *pty = fdopen(fd, "w");

	ASSERT_INT(terminal_with(pty, "COLUMNS", NULL).width, 80);
	ASSERT_INT(ioctl(fd, TIOCSWINSZ, &(struct winsize){ .ws_col = 132 }), 0);
	ASSERT_INT(terminal_with(pty, "COLUMNS", NULL).width, 132);
	ASSERT_INT(terminal_with(pty, "COLUMNS", "72").width, 72);
	CU_ASSERT(terminal_with(pty, "NO_COLOR", "").colour);
	CU_ASSERT(!terminal_with(pty, "NO_COLOR", "1").colour);
	CU_ASSERT(!terminal_with(pty, "TERM", "dumb").colour);
	fclose(pty);
}

SUITE("terminal", TEST(a_file_has_no_colour_and_only_the_width_asked_for),
      TEST(a_terminal_has_its_own_width_and_colour_unless_told_otherwise));
