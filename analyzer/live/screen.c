#include "analyzer/live/screen.h"

#include <curses.h>
#include <sys/ioctl.h>

#include "analyzer/live/page.h"
#include "analyzer/render/layout.h"
#include "common/base/text.h"
#include "common/base/units.h"

#define KEYS "q quit   s sort   / filter   p pause   t 10 minutes   w save"
#define ESCAPE 27
#define DELETE 127

static const char *const sorts[] = { "queued", "cpu", "worst", "switches", "state", "thread" };

struct screen {
	SCREEN *curses;
	const struct monitor *monitor;
	struct frame frame;
	size_t sort;
	bool is_paused, is_typing, whole_window;
	struct buffer filter, message;
};

static void paint(const struct terminal *terminal, int row, struct slice text, bool is_heading)
{
	AUTO(buffer) struct buffer line = { 0 };
	size_t width = layout_add_cut(&line, terminal, text, terminal->width);

	layout_add_spaces(&line, is_heading ? terminal->width - width : 0);
	attrset(is_heading ? A_REVERSE : A_NORMAL);
	mvaddstr(row, 0, buffer_text(&line));
}

static void paint_page(const struct screen *screen, struct terminal terminal)
{
	const struct page_options options = { LINES > 2 ? LINES - 2 : 0, sorts[screen->sort],
					      buffer_text(&screen->filter), screen->whole_window };
	AUTO(mem) char *text = NULL;
	size_t size = 0;
	int row = 1;

	terminal.stream = open_memstream(&text, &size);
	if (!terminal.stream)
		return;
	page_print(&terminal, screen->monitor, &screen->frame, &options);
	fclose(terminal.stream);
	for (const char *line = text, *end; row < LINES - 1 && (end = strchr(line, '\n'));
	     line = end + 1) {
		bool is_heading = *line == PAGE_HEADING;

		paint(&terminal, row++,
		      (struct slice){ line + is_heading, end - line - is_heading }, is_heading);
	}
}

static void draw(const struct screen *screen)
{
	const struct terminal terminal = { .width = COLS > 1 ? COLS : 1,
					   .utf8 = terminal_of(stdout).utf8 };
	const struct frame *frame = &screen->frame;
	AUTO(buffer) struct buffer head = { 0 }, foot = { 0 };

	buffer_printf(&head, "percept top   %s   running %.2f   runnable %.2f   sort: %s",
		      units_duration(frame->time_ns).text, frame->running, frame->runnable,
		      sorts[screen->sort]);
	if (screen->monitor->lost_events)
		buffer_add_text(&head, "   EVENTS LOST");
	if (screen->is_paused)
		buffer_add_text(&head, "   PAUSED");
	if (screen->is_typing || screen->filter.size) {
		buffer_add_text(&foot, "filter: ");
		text_add_printable(&foot, buffer_slice(&screen->filter));
		buffer_add_text(&foot, screen->is_typing ? "_" : "   ");
	}
	if (!screen->is_typing)
		text_add_printable(&foot, screen->message.size ? buffer_slice(&screen->message)
							       : slice_of(KEYS));
	erase();
	paint(&terminal, 0, buffer_slice(&head), true);
	if (frame->threads)
		paint_page(screen, terminal);
	paint(&terminal, LINES - 1, buffer_slice(&foot), false);
	refresh();
}

int screen_open(const struct monitor *monitor, struct screen **out, struct error *err)
{
	SCREEN *curses = newterm(NULL, stdout, stdin);

	if (!curses) {
		error_describe(err, false, "this terminal's type is not known");
		return error_remedy(err, -ENOTTY, "Set TERM, or use --format json or --follow.");
	}
	*out = mem_new(1, sizeof(**out));
	**out = (struct screen){ .curses = curses, .monitor = monitor };
	cbreak();
	noecho();
	nodelay(stdscr, TRUE);
	keypad(stdscr, TRUE);
	set_escdelay(25);
	curs_set(0);
	screen_resize(*out);
	return 0;
}

void screen_free(struct screen *screen)
{
	if (!screen)
		return;
	endwin();
	delscreen(screen->curses);
	frame_cleanup(&screen->frame);
	buffer_cleanup(&screen->filter);
	buffer_cleanup(&screen->message);
	free(screen);
}

void screen_show(struct screen *screen, struct frame *frame)
{
	if (screen->is_paused)
		return;
	frame_cleanup(&screen->frame);
	screen->frame = *frame;
	*frame = (struct frame){ 0 };
	draw(screen);
}

void screen_set_message(struct screen *screen, const char *text)
{
	buffer_truncate(&screen->message, 0);
	buffer_add_text(&screen->message, text);
	draw(screen);
}

void screen_resize(struct screen *screen)
{
	struct winsize size;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
		resizeterm(size.ws_row, size.ws_col);
	clearok(stdscr, TRUE);
	draw(screen);
}

static void edit_filter(struct screen *screen, int key)
{
	if (key == ESCAPE)
		buffer_truncate(&screen->filter, 0);
	if (key == ESCAPE || key == '\n' || key == KEY_ENTER)
		screen->is_typing = false;
	else if (key == KEY_BACKSPACE || key == DELETE || key == '\b')
		buffer_truncate(&screen->filter, screen->filter.size - (screen->filter.size > 0));
	else if (key >= ' ' && key <= UINT8_MAX)
		buffer_add_char(&screen->filter, (char)key);
}

enum screen_request screen_read_keys(struct screen *screen)
{
	for (int key; (key = getch()) != ERR;) {
		buffer_truncate(&screen->message, 0);
		if (screen->is_typing)
			edit_filter(screen, key);
		else if (key == 'q' || key == 'w')
			return key == 'q' ? SCREEN_QUIT : SCREEN_SAVE;
		else if (key == 's')
			screen->sort = (screen->sort + 1) % LENGTH_OF(sorts);
		else if (key == 'p' || key == ' ')
			screen->is_paused = !screen->is_paused;
		else if (key == 't')
			screen->whole_window = !screen->whole_window;
		else if (key == '/' || key == ESCAPE)
			buffer_truncate(&screen->filter, 0);
		screen->is_typing |= key == '/';
	}
	draw(screen);
	return SCREEN_CONTINUE;
}
