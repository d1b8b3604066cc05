/* The stand-ins for the views of schema/derived/detail.sql. They give the same rows. */
#include "analyzer/derive/state_groups.h"
#include "analyzer/derive/timeslice_scan.h"
#include "analyzer/ingest/event.h"
#include "analyzer/store/query.h"

#define MAX_COLUMNS 8

struct site {
	char *name, *function;
};

struct reader {
	struct timeslice_scan scan;
	/* Makes the row of that part of the scan's time slice, if it has one. */
	bool (*make_row)(struct reader *reader, enum timeslice_part part);
	unsigned parts_left;
	struct virtual_value row[MAX_COLUMNS];
	const struct focus *sites_focus;
	ARRAY(struct site) sites; /* of that recording, by id */
	bool needs_sites, goes_by_part;
	struct state_groups *groups; /* if thread_state is read in order */
};

static struct virtual_value number_if(bool is_known, int64_t number)
{
	return (struct virtual_value){ .integer = number, .is_integer = is_known };
}

static struct virtual_value number(int64_t number)
{
	return number_if(true, number);
}

static struct virtual_value text(const char *text)
{
	return (struct virtual_value){ .text = text };
}

static int64_t queue_ts(const struct timeslice_scan *scan)
{
	return timeslice_ts(scan->last) - MAX(scan->timeslice.queued, 0);
}

static bool has_run(const struct timeslice_scan *scan)
{
	return scan->last->from.state == STATE_RUNNING;
}

/* Sets the three columns that each of the views has. */
static bool make_stretch(const struct timeslice_scan *scan, enum timeslice_part part,
			 struct virtual_value *row)
{
	int64_t dur = part == PART_WAIT	   ? scan->timeslice.waited
		      : part == PART_QUEUE ? scan->timeslice.queued
		      : has_run(scan)	   ? step_duration(scan->last)
					   : TIMESLICE_ABSENT;

	row[0] = number(part == PART_RUN ? scan->last->from.ts
					 : queue_ts(scan) - (part == PART_WAIT ? dur : 0));
	row[1] = number(dur);
	row[2] = number(scan->last->to.utid);
	return dur != TIMESLICE_ABSENT;
}

static bool make_sched(struct reader *reader, enum timeslice_part part)
{
	const struct step *last = reader->scan.last;
	struct virtual_value *row = reader->row;
	bool exists = make_stretch(&reader->scan, part, row + 1);

	row[0] = number(reader->scan.id);
	row[3] = number(last->from.cpu);
	row[4] = number(last->to.utid);
	row[5] = text(left_name(last->to.left));
	row[6] = number_if(last->from.detail != EVENT_NO_PRIORITY, last->from.detail);
	return exists;
}

static bool find_state_row(const struct timeslice_scan *scan, enum timeslice_part part,
			   struct state_row *out)
{
	const struct timeslice *timeslice = &scan->timeslice;
	struct virtual_value stretch[3];
	bool exists = make_stretch(scan, part, stretch);

	*out = (struct state_row){ stretch[0].integer,
				   stretch[1].integer,
				   scan->last->to.utid,
				   part == PART_QUEUE ? timeslice->waker : 0,
				   scan->last->from.cpu,
				   part == PART_WAIT	? timeslice->wait_state
				   : part == PART_QUEUE ? timeslice->queued_state
							: STATE_RUNNING };
	return exists;
}

static void show_state_row(struct reader *reader, const struct state_row *state)
{
	struct virtual_value *row = reader->row;

	row[0] = number(state->ts);
	row[1] = number(state->dur);
	row[2] = number(state->utid);
	row[3] = text(state_name(state->state));
	row[4] = number_if(state->state == STATE_RUNNING, state->cpu);
	row[5] = number_if(state->waker, state->waker);
}

static bool make_thread_state(struct reader *reader, enum timeslice_part part)
{
	struct state_row row;

	if (!find_state_row(&reader->scan, part, &row))
		return false;
	show_state_row(reader, &row);
	return true;
}

static uint32_t utid_limit_of(const struct store *store)
{
	uint32_t limit = 0;

	for (size_t i = 0; focus_at(store, i); i++)
		limit = MAX(limit, focus_at(store, i)->utid_limit);
	return limit;
}

static bool can_order_states(const struct store *store)
{
	return utid_limit_of(store) <= MAX_GROUPED_THREADS;
}

static int order_states(struct reader *reader, struct error *err)
{
	struct timeslice_scan *scan = &reader->scan;
	struct state_row row;
	int rc;

	reader->groups = state_groups_new(utid_limit_of(scan->store), scan->bounds->order == 2);
	while ((rc = timeslice_scan_next(scan, err)) > 0)
		for (unsigned part = PART_WAIT; part <= PART_RUN; part *= 2)
			if (find_state_row(scan, part, &row))
				state_groups_add(reader->groups, &row);
	return rc;
}

static int advance_in_order(struct reader *reader, struct error *err)
{
	const struct state_row *row;
	int rc = state_groups_next(reader->groups, &row, err);

	if (rc > 0)
		show_state_row(reader, row);
	return rc;
}

/* A wake-up that was not seen is put where the thread ran, so either part can bring it in range. */
static bool make_wakeup(struct reader *reader, enum timeslice_part part)
{
	const struct timeslice *timeslice = &reader->scan.timeslice;
	struct virtual_value *row = reader->row;

	make_stretch(&reader->scan, PART_QUEUE, row);
	row[1].is_integer = timeslice->woken == WOKEN;
	row[3] = number_if(has_run(&reader->scan), reader->scan.last->from.cpu);
	row[4] = number_if(timeslice->waker, timeslice->waker);
	row[5] = text(wake_source_name(timeslice->source));
	return timeslice->woken && part == PART_QUEUE;
}

static bool make_delay(struct reader *reader, enum timeslice_part part)
{
	reader->row[3] = number(reader->scan.last->from.cpu);
	reader->row[4] = text(reader->scan.timeslice.woken ? "wakeup" : "preemption");
	return make_stretch(&reader->scan, part, reader->row) &&
	       reader->scan.timeslice.is_whole_delay;
}

static bool make_wait(struct reader *reader, enum timeslice_part part)
{
	const struct timeslice *timeslice = &reader->scan.timeslice;
	struct site site = timeslice->site < reader->sites.count
				   ? reader->sites.items[timeslice->site]
				   : (struct site){ 0 };
	struct virtual_value *row = reader->row;

	row[3] = text(state_name(timeslice->wait_state));
	row[4] = number_if(timeslice->waker, timeslice->waker);
	row[5] = text(wake_source_name(timeslice->source));
	row[6] = (struct virtual_value){ site.name, .is_borrowed = true };
	row[7] = (struct virtual_value){ site.function, .is_borrowed = true };
	return make_stretch(&reader->scan, part, row) && state_is_blocked(timeslice->wait_state);
}

static void forget_sites(struct reader *reader)
{
	ARRAY_EACH(site, reader->sites) {
		free(site->name);
		free(site->function);
	}
	reader->sites.count = 0;
}

static char *copy_text(const struct query *query, int column)
{
	return query_is_null(query, column) ? NULL : mem_string(query_text(query, column));
}

static int read_sites(struct reader *reader, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc =
		query_open_for(reader->scan.store, reader->scan.focus->recording_id,
			       "SELECT site_id, site, function FROM wait_site WHERE recording_id = "
			       ":recording_id AND site_id BETWEEN 1 AND 32767 GROUP BY 1",
			       &query, err);

	forget_sites(reader);
	reader->sites_focus = reader->scan.focus;
	while (rc >= 0 && (rc = query_next(query, err)) > 0) {
		while ((int64_t)reader->sites.count < query_integer(query, 0))
			(void)ARRAY_PUSH(reader->sites);
		*ARRAY_PUSH(reader->sites) =
			(struct site){ copy_text(query, 1), copy_text(query, 2) };
	}
	return rc;
}

static int advance(void *cursor, struct error *err)
{
	struct reader *reader = cursor;

	if (reader->groups)
		return advance_in_order(reader, err);
	for (;;) {
		while (reader->parts_left) {
			unsigned part = reader->parts_left & -reader->parts_left;

			reader->parts_left -= part;
			if (reader->make_row(reader, part))
				return 1;
		}

		struct timeslice_scan *scan = &reader->scan;
		int rc = timeslice_scan_next(scan, err);

		if (rc == 0 && reader->goes_by_part && scan->parts != PART_RUN) {
			timeslice_scan_open(scan, scan->store, scan->bounds, 2 * scan->parts,
					    false);
			continue;
		}
		if (rc <= 0 || (reader->needs_sites && reader->sites_focus != reader->scan.focus &&
				(rc = read_sites(reader, err)) < 0))
			return rc;
		reader->parts_left = reader->scan.parts;
	}
}

static struct virtual_value read_column(const void *cursor, int column)
{
	return ((const struct reader *)cursor)->row[column];
}

static void close_reader(void *cursor)
{
	struct reader *reader = cursor;

	forget_sites(reader);
	free(reader->sites.items);
	state_groups_free(reader->groups);
	timeslice_scan_cleanup(&reader->scan);
}

static int open_view(struct reader *reader, struct store *store,
		     const struct virtual_bounds *bounds, unsigned parts,
		     bool (*make_row)(struct reader *, enum timeslice_part))
{
	/* The first column of sched is its id. */
	bool counts = make_row == make_sched && bounds->columns & 1;

	reader->make_row = make_row;
	timeslice_scan_open(&reader->scan, store, bounds, parts, counts);
	return 0;
}

static int open_sched(void *cursor, struct store *store, const struct virtual_bounds *bounds,
		      struct error *err UNUSED)
{
	return open_view(cursor, store, bounds, PART_RUN, make_sched);
}

static int open_thread_state(void *cursor, struct store *store, const struct virtual_bounds *bounds,
			     struct error *err)
{
	struct reader *reader = cursor;

	/* The whole table comes in the order of the view: the waits, the queues and then the runs.
	 */
	reader->goes_by_part = !bounds->order && !bounds->has_keys && bounds->from == INT64_MIN &&
			       bounds->to == INT64_MAX;
	open_view(reader, store, bounds,
		  reader->goes_by_part ? PART_WAIT : PART_WAIT | PART_QUEUE | PART_RUN,
		  make_thread_state);
	return bounds->order ? order_states(cursor, err) : 0;
}

static int open_wakeup(void *cursor, struct store *store, const struct virtual_bounds *bounds,
		       struct error *err UNUSED)
{
	return open_view(cursor, store, bounds, PART_QUEUE | PART_RUN, make_wakeup);
}

static int open_delay(void *cursor, struct store *store, const struct virtual_bounds *bounds,
		      struct error *err UNUSED)
{
	return open_view(cursor, store, bounds, PART_QUEUE, make_delay);
}

static int open_wait(void *cursor, struct store *store, const struct virtual_bounds *bounds,
		     struct error *err UNUSED)
{
	((struct reader *)cursor)->needs_sites = true;
	return open_view(cursor, store, bounds, PART_WAIT, make_wait);
}

static int index_timeline(struct store *store, struct error *err UNUSED)
{
	focus_index_timeline(store);
	return 0;
}

#define OVER_TIMESLICES                                                              \
	.cursor_size = sizeof(struct reader), .next = advance, .value = read_column, \
	.cleanup = close_reader, .lazy_table = "_timeslice", .prepare = index_timeline
#define STRETCH "ts INTEGER, dur INTEGER, utid INTEGER, "

static const struct virtual_table views[] = {
	{ "sched",
	  "id INTEGER, ts INTEGER, dur INTEGER, cpu INTEGER, utid INTEGER, end_state, priority "
	  "INTEGER",
	  .open = open_sched, .range_column = 2, .key_column = 5, OVER_TIMESLICES },
	{ "thread_state", STRETCH "state, cpu INTEGER, waker_utid INTEGER",
	  .open = open_thread_state, .range_column = 1, .key_column = 3,
	  .can_order = can_order_states, .group_column = 4, OVER_TIMESLICES },
	{ "wakeup", STRETCH "cpu INTEGER, waker_utid INTEGER, wake_source", .open = open_wakeup,
	  .range_column = 1, .key_column = 3, OVER_TIMESLICES },
	{ "delay", STRETCH "cpu INTEGER, kind", .open = open_delay, .range_column = 1,
	  .key_column = 3, OVER_TIMESLICES },
	{ "wait", STRETCH "state, waker_utid INTEGER, wake_source, site TEXT, function TEXT",
	  .open = open_wait, .range_column = 1, .key_column = 3, OVER_TIMESLICES },
};

const struct virtual_table *const timeslice_views[] = { &views[0], &views[1], &views[2],
							&views[3], &views[4], NULL };
