#include "collector/doctor.h"

#include "analyzer/render/layout.h"
#include "analyzer/render/output.h"
#include "cli/command.h"

#define LABEL_WIDTH 17

static const struct option_spec options[] = {
	{ "format", 0, "text|csv|json", "how to print it" },
	{ 0 },
};

static void add_row(void *table, const struct doctor_check *check)
{
	table_add_row(table, (struct cell[]){ cell_text(check->name), cell_integer(check->works),
					      cell_text(check->detail),
					      cell_text(check->works ? NULL : check->fix) });
}

static void print_text(const struct terminal *terminal, const struct table *table,
		       enum doctor_reach reach)
{
	static const char *const conclusions[] = {
		[DOCTOR_NOTHING] = "This user cannot record. Reports need no privilege.",
		[DOCTOR_OWN_COMMANDS] = ("This user can record only their own commands, with "
					 "\"percept run\". Findings need tracefs."),
		[DOCTOR_MACHINE] = "This user can record.",
	};

	for (size_t row = 0; row < table->rows.count; row++) {
		bool works = table_integer(table, row, "works");
		AUTO(mem)
		char *label =
			mem_printf("%-5s%s", works ? "ok" : "NO", table_text(table, row, "check"));

		layout_print_labelled(terminal, works ? STYLE_GOOD : STYLE_BAD, label, LABEL_WIDTH,
				      table_text(table, row, "detail"));
		if (!works)
			layout_print_labelled(terminal, STYLE_BOLD, "     fix:", LABEL_WIDTH,
					      table_text(table, row, "fix"));
	}
	putchar('\n');
	layout_print_wrapped(terminal, 0, conclusions[reach]);
}

static int run(const struct args *args, struct error *err)
{
	static const struct column columns[] = {
		{ .name = "check" },
		{ .name = "works" },
		{ .name = "detail" },
		{ .name = "fix" },
		{ 0 },
	};
	AUTO(table) struct table *table = table_new("checks", columns);
	const struct terminal terminal = terminal_of(stdout);
	enum format format;
	int rc = format_parse(args_value(args, "format"), &format, err);

	if (rc < 0)
		return rc;

	enum doctor_reach reach = doctor_examine(add_row, table);

	if (format == FORMAT_JSON)
		output_json_report(stdout, (const struct table *const[]){ table }, 1, NULL, 0);
	else if (format == FORMAT_CSV)
		output_table(&terminal, format, table);
	else
		print_text(&terminal, table, reach);
	return reach == DOCTOR_NOTHING ? STATUS_FAILURE : STATUS_OK;
}

const struct command doctor_command = {
	.name = "doctor",
	.group = GROUP_RECORD,
	.summary = "say what this kernel and user can record, and how to get the rest",
	.usage = "[--format FORMAT]",
	.description =
		"Tries each thing in a private trace instance. The exit status is 1 if nothing "
		"can be recorded.",
	.examples = "# before the first recording\npercept doctor",
	.options = { options },
	.run = run,
};
