/* Fills the tables of schema/derived/path.sql from the critical path's steps. */
#include "analyzer/analysis/daemons.h"
#include "analyzer/analysis/findings/diagnosis.h"
#include "analyzer/analysis/job_table.h"
#include "analyzer/analysis/packed_path.h"
#include "analyzer/analysis/path.h"
#include "analyzer/analysis/slack.h"
#include "analyzer/analysis/tables.h"
#include "analyzer/store/rows.h"
#include "common/base/array.h"
#include "common/base/workers.h"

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
	int64_t ts, end_ts, dur, parts;
	uint32_t upid, job_upid, name_id;
	bool is_one_job;
	int64_t lead_ns; /* of short links: the time of that name, which has the most */
	int64_t time[KINDS];
};

/* A name's time among the short links that end at `end_ts`. */
struct name_time {
	int64_t end_ts, ns;
	int64_t example_ns; /* that time, as this example of them was taken */
	uint32_t upid, job_upid;
};

struct path_writer {
	const struct survey *survey;
	struct store *store;
	const struct focus *focus;
	struct path_packer *steps;
	struct rows *summary, *links;
	ARRAY(struct total) totals;
	uint32_t (*total_numbers)[KINDS]; /* by utid: places among the totals, from 1 */
	int64_t least_link_ns;
	struct link current, job_links, short_links;
	struct name_time *names; /* by name_id */
	uint32_t last_client;
	uint32_t *clients; /* as in job_table_write() */
};

static const char *name_of(int kind)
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
	rows_text(writer->links, blocked_ns ? name_of(main_kind) : NULL);
	rows_id(writer->links, link->job_upid);
	rows_integer(writer->links, link->is_one_job || link->parts == 1);
	*link = (struct link){ 0 };
}

/* `earlier` is left empty. */
static void add_link(struct link *sum, struct link *earlier)
{
	sum->ts = earlier->ts;
	sum->dur += earlier->dur;
	sum->parts += earlier->parts;
	for (int kind = 0; kind < KINDS; kind++)
		sum->time[kind] += earlier->time[kind];
	*earlier = (struct link){ 0 };
}

static void write_or_gather(struct path_writer *writer, struct link *current)
{
	struct link *sum = &writer->short_links;

	if (!current->parts)
		return;
	if (current->dur >= writer->least_link_ns) {
		write_link(writer, sum);
		write_link(writer, current);
		return;
	}

	struct name_time *name = &writer->names[current->name_id];
	int64_t end_ts = sum->parts ? sum->end_ts : current->ts + current->dur;

	if (name->end_ts != end_ts)
		*name = (struct name_time){ .end_ts = end_ts };
	name->ns += current->dur;
	/* So it is one from their midst, and not the parent of that name which began them all. */
	if (name->ns >= 2 * name->example_ns) {
		name->example_ns = name->ns;
		name->upid = current->upid;
		name->job_upid = current->job_upid;
	}
	sum->end_ts = end_ts;
	if (name->ns > sum->lead_ns) {
		sum->lead_ns = name->ns;
		sum->upid = name->upid;
		sum->job_upid = name->job_upid;
	}
	add_link(sum, current);
}

/* Short stays within one job, as in the many processes of libtool, may make a link together. */
static void end_link(struct path_writer *writer)
{
	struct link *current = &writer->current, *job = &writer->job_links;
	bool is_long = current->dur >= writer->least_link_ns;

	if (is_long || job->job_upid != current->job_upid)
		write_or_gather(writer, job);
	if (is_long) {
		current->is_one_job = true;
		write_or_gather(writer, current);
		return;
	}
	if (current->dur >= job->lead_ns) {
		job->lead_ns = current->dur;
		job->upid = current->upid;
		job->name_id = current->name_id;
	}
	job->job_upid = current->job_upid;
	job->is_one_job = true;
	add_link(job, current);
}

static void add_to_total(struct path_writer *writer, uint32_t utid, int kind, int64_t dur)
{
	uint32_t *number = &writer->total_numbers[utid][kind];

	if (unlikely(!*number)) {
		*ARRAY_PUSH(writer->totals) = (struct total){ .utid = utid, .kind = kind };
		*number = writer->totals.count;
	}
	writer->totals.items[*number - 1].dur += dur;
	writer->totals.items[*number - 1].steps++;
}

/* The job that ended last is the client's. One before it may have been in its way, and another's.
 */
static void note_client(struct path_writer *writer, uint32_t utid, uint32_t waiter)
{
	const struct thread_facts *threads = writer->survey->threads;

	if (waiter == writer->last_client ||
	    !daemons_started_for(writer->survey, survey_first_of_job(writer->survey, utid), waiter))
		return;
	writer->last_client = waiter;
	writer->clients[threads[utid].job_upid] = threads[waiter].job_upid;
}

static void add_step(void *state, const struct change *stretch, uint32_t waiter, int64_t ts,
		     int64_t dur)
{
	struct path_writer *writer = state;
	bool is_blocked = state_is_blocked(stretch->state);
	int kind = is_blocked			     ? stretch->source
		   : stretch->state == STATE_RUNNING ? RUNNING
		   : state_is_queued(stretch->state) ? QUEUED
						     : UNKNOWN;
	uint32_t upid = writer->focus->threads[stretch->utid].upid;

	if (unlikely(waiter))
		note_client(writer, stretch->utid, waiter);
	path_packer_add(writer->steps, stretch, ts, dur);
	add_to_total(writer, stretch->utid, kind, dur);
	if (writer->current.parts && writer->current.upid != upid)
		end_link(writer);
	writer->current.ts = ts;
	writer->current.dur += dur;
	writer->current.upid = upid;
	writer->current.job_upid = writer->survey->threads[stretch->utid].job_upid;
	writer->current.name_id = writer->survey->threads[stretch->utid].name_id;
	writer->current.parts = 1;
	writer->current.time[kind] += dur;
}

static void correct_step(void *state, int64_t step, enum state exact)
{
	path_packer_correct(((struct path_writer *)state)->steps, step, exact);
}

static int write_rest(struct path_writer *writer, const int64_t *slack_ns, struct error *err)
{
	AUTO(mem) int64_t *path_ns = mem_new(writer->focus->utid_limit, sizeof(*path_ns));

	if (writer->current.parts)
		end_link(writer);
	write_or_gather(writer, &writer->job_links);
	write_link(writer, &writer->short_links);
	ARRAY_EACH(total, writer->totals) {
		rows_integer(writer->summary, writer->focus->recording_id);
		rows_id(writer->summary, total->utid);
		rows_text(writer->summary, name_of(total->kind));
		rows_integer(writer->summary, total->dur);
		rows_integer(writer->summary, total->steps);
		path_ns[total->utid] += total->dur;
	}

	int rc = path_packer_finish(writer->steps, err);

	if (rc == 0)
		rc = rows_finish(writer->summary, err);
	if (rc == 0)
		rc = rows_finish(writer->links, err);
	return rc < 0 ? rc
		      : job_table_write(writer->survey, path_ns, slack_ns, writer->clients,
					writer->store, err);
}

static void path_writer_cleanup(struct path_writer *writer)
{
	path_packer_free(writer->steps);
	rows_free(writer->summary);
	rows_free(writer->links);
	free(writer->totals.items);
	free(writer->names);
	free(writer->clients);
	free(writer->total_numbers);
}

struct slack_search {
	const struct survey *survey;
	struct store *store;
	int64_t *slack_ns;
	int rc;
	struct error err;
};

static void find_slack(void *argument)
{
	struct slack_search *search = argument;

	search->rc = slack_find(search->survey, search->store, search->slack_ns, &search->err);
}

static int finish(void *state, struct store *store, const struct focus *focus, struct error *err)
{
	if (focus->lacks_wakers)
		return 0;

	const struct survey *survey = &((const struct diagnosis *)state)->survey;
	AUTO(path_writer)
	struct path_writer writer = {
		survey,
		store,
		focus,
		.least_link_ns = (survey->last_ts - focus->wall_start_ts) / LINK_PARTS,
		.names = mem_new(survey->name_count + 1, sizeof(*writer.names)),
		.clients = mem_new(focus->upid_limit, sizeof(*writer.clients)),
		.total_numbers = mem_new(focus->utid_limit, sizeof(*writer.total_numbers)),
		.steps = path_packer_new(store, focus),
		.summary = rows_new(store, "path_summary", "recording_id, utid, state, dur, steps"),
		.links = rows_new(store, "path_link",
				  "recording_id, ts, dur, upid, stays, running_ns, runnable_ns, "
				  "blocked_ns, blocked_on, job_upid, is_one_job"),
	};
	AUTO(mem) int64_t *slack_ns = mem_new_apart(focus->utid_limit, sizeof(*slack_ns));
	struct slack_search slack = { survey, store, slack_ns, .rc = 0 };
	struct work_group work = { 0 };

	workers_add(&work, find_slack, &slack);

	int rc = path_follow(survey, store, &(struct path_sink){ add_step, correct_step, &writer },
			     err);

	workers_wait(&work);
	if (rc == 0 && slack.rc < 0) {
		*err = slack.err;
		return slack.rc;
	}
	return rc < 0 ? rc : write_rest(&writer, slack_ns, err);
}

const struct derivation path_derivation = {
	.name = "path",
	.version = 15,
	.is_large = true,
	.basis = &survey_basis,
	.step_cost = 25,
	.finish = finish,
};
