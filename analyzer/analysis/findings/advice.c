#include "analyzer/analysis/findings/advice.h"

#include "analyzer/analysis/findings/names.h"
#include "analyzer/analysis/jobs.h"
#include "analyzer/analysis/runners.h"
#include "analyzer/timeline/context.h"

/* A thread that is woken this often, for at most this much work, spends much on the handoffs. */
#define MANY_HANDOFFS 1000
#define TINY_WORK_NS (200 * NS_PER_US)
/* Handing a lock over takes a good part of a turn that is this short. */
#define BRIEF_TURN_NS (50 * NS_PER_US)
/* The kernel's TCP_DELACK_MIN. Its timer fires up to two ticks later. */
#define DELAYED_ACK_NS (40 * NS_PER_MS)
#define SEVERAL_WAITS 5
/* Waits for the disk are called reads or writes if this part of their time tells which. */
#define TOLD_PARTS 4
/* Of two threads at a lock, one waits nearly all the time. */
#define LEAST_WAITING 0.75

struct command {
	const struct runner *runner;
	uint32_t stated; /* the slots that its flags ask for; 0 if they say nothing */
	struct flag width;
	bool is_under_make; /* of find_runner_above(): it met one with a jobserver */
};

static int read_command(const struct survey *survey, struct store *store, uint32_t utid,
			struct command *out, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open(store, "SELECT program, cmdline FROM main.process WHERE upid = :upid",
			    &query, err);

	*out = (struct command){ 0 };
	if (rc < 0)
		return rc;
	query_bind_integer(query, ":upid", survey->focus->threads[utid].upid);
	rc = query_next(query, err);
	if (rc > 0)
		out->width = runner_width_flag(query_text(query, 0), query_text(query, 1));
	if (rc > 0 && (out->runner = runner_of(query_text(query, 0), query_text(query, 1))))
		out->stated = runner_stated_slots(out->runner, query_text(query, 1), 0);
	return MIN(rc, 0);
}

/* The nearest ancestor that is a runner and states a limit. *out states none if there is none. */
static int find_runner_above(const struct survey *survey, struct store *store, uint32_t utid,
			     struct command *out, struct error *err)
{
	bool is_under_make = false;
	int rc = 0;

	*out = (struct command){ 0 };
	while (rc == 0 && !out->stated && (utid = survey->threads[utid].creator)) {
		rc = read_command(survey, store, utid, out, err);
		is_under_make |= out->runner && out->runner->has_jobserver;
	}
	out->is_under_make = is_under_make;
	return rc;
}

static char *advise_flag(const struct survey *survey, const struct command *command)
{
	return mem_printf("Raise its %s from 1 to %u.", command->width.text, survey->cpus);
}

/* It keeps reporting to the thread that started it, and has none like it to share the tasks. */
static bool is_lone_worker(const struct survey *survey, const struct finding *finding)
{
	const struct thread_facts *thread = &survey->threads[finding->cause.utid];

	return !thread->is_main && !thread->is_carrier && finding->culprits == 1 &&
	       thread->creator_wakes >= REPEATED_WAKES && thread->requests < REPEATED_WAKES &&
	       finding->kind != KIND_STRAGGLER && !finding->cause.other;
}

/* The culprit may have been told to use one thread. If it starts processes, its flag is about
 * those. */
static int advise_threads(const struct survey *survey, const struct finding *finding,
			  struct store *store, char **out, struct error *err)
{
	struct command own;
	int rc = read_command(survey, store, finding->cause.utid, &own, err);
	const struct thread_facts *thread = &survey->threads[finding->cause.utid];
	bool starts_processes = survey->threads[thread->first_child].is_main;

	if (own.width.count == 1 && !starts_processes)
		*out = advise_flag(survey, &own);
	else if (own.width.count > 1 && !starts_processes && !thread->is_main &&
		 !thread->is_carrier && finding->kind != KIND_STRAGGLER && finding->culprits == 1)
		*out = mem_printf("Its %s asks for %u, yet one thread had this work. If it shares "
				  "work out in blocks or chunks, make those smaller; otherwise it "
				  "does not split this step.",
				  own.width.text, own.width.count);
	else if (is_lone_worker(survey, finding))
		*out = mem_string("It passes one result after another to the thread that started "
				  "it. If it is a pool's only thread, give the pool one for each "
				  "CPU; otherwise split its work, or make it faster.");
	return rc;
}

static int advise_job_limit(const struct survey *survey, const struct finding *finding,
			    struct store *store, char **out, struct error *err)
{
	struct command own, above;
	int rc = read_command(survey, store, finding->cause.other, &own, err);

	if (rc == 0)
		rc = find_runner_above(survey, store, finding->cause.other, &above, err);
	if (!own.stated && !survey->threads[finding->cause.other].is_main &&
	    survey->threads[finding->cause.other].jobserver)
		*out = mem_printf("Give the pool that runs them %u threads, in place of %u.",
				  survey->cpus,
				  survey->threads[finding->cause.other].jobserver_slots);
	if (!own.runner && own.width.count == 1 && !*out)
		*out = advise_flag(survey, &own);
	if (rc != 0 || !own.runner || *out)
		return rc;
	if (own.stated)
		*out = mem_printf("Raise its %s%u to %s%u.", own.runner->short_flag, own.stated,
				  own.runner->short_flag, survey->cpus);
	else if (own.runner->has_jobserver && above.runner && above.runner->has_jobserver &&
		 above.stated >= survey->cpus)
		*out = mem_string(
			"The make above it has more job slots, which this one does not get. "
			"Start it as $(MAKE), or begin that recipe's line with +, and look for "
			".NOTPARALLEL.");
	else if (own.runner->has_jobserver && above.stated && above.runner->has_jobserver)
		*out = mem_printf("Raise the build's -j%u to -j%u at its top, from where each make "
				  "hands its job slots down.",
				  above.stated, survey->cpus);
	else if (own.runner->has_jobserver && above.is_under_make)
		*out = mem_printf("Run the build with -j%u at its top, from where each make hands "
				  "its job slots down.",
				  survey->cpus);
	else
		*out = mem_printf("Run it with %s%u.", own.runner->short_flag, survey->cpus);
	return 0;
}

static bool is_run_by_thread(const struct survey *survey, const struct finding *finding)
{
	const struct focus_thread *threads = survey->focus->threads;
	uint32_t utid = finding->cause.utid;

	while (utid && threads[utid].upid != threads[finding->parent].upid)
		utid = survey->threads[utid].creator;
	return utid && utid != finding->cause.utid && !survey->threads[utid].is_main &&
	       !survey->threads[utid].is_carrier;
}

/* How many children like the one that the culprit is a part of, and did not itself run, its parent
 * had. */
static uint32_t count_like_steps(const struct survey *survey, const struct finding *finding)
{
	const struct thread_facts *threads = survey->threads;
	uint32_t step = finding->cause.utid, count = 0;

	while (step && threads[step].creator != finding->parent)
		step = threads[step].creator;
	if (!finding->parent || !step ||
	    threads[step].job_upid == threads[finding->cause.utid].job_upid)
		return 0;
	for (uint32_t at = threads[finding->parent].first_child; at; at = threads[at].next_sibling)
		count += threads[at].role == threads[step].role && threads[at].first_child;
	return count;
}

static int advise_serial(const struct survey *survey, const struct finding *finding,
			 struct store *store, char **out, struct error *err)
{
	AUTO(name) struct name job = { 0 };
	struct command above, parent = { 0 };
	int rc = finding->jobs > 1 || finding->late_job
			 ? 0
			 : advise_threads(survey, finding, store, out, err);

	if (rc < 0 || *out)
		return rc;
	if (finding->late_job) {
		rc = name_read(&job, survey, store, finding->late_job, err);
		if (rc == 0 && jobs_is_shell(job.role) && strstr(job.label, " -c ")) {
			name_cleanup(&job);
			job = (struct name){ 0 };
			rc = name_read(&job, survey, store, finding->cause.utid, err);
		}
		if (rc == 0)
			*out = mem_printf("Start %s first: it waited only for a job slot, and that "
					  "alone gains %s. Or split it.",
					  job.title, units_duration(finding->sooner_gain_ns).text);
		return rc;
	}
	rc = name_read(&job, survey, store, finding->cause.utid, err);
	if (rc == 0 && finding->kind == KIND_SERIAL && strcmp(job.role, "lto1-ltrans") == 0 &&
	    2 * finding->culprit_ns < finding->kind_ns) {
		*out = mem_printf(
			"Link with -flto=%u, so that its partitions are compiled side by side.",
			survey->cpus);
		return 0;
	}
	if (rc == 0)
		rc = find_runner_above(survey, store,
				       finding->parent
					       ? survey->threads[finding->parent].first_child
					       : finding->cause.utid,
				       &above, err);
	if (rc == 0 && finding->parent)
		rc = read_command(survey, store, finding->parent, &parent, err);
	/* Some runners have a slot for each CPU unless they are told otherwise. */
	if (parent.runner && !parent.runner->default_slots && !parent.stated)
		above = (struct command){ parent.runner, .stated = survey->cpus };
	if (!parent.runner && finding->parent && finding->jobs > 2 &&
	    is_run_by_thread(survey, finding))
		*out = mem_string(
			"A thread of its own ran them. If that is a pool's, submit all the jobs "
			"before waiting for any result, and give the pool a thread for each CPU.");
	if (!parent.runner && parent.width.count == 1 && finding->jobs > 2 && !*out)
		*out = advise_flag(survey, &parent);
	if (!parent.runner && !*out && finding->breaks > 1 && count_like_steps(survey, finding) > 2)
		*out = mem_printf(
			"It ran %u like steps one after another, and each has a serial part. If "
			"they are independent, run several at once (xargs -P, or $(MAKE) under one "
			"make -j), so that one's serial part overlaps another's work.",
			count_like_steps(survey, finding));
	if (rc != 0 || *out || above.stated <= 1 || finding->kind != KIND_SERIAL)
		return rc;
	if (finding->parent && finding->jobs > above.stated && !parent.runner &&
	    !finding_is_around_parallel_work(finding))
		*out = mem_printf(
			"%s saw them all as one job, so its free job slots could not "
			"help. Make each a job of its own, or have the loop run several at once.",
			above.runner->program);
	else if (finding->jobs > 2 &&
		 (double)finding->used_ns >= ALONE_CPUS * (double)finding->kind_ns)
		*out = mem_printf(
			"%s had free job slots, yet ran only a few of these at once. Look for a "
			"narrower pool or limit, or for dependencies among them.",
			above.runner->program);
	else if (finding->lone_jobs > MIN(above.stated, 2) &&
		 !finding_is_around_parallel_work(finding))
		*out = mem_printf(
			"%s had free job slots, yet started each job only when the last had "
			"ended. Look for dependencies that chain them%s%s.",
			above.runner->program, above.runner->serializer ? ", or for " : "",
			above.runner->serializer ?: "");
	else
		*out = mem_printf(
			"%s had free job slots and nothing that it could start. Split that work, "
			"make it faster, or remove the dependencies that hold it or the rest back.",
			above.runner->program);
	return rc;
}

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
static void advise_more_slots(const struct survey *survey, const struct finding *finding,
			      char **out)
{
	const struct thread_facts *job =
		&survey->threads[survey->threads[finding->cause.utid].slot_holder];

	if (job->launch && finding->culprits > job->slots)
		*out = mem_printf("Only %u of these jobs ran at once. With more, their waits would "
				  "overlap: see "
				  "percept whatif --jobs. Or shorten the waits.",
				  job->slots);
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

static bool has_tiny_work(const struct thread_facts *thread)
{
	return thread->requests >= MANY_HANDOFFS &&
	       thread->running_ns / thread->requests <= TINY_WORK_NS;
}

/* Passing on a piece of work takes several microseconds, which count as work in a replay. */
static bool advise_batches(const struct survey *survey, const struct finding *finding, char **out)
{
	const struct thread_facts *thread = &survey->threads[finding->cause.utid];
	int64_t lead_ns = 0; /* of such threads' CPU time over the others' */

	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++)
		lead_ns += (has_tiny_work(&survey->threads[utid]) ? 1 : -1) *
			   survey->threads[utid].running_ns;
	if (survey->subject != SUBJECT_JOB || !has_tiny_work(thread) || lead_ns <= 0)
		return false;
	*out = mem_printf("It was woken %s times, for %s of work each. Pass the work on in larger "
			  "batches: that saves CPU time too, so it may gain far more than this.",
			  units_count(thread->requests).text,
			  units_duration(thread->running_ns / thread->requests).text);
	return true;
}

/* Each handoff takes a system call, a wake-up and a switch, beside which a brief hold is nothing.
 */
static void advise_fewer_handoffs(const struct survey *survey, const struct finding *finding,
				  char **out)
{
	const struct thread_facts *thread = &survey->threads[finding->cause.utid];

	if (survey->subject == SUBJECT_JOB && thread->handoffs >= MANY_HANDOFFS &&
	    finding->kind_ns / thread->handoffs <= BRIEF_TURN_NS)
		*out = mem_printf(
			"They woke each other %s times, once in %s. Take the lock less often: do "
			"more in each turn, or keep data for each thread and merge it at the "
			"end. That saves CPU time too, so it may gain far more than this.",
			units_count(thread->handoffs).text,
			units_duration(finding->kind_ns / thread->handoffs).text);
}

/* Processes that take turns at running a command may have been told to, as by sem -j1. */
static int advise_semaphore(const struct survey *survey, const struct finding *finding,
			    struct store *store, char **out, struct error *err)
{
	struct command own = { 0 };
	int rc = finding->cause.other ? read_command(survey, store, finding->cause.utid, &own, err)
				      : 0;

	if (own.width.count == 1)
		*out = advise_flag(survey, &own);
	return rc;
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
	const struct long_wait *before =
		survey_find_long_wait(survey, finding->cause.utid, finding->start_ts);

	return thread->is_in_poll || (finding->waits == 1 && before && before->is_poll);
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
	if (!survey->threads[finding->cause.utid].is_in_poll)
		advise_more_slots(survey, finding, out);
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

	advise_more_slots(survey, finding, out);
	advise_wider_pool(survey, finding, out);
	if (!*out && finding->cause.other)
		*out = mem_string("The time is spent in that process: percept path shows "
				  "what it did, and a recording with --all-argv has its "
				  "arguments. Or have more requests under way at once.");
	else if (!*out && finding->waits >= SEVERAL_WAITS &&
		 mean_ns >= DELAYED_ACK_NS - DELAYED_ACK_NS / 20 &&
		 mean_ns <= DELAYED_ACK_NS + DELAYED_ACK_NS / 5)
		*out = mem_string(
			"Waits of about 40ms are typical of Nagle's algorithm meeting a delayed "
			"ACK: set TCP_NODELAY at both ends, or have each write a message in one "
			"piece. If the peer is "
			"really that far, have more requests under way at once.");
}

int advice_find(const struct diagnosis *diagnosis, const struct finding *finding,
		struct store *store, char **out, struct error *err)
{
	switch (finding->kind) {
	case KIND_JOB_LIMIT:
		return advise_job_limit(&diagnosis->survey, finding, store, out, err);
	case KIND_SERIAL:
	case KIND_STRAGGLER:
		if (advise_batches(&diagnosis->survey, finding, out))
			return 0;
		return advise_serial(&diagnosis->survey, finding, store, out, err);
	case KIND_PIPELINE:
		if (advise_batches(&diagnosis->survey, finding, out))
			return 0;
		return advise_threads(&diagnosis->survey, finding, store, out, err);
	case KIND_LOCK:
		advise_fewer_handoffs(&diagnosis->survey, finding, out);
		return *out ? 0 : advise_semaphore(&diagnosis->survey, finding, store, out, err);
	case KIND_IO:
		return advise_disk(finding, store, out, err);
	case KIND_SLEEP:
		return advise_sleep(&diagnosis->survey, finding, store, out, err);
	case KIND_EXTERNAL:
		advise_external(&diagnosis->survey, finding, out);
		return 0;
	default:
		return 0;
	}
}
