#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>

#include "analyzer/live/screen.h"
#include "analyzer/live/seconds.h"
#include "analyzer/live/stream.h"
#include "cli/command.h"
#include "cli/recording.h"
#include "collector/spool/stream.h"
#include "common/base/clock.h"

#define WINDOW_BYTES (32 << 20)
#define FRAME_FLUSH_NS (500 * NS_PER_MS)
#define FOLLOW_FLUSH_NS (100 * NS_PER_MS)
#define DEFAULT_SLOW_CALLS 20
#define MAX_SLOW_CALLS 10000

static const struct option_spec options[] = {
	{ "format", 0, "text|json",
	  "json prints a line for each second, or with --follow, for each event" },
	{ "follow", 'f', NULL, "print calls, returns, forks, execs and exits as they happen" },
	{ "slower-than", 0, "T", "capture the calls that take longer" },
	{ "limit", 'n', "N", "stop capturing after N slow calls (default: 20)" },
	{ 0 },
};

struct top {
	struct settings settings;
	char *session;
	struct feed *feed;
	struct monitor *monitor;
	struct recorder *recorder;
	struct screen *screen;
	enum format format;
	bool follows, is_done;
	int64_t lines_left; /* with --follow */
	int signals;
	FILE *out;
	struct stream_failure out_failure;
};

static void top_cleanup(struct top *top)
{
	screen_free(top->screen);
	recorder_free(top->recorder);
	monitor_free(top->monitor);
	feed_free(top->feed);
	settings_cleanup(&top->settings);
	free(top->session);
	fd_cleanup(&top->signals);
	if (top->out)
		fclose(top->out);
}

static void follow(void *context, const struct live_event *live_event)
{
	struct top *top = context;

	if (top->lines_left)
		stream_print_event(top->out, top->format, top->monitor, live_event);
	top->lines_left -= top->lines_left > 0;
	top->is_done |= !top->lines_left;
}

static void show_second(void *context, int64_t ts)
{
	struct top *top = context;
	const struct monitor *monitor = top->monitor;
	AUTO(frame) struct frame frame = top->follows ? (struct frame){ 0 } : frame_of(monitor, ts);

	if (top->screen)
		screen_show(top->screen, &frame);
	else if (!top->follows)
		stream_print_frame(top->out, monitor, &frame);
	ARRAY_EACH(warning, monitor->warnings)
		if (top->screen)
			screen_set_message(top->screen, *warning);
}

static int catch_up(struct top *top, bool to_the_end, struct error *err)
{
	const struct seconds_sink sink = { .second = show_second, .context = top };
	int rc = seconds_catch_up(top->feed, top->monitor, &sink, to_the_end, err);

	fflush(top->out);
	return rc;
}

static void save(struct top *top)
{
	char path[64];
	struct error err;

	strftime(path, sizeof(path), "percept-%Y%m%d-%H%M%S.dat",
		 localtime(&(time_t){ time(NULL) }));

	int rc =
		recording_snapshot(session_locate(top->settings.session), NULL, path,
				   &top->settings.invoker, &(struct tracefile_finished){ 0 }, &err);
	AUTO(mem) char *text = rc < 0 ? mem_string(err.text) : mem_printf("saved %s", path);

	screen_set_message(top->screen, text);
}

static void take_signals(struct top *top)
{
	struct signalfd_siginfo info;

	while (read(top->signals, &info, sizeof(info)) > 0) {
		if (info.ssi_signo == SIGWINCH && top->screen)
			screen_resize(top->screen);
		top->is_done |= recording_signal_stops((int)info.ssi_signo);
	}
}

static int watch(struct top *top, struct error *err)
{
	enum {
		FEED,
		SIGNALS,
		ENDED,
		KEYS,
		READER
	};
	struct pollfd fds[] = {
		[FEED] = { feed_descriptor(top->feed), POLLIN, 0 },
		[SIGNALS] = { top->signals, POLLIN, 0 },
		[ENDED] = { recorder_ended(top->recorder), POLLIN, 0 },
		[KEYS] = { top->screen ? STDIN_FILENO : -1, POLLIN, 0 },
		[READER] = { STDOUT_FILENO, 0, 0 },
	};
	int rc = 0;

	while (rc == 0 && !top->is_done) {
		if (poll(fds, LENGTH_OF(fds), -1) < 0)
			continue;
		take_signals(top);
		top->is_done |= fds[ENDED].revents || fds[READER].revents ||
				(fds[KEYS].revents & ~POLLIN) || top->out_failure.rc;
		if (fds[FEED].revents)
			rc = catch_up(top, false, err);

		enum screen_request request = fds[KEYS].revents == POLLIN
						      ? screen_read_keys(top->screen)
						      : SCREEN_CONTINUE;

		top->is_done |= request == SCREEN_QUIT;
		if (request == SCREEN_SAVE)
			save(top);
	}
	return rc;
}

static int read_options(struct top *top, const struct args *args, struct error *err)
{
	struct monitor *monitor = top->monitor;
	int rc = format_parse(args_value(args, "format"), &top->format, err);

	monitor->slow_limit = args_has(args, "slower-than") ? DEFAULT_SLOW_CALLS : 0;
	if (rc == 0 && top->format == FORMAT_CSV)
		return error_misuse(err, "top prints text or json");
	if (rc == 0 && args_has(args, "limit") && !args_has(args, "slower-than"))
		return error_misuse(err, "--limit counts the calls that --slower-than captures");
	if (rc == 0)
		rc = args_duration(args, "slower-than", &monitor->slower_than_ns, err);
	if (rc == 0)
		rc = args_count(args, "limit", &monitor->slow_limit, err);
	if (rc == 0 && args_has(args, "limit") &&
	    (monitor->slow_limit < 1 || monitor->slow_limit > MAX_SLOW_CALLS))
		return error_misuse(err, "--limit takes a number from 1 to %d", MAX_SLOW_CALLS);
	return rc < 0 ? rc : recording_settings(args, NULL, &top->settings, err);
}

static int prepare(struct top *top, const struct args *args, bool is_interactive, struct error *err)
{
	struct settings *settings = &top->settings;

	if (is_interactive && !(isatty(STDIN_FILENO) && isatty(STDOUT_FILENO))) {
		error_describe(err, false, "the live view needs a terminal");
		return error_remedy(err, -ENOTTY,
				    "For a pipe or a file, use --format json or --follow.");
	}
	/* A look at the machine must not stand in the way of a recording. */
	top->session = mem_printf("top-%d", getpid());
	settings->session = args_has(args, "session") ? settings->session : top->session;
	settings->tap = (struct tap){ feed_put, top->feed };
	settings->ring_bytes = WINDOW_BYTES;
	settings->profile |= PROFILE_IO;
	settings->flush_ns = top->follows ? FOLLOW_FLUSH_NS : FRAME_FLUSH_NS;
	top->monitor->duration_ns = settings->duration_ns;
	if (is_interactive)
		settings->warn = NULL;
	if (top->follows) {
		top->lines_left = settings->max_events ? settings->max_events : -1;
		settings->max_events = 0;
		top->monitor->follow = follow;
		top->monitor->context = top;
	}
	top->out = stream_stdout(&top->out_failure);
	if (!top->out)
		return error_errno(err, "cannot write the output");
	top->signals = recording_catch_signals();

	int rc = recorder_start(settings, &top->recorder, err);

	if (rc < 0)
		return rc;
	feed_set_layout(top->feed, recorder_header(top->recorder));
	return is_interactive ? screen_open(top->monitor, &top->screen, err) : 0;
}

static int run(const struct args *args, struct error *err)
{
	AUTO(top)
	struct top top = { .feed = feed_new(),
			   .monitor = monitor_new(),
			   .follows = args_has(args, "follow"),
			   .signals = -1 };
	struct session_state outcome;
	int rc = read_options(&top, args, err);

	if (rc == 0)
		rc = prepare(&top, args, !top.follows && top.format == FORMAT_TEXT, err);
	if (rc == 0)
		rc = watch(&top, err);
	if (rc < 0)
		return rc;

	bool had_screen = top.screen;

	screen_free(MOVE(top.screen));
	recorder_finish(top.recorder, STOP_SIGNAL, false, &outcome);
	if (outcome.rc < 0)
		return recording_print_outcome(&outcome, err);
	rc = had_screen ? 0 : catch_up(&top, true, err);
	/* A reader that has gone away is one of the ways to end. */
	if (rc < 0 || !top.out_failure.rc ||
	    poll(&(struct pollfd){ .fd = STDOUT_FILENO }, 1, 0) > 0)
		return rc;
	*err = top.out_failure.err;
	return top.out_failure.rc;
}

const struct command top_command = {
	.name = "top",
	.group = GROUP_RECORD,
	.summary = "watch the scheduler, and traced functions, live",
	.usage = "[OPTIONS]",
	.description =
		"Shows, each second: the cores wanted and got, each CPU's load, threads by their "
		"time "
		"in the queue, recent execs and exits, and a histogram over time for each "
		"--func.\n\n"
		"Keys: q quits; s changes the order; / filters by name; p pauses; t shows ten "
		"minutes; w saves the newest 32 MB of events as a recording.\n\n"
		"--format json and --follow end at --duration, at --max-events (with --follow, it "
		"counts lines), or when their reader goes away.",
	.examples = "# the whole machine\npercept top\n"
		    "# the next five slow calls of a running server\n"
		    "percept top --pid 4242 --func ./app:handle --sig '(int)' --slower-than 5ms "
		    "--limit 5\n"
		    "# every exec and exit, as a log\npercept top --follow",
	.options = { options, capture_options, function_options, session_options },
	.run = run,
};
