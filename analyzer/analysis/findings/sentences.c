#include "analyzer/analysis/findings/sentences.h"

#include <math.h>

#include "analyzer/analysis/findings/advice.h"
#include "analyzer/analysis/findings/code_phrases.h"
#include "analyzer/analysis/findings/culprits.h"
#include "analyzer/analysis/findings/say.h"
#include "analyzer/analysis/findings/starvers.h"
#include "analyzer/analysis/findings/thieves.h"
#include "analyzer/analysis/jobs.h"
#include "analyzer/timeline/context.h"
#include "common/base/function_name.h"

static void facts_cleanup(struct facts *facts)
{
	name_cleanup(&facts->subject);
	name_cleanup(&facts->culprit);
	name_cleanup(&facts->parent);
	name_cleanup(&facts->longest_job);
	name_cleanup(&facts->waiter);
	name_cleanup(&facts->child);
	free(facts->shares);
	free(facts->who);
	free(facts->time);
	free(facts->device);
	named_quota_cleanup(&facts->quota);
}

static uint32_t busiest_helper(const struct survey *survey, uint32_t stopper)
{
	uint32_t best = 0;

	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++)
		if (utid != stopper && survey->threads[utid].stopper == stopper &&
		    survey->threads[utid].running_ns > survey->threads[best].running_ns)
			best = utid;
	return best;
}

/* The time for which the parent's jobs would keep all of its slots taken. */
static int64_t slots_taken_ns(const struct thread_facts *threads, const struct finding *finding)
{
	const struct thread_facts *parent = &threads[finding->cause.other];
	int64_t ns = 0;

	for (uint32_t at = parent->first_child; at; at = threads[at].next_sibling)
		if (threads[at].slot_holder == at)
			ns += MAX(MIN(threads[at].end_ts, finding->end_ts) -
					  MAX(threads[at].start_ts, finding->start_ts),
				  0) /
			      MAX(parent->jobserver_slots, threads[at].slots);
	return MIN(ns, finding->end_ts - finding->start_ts);
}

/* A limit or a slow stage also held while the CPUs happened to be full, or a job waited. */
static int64_t elapsed_ns_of(const struct diagnosis *diagnosis, const struct finding *finding)
{
	const struct thread_facts *threads = diagnosis->survey.threads;
	int64_t ns = finding->kind_ns;

	ARRAY_EACH(charge, diagnosis->blame.charges) {
		const struct thread_facts *thread = &threads[charge->cause.utid];
		bool is_busy = charge->cause.kind == KIND_BUSY;
		bool is_held = finding->kind == KIND_JOB_LIMIT
				       ? thread->slot_holder &&
						 threads[thread->slot_holder].slots <
							 diagnosis->survey.cpus &&
						 (is_busy || kind_is_blocked(charge->cause.kind))
				       : finding->kind == KIND_PIPELINE && is_busy &&
						 thread->role == threads[finding->cause.utid].role;

		if (is_held && charge->first_ts >= finding->start_ts &&
		    charge->last_ts <= finding->end_ts)
			ns += charge->own_ns;
	}
	/* The path may have been in a server that the jobs called. */
	return finding->kind == KIND_JOB_LIMIT ? MAX(ns, slots_taken_ns(threads, finding)) : ns;
}

/* Namesakes from another phase do not count. */
static uint32_t count_like(const struct survey *survey, const struct finding *finding,
			   int64_t least_requests)
{
	const struct thread_facts *thread = &survey->threads[finding->cause.utid];
	uint32_t count = 0;

	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		const struct thread_facts *other = &survey->threads[utid];

		count += other->role == thread->role && other->forks_like == thread->forks_like &&
			 other->requests >= least_requests && other->start_ts < finding->end_ts &&
			 other->end_ts > finding->start_ts;
	}
	return count;
}

/* Those of its like that handed a lock over and never waited for it, so no stack has them there. */
static uint32_t count_first_holders(const struct survey *survey, const struct thread_facts *thread)
{
	uint32_t count = 0;

	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		const struct thread_facts *other = &survey->threads[utid];

		count += other->role == thread->role &&
			 other->ended[SAME_NAME].count >= REPEATED_WAKES &&
			 !other->waited[SAME_NAME].count;
	}
	return count;
}

static int name_stall(struct facts *facts, struct store *store, struct error *err)
{
	const struct survey *survey = &facts->diagnosis->survey;
	const struct stall *stall = stalls_longest(facts->diagnosis, facts->finding);
	int rc = name_read(&facts->waiter, survey, store, stall->waiter, err);

	return rc == 0 && stall->child ? name_read(&facts->child, survey, store, stall->child, err)
				       : rc;
}

static int name_lock_helper(struct facts *facts, struct store *store, struct error *err)
{
	const struct survey *survey = &facts->diagnosis->survey;
	const bool *members = facts->finding->cure.members;

	for (uint32_t utid = 0; members && utid < survey->focus->utid_limit; utid++)
		if (members[utid] && survey->threads[utid].is_lock_helper)
			return name_read(&facts->child, survey, store, utid, err);
	return 0;
}

/* A long script on a shell's command line, such as a recipe, says less than what ran it. */
static int name_parent(struct facts *facts, struct store *store, struct error *err)
{
	const struct survey *survey = &facts->diagnosis->survey;
	uint32_t caller = survey->threads[facts->finding->parent].creator;
	AUTO(name) struct name above = { 0 };
	int rc = name_read(&facts->parent, survey, store, facts->finding->parent, err);

	if (rc < 0 || !jobs_is_shell(facts->parent.role) ||
	    fnmatch("* -c *...", facts->parent.label, 0) != 0 ||
	    !survey->focus->threads[caller].selected)
		return rc;
	rc = name_read(&above, survey, store, caller, err);
	if (rc == 0) {
		free(facts->parent.title);
		facts->parent.title = mem_printf("a shell command of %s", above.title);
	}
	return rc;
}

/* A runner with no arguments is told from its like by what ran it, as in "cd lib && make". */
static int name_caller(struct facts *facts, struct store *store, struct error *err)
{
	const struct survey *survey = &facts->diagnosis->survey;
	uint32_t caller = survey->threads[facts->finding->cause.other].creator;

	if (!facts->culprit.is_main || strchr(facts->culprit.label, ' ') ||
	    !survey->focus->threads[caller].selected)
		return 0;
	return name_read(&facts->parent, survey, store, caller, err);
}

static char *describe_time(const struct survey *survey, int64_t ns)
{
	int64_t wall_ns = focus_wall_ns(survey->focus),
		whole_ns = survey->subject == SUBJECT_JOB ? survey->last_ts - survey->first_ts
							  : wall_ns;

	return mem_printf("%s (%.0f%% of %s)", units_duration(ns).text,
			  fmin(100 * (double)ns / (double)whole_ns, 100),
			  whole_ns < wall_ns ? "the job's time" : "wall time");
}

static int gather(struct facts *facts, struct store *store, struct error *err)
{
	const struct diagnosis *diagnosis = facts->diagnosis;
	const struct focus *focus = diagnosis->survey.focus;
	const struct finding *finding = facts->finding;
	double own_ns = (double)MAX(finding->kind_ns, 1);
	int64_t elapsed_ns = elapsed_ns_of(diagnosis, finding);
	int rc = name_read(&facts->subject, &diagnosis->survey, store, finding->cause.utid, err);

	if (rc == 0)
		rc = name_read(&facts->culprit, &diagnosis->survey, store,
			       cause_culprit(&finding->cause), err);
	if (rc == 0 && finding->parent)
		rc = name_parent(facts, store, err);
	if (rc == 0 && finding->lone_jobs)
		rc = name_read(&facts->longest_job, &diagnosis->survey, store, finding->longest_job,
			       err);
	if (rc == 0 && finding->kind == KIND_STALL)
		rc = name_stall(facts, store, err);
	if (rc == 0 && finding->kind == KIND_LOCK)
		rc = name_lock_helper(facts, store, err);
	if (rc == 0 && finding->kind == KIND_JOB_LIMIT)
		rc = name_caller(facts, store, err);
	if (rc == 0 && finding->kind == KIND_PAUSE)
		rc = name_read(&facts->waiter, &diagnosis->survey, store,
			       busiest_helper(&diagnosis->survey, cause_culprit(&finding->cause)),
			       err);
	if (rc == 0 && finding->kind == KIND_STARVED)
		rc = starvers_describe(diagnosis, finding, store, &facts->shares, err);
	if (rc == 0 && finding->kind == KIND_DEVICE)
		rc = context_interrupt(store, finding->cause.other, &facts->device, err);
	if (rc >= 0 && finding->kind == KIND_THROTTLED)
		rc = named_quota_read(&facts->quota, store, focus, finding->cause.utid,
				      finding->start_ts, finding->end_ts, err);
	if (rc < 0)
		return rc;
	facts->places = places_find(diagnosis, finding);
	facts->thread = &diagnosis->survey.threads[finding->cause.utid];
	facts->is_job = diagnosis->survey.subject == SUBJECT_JOB;
	/* Very many trifles of waiting add up. */
	facts->is_shared = (finding->culprits > 1 || kind_is_blocked(finding->kind)) &&
			   (double)finding->culprit_ns < SOLE_SHARE * own_ns;
	facts->cpus = cpulist_count(&focus->usable_cpus);
	facts->used = (double)finding->used_ns / own_ns;
	facts->peers = facts->is_job ? diagnosis->blame.team_peaks[facts->thread->team]
				     : pool_size(&diagnosis->blame.pools[facts->thread->role]);
	bool is_lock = facts->is_job && finding->kind == KIND_LOCK;

	/* A team may include its leader, which is another stage, or no client of the broker. */
	if ((facts->is_job && finding->kind == KIND_PIPELINE) ||
	    (is_lock && diagnosis->blame.team_has_broker[facts->thread->team]))
		facts->peers =
			MIN(facts->peers,
			    count_like(&diagnosis->survey, finding,
				       is_lock ? MIN(facts->thread->requests, REPEATED_WAKES) : 0));
	else if (is_lock && facts->subject.is_main && finding->cause.other)
		facts->peers = diagnosis->blame.team_lockers[facts->thread->team];
	else if (is_lock)
		facts->peers =
			MIN(facts->peers, diagnosis->blame.team_lockers[facts->thread->team]);
	/* A main thread takes its turns at a timed lock as one thread among others. */
	if (finding->kind == KIND_LOCK && facts->thread->has_timed_lock)
		facts->subject.is_main = false;
	/* Stacks tell the threads at this lock from their like at another. */
	if (is_lock && facts->places.waiters)
		facts->peers =
			MIN(facts->peers,
			    MAX(facts->places.waiters +
					count_first_holders(&diagnosis->survey, facts->thread),
				2));
	facts->time = describe_time(&diagnosis->survey, elapsed_ns);
	facts->who =
		facts->is_job || facts->peers < 2 ? mem_string(facts->subject.title)
		: facts->thread->is_carrier
			? mem_printf(samples_count(diagnosis->survey.samples)
					     ? "the Go program \"%s\""
					     : "\"%s\", which looks like a Go program,",
				     facts->subject.role)
			: mem_printf(
				  "the pool of %s%u \"%s\" %s",
				  facts->peers < diagnosis->blame.pools[facts->thread->role].threads
					  ? "up to "
					  : "",
				  facts->peers, facts->subject.role, plural(&facts->subject));
	if (facts->thread->entry) {
		struct buffer who = { 0 };

		buffer_printf(&who, "%s, begun in ", facts->who);
		function_name_add_short(&who, slice_of(facts->thread->entry));
		buffer_add_char(&who, ',');
		free(facts->who);
		facts->who = buffer_take(&who);
	}
	return 0;
}

/* Narrows the command to the finding's stretch, unless that is nearly all of the wall time. */
static void add_window(const struct focus *focus, const struct finding *finding, char **command)
{
	AUTO(mem) char *whole = NULL;
	long long from_ms = (finding->start_ts - focus->origin_ts) / NS_PER_MS,
		  to_ms = howmany(finding->end_ts - focus->origin_ts, NS_PER_MS);

	if ((double)(finding->end_ts - finding->start_ts) >= 0.9 * (double)focus_wall_ns(focus))
		return;
	whole = *command;
	*command = mem_printf("%s --from %lldms --to %lldms", whole, from_ms, to_ms);
}

static bool may_be_polled_for(const struct survey *survey, uint32_t utid)
{
	while (utid && !survey->threads[utid].may_be_polled_for)
		utid = survey->threads[utid].creator;
	return utid;
}

static const char *jit_remedy(const struct name *name)
{
	bool is_node = strstr(name->title, "node"), is_java = strstr(name->title, "java");

	return is_node == is_java ? JIT_REMEDY
	       : is_node	  ? "record again with " NODE_WITH_NAMES
				  : "record again with " JAVA_WITH_NAMES;
}

int sentences_write(const struct diagnosis *diagnosis, const struct finding *finding,
		    struct store *store, struct sentences *out, struct error *err)
{
	static void (*const writers[FINDING_KINDS])(const struct facts *, struct sentences *) = {
		[KIND_SERIAL] = say_serial,
		[KIND_STRAGGLER] = say_straggler,
		[KIND_PIPELINE] = say_pipeline,
		[KIND_LOCK] = say_lock,
		[KIND_JOB_LIMIT] = say_job_limit,
		[KIND_FORK_STORM] = say_fork_storm,
		[KIND_IO] = say_wait,
		[KIND_SLEEP] = say_wait,
		[KIND_EXTERNAL] = say_wait,
		[KIND_DEVICE] = say_wait,
		[KIND_STARVED] = say_queue,
		[KIND_THROTTLED] = say_queue,
		[KIND_PINNED] = say_queue,
		[KIND_SPINNING] = say_spinning,
		[KIND_OVERSUBSCRIBED] = say_queue,
		[KIND_SATURATED] = say_saturated,
		[KIND_PAUSE] = say_pause,
		[KIND_STALL] = say_stall,
	};
	AUTO(facts) struct facts facts = { .diagnosis = diagnosis, .finding = finding };
	int rc = kind_is_theft(finding->kind) ? thieves_say(diagnosis, finding, store, out, err)
					      : gather(&facts, store, err);

	if (rc == 0 && kind_is_theft(finding->kind))
		add_window(diagnosis->survey.focus, finding, &out->evidence);
	if (rc != 0 || kind_is_theft(finding->kind))
		return rc;
	if (!facts.is_job && facts.thread->is_carrier &&
	    (finding->kind == KIND_LOCK || finding->kind == KIND_SATURATED))
		say_goroutines(&facts, out);
	else
		writers[finding->kind](&facts, out);
	code_phrase_complete(&out->text, &facts.places, finding->kind);
	if (finding->boot_ns * SHARE_PARTS > finding->own_ns) {
		AUTO(mem) char *whole = out->text;

		out->text = mem_printf("%s. Of that, %s is the JVM's start, which cannot be split",
				       whole, units_duration(finding->boot_ns).text);
	}
	if (finding->overlap_ns * SHARE_PARTS > finding->cost_ns) {
		AUTO(mem) char *waits = out->text;

		out->text = mem_printf("%s. Without more job slots, which overlap these waits, "
				       "there is %s to gain here",
				       waits,
				       units_duration(finding->cost_ns + finding->overlap_ns).text);
	}
	out->place = *places_main(&facts.places, finding->kind);
	out->cgroup = MOVE(facts.quota.path);
	/* In a service, `code` has a wait among all the waits for work. */
	if (facts.is_job ? frame_has_name(out->place.frame) && !out->place.object
			 : facts.places.work.stack_id && !facts.places.wait.stack_id) {
		free(out->evidence);
		out->evidence = mem_string("percept code FILE");
	}
	if (diagnosis->survey.threads[cause_culprit(&finding->cause)].has_driver)
		out->job = mem_string(facts.culprit.label);
	add_window(diagnosis->survey.focus, finding, &out->evidence);

	char *advice = NULL;

	rc = advice_find(diagnosis, finding, store, &advice, err);
	if (advice) {
		free(out->suggestion);
		out->suggestion = advice;
	} else if (rc == 0 && facts.places.work.is_in_kernel &&
		   (finding->kind == KIND_SERIAL || finding->kind == KIND_PIPELINE)) {
		AUTO(mem) char *usual = out->suggestion;

		out->suggestion = mem_printf("%s The kernel's part is system calls or page faults: "
					     "make fewer and larger calls, or reuse memory.",
					     usual);
	}
	if ((out->place.is_unnamed_jit && !facts.child.tid) || facts.places.work.is_unnamed_jit) {
		AUTO(mem) char *usual = out->suggestion;

		out->suggestion = mem_printf("%s A JIT compiler has not named that code: %s.",
					     usual, jit_remedy(&facts.subject));
	}
	if (may_be_polled_for(&diagnosis->survey, finding->cause.utid)) {
		AUTO(mem) char *usual = out->suggestion;

		out->suggestion = mem_printf(
			"%s The gain assumes that the script's sleeps meanwhile were waiting "
			"for it; if not, they are the cause.",
			usual);
	}
	if (finding->is_widened && finding->kind == KIND_SERIAL) {
		AUTO(mem) char *alone = out->suggestion;

		out->suggestion = mem_printf("%s What ran beside it is nearly as slow, so the gain "
					     "needs the same for that.",
					     alone);
	}
	return rc;
}

void sentences_cleanup(struct sentences *sentences)
{
	free(sentences->job);
	free(sentences->cgroup);
	free(sentences->text);
	free(sentences->suggestion);
	free(sentences->evidence);
}
