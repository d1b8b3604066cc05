#include "analyzer/derive/derive.h"
#include "analyzer/derive/tables/tables.h"
#include "analyzer/render/layout.h"
#include "analyzer/report/phrases.h"
#include "analyzer/report/reports.h"
#include "common/base/embedded.h"

#define ROWS_SHOWN 8
#define LABEL_WIDTH 10
#define HISTORY_WIDTH 40

struct tables {
	struct table *process, *threads, *children, *waits, *woke, *cpus;
};

static const struct column column_styles[] = {
	{ .name = "command", .shrinks = true },
	{ .name = "thread", .shrinks = true },
	{ .name = "waker", .heading = "WOKEN BY", .shrinks = true },
	{ .name = "tid", .null_text = "" },
	{ .name = "source", .audience = AUDIENCE_MACHINE },
	{ .name = "site", .hide_if_empty = true },
	{ .name = "function", .hide_if_empty = true, .expendable = 1 },
	{ .name = "count", .unit = UNIT_COUNT },
	{ .name = "stays", .unit = UNIT_COUNT },
	{ .name = "dur", .heading = "LIFE" },
	{ .name = "running_ns", .heading = "CPU TIME" },
	{ .name = "runnable_ns", .heading = "QUEUED" },
	{ .name = "sleeping_ns", .heading = "ASLEEP" },
	{ .name = "start_ns", .audience = AUDIENCE_MACHINE },
	{ .name = "end_ns", .audience = AUDIENCE_MACHINE },
	{ .name = "first_ns", .audience = AUDIENCE_MACHINE },
	{ .name = "last_ns", .audience = AUDIENCE_MACHINE },
	{ 0 },
};

/*
 * Chooses the matching process that ran most. If just one of its several threads matches, *utid is
 * that thread, and else it is 0.
 */
static int choose_subject(struct report *report, const char *who, int64_t *upid, int64_t *utid,
			  struct error *err)
{
	const struct focus *focus = report->focus;
	AUTO(mem) bool *matched = mem_new(focus->utid_limit, sizeof(*matched));
	AUTO(query) struct query *query = NULL;
	int64_t processes = 0, last_upid = 0;
	int rc = focus_match(report->store, focus, who, false, matched, err);

	if (rc == 0)
		rc = query_open_for(report->store, focus->recording_id,
				    embedded_text("schema/queries/busiest.sql"), &query, err);
	while (rc >= 0 && (rc = query_next(query, err)) > 0) {
		uint64_t thread = query_integer(query, 0);

		if (thread >= focus->utid_limit || !matched[thread])
			continue;
		processes += query_integer(query, 1) != last_upid;
		last_upid = query_integer(query, 1);
		if (processes > 1)
			continue;
		*utid = *upid || query_integer(query, 2) == 1 ? 0 : (int64_t)thread;
		*upid = last_upid;
	}
	if (rc == 0 && !processes) {
		error_describe(err, false, "\"%s\" was not alive in that window", who);
		return error_remedy(err, -ESRCH, "Leave out --from and --to.");
	}
	if (processes > 1)
		report_warn(report,
			    "\"%s\" matches %s processes, and this is the one that ran most. Give "
			    "a pid for another.",
			    who, units_count(processes).text);
	return rc;
}

static void print_life(const struct report *report, const struct table *life, bool is_thread)
{
	bool was_born = table_get(life, 0, "start_ns").type,
	     has_ended = table_get(life, 0, "end_ns").type;
	int64_t start_ns = table_integer(life, 0, "start_ns"),
		end_ns = table_integer(life, 0, "end_ns");
	AUTO(buffer) struct buffer text = { 0 };

	buffer_printf(&text, "from %s ",
		      was_born ? units_duration(start_ns).text : "before the recording");
	buffer_printf(&text, "to %s", has_ended ? units_duration(end_ns).text : "after its end");
	if (was_born && has_ended)
		buffer_printf(&text, " (%s)", units_duration(end_ns - start_ns).text);
	if (has_ended && !is_thread) {
		struct units_text exit = phrase_exit(life, 0);

		buffer_printf(&text, "; %s", *exit.text ? exit.text : "exit status unknown");
	}
	phrase_print_fact(report, LABEL_WIDTH, "Life", "%s", text.data);
}

static void print_facts(const struct report *report, const struct tables *tables, bool is_thread)
{
	static const char *const states[][2] = {
		{ "running_ns", "running" }, { "runnable_ns", "queued" },
		{ "sleeping_ns", "asleep" }, { "io_ns", "in I/O" },
		{ "unknown_ns", "unknown" },
	};
	const struct table *process = tables->process;
	const char *cmdline = table_text(process, 0, "cmdline");
	bool has_thread = is_thread && tables->threads->rows.count;
	AUTO(buffer) struct buffer pid = { 0 }, times = { 0 };

	if (has_thread)
		phrase_print_fact(report, LABEL_WIDTH, "Thread", "%lld %s",
				  (long long)table_integer(tables->threads, 0, "tid"),
				  table_text(tables->threads, 0, "thread"));
	cell_add_display(&pid, table_get(process, 0, "pid"), UNIT_PLAIN);
	phrase_print_fact(report, LABEL_WIDTH, "Process", "%s %s", pid.data,
			  table_text(process, 0, "command"));
	if (*cmdline && strcmp(cmdline, table_text(process, 0, "command")) != 0)
		phrase_print_fact(report, LABEL_WIDTH, "Command", "%s", cmdline);
	if (*table_text(process, 0, "exe"))
		phrase_print_fact(report, LABEL_WIDTH, "Program", "%s",
				  table_text(process, 0, "exe"));
	if (*table_text(process, 0, "parent"))
		phrase_print_fact(report, LABEL_WIDTH, "Parent", "%lld %s",
				  (long long)table_integer(process, 0, "parent_pid"),
				  table_text(process, 0, "parent"));
	print_life(report, has_thread ? tables->threads : process, has_thread);
	for (size_t i = 0; i < LENGTH_OF(states); i++)
		if (i < 3 || table_integer(process, 0, states[i][0]))
			buffer_printf(&times, "%s%s %s", i ? ", " : "", states[i][1],
				      units_duration(table_integer(process, 0, states[i][0])).text);
	phrase_print_fact(report, LABEL_WIDTH, "Time", "%s", times.data);
	phrase_print_fact(report, LABEL_WIDTH, "Switches",
			  "%s voluntary, %s involuntary; %s migrations",
			  units_count(table_integer(process, 0, "voluntary")).text,
			  units_count(table_integer(process, 0, "involuntary")).text,
			  units_count(table_integer(process, 0, "migrations")).text);
}

static int add_history(struct report *report, struct table *cpus,
		       const struct parameter *parameters, struct error *err)
{
	const struct focus *focus = report->focus;
	size_t width = phrase_add_drawing(report, cpus, "history", "HISTORY", HISTORY_WIDTH);
	const struct buckets buckets = buckets_even(focus->start_ts, focus->end_ts, width);
	AUTO(mem) double(*sums)[HISTORY_WIDTH] = mem_new(focus->cpu_limit, sizeof(*sums));
	AUTO(query) struct query *query = NULL;
	int rc = query_open_for_one_scan(
		report->store, embedded_text("schema/queries/timeslices.sql"), &query, err);

	for (; rc == 0 && parameters->name; parameters++)
		query_bind_integer(query, parameters->name, parameters->integer);
	while (rc >= 0 && (rc = query_next(query, err)) > 0)
		if ((uint64_t)query_integer(query, 0) < focus->cpu_limit)
			buckets_spread(&buckets, query_integer(query, 1),
				       query_integer(query, 1) + query_integer(query, 2),
				       sums[query_integer(query, 0)]);
	for (size_t row = 0; row < cpus->rows.count && buckets.count; row++) {
		double *shares = sums[(uint64_t)table_integer(cpus, row, "cpu") % focus->cpu_limit];
		AUTO(buffer) struct buffer strip = { 0 };

		for (size_t i = 0; i < buckets.count; i++)
			shares[i] /= (double)buckets_length(&buckets, i);
		chart_add_strip(&strip, &report->terminal, shares, buckets.count, width);
		table_set(cpus, row, "history", cell_slice(buffer_slice(&strip)));
	}
	return rc;
}

int report_show(struct report *report, const char *who, struct error *err)
{
	struct parameter parameters[] = { { ":upid", 0, NULL }, { ":utid", 0, NULL }, { 0 } };
	struct tables tables;
	struct report_part parts[] = {
		{ "process", "show_process", NULL, &tables.process },
		{ "threads", "show_threads", column_styles, &tables.threads },
		{ "children", "show_children", column_styles, &tables.children },
		{ "waits", "show_waits", column_styles, &tables.waits },
		{ "woke", "show_woke", column_styles, &tables.woke },
		{ "cpus", "show_cpus", column_styles, &tables.cpus },
		{ 0 },
	};
	int rc = derive_now(report->store,
			    DERIVATIONS(&focus_derivation, &summary_derivation, &waits_derivation,
					&detail_derivation),
			    err);

	if (rc == 0)
		rc = choose_subject(report, who, &parameters[0].integer, &parameters[1].integer,
				    err);
	if (rc >= 0)
		rc = report_query_all(report, parts, parameters, err);
	if (rc < 0)
		return rc;

	struct table *const lists[] = { tables.woke, tables.waits, tables.children,
					tables.threads };

	for (size_t i = 0; i < LENGTH_OF(lists) && rc == 0; i++)
		if (!report->sort || table_can_sort(lists[i], report->sort))
			rc = report_order(report, lists[i], ROWS_SHOWN, err);
	if (rc < 0 || !report_is_text(report) || !tables.process->rows.count)
		return rc < 0 ? rc : report_print(report, err);
	report_print_warnings(report);
	print_facts(report, &tables, parameters[1].integer);
	if (tables.threads->rows.count > 1)
		report_print_table(report, tables.threads, "Threads");
	phrase_add_exits(tables.children);
	report_print_table(report, tables.children, "Children");
	report_print_table(report, tables.waits, "Its waits");
	report_print_table(report, tables.woke, "It woke");
	rc = add_history(report, tables.cpus, parameters, err);
	report_print_table(report, tables.cpus, "It ran on");
	return rc;
}
