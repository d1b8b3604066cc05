#include "cli/command.h"
#include "cli/recording.h"
#include "collector/control/control.h"
#include "collector/tracefs/tracing.h"

static int run(const struct args *args, struct error *err)
{
	const char *session = recording_session(args);
	struct session_state outcome;
	int rc = control_ask(session_locate(session),
			     &(struct request){ .kind = REQUEST_STOP, .fd = -1 }, &outcome, err);

	if (rc < 0 && (outcome.protocol || rc != -ENOENT ||
		       !session_read_last(session_locate(session), true, &outcome)))
		return rc;
	if (*outcome.stop_reason)
		return recording_print_outcome(&outcome, err);
	if (tracing_check_access(err) == 0)
		tracing_remove_orphans();
	error_describe(err, false, "not started: the collector (pid %d) died while recording to %s",
		       outcome.pid, outcome.file);
	return error_remedy(err, -ESRCH, "\"percept recover %s\" finishes what it had written.",
			    outcome.file);
}

const struct command stop_command = {
	.name = "stop",
	.group = GROUP_RECORD,
	.summary = "drain what is pending, and finish the recording",
	.usage = "[--session NAME]",
	.description =
		"Returns when the file is whole and the kernel is as it was. If the recording "
		"has already ended by itself, says how.",
	.examples = "# end the recording\npercept stop",
	.options = { session_options },
	.run = run,
};
