#include "analyzer/render/layout.h"
#include "analyzer/report/diagnosis.h"
#include "analyzer/report/phrases.h"

#define LINKS_SHOWN 60
#define TOTALS_SHOWN 10
#define OTHER_JOBS_SHOWN 5
/* A run of short steps that is less than this share of the path is not worth a line. */
#define LEAST_SHARE 0.005
/* A step is not said to wait for what takes less than this share of it. */
#define LEAST_BLOCKED_SHARE 0.05
#define THREADS_SHOWN 5

static const struct column looks[] = {
	{ .name = "time_ns", .heading = "AT" },
	{ .name = "dur", .heading = "FOR" },
	{ .name = "pid", .null_text = "", .expendable = 1 },
	{ .name = "command", .heading = "JOB", .shrinks = true },
	{ .name = "job", .shrinks = true },
	{ .name = "program", .shrinks = true },
	{ .name = "thread", .shrinks = true },
	{ .name = "stays", .audience = AUDIENCE_MACHINE },
	{ .name = "outside", .audience = AUDIENCE_MACHINE },
	{ .name = "running_ns", .heading = "CPU" },
	{ .name = "runnable_ns", .heading = "QUEUED" },
	{ .name = "blocked_on", .heading = "WAITING FOR", .null_text = "" },
	{ .name = "share", .unit = UNIT_SHARE },
	{ .name = "steps", .unit = UNIT_COUNT },
	{ 0 },
};

/* A job's processes follow each other, and with a sliver left out a process may follow itself. */
static bool extend(struct table *told, const struct table *chain, size_t link)
{
	static const char *const sums[] = { "running_ns", "runnable_ns", "blocked_ns" };
	size_t last = told->rows.count - 1;

	if (!told->rows.count ||
	    table_integer(told, last, "job_upid") != table_integer(chain, link, "job_upid") ||
	    table_integer(told, last, "stays") > 1 || table_integer(chain, link, "stays") > 1)
		return false;
	if (table_integer(chain, link, "blocked_ns") > table_integer(told, last, "blocked_ns"))
		table_set(told, last, "blocked_on", table_get(chain, link, "blocked_on"));
	for (size_t i = 0; i < LENGTH_OF(sums); i++)
		table_set(told, last, sums[i],
			  cell_integer(table_integer(told, last, sums[i]) +
				       table_integer(chain, link, sums[i])));
	table_set(told, last, "dur",
		  cell_integer(table_integer(chain, link, "ts") +
			       table_integer(chain, link, "dur") -
			       table_integer(told, last, "ts")));
	return true;
}

/* The chain for people: without slivers, and with what each link stands for spelt out. */
static struct table *retell(const struct table *chain, double length_ns)
{
	struct table *told = table_new(chain->name, NULL);

	ARRAY_EACH(column, chain->columns)
		table_add_column(told, *column);
	table_column(told, "job")->audience = AUDIENCE_MACHINE;
	for (size_t link = 0; link < chain->rows.count; link++) {
		if (table_real(chain, link, "dur") < LEAST_SHARE * length_ns ||
		    extend(told, chain, link))
			continue;

		size_t row = table_add_row(told, chain->rows.items[link]);
		int64_t stays = table_integer(chain, link, "stays");
		const char *command = table_text(chain, link, "job");
		AUTO(buffer) struct buffer text = { 0 };

		if (stays > 1) {
			buffer_printf(&text, "(%s short steps) mostly like ",
				      units_count(stays).text);
			table_set(told, row, "pid", cell_null());
		}
		buffer_printf(&text, "%s%s", *command ? command : "(unknown)",
			      table_integer(chain, link, "outside")
				      ? " (not started by the command)"
				      : "");
		table_set(told, row, "command", cell_text(text.data));
	}
	for (size_t row = 0; row < told->rows.count; row++)
		if (table_real(told, row, "blocked_ns") <
		    LEAST_BLOCKED_SHARE * table_real(told, row, "dur"))
			table_set(told, row, "blocked_on", cell_null());
	return told;
}

/* A limit cuts the shortest steps, and leaves the rest in the order of time. */
static int keep_longest(struct report *report, struct table *chain, struct error *err)
{
	int rc = report->sort ? 0 : table_sort(chain, "dur:desc", err);

	if (rc == 0)
		rc = report_order(report, chain, LINKS_SHOWN, err);
	return rc < 0 || report->sort ? rc : table_sort(chain, "time_ns:asc", err);
}

int report_path(struct report *report, struct error *err)
{
	struct table *chain, *totals, *slack, *threads;
	struct report_part parts[] = { { "chain", "path_chain", looks, &chain },
				       { "totals", "path_totals", looks, &totals },
				       { "slack", "path_slack", looks, &slack },
				       { "threads", "path_threads", looks, &threads },
				       { 0 } };
	int rc = focus_require_wakers(report->focus, "the critical path", err);
	double length_ns = 0;

	if (rc >= 0)
		rc = report_query_all(report, parts, NULL, err);
	if (rc < 0)
		return rc;
	for (size_t row = 0; row < chain->rows.count; row++)
		length_ns += table_real(chain, row, "dur");

	AUTO(table) struct table *told = report_is_text(report) ? retell(chain, length_ns) : NULL;

	rc = keep_longest(report, told ? told : chain, err);
	if (rc < 0 || !told)
		return rc < 0 ? rc : report_print(report, err);

	AUTO(mem)
	char *line = mem_printf("The critical path takes %s. Only a step on it can shorten that.",
				units_duration((int64_t)length_ns).text);

	report_print_warnings(report);
	layout_print_wrapped(&report->terminal, 0, line);
	report_print_table(report, told, NULL);
	table_limit(slack, OTHER_JOBS_SHOWN);
	report_print_table(report, slack, "Off the path; each could have taken its slack longer");
	table_limit(threads, THREADS_SHOWN);
	phrase_add_bars(report, threads, "share", 1);
	report_print_table(report, threads, "By thread");
	table_limit(totals, TOTALS_SHOWN);
	phrase_add_bars(report, totals, "share", 1);
	report_print_table(report, totals, "By program and state");
	return 0;
}
