#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "cli/command.h"
#include "cli/message.h"
#include "cli/recording.h"
#include "cli/supervise.h"
#include "cli/triggers/watcher.h"
#include "collector/os/descriptors.h"
#include "common/base/outfile.h"

static void wait_for_end(const struct recorder *recorder, int signals)
{
	struct pollfd fds[] = { { signals, POLLIN, 0 }, { recorder_ended(recorder), POLLIN, 0 } };
	struct signalfd_siginfo info;

	while (poll(fds, LENGTH_OF(fds), -1) < 0 || !fds[1].revents)
		if (read(signals, &info, sizeof(info)) > 0 &&
		    recording_signal_stops((int)info.ssi_signo))
			return;
}

/* With a descriptor in `ready`, says so there and goes into the background. */
static int record(const struct settings *settings, const struct triggers *triggers, int ready,
		  struct error *err)
{
	AUTO(fd) int signals = recording_catch_signals();
	AUTO(watcher) struct watcher watcher = { 0 };
	AUTO(recorder) struct recorder *recorder = NULL;
	struct session_state outcome;
	int rc = watcher_start(&watcher, triggers, settings, false, err);

	if (rc == 0)
		rc = recorder_start(settings, &recorder, err);
	if (rc < 0)
		return rc;
	recorder_commit(recorder);
	watcher_arm(&watcher);
	if (ready >= 0) {
		descriptors_silence();
		(void)!chdir("/");
		(void)!write(ready, "", 1);
		close(ready);
	}
	wait_for_end(recorder, signals);
	recorder_finish(recorder, STOP_SIGNAL, ready >= 0, &outcome);
	return recording_print_outcome(&outcome, err);
}

static int record_in_background(const struct settings *settings, const struct triggers *triggers,
				struct error *err)
{
	bool is_default = strcmp(settings->session, SESSION_DEFAULT) == 0;
	int ends[2], status = 0;
	char byte;

	signal(SIGCHLD, SIG_DFL);

	pid_t pid = pipe2(ends, O_CLOEXEC) < 0 ? -1 : fork();

	if (pid < 0)
		return error_errno(err, "cannot start the collector");
	if (pid == 0) {
		setsid();
		descriptors_close_others(ends[1]);
		return record(settings, triggers, ends[1], err);
	}
	close(ends[1]);

	AUTO(fd) int ready = ends[0];

	if (read(ready, &byte, 1) == 1) {
		message_print("recording to %s; end it with \"percept stop%s%s\"", settings->path,
			      is_default ? "" : " --session ", is_default ? "" : settings->session);
		return 0;
	}
	/* A collector that fails has said why. */
	waitpid(pid, &status, 0);
	return WIFEXITED(status)
		       ? WEXITSTATUS(status)
		       : error_set(err, -ECHILD, "the collector was killed as it started");
}

static int run(const struct args *args, struct error *err)
{
	const char *path = args_operand(args, 0, DEFAULT_RECORDING);
	AUTO(settings) struct settings settings = { 0 };
	AUTO(triggers) struct triggers triggers = { 0 };

	if (args->tail && !args->tail[0])
		return error_misuse(err, "there is no command after \"--\"");
	if (args->tail)
		return supervise_command(args, path, err);

	int rc = recording_settings(args, path, &settings, err);

	if (rc == 0)
		rc = triggers_read(&triggers, args, &settings, err);
	if (rc < 0)
		return rc;
	return outfile_is_stream(path) ? record(&settings, &triggers, -1, err)
				       : record_in_background(&settings, &triggers, err);
}

const struct command start_command = {
	.name = "start",
	.group = GROUP_RECORD,
	.summary = "record the whole machine in the background",
	.usage = "[FILE] [OPTIONS]\nFILE [OPTIONS] -- COMMAND...",
	.description =
		"Returns once recording is live. It ends at \"percept stop\", at a limit, or on "
		"SIGTERM. FILE grows as FILE.part, and an earlier one is kept as FILE.old. With a "
		"COMMAND, this is the same as \"percept run -o FILE\".\n\n"
		"With \"-\" for FILE, percept stays in the foreground and writes the finished "
		"recording to stdout.",
	.examples =
		"# half a minute of a service\npercept start web.dat --pid 4242 --duration 30s\n"
		"# a flight recorder\npercept start box.dat --ring 64M\n"
		"# that saves each long wait for a CPU\n"
		"percept start box.dat --ring 64M --snapshot-if 'delay_max>50ms'\n"
		"# another machine, over ssh\npercept start - --duration 10s",
	.options = { session_options, capture_options, file_options, trigger_options,
		     function_options },
	.max_operands = 1,
	.tail = TAIL_AFTER_DASHES,
	.run = run,
};
