#include "analyzer/analysis/findings/advice.h"

#include <fnmatch.h>

#include "analyzer/analysis/findings/limits.h"
#include "analyzer/analysis/findings/names.h"
#include "analyzer/analysis/findings/narrow_pool.h"
#include "analyzer/analysis/findings/wait_advice.h"
#include "analyzer/analysis/jobs.h"
#include "analyzer/analysis/runners.h"

/* A thread that is woken this often, for at most this much work, spends much on the handoffs. */
#define MANY_HANDOFFS 1000
#define TINY_WORK_NS (200 * NS_PER_US)
/* Handing a lock over takes a good part of a turn that is this short. */
#define BRIEF_TURN_NS (50 * NS_PER_US)

struct command {
	const struct runner *runner;
	uint32_t utid;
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

	*out = (struct command){ .utid = utid };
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
	return mem_printf("Raise its %s from %u to %u.", command->width.text, command->width.count,
			  survey->cpus);
}

/* It keeps reporting only to the thread that started it, and has none like it to share the tasks.
 */
static bool is_lone_worker(const struct survey *survey, const struct finding *finding)
{
	const struct thread_facts *thread = &survey->threads[finding->cause.utid];

	return !thread->is_main && !thread->is_carrier && finding->culprits == 1 &&
	       thread->creator_wakes >= REPEATED_WAKES &&
	       thread->wakes - thread->creator_wakes < REPEATED_WAKES &&
	       thread->requests < REPEATED_WAKES && finding->kind != KIND_STRAGGLER &&
	       !finding->cause.other;
}

/* A pool of processes may have its size from the command that started them. */
static int advise_pool(const struct survey *survey, const struct finding *finding,
		       struct store *store, char **out, struct error *err)
{
	const struct thread_facts *thread = &survey->threads[finding->cause.utid];
	struct command own;
	int rc = read_command(survey, store, finding->cause.utid, &own, err);

	if (rc == 0 && !own.width.count && thread->is_main && thread->creator)
		rc = read_command(survey, store, thread->creator, &own, err);
	/* A runner's flag is about its own jobs. */
	if (own.runner)
		return rc;
	if (own.width.count == finding->pool && finding->pool < survey->cpus &&
	    narrow_pool_is_full(finding))
		*out = advise_flag(survey, &own);
	else if (own.width.count > finding->pool && !thread->is_carrier)
		*out = mem_printf(
			"Its %s asks for %u, yet only %u had this work. If it shares work "
			"out in blocks or chunks, make those smaller; otherwise it does "
			"not split this step any further.",
			own.width.text, own.width.count, finding->pool);
	return rc;
}

/* The culprit may have been told to use one thread. If it starts processes, its flag is about
 * those. */
static int advise_threads(const struct diagnosis *diagnosis, const struct finding *finding,
			  struct store *store, char **out, struct error *err)
{
	const struct survey *survey = &diagnosis->survey;
	struct command own;
	int rc = read_command(survey, store, finding->cause.utid, &own, err);
	const struct thread_facts *thread = &survey->threads[finding->cause.utid];
	bool starts_processes = survey->threads[thread->first_child].is_main;
	uint32_t peers = finding->kind == KIND_PIPELINE && !finding_ran_alone(finding)
				 ? diagnosis->blame.team_peaks[thread->team]
				 : 1;

	if (!starts_processes &&
	    (own.width.count == 1 || (own.width.count == peers && peers < survey->cpus)))
		*out = advise_flag(survey, &own);
	else if (peers > 1)
		return rc;
	else if (own.width.count > 1 && !starts_processes && !thread->is_main &&
		 !thread->is_carrier && finding->kind != KIND_STRAGGLER && finding->culprits == 1 &&
		 (finding->kind != KIND_SERIAL || finding_ran_alone(finding)))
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
	const uint32_t wanted = limits_wanted(survey, finding);
	struct command own, above;
	int rc = read_command(survey, store, finding->cause.other, &own, err);

	if (rc == 0)
		rc = find_runner_above(survey, store, finding->cause.other, &above, err);
	if (!own.stated && !survey->threads[finding->cause.other].is_main &&
	    survey->threads[finding->cause.other].jobserver)
		*out = mem_printf("Give the pool that runs them %u threads, in place of %u.",
				  wanted, survey->threads[finding->cause.other].jobserver_slots);
	if (!own.runner && own.width.count == 1 && !*out)
		*out = advise_flag(survey, &own);
	if (rc != 0 || !own.runner || *out)
		return rc;
	if (own.stated)
		*out = mem_printf(
			"Raise its %s%u to %s%u%s.", own.runner->short_flag, own.stated,
			own.runner->short_flag, MAX(wanted, MIN(own.stated + 1, survey->cpus)),
			wanted < survey->cpus ? ", which is enough: its jobs use several CPUs "
						"each, or other runners are at work beside it"
					      : "");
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
		*out = mem_printf("Run it with %s%u.", own.runner->short_flag, wanted);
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

/* How many processes of the culprit's job are like it. */
static uint32_t count_parts(const struct survey *survey, const struct finding *finding)
{
	const struct thread_facts *part = &survey->threads[finding->cause.utid];
	uint32_t count = 0;

	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++)
		count += survey->threads[utid].role == part->role &&
			 survey->threads[utid].job_upid == part->job_upid;
	return count;
}

/* What a compiler that runs alone can do about it, or NULL. */
static char *advise_compiler(const struct survey *survey, const struct finding *finding,
			     const struct name *job)
{
	if (finding->kind != KIND_SERIAL)
		return NULL;
	if (strcmp(job->role, "lto1-ltrans") == 0 && 2 * finding->culprit_ns < finding->kind_ns &&
	    count_parts(survey, finding) > 1)
		return mem_printf(
			"Link with -flto=%u, so that its partitions are compiled side by side.",
			survey->cpus);
	if (finding->jobs > 1 || !slice_starts_with(slice_of(job->label), "rustc "))
		return NULL;
	if (fnmatch("@(opt|lto|LTO)?( *)", job->role, FNM_EXTMATCH) == 0)
		return mem_string(
			"That is LLVM at work on one unit. Raise codegen-units in the "
			"profile, use lto = \"thin\" in place of \"fat\", or split the crate.");
	return strcmp(job->role, "rustc") == 0
		       ? mem_string("That is rustc's front end, which has one thread for a crate. "
				    "Split the crate into some that do not depend on each other.")
		       : NULL;
}

/* Whether it started fewer commands than it had slots for. */
static bool has_spare_slots(const struct survey *survey, const struct command *runner)
{
	uint32_t count = 0;

	for (uint32_t at = survey->threads[runner->utid].first_child; at;
	     at = survey->threads[at].next_sibling)
		count++;
	return count < MIN(runner->stated, survey->cpus);
}

static int advise_serial(const struct diagnosis *diagnosis, const struct finding *finding,
			 struct store *store, char **out, struct error *err)
{
	const struct survey *survey = &diagnosis->survey;
	AUTO(name) struct name job = { 0 };
	struct command above, parent = { 0 };
	int rc = finding->jobs > 1 || finding->late_job ? 0
		 : finding->pool ? advise_pool(survey, finding, store, out, err)
				 : advise_threads(diagnosis, finding, store, out, err);

	if (rc < 0 || *out)
		return rc;
	if (finding->late_job) {
		const struct thread_facts *late = &survey->threads[finding->late_job];

		rc = name_read(&job, survey, store, finding->late_job, err);
		/* The name of a wrapper, or of a copy of its parent, says nothing. */
		if (rc == 0 && ((jobs_is_shell(job.role) && strstr(job.label, " -c ")) ||
				late->name_id == survey->threads[late->creator].name_id)) {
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
	if (rc == 0 && (*out = advise_compiler(survey, finding, &job)))
		return 0;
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
		above = (struct command){ parent.runner, parent.utid, .stated = survey->cpus };
	if (!parent.runner && finding->parent && finding->jobs > 2 &&
	    is_run_by_thread(survey, finding))
		*out = mem_string(
			"A thread of its own ran them. If that is a pool's, submit all the jobs "
			"before waiting for any result, and give the pool a thread for each CPU.");
	if (!parent.runner && parent.width.count > 1 && finding->lone_jobs > 2 && !*out &&
	    !finding->breaks)
		*out = mem_printf(
			"Its %s asks for %u, yet it started each only when the last had ended. "
			"Look for a lock around them, or for dependencies that chain them.",
			parent.width.text, parent.width.count);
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
	if (strcmp(above.runner->program, "xargs") == 0 && has_spare_slots(survey, &above))
		*out = mem_string(
			"xargs put many arguments on each command line, so it had too few "
			"commands to fill its slots. Add -n1, or a small -n or -L.");
	else if (finding->parent && finding->jobs > above.stated && !parent.runner &&
		 !finding_is_around_parallel_work(finding))
		*out = mem_printf(
			"%s saw them all as one job, so its free job slots could not "
			"help. Make each a job of its own, or have the loop run several at once.",
			above.runner->program);
	else if (finding->jobs > 2 && !finding_ran_alone(finding) &&
		 2 * (double)finding->used_ns >= (double)finding->kind_ns * survey->cpus &&
		 diagnosis->blame.team_peaks[survey->threads[finding->cause.utid].team] >=
			 survey->cpus)
		*out = mem_string(
			"Such jobs filled the CPUs at other times, so these may be the first and "
			"the last of their phases. Start the longest first, or split them.");
	else if (finding->jobs > 2 && !finding_ran_alone(finding))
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
		return advise_serial(diagnosis, finding, store, out, err);
	case KIND_PIPELINE:
		if (advise_batches(&diagnosis->survey, finding, out))
			return 0;
		return advise_threads(diagnosis, finding, store, out, err);
	case KIND_LOCK:
		advise_fewer_handoffs(&diagnosis->survey, finding, out);
		return *out ? 0 : advise_semaphore(&diagnosis->survey, finding, store, out, err);
	default:
		return wait_advice_find(&diagnosis->survey, finding, store, out, err);
	}
}
