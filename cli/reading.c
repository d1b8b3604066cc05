#include "cli/reading.h"

#include "cli/command.h"
#include "cli/input.h"
#include "common/base/text.h"

const struct option_spec focus_options[] = {
	{ "from", 0, "T", "begin at a time since the start (1.5s, 200ms) or at a mark" },
	{ "to", 0, "T", "end at a time or a mark" },
	{ "select", 's', "WHO",
	  "only this pid, tid, or glob on a name or command line, with its descendants; "
	  "thread:TID; or cgroup:GLOB; repeatable" },
	{ "all", 'a', NULL, "every task, beyond the recording's scope" },
	{ "recording", 0, "ID", "one recording of a database, by id or host name" },
	{ "no-cache", 0, NULL, "neither use nor write FILE.db" },
	{ 0 },
};

const struct option_spec report_options[] = {
	{ "format", 0, "text|csv|json", "how to print it" },
	{ "sort", 0, "COLUMN", "order the main table; add :asc or :desc to choose the direction" },
	{ "limit", 'n', "N", "keep N rows of the main table; 0 keeps all" },
	{ "table", 0, "NAME", "print one of the tables that JSON names" },
	{ "show-sql", 0, NULL, "print the report's queries in place of their results" },
	{ 0 },
};

int reading_open_store(const struct args *args, const char *path, bool one_recording,
		       struct store **out, struct error *err)
{
	AUTO(array) ARRAY(const char *) selectors = { 0 };
	AUTO(store) struct store *store = NULL;

	ARRAY_EACH(option, args->options)
		if (strcmp(option->name, "select") == 0)
			*ARRAY_PUSH(selectors) = option->value;

	struct focus_request request = { .recording = args_value(args, "recording"),
					 .from = args_value(args, "from"),
					 .to = args_value(args, "to"),
					 .selectors = selectors.items,
					 .selector_count = selectors.count,
					 .all = args_has(args, "all") };
	int rc = input_open(path, !args_has(args, "no-cache"), &store, err);

	if (rc < 0)
		return rc;
	input_show_passes(store);
	rc = focus_set(store, &request, one_recording, err);
	if (rc == 0)
		*out = MOVE(store);
	return rc;
}

int reading_set_options(struct report *report, const struct args *args, struct error *err)
{
	int rc = format_parse(args_value(args, "format"), &report->format, err);

	report->limit = REPORT_NO_LIMIT;
	report->sort = args_value(args, "sort");
	report->table = args_value(args, "table");
	report->show_sql = args_has(args, "show-sql");
	return rc < 0 ? rc : args_count(args, "limit", &report->limit, err);
}

/* The commands that a report suggests have to be about the same window and threads. */
static void note_focus(struct report *report, const struct args *args)
{
	ARRAY_EACH(option, args->options) {
		bool is_window =
			strcmp(option->name, "from") == 0 || strcmp(option->name, "to") == 0;
		struct buffer *out = is_window ? &report->window : &report->selection;

		if (strcmp(option->name, "all") == 0) {
			buffer_add_text(out, " --all");
		} else if (is_window || strcmp(option->name, "select") == 0 ||
			   strcmp(option->name, "recording") == 0) {
			buffer_printf(out, " --%s ", option->name);
			text_add_shell_word(out, option->value);
		}
	}
}

int reading_open(struct reading *reading, const struct args *args, const char *path,
		 struct error *err)
{
	/* A mistake in the options should not have to wait for a long load. */
	int rc = reading_set_options(&(struct report){ 0 }, args, err);

	path = path ? path : DEFAULT_RECORDING;
	if (rc == 0)
		rc = reading_open_store(args, path, true, &reading->store, err);
	if (rc == 0)
		rc = report_init(&reading->report, reading->store, stdout, err);
	reading->report.file = path;
	note_focus(&reading->report, args);
	return rc < 0 ? rc : reading_set_options(&reading->report, args, err);
}

void reading_cleanup(struct reading *reading)
{
	report_cleanup(&reading->report);
	store_free(reading->store);
}

int reading_run(const struct args *args, int (*print)(struct report *report, struct error *err),
		struct error *err)
{
	AUTO(reading) struct reading reading = { 0 };
	int rc = reading_open(&reading, args, args_operand(args, 0, NULL), err);

	return rc < 0 ? rc : print(&reading.report, err);
}
