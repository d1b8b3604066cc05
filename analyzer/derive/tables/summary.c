/* Adds up each thread's time and switches, and from those each process's and the scope's. */
#include "analyzer/derive/tables/tables.h"
#include "analyzer/derive/totals.h"
#include "analyzer/store/query.h"
#include "analyzer/store/rows.h"
#include "common/base/histogram_set.h"

#define TOTALS                                                                              \
	"running_ns, runnable_ns, sleeping_ns, io_ns, unknown_ns, voluntary, involuntary, " \
	"migrations, delay_count, delay_p50_ns, delay_p99_ns, delay_max_ns"

struct summary {
	uint32_t first_utid, count;
	struct totals *threads;
	struct histogram_set *delays; /* by place */
	uint32_t *places;	      /* of the threads, in the order of their processes */
};

static void find_places(struct summary *summary, const struct focus *focus)
{
	const struct focus_thread *threads = focus->threads + focus->first_utid;
	AUTO(mem) uint32_t *starts = mem_new(focus->upid_limit + 1, sizeof(*starts));

	for (uint32_t i = 0; i < summary->count; i++)
		starts[threads[i].upid + 1]++;
	for (uint32_t upid = 1; upid < focus->upid_limit; upid++)
		starts[upid] += starts[upid - 1];
	for (uint32_t i = 0; i < summary->count; i++)
		summary->places[i] = starts[threads[i].upid]++;
}

static int begin(void *state, struct store *store UNUSED, const struct focus *focus,
		 struct error *err UNUSED)
{
	struct summary *summary = state;

	summary->first_utid = focus->first_utid;
	summary->count = focus->utid_limit - focus->first_utid;
	summary->threads = mem_new_apart(summary->count, sizeof(*summary->threads));
	summary->delays = histogram_set_new(summary->count);
	summary->places = mem_new(summary->count, sizeof(*summary->places));
	find_places(summary, focus);
	return 0;
}

static void take_steps(void *state, const struct step *steps, size_t count)
{
	struct summary *summary = state;

	EACH_STEP(step, steps, count) {
		uint32_t index = step->to.utid - summary->first_utid;

		if (!step->to.utid)
			continue;
		totals_count(&summary->threads[index], step, step_duration(step));
		if (step_ends_delay(step))
			histogram_set_add(summary->delays, summary->places[index],
					  step_duration(step));
	}
}

static void add_totals(struct rows *rows, struct totals *totals)
{
	struct histogram *delays = &totals->delays;

	for (int activity = ACTIVITY_RUNNING; activity < ACTIVITY_COUNT; activity++)
		rows_integer(rows, (int64_t)totals->time[activity]);
	rows_integer(rows, totals->voluntary);
	rows_integer(rows, totals->involuntary);
	rows_integer(rows, totals->migrations);
	rows_integer(rows, delays->count);
	rows_integer_if(rows, delays->count, histogram_percentile(delays, 50));
	rows_integer_if(rows, delays->count, histogram_percentile(delays, 99));
	rows_integer_if(rows, delays->count, delays->max);
}

struct writer {
	struct summary *summary;
	const struct focus *focus;
	struct rows *threads, *processes, *scope;
	struct totals selected, unselected; /* the threads of the process `upid` */
	struct totals whole_scope;
	int64_t upid;
	char *name;
};

static void writer_cleanup(struct writer *writer)
{
	rows_free(writer->threads);
	rows_free(writer->processes);
	rows_free(writer->scope);
	totals_cleanup(&writer->unselected);
	totals_cleanup(&writer->selected);
	totals_cleanup(&writer->whole_scope);
	free(writer->name);
}

static void end_process(struct writer *writer)
{
	struct totals *totals = writer->selected.threads ? &writer->selected : &writer->unselected;

	if (totals->threads) {
		rows_integer(writer->processes, writer->upid);
		rows_text(writer->processes, writer->name);
		add_totals(writer->processes, totals);
		rows_integer(writer->processes, totals->threads);
	}
	totals_add(&writer->whole_scope, &writer->selected);
	totals_cleanup(&writer->unselected);
	totals_cleanup(&writer->selected);
	free(MOVE(writer->name));
}

static void add_thread(void *state, const struct query *row)
{
	struct writer *writer = state;
	struct summary *summary = writer->summary;
	uint64_t utid = query_integer(row, 0);

	if (utid - summary->first_utid >= summary->count)
		return;
	if (query_integer(row, 1) != writer->upid) {
		end_process(writer);
		writer->upid = query_integer(row, 1);
		writer->name = query_is_null(row, 3) ? NULL : mem_string(query_text(row, 3));
	}

	struct totals *totals = &summary->threads[utid - summary->first_utid];

	if (!totals->threads)
		return;
	totals->delays =
		histogram_set_take(summary->delays, summary->places[utid - summary->first_utid]);
	rows_integer(writer->threads, (int64_t)utid);
	rows_text(writer->threads, query_is_null(row, 2) ? NULL : query_text(row, 2));
	add_totals(writer->threads, totals);
	totals_add(writer->focus->threads[utid].selected ? &writer->selected : &writer->unselected,
		   totals);
	totals_cleanup(totals);
}

static int finish(void *state, struct store *store, const struct focus *focus, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	AUTO(writer)
	struct writer writer = {
		.summary = state,
		.focus = focus,
		.threads = rows_new(store, "thread_summary", "utid, name, " TOTALS),
		.processes = rows_new(store, "process_summary", "upid, name, " TOTALS ", threads"),
		.scope = rows_new(store, "scope_summary",
				  "recording_id, " TOTALS ", threads, delay_p90_ns, delay_p999_ns"),
	};
	int rc = query_open_for(
		store, focus->recording_id,
		"SELECT utid, upid, t.name, p.name FROM thread t JOIN process p USING "
		"(upid) WHERE t.recording_id = :recording_id ORDER BY upid, utid",
		&query, err);

	if (rc == 0)
		rc = query_each(query, add_thread, &writer, err);
	end_process(&writer);
	rows_integer(writer.scope, focus->recording_id);
	add_totals(writer.scope, &writer.whole_scope);
	rows_integer(writer.scope, writer.whole_scope.threads);

	struct histogram *delays = &writer.whole_scope.delays;

	rows_integer_if(writer.scope, delays->count, histogram_percentile(delays, 90));
	rows_integer_if(writer.scope, delays->count, histogram_percentile(delays, 99.9));
	if (rc == 0)
		rc = histogram_set_check(writer.summary->delays, err);
	if (rc == 0)
		rc = rows_finish(writer.threads, err);
	if (rc == 0)
		rc = rows_finish(writer.processes, err);
	return rc < 0 ? rc : rows_finish(writer.scope, err);
}

static void cleanup(void *state)
{
	struct summary *summary = state;

	histogram_set_free(summary->delays);
	free(summary->places);
	free(summary->threads);
}

const struct derivation summary_derivation = {
	.name = "summary",
	.size = sizeof(struct summary),
	.begin = begin,
	.steps = take_steps,
	.step_cost = 5,
	.finish = finish,
	.cleanup = cleanup,
};
