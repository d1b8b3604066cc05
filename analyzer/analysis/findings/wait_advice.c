#include "analyzer/analysis/findings/wait_advice.h"

#include "analyzer/analysis/findings/names.h"
#include "analyzer/timeline/context.h"

/* The kernel's TCP_DELACK_MIN. Its timer fires up to two ticks later. */
#define DELAYED_ACK_NS (40 * NS_PER_MS)
#define SEVERAL_WAITS 5
#define MORE_SLOTS_FACTOR 4
/* Waits for the disk are called reads or writes if this part of their time tells which. */
#define TOLD_PARTS 4
/* Of two threads at a lock, one waits nearly all the time. */
#define LEAST_WAITING 0.75

static int advise_disk(const struct finding *finding, struct store *store, char **out,
		       struct error *err)
{
	int64_t read_ns = 0, write_ns = 0;
	AUTO(mem) char *request = NULL;
	uint32_t context = 0;

	ARRAY_EACH(charge, finding->charges) {
		if ((*charge)->cause.kind != KIND_IO)
			continue;
		if ((*charge)->cause.other != context) {
			free(MOVE(request));

			int rc = context_disk_request(store, context = (*charge)->cause.other,
						      &request, err);

			if (rc < 0)
				return rc;
		}
		if (request)
			*(strcmp(request, "read") == 0 ? &read_ns : &write_ns) += (*charge)->own_ns;
	}
	/* A wait for the journal or a worker thread tells neither. */
	if ((read_ns + write_ns) * TOLD_PARTS < finding->kind_ns)
		return 0;
	if (read_ns > 2 * write_ns)
		*out = mem_string(
			"It waited for reads. Read from several threads or read ahead, read less, "
			"or keep the files in the page cache.");
	else if (write_ns > 2 * read_ns)
		*out = mem_string(
			"It waited for writes. Sync less often, write more between two syncs, or "
			"put temporary files on tmpfs.");
	return 0;
}

/* Jobs that wait gain from more slots than there are CPUs. */
static int advise_more_slots(const struct survey *survey, const struct finding *finding,
			     struct store *store, char **out, struct error *err)
{
	const struct thread_facts *job =
		&survey->threads[survey->threads[finding->cause.utid].slot_holder];
	AUTO(name) struct name runner = { 0 };

	if (!job->launch || finding->culprits <= job->slots)
		return 0;

	int rc = name_read(&runner, survey, store, job->creator, err);

	if (rc == 0)
		*out = mem_printf(
			"%s ran only %u of these jobs at once. With more, their waits "
			"would overlap: whatif --jobs %u prices that. The gain here is for "
			"waits that take no time.",
			runner.title, job->slots, MORE_SLOTS_FACTOR * job->slots);
	return rc;
}

/* How many of the role's threads, on average over that time, waited for one of their like. */
static double count_waiting_in_turn(const struct survey *survey, uint32_t role, int64_t ns)
{
	struct handoffs sum = { 0 };

	for (uint32_t utid = 0; role && utid < survey->focus->utid_limit; utid++) {
		const struct thread_facts *thread = &survey->threads[utid];

		if (thread->role != role || thread->is_carrier || thread->keeps_house ||
		    thread->first_child)
			continue;
		sum.count += thread->waited[SAME_NAME].count;
		sum.waited_ns += thread->waited[SAME_NAME].waited_ns;
	}
	return sum.count >= REPEATED_WAKES ? (double)sum.waited_ns / (double)ns : 0;
}

/* The waiter may hold a lock or a connection; or it answers the requests of those that do. */
static void advise_wider_pool(const struct survey *survey, const struct finding *finding,
			      char **out)
{
	const struct thread_facts *waiter = &survey->threads[finding->cause.utid];
	uint32_t client = waiter->requests >= REPEATED_WAKES ? waiter->usual_waker : 0;

	if (*out || survey->subject != SUBJECT_JOB || finding->waits < REPEATED_WAKES)
		return;

	int64_t wall_ns = survey->last_ts - survey->first_ts;
	double waiting = MAX(count_waiting_in_turn(survey, waiter->role, wall_ns),
			     count_waiting_in_turn(survey, survey->threads[client].role, wall_ns));

	if (waiting >= LEAST_WAITING)
		*out = mem_printf("On average, %.1f other threads waited for their turn. If a lock "
				  "or a small pool of connections "
				  "keeps these waits from overlapping, release it sooner or "
				  "enlarge it. Or shorten the waits.",
				  waiting);
}

/* For sleep(1), the script is what has to change. */
static int advise_script(const struct survey *survey, const struct finding *finding,
			 struct store *store, char **out, struct error *err)
{
	uint32_t parent = survey->threads[finding->cause.utid].creator;
	AUTO(name) struct name sleeper = { 0 };
	AUTO(name) struct name script = { 0 };
	int rc = name_read(&sleeper, survey, store, finding->cause.utid, err);

	if (rc < 0 || strcmp(sleeper.role, "sleep") != 0 ||
	    !survey->focus->threads[parent].selected)
		return rc;
	rc = name_read(&script, survey, store, parent, err);
	if (rc == 0)
		*out = mem_printf("%s runs that sleep. Have it wait for the event itself (wait, a "
				  "pipe, inotifywait), or shorten the sleep.",
				  script.title);
	return rc;
}

/* The children that ended while it slept on. */
static int64_t count_polled(const struct survey *survey, const struct finding *finding)
{
	const struct thread_facts *threads = survey->threads;
	int64_t count = 0, polls = 0;

	for (uint32_t at = threads[finding->cause.utid].first_child; at;
	     at = threads[at].next_sibling)
		count += threads[at].creator_slept && !threads[at].creator_wakes &&
			 threads[at].end_ts + NS_PER_MS >= finding->start_ts &&
			 threads[at].end_ts <= finding->end_ts;
	ARRAY_EACH(wait, threads[finding->cause.utid].long_waits)
		polls += wait->is_poll && threads[wait->other].creator == finding->cause.utid &&
			 wait->end_ts + NS_PER_MS >= finding->start_ts &&
			 wait->end_ts <= finding->end_ts;
	return MAX(count, polls);
}

static int advise_polls(const struct survey *survey, const struct finding *finding,
			struct store *store, char **out, struct error *err)
{
	AUTO(name) struct name poller = { 0 };
	int rc = name_read(&poller, survey, store, finding->cause.utid, err);

	if (rc == 0)
		*out = mem_printf("Its children ended while it slept, and these waits are the rest "
				  "of those sleeps. If it polls for them, wait for the child "
				  "itself (wait, join), or shorten the sleep.%s",
				  strstr(poller.label, "python")
					  ? " Python's subprocess polls if it is given a timeout."
					  : "");
	return rc;
}

/* Whether the finding begins where a poll of its culprit could have ended. */
static bool is_rest_of_poll(const struct survey *survey, const struct finding *finding)
{
	const struct thread_facts *thread = &survey->threads[finding->cause.utid];
	/* Its times may leave out the first of their buckets. */
	int64_t from_ts = finding->start_ts - survey_buckets(survey).width;

	ARRAY_EACH(before, thread->long_waits)
		if (finding->waits == 1 && before->is_poll && before->end_ts >= from_ts &&
		    before->end_ts < finding->end_ts)
			return true;
	return thread->is_in_poll;
}

static int advise_sleep(const struct survey *survey, const struct finding *finding,
			struct store *store, char **out, struct error *err)
{
	int64_t period_ns = survey->threads[finding->cause.utid].period_ns;

	if (period_ns && 2 * finding->culprit_ns > finding->kind_ns) {
		*out = mem_printf(
			"It keeps to a period of %s, and sleeps for what its work leaves of that. "
			"So faster work gains nothing: only a shorter period does.",
			units_duration(period_ns).text);
		return 0;
	}

	int rc = survey->threads[finding->cause.utid].is_in_poll
			 ? 0
			 : advise_more_slots(survey, finding, store, out, err);

	if (rc < 0)
		return rc;
	advise_wider_pool(survey, finding, out);
	if (!*out && finding->waits > 1 && 2 * count_polled(survey, finding) > finding->waits)
		return advise_polls(survey, finding, store, out, err);
	if (!*out && is_rest_of_poll(survey, finding))
		*out = mem_string("What it waited for was ready, and this is the rest of the "
				  "sleep. Wait for the "
				  "event itself (wait, a pipe, inotifywait), or poll with short "
				  "sleeps that do not grow.");
	if (!*out && finding->waits == 1)
		*out = mem_string("That is one fixed sleep, or one timeout that ran out. Wait for "
				  "the event itself; or if it does, "
				  "find out why the event never came.");
	return *out ? 0 : advise_script(survey, finding, store, out, err);
}

static void advise_external(const struct survey *survey, const struct finding *finding, char **out)
{
	int64_t mean_ns = finding->kind_ns / MAX(finding->waits, 1);

	advise_wider_pool(survey, finding, out);
	if (!*out && finding->cause.other)
		*out = mem_string(
			"The time is spent in that process: percept path shows "
			"what it ran or waited for. Or have more requests under way at once.");
	else if (!*out && finding->waits >= SEVERAL_WAITS &&
		 mean_ns >= DELAYED_ACK_NS - DELAYED_ACK_NS / 20 &&
		 mean_ns <= DELAYED_ACK_NS + DELAYED_ACK_NS / 5)
		*out = mem_string(
			"Waits of about 40ms are typical of Nagle's algorithm meeting a delayed "
			"ACK: set TCP_NODELAY at both ends, or have each write a message in one "
			"piece. If the peer is "
			"really that far, have more requests under way at once.");
}

int wait_advice_find(const struct survey *survey, const struct finding *finding,
		     struct store *store, char **out, struct error *err)
{
	switch (finding->kind) {
	case KIND_IO:
		return advise_disk(finding, store, out, err);
	case KIND_SLEEP:
		return advise_sleep(survey, finding, store, out, err);
	case KIND_EXTERNAL: {
		int rc = advise_more_slots(survey, finding, store, out, err);

		advise_external(survey, finding, out);
		return rc;
	}
	default:
		return 0;
	}
}
