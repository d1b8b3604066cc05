#include "analyzer/render/layout.h"
#include "analyzer/report/diagnosis.h"
#include "analyzer/report/phrases.h"

#define LINKS_SHOWN 60
#define TOTALS_SHOWN 10
#define OTHER_JOBS_SHOWN 5
/* A run of short steps that is less than this share of the path is not worth a line. */
#define LEAST_SHARE 0.005
/* Beyond this share, all such together are. */
#define SLIVERS_SHARE 0.03
/* A step is not said to wait for what takes less than this share of it. */
#define LEAST_BLOCKED_SHARE 0.05
#define THREADS_SHOWN 5

static const struct column looks[] = {
	{ .name = "time_ns", .heading = "AT", .null_text = "" },
	{ .name = "dur", .heading = "FOR" },
	{ .name = "pid", .null_text = "", .expendable = 1 },
	{ .name = "command", .heading = "JOB", .shrinks = true },
	{ .name = "job", .shrinks = true },
	{ .name = "program", .shrinks = true },
	{ .name = "thread", .shrinks = true },
	{ .name = "stays", .audience = AUDIENCE_MACHINE },
	{ .name = "is_one_job", .audience = AUDIENCE_MACHINE },
	{ .name = "outside", .audience = AUDIENCE_MACHINE },
	{ .name = "running_ns", .heading = "CPU" },
	{ .name = "runnable_ns", .heading = "QUEUED" },
	{ .name = "blocked_on", .heading = "WAITING FOR", .null_text = "" },
	{ .name = "share", .unit = UNIT_SHARE },
	{ .name = "steps", .unit = UNIT_COUNT },
	{ 0 },
};

static void add_times(struct table *told, size_t row, const struct table *chain, size_t link)
{
	static const char *const sums[] = { "dur", "running_ns", "runnable_ns", "blocked_ns" };

	if (table_integer(chain, link, "blocked_ns") > table_integer(told, row, "blocked_ns"))
		table_set(told, row, "blocked_on", table_get(chain, link, "blocked_on"));
	for (size_t i = 0; i < LENGTH_OF(sums); i++)
		table_set(told, row, sums[i],
			  cell_integer(table_integer(told, row, sums[i]) +
				       table_integer(chain, link, sums[i])));
}

static struct table *table_like(const struct table *chain)
{
	struct table *table = table_new(chain->name, NULL);

	ARRAY_EACH(column, chain->columns)
		table_add_column(table, *column);
	return table;
}

/* A job's processes follow each other, and with a sliver left out a process may follow itself. */
static bool extend(struct table *told, const struct table *chain, size_t link)
{
	size_t last = told->rows.count - 1;

	if (!told->rows.count ||
	    table_integer(told, last, "job_upid") != table_integer(chain, link, "job_upid") ||
	    !table_integer(told, last, "is_one_job") || !table_integer(chain, link, "is_one_job"))
		return false;
	add_times(told, last, chain, link);
	return true;
}

static void name_link(struct table *told, size_t row, const char *prefix)
{
	const char *command = table_text(told, row, "job");
	AUTO(mem)
	char *text = mem_printf(
		"%s%s%s", prefix, *command ? command : "(unknown)",
		table_integer(told, row, "outside") ? " (not started by the command)" : "");

	table_set(told, row, "command", cell_text(text));
	if (*prefix)
		table_set(told, row, "pid", cell_null());
}

static bool is_sliver(const struct table *chain, size_t link, double length_ns)
{
	return table_real(chain, link, "dur") < LEAST_SHARE * length_ns;
}

/* Slivers that add up get one row, which is named after the middle one. */
static void add_slivers(struct table *told, const struct table *chain, double length_ns)
{
	AUTO(table) struct table *slivers = table_like(chain);
	double total_ns = 0;
	int64_t stays = 0;

	for (size_t link = 0; link < chain->rows.count; link++) {
		if (!is_sliver(chain, link, length_ns))
			continue;
		table_add_row(slivers, chain->rows.items[link]);
		total_ns += table_real(chain, link, "dur");
		stays += table_integer(chain, link, "stays");
	}
	if (total_ns <= SLIVERS_SHARE * length_ns)
		return;

	size_t middle = slivers->rows.count / 2,
	       row = table_add_row(told, slivers->rows.items[middle]);
	AUTO(mem)
	char *prefix = mem_printf("(%s short steps in between) such as ", units_count(stays).text);

	for (size_t link = 0; link < slivers->rows.count; link++)
		if (link != middle)
			add_times(told, row, slivers, link);
	table_set(told, row, "time_ns", cell_null());
	name_link(told, row, prefix);
}

/* The chain for people: without slivers, and with what each link stands for spelt out. */
static struct table *retell(const struct table *chain, double length_ns)
{
	struct table *told = table_like(chain);

	table_column(told, "job")->audience = AUDIENCE_MACHINE;
	for (size_t link = 0; link < chain->rows.count; link++) {
		if (is_sliver(chain, link, length_ns) || extend(told, chain, link))
			continue;

		size_t row = table_add_row(told, chain->rows.items[link]);
		int64_t stays = table_integer(chain, link, "stays");
		AUTO(mem)
		char *prefix = mem_printf("(%s short steps) mostly like ", units_count(stays).text);

		name_link(told, row, table_integer(chain, link, "is_one_job") ? "" : prefix);
	}
	add_slivers(told, chain, length_ns);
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

	bool has_end =
		report->focus->command_upid || length_ns < (double)focus_wall_ns(report->focus);
	AUTO(mem)
	char *line = mem_printf(
		"The critical path takes %s. %s", units_duration((int64_t)length_ns).text,
		has_end ? "Only a step on it can shorten that."
			: "No job ends here, so it only leads to what ran last. percept why judges "
			  "a service, and --select picks a job.");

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
