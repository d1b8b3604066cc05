#include "analyzer/html/data.h"

#include "analyzer/analysis/packed_path.h"
#include "analyzer/analysis/tables.h"
#include "analyzer/derive/buckets.h"
#include "analyzer/derive/derive.h"
#include "analyzer/derive/redact.h"
#include "analyzer/report/diagnosis.h"
#include "common/base/embedded.h"
#include "common/base/text.h"

#define PATH_PARTS 20000
#define MAX_CALL_STACKS 2000
#define MAX_DIFFERENCES 15
#define CALL_INTERVALS 300
/* The page's budget for all command lines together. */
#define CMDLINE_BYTES (1 << 20)

static void add_cell(struct buffer *out, struct cell cell, enum unit unit)
{
	if (cell.type == CELL_TEXT)
		text_add_json(out, cell.bytes);
	else if (cell_is_number(cell))
		cell_add_exact(out, cell, unit);
	else
		buffer_add_text(out, "null");
}

static void add_table(struct buffer *out, const char *prefix, const struct table *table,
		      const char *sql)
{
	buffer_printf(out, "%s\"%s%s\":{\"sql\":", out->data[out->size - 1] == '{' ? "" : ",\n",
		      prefix, table->name);
	text_add_json(out, slice_of(sql));
	buffer_add_text(out, ",\"columns\":[");
	ARRAY_EACH(column, table->columns)
		buffer_printf(out, "%s\"%s\"", column == table->columns.items ? "" : ",",
			      column->name);
	buffer_add_text(out, "],\"rows\":[");
	ARRAY_EACH(row, table->rows) {
		buffer_add_text(out, row == table->rows.items ? "[" : ",[");
		for (size_t i = 0; i < table->columns.count; i++) {
			buffer_add_text(out, i ? "," : "");
			add_cell(out, (*row)[i], table->columns.items[i].unit);
		}
		buffer_add_char(out, ']');
	}
	buffer_add_text(out, "]}");
}

/* The table is named after the query's file. */
static int add_query(struct buffer *out, struct store *store, const char *query,
		     const struct parameter *parameters, struct error *err)
{
	AUTO(report) struct report report = { .store = store, .show_sql = true };
	AUTO(mem) char *path = mem_printf("schema/%s.sql", query);
	struct table *table;
	int rc = report_query(&report, basename(query), path, parameters, NULL, &table, err);

	if (rc == 0 && strcmp(table->name, "calls_flame") == 0) {
		rc = table_sort(table, "self_ns", err);
		table_limit(table, MAX_CALL_STACKS);
	}
	if (rc == 0)
		add_table(out, "", table, buffer_text(&report.queries));
	return rc;
}

static int add_queries(struct buffer *out, struct store *store, const struct parameter *parameters,
		       struct error *err)
{
	static const char *const queries[] = {
		"reports/summary",     "reports/verdict", "reports/findings",
		"reports/ledger",      "reports/latency", "reports/latency_histogram",
		"reports/pools",       "reports/stalls",  "reports/calls",
		"reports/calls_flame", "page/focus",	  "page/warnings",
		"page/concurrency",    "page/phases",	  "page/ledger_parts",
		"page/culprits",       "page/marks",	  "page/cpus",
		"page/sites",	       "page/threads",	  "page/processes",
		"page/waits",	       "page/worst",	  "page/call_series",
		"page/call_list",      "page/samples",	  "page/stacks",
		"page/frames",	       "page/pauses",
	};
	int rc = 0;

	for (size_t i = 0; i < LENGTH_OF(queries) && rc == 0; i++)
		rc = add_query(out, store, queries[i], parameters, err);
	return rc;
}

/* On a long path, a step that is too short to see is merged into the step before it. */
static int add_path(struct buffer *out, struct store *store, bool *is_merged, struct error *err)
{
	static const struct column columns[] = {
		{ .name = "time_ns" }, { .name = "dur" }, { .name = "utid" }, { 0 }
	};
	const char *sql = embedded_text("schema/page/path.sql");
	int64_t grain_ns = focus_wall_ns(focus_of(store)) / PATH_PARTS, steps = 0;
	AUTO(table) struct table *table = table_new("path", columns);
	AUTO(path_reader) struct path_reader path = { 0 };
	const struct focus *focus = focus_of(store);
	struct cell *last = NULL;
	int rc = query_number(store, "SELECT total(steps) FROM path_summary", &steps, err);

	if (rc == 0)
		rc = path_reader_open(&path, store, focus, INT64_MIN, INT64_MAX, err);
	while (rc >= 0 && (rc = path_reader_next(&path, err)) > 0) {
		if (last && (last[2].integer == path.step.utid ||
			     (steps > PATH_PARTS && last[1].integer + path.dur < 2 * grain_ns))) {
			last[1].integer += path.dur;
			continue;
		}
		table_add_row(table, (struct cell[]){ cell_integer(path.step.ts - focus->origin_ts),
						      cell_integer(path.dur),
						      path.step.utid ? cell_integer(path.step.utid)
								     : cell_null() });
		last = table->rows.items[table->rows.count - 1];
	}
	add_table(out, "", table, sql);
	*is_merged = steps > PATH_PARTS;
	return rc;
}

static int add_comparison(struct buffer *out, struct store *store,
			  const struct html_options *options, struct error *err)
{
	AUTO(comparison) struct comparison comparison = { 0 };
	AUTO(report) struct report report = { .limit = MAX_DIFFERENCES, .format = FORMAT_JSON };
	int rc =
		redact(options->baseline, !options->names_outsiders, options->hides_arguments, err);

	if (rc == 0)
		rc = comparison_add(&comparison, SIDE_OLD, options->baseline, true, err);
	if (rc == 0)
		rc = comparison_add(&comparison, SIDE_NEW, store, true, err);
	if (rc == 0)
		rc = report_add_diff(&report, &comparison, err);
	ARRAY_EACH(table, report.tables)
		add_table(out, "diff_", *table, embedded_text("schema/queries/metrics.sql"));
	return rc;
}

int page_data_make(struct page_data *data, struct store *store, const struct html_options *options,
		   struct error *err)
{
	struct buffer *out = &data->tables;
	const struct focus *focus = focus_of(store);
	int64_t shown = 0, is_job = 0, length_ns = focus->end_ts - focus->start_ts;
	bool is_path_merged = false;
	int rc = redact(store, !options->names_outsiders, options->hides_arguments, err);

	/* The last is only for a job, and a command is nearly always one. */
	if (rc == 0)
		rc = derive_now(store,
				DERIVATIONS(&focus_derivation, &summary_derivation,
					    &concurrency_derivation, &findings_derivation,
					    &latency_derivation, &worst_derivation,
					    &waits_derivation, &path_derivation, &code_derivation,
					    focus->command_upid ? &whatif_derivation : NULL),
				err);
	if (rc == 0)
		rc = store_run(store, embedded_text("schema/page/shown.sql"), err);
	if (rc == 0)
		rc = query_number(store, "SELECT count(*) FROM shown_thread", &shown, err);
	if (rc == 0)
		rc = lanes_start(store, &data->lanes, err);

	/* Calls are summed up by the second, unless that gives too few intervals or too many. */
	int64_t interval_ns =
		length_ns < 10 * NS_PER_S
			? buckets_round(0, length_ns, 50).width
			: MAX(buckets_round(0, length_ns, CALL_INTERVALS).width, NS_PER_S);
	const struct parameter parameters[] = { { ":interval", interval_ns, NULL },
						{ ":cmdline_length", CMDLINE_BYTES / MAX(shown, 1),
						  NULL },
						{ 0 } };

	buffer_add_text(out, "{\"version\":\"" PERCEPT_VERSION "\",\"tables\":{");
	if (rc == 0)
		rc = add_queries(out, store, parameters, err);
	if (rc == 0)
		rc = query_number(
			store,
			"SELECT subject = 'job' FROM verdict JOIN focus USING (recording_id)",
			&is_job, err);
	if (rc == 0 && is_job)
		rc = add_query(out, store, "page/whatif", parameters, err);
	if (rc == 0 && is_job)
		rc = add_path(out, store, &is_path_merged, err);
	if (rc == 0 && options->baseline)
		rc = add_comparison(out, store, options, err);
	buffer_printf(out, "},\n\"is_path_merged\":%s,", is_path_merged ? "true" : "false");
	return rc < 0 ? rc : lanes_finish(data->lanes, err);
}

void page_data_write(const struct page_data *data, FILE *stream)
{
	fwrite(data->tables.data, 1, data->tables.size, stream);
	lanes_write(data->lanes, stream);
	fputs("}\n", stream);
}

void page_data_cleanup(struct page_data *data)
{
	buffer_cleanup(&data->tables);
	lanes_free(data->lanes);
}
