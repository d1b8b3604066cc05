/* Fills the tables of schema/derived/path.sql from the critical path's steps. */
#include "analyzer/analysis/job_table.h"
#include "analyzer/analysis/path.h"
#include "analyzer/analysis/tables.h"
#include "analyzer/store/query.h"
#include "analyzer/store/rows.h"
#include "common/base/array.h"
#include "common/base/idmap.h"

#define LINK_PARTS 200

/* The first kinds are blocked ones, by enum wake_source. */
enum {
	RUNNING = WAKE_SOURCE_COUNT,
	QUEUED,
	UNKNOWN,
	KINDS
};

struct total {
	uint32_t utid;
	int kind;
	int64_t dur, steps;
};

struct link {
	int64_t ts, dur, parts;
	uint32_t upid, job_upid, name_id;
	int64_t lead_ns; /* of that name over the others, for a majority vote */
	int64_t time[KINDS];
};

struct correction {
	int64_t step;
	enum state state;
};

struct path_writer {
	struct survey survey;
	struct store *store;
	const struct focus *focus;
	int64_t count;
	ARRAY(struct correction) corrections;
	struct rows *steps, *summary, *links;
	ARRAY(struct total) totals;
	struct idmap total_numbers;
	int64_t least_link_ns;
	struct link current, short_links;
};

static const char *kind_name(int kind)
{
	static const char *const names[KINDS] = { [WAKE_UNKNOWN] = "blocked",
						  [RUNNING] = "running",
						  [QUEUED] = "queued",
						  [UNKNOWN] = "unknown" };

	return names[kind] ? names[kind] : wake_source_name(kind);
}

static void write_link(struct path_writer *writer, struct link *link)
{
	int64_t blocked_ns = 0;
	int main_kind = 0;

	if (!link->parts)
		return;
	for (int kind = 0; kind < WAKE_SOURCE_COUNT; kind++) {
		blocked_ns += link->time[kind];
		main_kind = link->time[kind] > link->time[main_kind] ? kind : main_kind;
	}
	rows_integer(writer->links, writer->focus->recording_id);
	rows_integer(writer->links, link->ts);
	rows_integer(writer->links, link->dur);
	rows_id(writer->links, link->upid);
	rows_integer(writer->links, link->parts);
	rows_integer(writer->links, link->time[RUNNING]);
	rows_integer(writer->links, link->time[QUEUED]);
	rows_integer(writer->links, blocked_ns);
	rows_text(writer->links, blocked_ns ? kind_name(main_kind) : NULL);
	rows_id(writer->links, link->job_upid);
	*link = (struct link){ 0 };
}

static void end_link(struct path_writer *writer)
{
	struct link *current = &writer->current, *sum = &writer->short_links;

	if (current->dur >= writer->least_link_ns) {
		write_link(writer, sum);
		write_link(writer, current);
		return;
	}
	sum->lead_ns += sum->name_id == current->name_id ? current->dur : -current->dur;
	if (sum->lead_ns < 0) {
		sum->lead_ns = -sum->lead_ns;
		sum->upid = current->upid;
		sum->name_id = current->name_id;
		sum->job_upid = current->job_upid;
	}
	sum->ts = current->ts;
	sum->dur += current->dur;
	sum->parts += current->parts;
	for (int kind = 0; kind < KINDS; kind++)
		sum->time[kind] += current->time[kind];
	*current = (struct link){ 0 };
}

static void add_to_total(struct path_writer *writer, uint32_t utid, int kind, int64_t dur)
{
	uint64_t key = (uint64_t)utid * KINDS + kind;
	uint32_t number = idmap_get(&writer->total_numbers, key);

	if (!number) {
		*ARRAY_PUSH(writer->totals) = (struct total){ .utid = utid, .kind = kind };
		number = writer->totals.count;
		idmap_put(&writer->total_numbers, key, number);
	}
	writer->totals.items[number - 1].dur += dur;
	writer->totals.items[number - 1].steps++;
}

static void add_step(void *state, const struct change *stretch, uint32_t waiter UNUSED, int64_t ts,
		     int64_t dur)
{
	struct path_writer *writer = state;
	bool is_blocked = state_is_blocked(stretch->state);
	int kind = is_blocked			     ? stretch->source
		   : stretch->state == STATE_RUNNING ? RUNNING
		   : state_is_queued(stretch->state) ? QUEUED
						     : UNKNOWN;
	uint32_t upid = writer->focus->threads[stretch->utid].upid;

	rows_integer(writer->steps, writer->focus->recording_id);
	rows_integer(writer->steps, ts);
	rows_integer(writer->steps, dur);
	rows_id(writer->steps, stretch->utid);
	rows_text(writer->steps, state_name(kind == UNKNOWN ? STATE_UNKNOWN : stretch->state));
	rows_text(writer->steps, is_blocked ? wake_source_name(stretch->source) : NULL);
	writer->count++;
	add_to_total(writer, stretch->utid, kind, dur);
	if (writer->current.parts && writer->current.upid != upid)
		end_link(writer);
	writer->current.ts = ts;
	writer->current.dur += dur;
	writer->current.upid = upid;
	writer->current.job_upid = writer->survey.threads[stretch->utid].job_upid;
	writer->current.name_id = writer->survey.threads[stretch->utid].name_id;
	writer->current.parts = 1;
	writer->current.time[kind] += dur;
}

static void correct_step(void *state, int64_t step, enum state exact)
{
	struct path_writer *writer = state;

	*ARRAY_PUSH(writer->corrections) = (struct correction){ step, exact };
}

static int write_corrections(const struct path_writer *writer, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open(writer->store,
			    "UPDATE _path SET state = :state WHERE rowid = (SELECT max(rowid) FROM "
			    "_path) - :later",
			    &query, err);

	for (size_t i = 0; i < writer->corrections.count && rc == 0; i++) {
		query_bind_text(query, ":state", state_name(writer->corrections.items[i].state));
		query_bind_integer(query, ":later",
				   writer->count - writer->corrections.items[i].step);
		rc = query_next(query, err);
	}
	return rc;
}

static int write_rest(struct path_writer *writer, struct error *err)
{
	AUTO(mem) int64_t *path_ns = mem_new(writer->focus->utid_limit, sizeof(*path_ns));

	if (writer->current.parts)
		end_link(writer);
	write_link(writer, &writer->short_links);
	ARRAY_EACH(total, writer->totals) {
		rows_integer(writer->summary, writer->focus->recording_id);
		rows_id(writer->summary, total->utid);
		rows_text(writer->summary, kind_name(total->kind));
		rows_integer(writer->summary, total->dur);
		rows_integer(writer->summary, total->steps);
		path_ns[total->utid] += total->dur;
	}

	int rc = rows_finish(writer->steps, err);

	if (rc == 0)
		rc = write_corrections(writer, err);
	if (rc == 0)
		rc = rows_finish(writer->summary, err);
	if (rc == 0)
		rc = rows_finish(writer->links, err);
	return rc < 0 ? rc : job_table_write(&writer->survey, path_ns, writer->store, err);
}

static int begin(void *state, struct store *store, const struct focus *focus, struct error *err)
{
	return survey_begin(&((struct path_writer *)state)->survey, store, focus, err);
}

static void take_steps(void *state, const struct step *steps, size_t count)
{
	survey_take_steps(&((struct path_writer *)state)->survey, steps, count);
}

static int finish(void *state, struct store *store, const struct focus *focus, struct error *err)
{
	struct path_writer *writer = state;
	int rc = survey_finish(&writer->survey, store, err);

	if (rc < 0)
		return rc;
	writer->store = store;
	writer->focus = focus;
	writer->least_link_ns = (writer->survey.last_ts - focus->wall_start_ts) / LINK_PARTS;
	writer->steps = rows_new(store, "_path", "recording_id, ts, dur, utid, state, wake_source");
	writer->summary = rows_new(store, "path_summary", "recording_id, utid, state, dur, steps");
	writer->links = rows_new(store, "path_link",
				 "recording_id, ts, dur, upid, stays, running_ns, runnable_ns, "
				 "blocked_ns, blocked_on, job_upid");
	rc = path_follow(&writer->survey, store,
			 &(struct path_sink){ add_step, correct_step, writer }, err);
	return rc < 0 ? rc : write_rest(writer, err);
}

static void cleanup(void *state)
{
	struct path_writer *writer = state;

	survey_cleanup(&writer->survey);
	rows_free(writer->steps);
	rows_free(writer->summary);
	rows_free(writer->links);
	free(writer->corrections.items);
	free(writer->totals.items);
	idmap_cleanup(&writer->total_numbers);
}

const struct derivation path_derivation = {
	.name = "path",
	.version = 4,
	.is_large = true,
	.size = sizeof(struct path_writer),
	.begin = begin,
	.steps = take_steps,
	.counting_cost = SURVEY_COST,
	.finish = finish,
	.cleanup = cleanup,
};
