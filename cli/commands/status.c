#include "analyzer/render/output.h"
#include "cli/command.h"
#include "cli/message.h"
#include "cli/recording.h"
#include "collector/control/control.h"

#define LABEL_WIDTH 11

static const struct option_spec options[] = {
	{ "format", 0, "text|csv|json", "how to print it" },
	{ 0 },
};

static void print(const char *session, const struct session_state *state, enum format format)
{
	static const struct column columns[] = {
		{ .name = "session" },
		{ .name = "pid" },
		{ .name = "file" },
		{ .name = "elapsed_ns", .heading = "elapsed", .unit = UNIT_DURATION },
		{ .name = "events", .unit = UNIT_COUNT },
		{ .name = "lost", .unit = UNIT_COUNT },
		{ .name = "bytes", .heading = "size", .unit = UNIT_SIZE },
		{ .name = "functions" },
		{ 0 },
	};
	const struct cell cells[] = { cell_text(session),	   cell_integer(state->pid),
				      cell_text(state->file),	   cell_integer(state->elapsed_ns),
				      cell_integer(state->events), cell_integer(state->lost),
				      cell_integer(state->bytes),  cell_integer(state->functions) };
	AUTO(table) struct table *table = table_new("status", columns);
	const struct terminal terminal = terminal_of(stdout);

	table_add_row(table, cells);
	if (format == FORMAT_JSON)
		output_json_object(stdout, table, 0);
	else if (format == FORMAT_CSV)
		output_table(&terminal, format, table);
	for (size_t i = 0; format == FORMAT_TEXT && i < LENGTH_OF(cells); i++) {
		AUTO(buffer) struct buffer text = { 0 };

		cell_add_display(&text, cells[i], columns[i].unit);
		printf("%-*s%s\n", LABEL_WIDTH,
		       columns[i].heading ? columns[i].heading : columns[i].name, text.data);
	}
}

static int run(const struct args *args, struct error *err)
{
	const char *session = recording_session(args);
	struct session_state state = { 0 };
	enum format format;
	int rc = format_parse(args_value(args, "format"), &format, err);

	if (rc == 0)
		rc = control_ask(session_locate(session),
				 &(struct request){ .kind = REQUEST_STATUS, .fd = -1 }, &state,
				 err);
	if (rc == 0 && *state.err.text)
		message_print("warning: %s", state.err.text);
	if (rc == 0)
		print(session, &state, format);
	else if (rc == -ENOENT && session_read_last(session_locate(session), false, &state))
		error_advise(
			err, "The recording to %s has ended (%s); \"percept stop\" tells more.",
			state.file, *state.stop_reason ? state.stop_reason : "its collector died");
	return rc;
}

const struct command status_command = {
	.name = "status",
	.group = GROUP_RECORD,
	.summary = "say what is being recorded",
	.usage = "[--session NAME] [--format FORMAT]",
	.description =
		"Prints the collector's pid, the file, and the events recorded and lost so far. "
		"The exit status is 1 if nothing is being recorded.",
	.examples = "# for a script\npercept status --format json",
	.options = { session_options, options },
	.run = run,
};
