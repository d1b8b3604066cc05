#include "analyzer/render/progress.h"

#include <math.h>
#include <time.h>

#include "analyzer/render/chart.h"
#include "analyzer/render/layout.h"
#include "common/base/cleanup.h"
#include "common/base/text.h"
#include "common/base/units.h"

#define DELAY_NS (500 * NS_PER_MS)
#define PERIOD_NS (100 * NS_PER_MS)
#define ERASE_TO_END "\033[K"

static int64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

struct progress progress_start(const char *label)
{
	pid_t foreground = tcgetpgrp(STDERR_FILENO);

	return (struct progress){
		.terminal = terminal_of(stderr),
		.label = label,
		.next_draw_ns = now_ns() + DELAY_NS,
		/* A background job would draw over the user's prompt. */
		.enabled = terminal_is_interactive(stderr) &&
			   (foreground < 0 || foreground == getpgrp()),
	};
}

static void draw(const struct progress *progress, double share)
{
	AUTO(buffer) struct buffer label = { 0 };
	AUTO(buffer) struct buffer line = { 0 };
	/* The last column stays empty: some terminals wrap on reaching it. */
	size_t room = terminal_drawing_width(&progress->terminal) - strlen(" [] 100%") - 1;
	size_t bar_width = MIN(room / 2, 30);

	text_add_printable(&label, slice_of(progress->label));
	layout_add_cut(&line, &progress->terminal, buffer_slice(&label), room - bar_width);
	buffer_add_text(&line, " [");
	chart_add_bar(&line, &progress->terminal, share, bar_width);
	fprintf(progress->terminal.stream, "\r%s] %3d%%" ERASE_TO_END, buffer_text(&line),
		(int)(share * 100));
}

void progress_update(struct progress *progress, double share)
{
	if (!progress->enabled || now_ns() < progress->next_draw_ns)
		return;
	draw(progress, fmin(fmax(share, 0), 1));
	progress->drawn = true;
	progress->next_draw_ns = now_ns() + PERIOD_NS;
}

void progress_cleanup(struct progress *progress)
{
	if (progress->drawn)
		fputs("\r" ERASE_TO_END, progress->terminal.stream);
	progress->drawn = false;
}
