#include "cli/command.h"
#include "cli/message.h"
#include "cli/recording.h"
#include "common/base/units.h"

static const struct option_spec options[] = {
	{ "as-root", 0, NULL, "under sudo, own the file as root" },
	{ 0 },
};

static int run(const struct args *args, struct error *err)
{
	const struct invoker invoker =
		args_has(args, "as-root") ? (struct invoker){ 0 } : invoker_find();
	const char *path = args_operand(args, 0, NULL);
	struct tracefile_finished finished = { 0 };
	int rc = recording_snapshot(session_locate(recording_session(args)), NULL, path, &invoker,
				    &finished, err);

	if (rc == 0)
		message_print("saved %s to %s; recording goes on",
			      units_size((int64_t)finished.size).text, path);
	return rc;
}

const struct command snapshot_command = {
	.name = "snapshot",
	.group = GROUP_RECORD,
	.summary = "save what has been recorded so far, and go on",
	.usage = "FILE [--session NAME]",
	.description =
		"Writes a finished recording: all there is, or with --ring, the newest part.",
	.examples = "# keep the last minutes\npercept start box.dat --ring 64M\n"
		    "# when something goes wrong\npercept snapshot stall.dat",
	.options = { session_options, options },
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
