/* The sentences for work that ran alone. */
#include "analyzer/analysis/findings/say.h"

/* A thread that begins within this part of the wall time cannot begin much sooner. */
#define START_PARTS 20
/* One that runs for less than this part of another's CPU time has no share of that work. */
#define IDLE_PARTS 100
#define WORKER_PARTS 10
/* These take tens of milliseconds to start. */
#define RUNTIMES "@(python|ruby|perl|node|npm|java)*([0-9.])?( *)"

/* An unfair lock looks like this, and so does a pool that is woken for tasks too small to matter.
 */
static bool keeps_waking_idle_peers(const struct facts *facts)
{
	const struct handoffs *ended = &facts->thread->ended[SAME_NAME];

	const struct thread_facts *woken =
		&facts->diagnosis->survey.threads[facts->thread->last_handed];

	if (facts->subject.is_main || ended->count < REPEATED_WAKES ||
	    2 * ended->waited_ns < facts->finding->culprit_ns)
		return false;
	if (facts->peers > 1)
		return facts->diagnosis->blame.team_lockers[facts->thread->team];
	return woken->creator == facts->thread->creator &&
	       !thread_works_in_one_piece(facts->thread) &&
	       woken->running_ns < facts->thread->running_ns / IDLE_PARTS;
}

/* How many threads like it its creator started, if each had ended before the next began; or 0. */
static uint32_t count_threads_in_turn(const struct facts *facts)
{
	const struct thread_facts *threads = facts->diagnosis->survey.threads;
	uint32_t count = 0;
	int64_t done_ts = 0;

	for (uint32_t at = threads[facts->thread->creator].first_child; at;
	     at = threads[at].next_sibling) {
		if (threads[at].role != facts->thread->role)
			continue;
		if (threads[at].is_main || threads[at].start_ts < done_ts)
			return 0;
		done_ts = threads[at].done_ts ?: STILL_ALIVE;
		count++;
	}
	return count;
}

/* Whether another process wakes its creator for the next thread, and this one's end does not. */
static bool serves_requests(const struct facts *facts)
{
	const struct survey *survey = &facts->diagnosis->survey;
	const struct thread_facts *thread = facts->thread,
				  *creator = &survey->threads[thread->creator];

	return thread->done_ts == thread->end_ts &&
	       creator->requests >= count_threads_in_turn(facts) && creator->longest_waker &&
	       survey->focus->threads[creator->longest_waker].upid !=
		       survey->focus->threads[thread->creator].upid &&
	       !thread_descends_from(survey->threads, creator->longest_waker, thread->creator);
}

/* A lock that each thread takes only once has too few handoffs to be told from a chain of steps. */
static bool wait_for_their_like(const struct facts *facts)
{
	const struct survey *survey = &facts->diagnosis->survey;
	int64_t waited_ns = 0;

	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++)
		if (survey->threads[utid].role == facts->thread->role &&
		    !survey->threads[utid].first_child)
			waited_ns += survey->threads[utid].waited[SAME_NAME].waited_ns;
	return !facts->thread->is_main &&
	       2 * waited_ns >= facts->finding->kind_ns - facts->finding->culprit_ns;
}

/* Whether it and its like, all told, had work for no more than one CPU while any was alive. */
static bool never_overlap(const struct facts *facts)
{
	const struct survey *survey = &facts->diagnosis->survey;
	int64_t start_ts = INT64_MAX, end_ts = 0, work_ns = 0;

	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		const struct thread_facts *like = &survey->threads[utid];

		if (like->role != facts->thread->role)
			continue;
		start_ts = MIN(start_ts, like->start_ts);
		end_ts = MAX(end_ts, like->last_active_ts);
		work_ns += like->running_ns;
	}
	return (double)work_ns < ALONE_CPUS * (double)(end_ts - start_ts);
}

/* Whether an unlike thread of its process keeps waking it, and waits for it and its like. */
static bool takes_single_tasks(const struct facts *facts)
{
	const struct survey *survey = &facts->diagnosis->survey;
	const struct thread_facts *thread = facts->thread;
	uint32_t utid =
		thread->creator_wakes >= REPEATED_WAKES / 2 ? thread->creator : thread->usual_waker;
	const struct thread_facts *giver = &survey->threads[utid];

	return !thread->is_main && thread->requests >= REPEATED_WAKES / 2 &&
	       giver->role != thread->role &&
	       survey->focus->threads[utid].upid ==
		       survey->focus->threads[facts->finding->cause.utid].upid &&
	       2 * (giver->waited[OTHER_NAME].waited_ns + giver->waited[SAME_NAME].waited_ns) >=
		       facts->finding->kind_ns &&
	       giver->requests >= thread->requests;
}

/* As in a process pool, whose parent's threads stand between the tasks and the results. */
static bool are_forked_workers(const struct facts *facts)
{
	const struct thread_facts *thread = facts->thread,
				  *creator = &facts->diagnosis->survey.threads[thread->creator];

	return thread->is_main && creator->only_leads && thread->requests >= REPEATED_WAKES / 2;
}

/* Whether a thread that it started did a good deal of work, and was alive while it ran alone. */
static bool has_waiting_worker(const struct facts *facts)
{
	const struct thread_facts *threads = facts->diagnosis->survey.threads;

	for (uint32_t at = facts->thread->first_child; at; at = threads[at].next_sibling) {
		const struct thread_facts *worker = &threads[at];

		if (!worker->is_main && !worker->keeps_house &&
		    worker->running_ns > facts->thread->running_ns / WORKER_PARTS &&
		    worker->start_ts < facts->finding->start_ts + facts->finding->culprit_ns / 2 &&
		    worker->end_ts > facts->finding->end_ts - facts->finding->culprit_ns / 2)
			return true;
	}
	return false;
}

static const char *advise_split(const struct facts *facts)
{
	const struct survey *survey = &facts->diagnosis->survey;
	const struct thread_facts *thread = facts->thread,
				  *creator = &survey->threads[thread->creator];
	int64_t others_ns = 0;
	uint32_t like = 0;

	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		if (survey->threads[utid].job_upid != thread->job_upid)
			others_ns += survey->threads[utid].running_ns;
		like += survey->threads[utid].role == thread->role && survey->threads[utid].is_main;
	}
	if (thread->is_main && creator->only_leads && like == 2 && thread->requests > 1)
		return "It is the only worker that its parent hands work to: start one for each "
		       "CPU.";
	if (has_waiting_worker(facts))
		return "Its own threads waited meanwhile. If it had a larger share of the same "
		       "work, "
		       "even the shares out, as OpenMP's schedule(dynamic) does. Otherwise move "
		       "this "
		       "work to them, or make it faster.";
	if (!thread->is_main && thread->awaited_ts &&
	    creator->running_ns > thread->running_ns / WORKER_PARTS &&
	    facts->finding->start_ts > thread->start_ts + creator->running_ns / 2)
		return "The thread that started it worked beside it, and then waited. If the two "
		       "share the same work, "
		       "even the shares out, as OpenMP's schedule(dynamic) does. Otherwise split "
		       "it, or make it faster.";
	if (others_ns * SHARE_PARTS < thread->running_ns ||
	    thread->start_ts - survey->first_ts <
		    (survey->last_ts - survey->first_ts) / START_PARTS)
		return "Split its work among threads or processes, or make it faster.";
	return "Split that job, make it faster, or start it earlier, while other work is left.";
}

/* Whether the scope ran side by side in most of the buckets in which the finding has time. */
static bool is_mostly_parallel(const struct facts *facts)
{
	const struct blame *blame = &facts->diagnosis->blame;
	int64_t lead_ns = 0;

	ARRAY_EACH(charge, facts->finding->charges)
		lead_ns += (double)blame->used_ns[(*charge)->bucket] >=
					   ALONE_CPUS * (double)blame->buckets.width
				   ? (*charge)->own_ns
				   : -(*charge)->own_ns;
	return lead_ns > 0;
}

/* Whether most of the finding is a runtime's thread, before those that do its work began or after.
 */
static bool is_runtime_s_start(const struct facts *facts)
{
	const struct survey *survey = &facts->diagnosis->survey;
	const struct finding *finding = facts->finding;
	int64_t start_ts = INT64_MAX, end_ts = 0, work_ns = 0, beyond_ns = 0;

	if (fnmatch(RUNTIMES, facts->subject.label, FNM_EXTMATCH) != 0)
		return false;
	for (uint32_t utid = finding->cause.utid + 1; utid < survey->focus->utid_limit; utid++) {
		const struct thread_facts *worker = &survey->threads[utid];

		if (worker->keeps_house || worker->running_ns < finding->culprit_ns / 2 ||
		    !thread_descends_from(survey->threads, utid, finding->cause.utid))
			continue;
		start_ts = MIN(start_ts, worker->start_ts);
		end_ts = MAX(end_ts, worker->last_active_ts);
		work_ns += worker->running_ns;
	}
	ARRAY_EACH(charge, finding->charges)
		if ((*charge)->cause.utid == finding->cause.utid &&
		    ((*charge)->first_ts < start_ts || (*charge)->last_ts > end_ts))
			beyond_ns += (*charge)->own_ns;
	return work_ns > finding->kind_ns && 2 * beyond_ns > finding->kind_ns;
}

static void say_lone_jobs(const struct facts *facts, struct sentences *out)
{
	const struct finding *finding = facts->finding;
	const char *parent = finding->parent ? facts->parent.title : "it";
	AUTO(mem)
	char *most = mem_printf("%s took the most, and %s ran alone longest, for %s",
				facts->subject.role, facts->longest_job.title,
				units_duration(finding->longest_job_ns).text);

	if (finding_is_around_parallel_work(finding))
		say(out, "path FILE",
		    "Split those steps, make them faster, or let them overlap the parallel phases.",
		    mem_printf("%s ran %s steps alone, %s, for %s; %s", parent,
			       units_count(finding->lone_jobs).text,
			       finding->breaks > 1 ? "between parallel phases"
						   : "before and after a parallel phase",
			       facts->time, most));
	else
		say(out, "path FILE",
		    "Run them side by side (make -j, xargs -P, a larger pool or semaphore), or "
		    "remove the dependencies between them.",
		    mem_printf("%s ran %s jobs one at a time, and left CPUs idle for %s; %s",
			       parent, units_count(finding->lone_jobs).text, facts->time, most));
}

void say_serial(const struct facts *facts, struct sentences *out)
{
	const struct finding *finding = facts->finding;
	const char *listing = facts->subject.is_main ? "processes FILE" : "threads FILE";

	if (facts->used >= ALONE_CPUS && finding->parent && !finding->cause.other &&
	    facts->subject.is_main && finding->jobs > 1 &&
	    facts->peers < MIN(finding->jobs, facts->cpus))
		say(out, "path FILE", "Let it run more of those at once.",
		    mem_printf("%s never ran more than %u \"%s\" at once, and used only %.1f of "
			       "the %u CPUs for %s",
			       facts->parent.title, facts->peers, facts->subject.role, facts->used,
			       facts->cpus, facts->time));
	else if (facts->used >= ALONE_CPUS && finding->parent && finding->jobs > 1)
		say(out, "path FILE", "Let it run more jobs at once.",
		    mem_printf("%s ran its jobs with only %.1f of the %u CPUs in use, for %s; %s "
			       "took the most",
			       facts->parent.title, facts->used, facts->cpus, facts->time,
			       facts->subject.role));
	else if (finding->pool)
		say_pool(facts, out);
	else if (facts->used >= ALONE_CPUS)
		say(out, listing,
		    "Give it more to do at once: raise the number of jobs or threads, or split the "
		    "ones that were running.",
		    mem_printf("%s ran with only %.1f of the %u CPUs in use, for %s",
			       facts->subject.title, facts->used, facts->cpus, facts->time));
	else if (finding->lone_jobs > 1)
		say_lone_jobs(facts, out);
	else if (is_runtime_s_start(facts))
		say(out, "path FILE",
		    "Part of that is the runtime's own start and exit, which cannot be split and "
		    "matter less in a longer run. For the rest, load fewer modules, start the "
		    "workers sooner, or give them that work.",
		    mem_printf("one thread ran at a time for %s, mostly %s before its workers "
			       "started or after they had ended",
			       facts->time, facts->subject.title));
	else if (facts->is_shared && facts->thread->has_driver)
		say(out, "path FILE", "Let those steps overlap, or split the job.",
		    mem_printf("\"%s\" ran alone for %s, in steps that followed each other; %s "
			       "took the most",
			       facts->subject.label, facts->time, facts->subject.role));
	else if (facts->thread->is_carrier && is_mostly_parallel(facts))
		say(out, listing,
		    "Between those spells it ran several, so something keeps stopping them: "
		    "the garbage collector "
		    "(allocate less, or raise GOGC), a mutex or a channel. Go's execution tracer "
		    "tells which.",
		    mem_printf("\"%s\" ran one goroutine at a time for %s, in short spells",
			       facts->subject.label, facts->time));
	else if (facts->thread->is_carrier)
		say(out, listing,
		    "Spread that work over more goroutines. If it has several, check GOMAXPROCS, "
		    "and look for a mutex or "
		    "a channel that lets only one go on: "
		    "the kernel does not see those, but Go's mutex and block profiles do.",
		    mem_printf("\"%s\" ran one goroutine at a time for %s", facts->subject.label,
			       facts->time));
	else if (facts->is_shared && count_threads_in_turn(facts) > 2 && serves_requests(facts))
		say(out, "path FILE",
		    "Have its client send several requests at once; --jobs prices that for a "
		    "script's loop.",
		    mem_printf("%s threads like %s ran one at a time for %s: each served a "
			       "request, and the next came only when the last was answered",
			       units_count(count_threads_in_turn(facts)).text, facts->subject.title,
			       facts->time));
	else if (facts->is_shared && count_threads_in_turn(facts) > 2)
		say(out, "threads FILE", "Start them all before waiting for any.",
		    mem_printf("%s threads like %s ran one at a time for %s: each was started only "
			       "when the last had ended",
			       units_count(count_threads_in_turn(facts)).text, facts->subject.title,
			       facts->time));
	else if (facts->is_shared && takes_single_tasks(facts) && never_overlap(facts))
		say(out, "waits FILE", "Submit all the tasks before waiting for any result.",
		    mem_printf("threads like %s ran one at a time for %s: the thread that gave "
			       "them tasks waited for each result",
			       facts->subject.title, facts->time));
	else if (facts->is_shared && are_forked_workers(facts) && never_overlap(facts))
		say(out, "waits FILE",
		    "If their parent waits for each result, submit all the tasks before waiting "
		    "for any.",
		    mem_printf("workers like %s ran one at a time for %s, task by task",
			       facts->subject.title, facts->time));
	else if (facts->is_shared)
		say(out, "path FILE",
		    wait_for_their_like(facts) ? "They were alive together, and each waited for "
						 "the one before. If that was for a lock, hold it "
						 "for less time; otherwise let those steps overlap."
					       : "Let those steps overlap, or split the longest.",
		    mem_printf("its %s ran one at a time for %s; %s ran longest, for %s",
			       finding->parent ? "processes" : "threads", facts->time,
			       facts->subject.title, units_duration(finding->culprit_ns).text));
	else if (keeps_waking_idle_peers(facts))
		say(out, "waits FILE",
		    "If it holds a lock that they want while it works, release that sooner. "
		    "Otherwise split its work into tasks that they can take.",
		    mem_printf("%s ran alone for %s; it woke threads like it %s times, but they "
			       "got next to no work",
			       facts->subject.title, facts->time,
			       units_count(facts->thread->ended[SAME_NAME].count).text));
	else if (finding->culprit_ns < finding->kind_ns - finding->kind_ns / 100)
		say(out, listing, advise_split(facts),
		    mem_printf("%s ran alone for %s; with shorter steps like it, that makes %s",
			       facts->subject.title, units_duration(finding->culprit_ns).text,
			       facts->time));
	else
		say(out, listing, advise_split(facts),
		    mem_printf("%s ran alone for %s", facts->subject.title, facts->time));
}
