/* The sentences for a path that runs beside idle CPUs, where its like could share the work. */
#include "analyzer/analysis/findings/limits.h"
#include "analyzer/analysis/findings/say.h"

static void allow_for_namesakes(struct sentences *out)
{
	AUTO(mem) char *advice = out->suggestion;

	out->suggestion = mem_printf("%s Its namesakes may do other work, and it be a pool of one: "
				     "--profile +code tells.",
				     advice);
}

/* Of processes that came one after another, the order is to blame only if a long one began late. */
static const char *advise_shares(const struct facts *facts)
{
	const struct survey *survey = &facts->diagnosis->survey;
	const struct thread_facts *own = facts->thread;
	int64_t others_ns = 0, others = 0;
	bool began_late = false, has_successors = false;

	for (uint32_t utid = 1; own->is_main && utid < survey->focus->utid_limit; utid++) {
		const struct thread_facts *other = &survey->threads[utid];

		if (other == own || other->team != own->team || !other->is_main)
			continue;
		others++;
		others_ns += survey_life_ns(survey, other);
		began_late |= other->end_ts <= own->start_ts;
		has_successors |=
			other->start_ts > own->start_ts + survey_life_ns(survey, own) / MANY_PARTS;
	}
	if (began_late && survey_life_ns(survey, own) * others < others_ns + others_ns / 2)
		return "It is about as long as the others, and the last of them are too few to "
		       "fill the CPUs. Use smaller pieces.";
	if (!began_late && has_successors)
		return "It was among the first to start, so no order of the jobs helps. Split it, "
		       "or make it faster.";
	return "Share the work out more evenly: use smaller pieces from one queue, and start the "
	       "largest first.";
}

/* Those with three quarters of its CPU time, if most have less. */
static uint32_t count_slow_peers(const struct facts *facts)
{
	const struct survey *survey = &facts->diagnosis->survey;
	const struct thread_facts *own = facts->thread;
	uint32_t slow = 0, all = 0;

	for (uint32_t utid = 1; utid < survey->focus->utid_limit; utid++) {
		const struct thread_facts *other = &survey->threads[utid];

		if (other == own || other->team != own->team || other->end_ts <= own->start_ts ||
		    other->start_ts >= own->end_ts)
			continue;
		all++;
		slow += 4 * other->running_ns >= 3 * own->running_ns;
	}
	return 2 * slow < all ? slow : 0;
}

void say_straggler(const struct facts *facts, struct sentences *out)
{
	if (!facts->is_job) {
		say(out, "threads FILE",
		    "Spread the requests: split a hot key or shard, or let all take from one "
		    "queue. If they go by connection, open more, or use SO_REUSEPORT.",
		    mem_printf("%s had no idle time for %s, while the rest of %s were mostly idle",
			       facts->culprit.title, facts->time, facts->who));
		if (facts->thread->requests + facts->thread->wakes < REPEATED_WAKES)
			allow_for_background(out);
		if (!facts->thread->has_own_name &&
		    !samples_count(facts->diagnosis->survey.samples))
			allow_for_namesakes(out);
		return;
	}

	bool has_rounds = facts->thread->rounds >= REPEATED_WAKES &&
			  !thread_works_in_one_piece(facts->thread);
	uint32_t slow = count_slow_peers(facts);
	AUTO(mem)
	char *company =
		slow ? mem_printf("; %u other%s nearly as slow", slow, slow > 1 ? "s were" : " was")
		     : NULL;

	say(out, facts->culprit.is_main ? "processes FILE --expand" : "threads FILE",
	    (facts->is_shared && !facts->thread->slot_holder) || has_rounds
		    ? "Each round waits for its slowest. Take the pieces from one queue, "
		      "in place of batches or barriers, or even them out."
		    : advise_shares(facts),
	    facts->is_shared
		    ? mem_printf("%u \"%s\" %s ran on for %s in all after their peers had "
				 "finished, most of all %s",
				 facts->finding->culprits, facts->culprit.role,
				 plural(&facts->culprit), facts->time, facts->culprit.title)
		    : mem_printf("%s ran on for %s after %s had finished%s%s", facts->culprit.title,
				 facts->time,
				 facts->peers > 2 || facts->thread->slot_holder ? "others like it"
										: "its peer",
				 has_rounds ? ", round after round" : "", company ?: ""));
}

static bool mostly_slept(const struct finding *finding)
{
	int64_t ns = 0;

	ARRAY_EACH(charge, finding->charges)
		if ((*charge)->cause.kind == KIND_PIPELINE && (*charge)->cause.other)
			ns += (*charge)->own_ns;
	return 2 * ns > finding->kind_ns;
}

static bool takes_turns(const struct facts *facts)
{
	const struct handoffs *waited = facts->thread->waited;

	return facts->peers < 2 && !facts->is_shared && facts->used < ALONE_CPUS &&
	       waited[OTHER_NAME].count + waited[SAME_NAME].count >= REPEATED_WAKES &&
	       2 * (waited[OTHER_NAME].waited_ns + waited[SAME_NAME].waited_ns -
		    facts->thread->longest_wait_ns) >=
		       facts->finding->kind_ns;
}

void say_pipeline(const struct facts *facts, struct sentences *out)
{
	const struct focus_thread *threads = facts->diagnosis->survey.focus->threads;
	bool sleeps = mostly_slept(facts->finding);
	bool feeds_own_threads = facts->thread->is_main && facts->peers < 2 && !facts->is_shared &&
				 threads[facts->thread->feeding[OTHER_NAME].last_utid].upid ==
					 threads[facts->finding->cause.utid].upid;
	AUTO(mem)
	char *stage =
		facts->peers > 1    ? mem_printf("the stage of %u \"%s\" %s", facts->peers,
						 facts->culprit.role, plural(&facts->culprit))
		: feeds_own_threads ? mem_printf("the main thread of %s", facts->culprit.title)
		: facts->is_shared
			? mem_printf("%s, with others before or after it,", facts->culprit.title)
			: mem_string(facts->culprit.title);

	AUTO(mem)
	char *more = facts->peers > 1 && facts->peers < facts->cpus
			     ? mem_printf("Give that stage more than its %u %s, or make it faster. "
					  "There are CPUs for %.0f.",
					  facts->peers, plural(&facts->culprit),
					  MIN(facts->cpus,
					      facts->peers + MAX(facts->cpus - facts->used, 1)))
			     : mem_printf("Make that stage faster, or run more copies of it%s.",
					  facts->diagnosis->findings.count > 1
						  ? ""
						  : "; the other stages do not matter yet");

	say(out, "waits FILE",
	    facts->finding->is_widened ? "Run several copies of each slow stage: another is nearly "
					 "as slow as this one."
	    : sleeps ? "Remove that stage's sleeps, raise the rate limit that it keeps to, or let "
		       "several copies of it overlap them."
	    : takes_turns(facts) ? "It often waited for its neighbours too, so they take turns. If "
				   "an item is larger than the queue between them (a pipe holds 64 "
				   "KB), enlarge that. Otherwise make both faster."
	    : feeds_own_threads
		    ? "Make its work faster, or move some of it to the threads that wait for it."
		    : more,
	    mem_printf("%s set the pace for %s: the other stages waited while it %s", stage,
		       facts->time, sleeps ? "slept on a timer" : "computed"));
}

void say_job_limit(const struct facts *facts, struct sentences *out)
{
	AUTO(mem)
	char *suggestion = mem_printf("Let it run %u jobs at once.",
				      limits_wanted(&facts->diagnosis->survey, facts->finding));
	uint32_t slots = limits_recorded(&facts->diagnosis->survey, facts->finding);
	AUTO(mem)
	char *others = facts->is_shared	     ? mem_string(" and others each")
		       : facts->parent.title ? mem_printf(", run by %s,", facts->parent.title)
					     : mem_string("");

	say(out, "processes FILE", suggestion,
	    slots > 1 ? mem_printf("%s%s ran only %u jobs at once for %s, though it had more to "
				   "start and "
				   "%u CPUs",
				   facts->culprit.title, others, slots, facts->time, facts->cpus)
		      : mem_printf("%s%s ran one job at a time for %s, on %u CPUs; the gain "
				   "assumes that "
				   "a job needs only those whose output it names",
				   facts->culprit.title, others, facts->time, facts->cpus));
}

void say_fork_storm(const struct facts *facts, struct sentences *out)
{
	const struct thread_facts *threads = facts->diagnosis->survey.threads;
	int64_t count = 0, running_ns = 0;

	for (uint32_t utid = 0; utid < facts->diagnosis->survey.focus->utid_limit; utid++) {
		if (threads[utid].storm_parent != facts->finding->cause.other)
			continue;
		count++;
		running_ns += threads[utid].running_ns;
	}
	say(out, "processes FILE --by program",
	    "Do more in each process: batch the arguments (xargs, find -exec ... +), use shell "
	    "built-ins, or keep a "
	    "worker alive. That saves CPU time, so it may gain far more than this, which is the "
	    "gain of running several at once.",
	    mem_printf("%s started %s short processes of %s each, which took %s on %.1f CPUs",
		       facts->culprit.title, units_count(count).text,
		       units_duration(running_ns / MAX(count, 1)).text, facts->time, facts->used));
}
