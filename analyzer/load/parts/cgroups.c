/* Writes the cgroups, their counters, and the stays of threads that process.cgroup_id does not
 * tell. */
#include "analyzer/load/load_part.h"
#include "analyzer/model/cgroup_name.h"
#include "analyzer/store/rows.h"

struct counters {
	struct event_cgroup_stat last; /* without its path */
	int64_t last_ts, throttled_ns;
	int64_t quota_ns, period_ns; /* the last that it had */
	bool was_read;
};

struct cgroup_writer {
	ARRAY(struct counters) counters; /* by cgroup - 1 */
	struct rows *stats;
};

static struct counters *counters_of(struct cgroup_writer *writer, uint32_t cgroup)
{
	while (writer->counters.count < cgroup)
		(void)ARRAY_PUSH(writer->counters);
	return &writer->counters.items[cgroup - 1];
}

static int64_t growth(int64_t before, int64_t after)
{
	return before >= 0 && after > before ? after - before : 0;
}

static void take_stat(struct cgroup_writer *writer, struct load *load, const struct event *event)
{
	const struct event_cgroup_stat *now = &event->cgroup_stat;
	uint32_t cgroup = cgroups_add(load_cgroups(load), now->path);

	if (!cgroup)
		return;

	struct counters *counters = counters_of(writer, cgroup);

	if (counters->was_read && load_is_recording(load)) {
		int64_t throttled_ns = growth(counters->last.throttled_ns, now->throttled_ns);

		rows_integer(writer->stats, load_stored_cgroup_id(load, cgroup));
		rows_integer(writer->stats, counters->last_ts);
		rows_integer(writer->stats, event->ts - counters->last_ts);
		rows_integer(writer->stats, growth(counters->last.periods, now->periods));
		rows_integer(writer->stats,
			     growth(counters->last.throttled_periods, now->throttled_periods));
		rows_integer(writer->stats, throttled_ns);
		counters->throttled_ns += MIN(throttled_ns, INT64_MAX - counters->throttled_ns);
	}
	if (now->quota_ns > 0 && now->period_ns > 0) {
		counters->quota_ns = now->quota_ns;
		counters->period_ns = now->period_ns;
	}
	counters->last = *now;
	counters->last_ts = event->ts;
	counters->was_read = true;
}

static void begin(void *state, struct load *load)
{
	((struct cgroup_writer *)state)->stats =
		rows_new(load_store(load), "cgroup_stat",
			 "cgroup_id, ts, dur, periods, throttled_periods, throttled_ns");
}

static void take(void *state, struct load *load, const struct event *event)
{
	if (event->type == EVENT_CGROUP_STAT)
		take_stat(state, load, event);
	else if (load_model(load)->phase != MODEL_STOPPED)
		cgroups_feed(load_cgroups(load), load_model(load), event);
}

static int write_cgroups(struct cgroup_writer *writer, struct load *load, struct error *err)
{
	const struct cgroups *cgroups = load_cgroups(load);
	AUTO(buffer) struct buffer name = { 0 };
	AUTO(rows)
	struct rows *rows = rows_new(load_store(load), "cgroup",
				     "cgroup_id, recording_id, path, name, parent_id, quota_cpus, "
				     "period_ns, throttled_ns");

	for (uint32_t cgroup = 1; cgroup <= cgroups->parents.count; cgroup++) {
		const struct counters *counters = counters_of(writer, cgroup);

		buffer_truncate(&name, 0);
		cgroup_name_add(&name, cgroups_path(cgroups, cgroup).data);
		rows_integer(rows, load_stored_cgroup_id(load, cgroup));
		rows_integer(rows, load_recording_id(load));
		rows_slice(rows, cgroups_path(cgroups, cgroup));
		rows_slice(rows, buffer_slice(&name));
		rows_id(rows, load_stored_cgroup_id(load, cgroups->parents.items[cgroup - 1]));
		if (counters->period_ns)
			rows_real(rows, (double)counters->quota_ns / (double)counters->period_ns);
		else
			rows_null(rows);
		rows_integer_if(rows, counters->period_ns, counters->period_ns);
		rows_integer_if(rows, counters->was_read, counters->throttled_ns);
	}
	return rows_finish(rows, err);
}

static void add_stay(struct rows *rows, const struct load *load, uint32_t utid, int64_t ts,
		     uint32_t cgroup)
{
	rows_integer(rows, load_stored_utid(load, utid));
	rows_integer(rows, ts);
	rows_id(rows, load_stored_cgroup_id(load, cgroup));
}

static void add_stays(struct rows *rows, struct load *load, uint32_t utid)
{
	const struct model *model = load_model(load);
	const struct cgroups *cgroups = load_cgroups(load);
	const struct thread *thread = &model->threads.items[utid];
	int64_t first_ts = MAX(thread->start_ts, model->start.ts);
	uint32_t first = cgroups_at(cgroups, model, utid, first_ts);
	AUTO(array) ARRAY(struct cgroup_move) moves = { 0 }; /* the latest first */

	if (thread->is_dead && thread->end_ts < model->start.ts)
		return;
	for (uint32_t at = cgroups->threads.items[utid].last_move;
	     at && cgroups->moves.items[at - 1].ts > first_ts;
	     at = cgroups->moves.items[at - 1].previous)
		*ARRAY_PUSH(moves) = cgroups->moves.items[at - 1];
	if (moves.count || load_stored_cgroup_id(load, first) !=
				   load_process_cgroup_id(load, model_upid(model, utid)))
		add_stay(rows, load, utid, first_ts, first);
	for (size_t i = moves.count; i--;)
		add_stay(rows, load, utid, moves.items[i].ts, moves.items[i].cgroup);
}

static int finish(void *state, struct load *load, struct error *err)
{
	struct cgroup_writer *writer = state;

	if (!load_cgroups(load)->parents.count)
		return 0;

	AUTO(rows)
	struct rows *stays = rows_new(load_store(load), "cgroup_stay", "utid, ts, cgroup_id");
	int rc = rows_finish(writer->stats, err);

	for (uint32_t utid = 1; utid < load_model(load)->threads.count; utid++)
		add_stays(stays, load, utid);
	if (rc == 0)
		rc = rows_finish(stays, err);
	return rc < 0 ? rc : write_cgroups(writer, load, err);
}

static void cleanup(void *state)
{
	struct cgroup_writer *writer = state;

	free(writer->counters.items);
	rows_free(writer->stats);
}

const struct load_part cgroups_load_part = {
	.events = EVENT_BIT(EVENT_FORK) | EVENT_BIT(EVENT_CGROUP) | EVENT_BIT(EVENT_CGROUP_STAT),
	.size = sizeof(struct cgroup_writer),
	.begin = begin,
	.event = take,
	.finish = finish,
	.cleanup = cleanup,
};
