#include <stdio.h>

#include "cli/command.h"
#include "cli/recording.h"
#include "collector/control/control.h"
#include "common/tracefile/marker.h"

static const struct option_spec options[] = {
	{ "data", 0, "BYTES", "a payload, kept in marker.data; \"-\" reads it from stdin" },
	{ 0 },
};

static int run(const struct args *args, struct error *err)
{
	const char *data = args_value(args, "data");
	AUTO(buffer) struct buffer bytes = { 0 };
	struct session_state reply;

	ARRAY_EACH(word, args->operands)
		buffer_printf(&bytes, "%s%s", word == args->operands.items ? "" : " ", *word);
	if (data)
		buffer_add_char(&bytes, '\0');
	if (data && strcmp(data, "-") == 0) {
		char *room = buffer_reserve(&bytes, MARKER_MAX_BYTES + 1);

		buffer_commit(&bytes, fread(room, 1, MARKER_MAX_BYTES + 1, stdin));
	} else if (data) {
		buffer_add_text(&bytes, data);
	}
	return control_ask(session_locate(recording_session(args)),
			   &(struct request){ REQUEST_MARK, buffer_slice(&bytes), -1 }, &reply,
			   err);
}

const struct command mark_command = {
	.name = "mark",
	.group = GROUP_RECORD,
	.summary = "put a note in the recording",
	.usage = "TEXT... [--data BYTES] [--session NAME]",
	.description =
		"The mark is a row of the table marker, and --from and --to take its text. The "
		"text and the data may each have 4096 bytes.",
	.examples = "# name a moment\npercept mark linking\n"
		    "# and report from it\npercept report --from linking",
	.options = { options, session_options },
	.min_operands = 1,
	.max_operands = SIZE_MAX,
	.run = run,
};
