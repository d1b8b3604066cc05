#include <sys/stat.h>

#include "cli/background.h"
#include "cli/command.h"
#include "cli/recording.h"
#include "cli/supervise.h"
#include "common/base/outfile.h"

static const struct option_spec options[] = {
	{ "control-fd", 0, "N", "answer libpercept on this socket; see percept(3)" },
	{ 0 },
};

static int read_control(const struct args *args, const char *path, int *control, struct error *err)
{
	int64_t fd = -1;
	struct stat status;
	int rc = args_count(args, "control-fd", &fd, err);

	*control = (int)MIN(fd, INT32_MAX);
	if (rc < 0 || fd < 0)
		return rc;
	if (args->tail || outfile_is_stream(path))
		return error_misuse(err, "libpercept records to a file, and runs no command");
	if (fd <= STDERR_FILENO || fstat(*control, &status) < 0 || !S_ISSOCK(status.st_mode))
		return error_misuse(err, "--control-fd takes a socket, which libpercept makes");
	return 0;
}

static int run(const struct args *args, struct error *err)
{
	const char *path = args_operand(args, 0, DEFAULT_RECORDING);
	AUTO(settings) struct settings settings = { 0 };
	AUTO(triggers) struct triggers triggers = { 0 };
	int control, rc = read_control(args, path, &control, err);

	if (rc < 0)
		return rc;
	if (args->tail && !args->tail[0])
		return error_misuse(err, "there is no command after \"--\"");
	if (args->tail)
		return supervise_command(args, path, err);
	rc = recording_settings(args, path, &settings, err);
	if (rc == 0)
		rc = triggers_read(&triggers, args, &settings, err);
	if (rc < 0)
		return rc;
	if (control >= 0)
		return background_serve_library(&settings, &triggers, control, err);
	return outfile_is_stream(path) ? background_stay(&settings, &triggers, err)
				       : background_start(&settings, &triggers, err);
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
		     function_options, options },
	.max_operands = 1,
	.tail = TAIL_AFTER_DASHES,
	.run = run,
};
