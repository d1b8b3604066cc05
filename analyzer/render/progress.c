#include "analyzer/render/progress.h"

#include <math.h>
#include <signal.h>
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
		.start_ns = now_ns(),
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
	if (share < 0) {
		buffer_printf(&line, "  %lld s",
			      (long long)((now_ns() - progress->start_ns) / NS_PER_S));
	} else {
		buffer_add_text(&line, " [");
		chart_add_bar(&line, &progress->terminal, share, bar_width);
		buffer_printf(&line, "] %3d%%", (int)(share * 100));
	}
	fprintf(progress->terminal.stream, "\r%s" ERASE_TO_END, buffer_text(&line));
}

static void draw_if_due(struct progress *progress, double share)
{
	if (!progress->enabled || now_ns() < progress->next_draw_ns)
		return;
	progress->next_draw_ns = now_ns() + PERIOD_NS;
	draw(progress, fmin(share, 1));
	progress->drawn = true;
}

void progress_update(struct progress *progress, double share)
{
	if (progress->is_held)
		progress->share = share;
	else
		draw_if_due(progress, share);
}

static void *keep_drawing(void *argument)
{
	struct progress *progress = argument;

	for (;;) {
		int64_t ns = MAX(progress->next_draw_ns, now_ns() + PERIOD_NS / 2);

		if (sem_clockwait(&progress->stop, CLOCK_MONOTONIC,
				  &(struct timespec){ ns / NS_PER_S, ns % NS_PER_S }) == 0)
			return NULL;
		draw_if_due(progress, progress->share);
	}
}

void progress_hold(struct progress *progress)
{
	sigset_t all, before;

	if (!progress->enabled || progress->is_held)
		return;
	progress->share = -1;
	sem_init(&progress->stop, false, 0);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	progress->is_held = pthread_create(&progress->holder, NULL, keep_drawing, progress) == 0;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void progress_cleanup(struct progress *progress)
{
	if (progress->is_held) {
		sem_post(&progress->stop);
		pthread_join(progress->holder, NULL);
		sem_destroy(&progress->stop);
	}
	if (progress->drawn)
		fputs("\r" ERASE_TO_END, progress->terminal.stream);
	progress->drawn = progress->is_held = false;
}
