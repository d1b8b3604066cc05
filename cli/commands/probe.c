#include "cli/command.h"
#include "cli/message.h"
#include "cli/recording.h"
#include "collector/control/control.h"

static const struct option_spec options[] = {
	{ "func", 0, "BINARY:SYMBOL", "a function, as an operand names one" },
	{ "sig", 0, "TYPES", "its arguments and result, such as '(int,str):long'" },
	{ "where", 0, "CONDITION", "keep the calls that pass, such as 'arg1 > 100'" },
	{ 0 },
};

static int run(const struct args *args, struct error *err)
{
	const char *verb = args_operand(args, 0, "");
	bool adds = strcmp(verb, "add") == 0;
	AUTO(probe_settings) struct probe_settings change = { 0 };
	AUTO(args) struct args functions = { 0 };
	AUTO(buffer) struct buffer bytes = { 0 };
	struct session_state reply;

	if (!adds && strcmp(verb, "remove") != 0)
		return error_misuse(err, "probe takes \"add\" or \"remove\", not \"%s\"", verb);
	ARRAY_EACH(option, args->options)
		*ARRAY_PUSH(functions.options) = *option;
	for (size_t i = 1; i < args->operands.count; i++)
		*ARRAY_PUSH(functions.options) =
			(struct given_option){ "func", args->operands.items[i] };

	int rc = recording_functions(&functions, NULL, &change, err);

	if (rc < 0)
		return rc;
	if (!change.requests.count)
		return error_misuse(err, "name a function, as BINARY:SYMBOL");
	probe_settings_pack(&change, &bytes);
	rc = control_ask(session_locate(recording_session(args)),
			 &(struct request){ adds ? REQUEST_PROBE_ADD : REQUEST_PROBE_REMOVE,
					    buffer_slice(&bytes), -1 },
			 &reply, err);
	if (rc == 0)
		message_print("functions being traced: %lld", (long long)reply.functions);
	return rc;
}

const struct command probe_command = {
	.name = "probe",
	.group = GROUP_RECORD,
	.summary = "change the traced functions of a recording in progress",
	.usage = "add BINARY:SYMBOL... [--sig TYPES] [--where CONDITION]\nremove BINARY:SYMBOL...",
	.description = "SYMBOL may be a glob. At most 128 functions are traced at once.",
	.examples =
		"# begin to trace a function\npercept probe add ./app:handle --sig '(int):long'\n"
		"# and end\npercept probe remove ./app:handle",
	.options = { options, session_options },
	.min_operands = 1,
	.max_operands = SIZE_MAX,
	.run = run,
};
