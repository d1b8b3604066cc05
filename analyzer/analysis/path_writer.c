#include "analyzer/analysis/path_writer.h"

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
	int64_t ts, dur, stays;
	uint32_t upid;
	int64_t lead_ns; /* of that process over the others, for a majority vote */
	int64_t time[KINDS];
};

struct correction {
	int64_t step;
	enum state state;
};

struct path_writer {
	struct store *store;
	const struct focus *focus;
	int64_t count;
	ARRAY(struct correction) corrections;
	struct rows *steps, *summary, *links;
	ARRAY(struct total) totals;
	struct idmap total_numbers;
	int64_t least_link_ns;
	struct link stay, short_stays;
};

struct path_writer *path_writer_new(struct store *store, const struct focus *focus,
				    int64_t length_ns)
{
	struct path_writer *writer = mem_new(1, sizeof(*writer));

	writer->store = store;
	writer->focus = focus;
	writer->least_link_ns = length_ns / LINK_PARTS;
	writer->steps = rows_new(store, "_path", "recording_id, ts, dur, utid, state, wake_source");
	writer->summary = rows_new(store, "path_summary", "recording_id, utid, state, dur, steps");
	writer->links = rows_new(store, "path_link",
				 "recording_id, ts, dur, upid, stays, running_ns, runnable_ns, "
				 "blocked_ns, blocked_on");
	return writer;
}

void path_writer_free(struct path_writer *writer)
{
	if (!writer)
		return;
	rows_free(writer->steps);
	rows_free(writer->summary);
	rows_free(writer->links);
	free(writer->corrections.items);
	free(writer->totals.items);
	idmap_cleanup(&writer->total_numbers);
	free(writer);
}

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

	if (!link->stays)
		return;
	for (int kind = 0; kind < WAKE_SOURCE_COUNT; kind++) {
		blocked_ns += link->time[kind];
		main_kind = link->time[kind] > link->time[main_kind] ? kind : main_kind;
	}
	rows_integer(writer->links, writer->focus->recording_id);
	rows_integer(writer->links, link->ts);
	rows_integer(writer->links, link->dur);
	rows_id(writer->links, link->upid);
	rows_integer(writer->links, link->stays);
	rows_integer(writer->links, link->time[RUNNING]);
	rows_integer(writer->links, link->time[QUEUED]);
	rows_integer(writer->links, blocked_ns);
	rows_text(writer->links, blocked_ns ? kind_name(main_kind) : NULL);
	*link = (struct link){ 0 };
}

static void end_stay(struct path_writer *writer)
{
	struct link *stay = &writer->stay, *sum = &writer->short_stays;

	if (stay->dur >= writer->least_link_ns) {
		write_link(writer, sum);
		write_link(writer, stay);
		return;
	}
	sum->lead_ns += sum->upid == stay->upid ? stay->dur : -stay->dur;
	if (sum->lead_ns < 0) {
		sum->lead_ns = -sum->lead_ns;
		sum->upid = stay->upid;
	}
	sum->ts = stay->ts;
	sum->dur += stay->dur;
	sum->stays += stay->stays;
	for (int kind = 0; kind < KINDS; kind++)
		sum->time[kind] += stay->time[kind];
	*stay = (struct link){ 0 };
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

void path_writer_add(struct path_writer *writer, const struct change *stretch, int64_t ts,
		     int64_t dur)
{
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
	if (writer->stay.stays && writer->stay.upid != upid)
		end_stay(writer);
	writer->stay.ts = ts;
	writer->stay.dur += dur;
	writer->stay.upid = upid;
	writer->stay.stays = 1;
	writer->stay.time[kind] += dur;
}

int64_t path_writer_count(const struct path_writer *writer)
{
	return writer->count;
}

void path_writer_correct(struct path_writer *writer, int64_t step, enum state state)
{
	*ARRAY_PUSH(writer->corrections) = (struct correction){ step, state };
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

int path_writer_finish(struct path_writer *writer, struct error *err)
{
	if (writer->stay.stays)
		end_stay(writer);
	write_link(writer, &writer->short_stays);
	ARRAY_EACH(total, writer->totals) {
		rows_integer(writer->summary, writer->focus->recording_id);
		rows_id(writer->summary, total->utid);
		rows_text(writer->summary, kind_name(total->kind));
		rows_integer(writer->summary, total->dur);
		rows_integer(writer->summary, total->steps);
	}

	int rc = rows_finish(writer->steps, err);

	if (rc == 0)
		rc = write_corrections(writer, err);
	if (rc == 0)
		rc = rows_finish(writer->summary, err);
	return rc < 0 ? rc : rows_finish(writer->links, err);
}
