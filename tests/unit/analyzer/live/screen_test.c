#include <curses.h>
#include <fcntl.h>
#include <sys/wait.h>

#include "analyzer/live/screen.h"
#include "tests/unit/analyzer/live/play.h"

/* A screen that reads its keys from a pipe and draws to /dev/null. curses knows what it drew. */
struct console {
	struct monitor *monitor;
	struct screen *screen;
	int saved_stdin, saved_stdout, keys;
	char *saved_term;
	char line[256];
	int rc;
	struct error err;
};

static struct console console_open(const char *term)
{
	struct console console = { .monitor = monitor_new(),
				   .saved_stdin = dup(STDIN_FILENO),
				   .saved_stdout = dup(STDOUT_FILENO),
				   .saved_term =
					   getenv("TERM") ? mem_string(getenv("TERM")) : NULL };
	AUTO(fd) int null = open("/dev/null", O_WRONLY);
	int ends[2];

	CU_ASSERT_FATAL(pipe(ends) == 0);
	fflush(stdout);
	dup2(null, STDOUT_FILENO);
	dup2(ends[0], STDIN_FILENO);
	close(ends[0]);
	console.keys = ends[1];
	setenv("TERM", term, 1);
	use_env(FALSE);
	console.rc = screen_open(console.monitor, &console.screen, &console.err);
	return console;
}

static void console_cleanup(struct console *console)
{
	screen_free(console->screen);
	monitor_free(console->monitor);
	fflush(stdout);
	dup2(console->saved_stdin, STDIN_FILENO);
	dup2(console->saved_stdout, STDOUT_FILENO);
	close(console->saved_stdin);
	close(console->saved_stdout);
	close(console->keys);
	if (console->saved_term)
		setenv("TERM", console->saved_term, 1);
	else
		unsetenv("TERM");
	free(console->saved_term);
}

/* A vt100 has 24 lines of 80 columns. */
static struct console console_with_build(void)
{
	struct console console = console_open("vt100");
	AUTO(frame) struct frame frame = play_build(console.monitor);

	ASSERT_INT(console.rc, 0);
	screen_show(console.screen, &frame);
	return console;
}

static enum screen_request press(struct console *console, const char *keys)
{
	ASSERT_INT(write(console->keys, keys, strlen(keys)), strlen(keys));
	return screen_read_keys(console->screen);
}

static const char *line_at(struct console *console, int row)
{
	int size = mvinnstr(row, 0, console->line, sizeof(console->line) - 1);

	while (size > 0 && console->line[size - 1] == ' ')
		console->line[--size] = '\0';
	return console->line;
}

static bool shows(struct console *console, const char *text)
{
	for (int row = 1; row < LINES - 1; row++)
		if (strstr(line_at(console, row), text))
			return true;
	return false;
}

static void the_page_stands_between_the_totals_and_the_keys(void)
{
	AUTO(console) struct console console = console_with_build();

	ASSERT_TEXT(line_at(&console, 0),
		    "percept top   100ns   running 0.63   runnable 0.22   sort: queued");
	ASSERT_CONTAINS(line_at(&console, 23), "q quit");
	CU_ASSERT(shows(&console, "make all") && shows(&console, "cc a.c"));
}

static void keys_sort_save_and_quit(void)
{
	AUTO(console) struct console console = console_with_build();

	ASSERT_INT(press(&console, "st"), SCREEN_CONTINUE);
	ASSERT_CONTAINS(line_at(&console, 0), "sort: cpu");
	press(&console, "sssss");
	ASSERT_CONTAINS(line_at(&console, 0), "sort: queued");
	ASSERT_INT(press(&console, "w"), SCREEN_SAVE);
	ASSERT_INT(press(&console, "q"), SCREEN_QUIT);
}

static void while_a_filter_is_typed_keys_are_text(void)
{
	AUTO(console) struct console console = console_with_build();

	ASSERT_INT(press(&console, "/maq"), SCREEN_CONTINUE);
	ASSERT_TEXT(line_at(&console, 23), "filter: maq_");
	press(&console, "\177\n");
	ASSERT_CONTAINS(line_at(&console, 23), "filter: ma   q quit");
	CU_ASSERT(shows(&console, "make all") && !shows(&console, "cc a.c"));
	press(&console, "/zz\033");
	CU_ASSERT(shows(&console, "cc a.c"));
}

static void a_paused_screen_keeps_its_frame(void)
{
	AUTO(console) struct console console = console_with_build();
	AUTO(frame) struct frame next = play_next(console.monitor, 1100, NULL, 1200);

	press(&console, "p");
	screen_show(console.screen, &next);
	ASSERT_TEXT(line_at(&console, 0),
		    "percept top   100ns   running 0.63   runnable 0.22   sort: queued   PAUSED");
	press(&console, "p");
	screen_show(console.screen, &next);
	ASSERT_CONTAINS(line_at(&console, 0), "percept top   200ns");
}

static void a_message_lasts_until_the_next_key_and_a_loss_for_good(void)
{
	AUTO(console) struct console console = console_with_build();

	console.monitor->lost_events = 1;
	screen_set_message(console.screen, "saved a.dat");
	ASSERT_TEXT(line_at(&console, 23), "saved a.dat");
	press(&console, "x");
	ASSERT_CONTAINS(line_at(&console, 23), "q quit");
	ASSERT_CONTAINS(line_at(&console, 0), "EVENTS LOST");
}

/* ncurses leaks when newterm() fails, so this runs in a child that skips the check for leaks. */
static void an_unknown_terminal_is_refused_with_a_remedy(void)
{
	int status = -1;

	fflush(stdout);

	pid_t child = fork();

	if (child == 0) {
		struct console console = console_open("no-such-terminal");

		_exit(console.rc == -ENOTTY && strstr(console.err.remedy, "Set TERM") ? 0 : 1);
	}
	ASSERT_INT(waitpid(child, &status, 0), child);
	ASSERT_INT(status, 0);
}

SUITE("screen", TEST(the_page_stands_between_the_totals_and_the_keys),
      TEST(keys_sort_save_and_quit), TEST(while_a_filter_is_typed_keys_are_text),
      TEST(a_paused_screen_keeps_its_frame),
      TEST(a_message_lasts_until_the_next_key_and_a_loss_for_good),
      TEST(an_unknown_terminal_is_refused_with_a_remedy));
