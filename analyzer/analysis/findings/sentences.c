#include "analyzer/analysis/findings/sentences.h"

#include <math.h>

#include "analyzer/analysis/findings/advice.h"
#include "analyzer/analysis/findings/code_phrases.h"
#include "analyzer/analysis/findings/culprits.h"
#include "analyzer/analysis/findings/names.h"
#include "analyzer/analysis/findings/spinning.h"
#include "analyzer/derive/quota.h"
#include "analyzer/timeline/context.h"

/* With fewer CPUs in use than this, the path is said to have run alone. */
#define ALONE_CPUS 1.25
#define SPLIT_ADVICE \
	"Split that job, make it faster, or start it earlier, while other work is left."

/* What the sentences are made from. */
struct facts {
	const struct diagnosis *diagnosis;
	const struct finding *finding;
	const struct thread_facts *thread; /* the one that was held up, or that ran */
	struct name subject, culprit, parent;
	struct places places;
	char *who;    /* the subject; in a service, its pool */
	char *time;   /* "2.81s (27% of wall time)" */
	char *device; /* the interrupt's name, or NULL */
	struct named_quota quota;
	double used;
	unsigned cpus, peers;
	bool is_job, is_shared;
};

static void facts_cleanup(struct facts *facts)
{
	name_cleanup(&facts->subject);
	name_cleanup(&facts->culprit);
	name_cleanup(&facts->parent);
	free(facts->who);
	free(facts->time);
	free(facts->device);
	named_quota_cleanup(&facts->quota);
}

static const char *plural(const struct name *name)
{
	return name->is_main ? "processes" : "threads";
}

static void say(struct sentences *out, const char *verb, const char *suggestion, char *text)
{
	out->text = text;
	out->suggestion = mem_string(suggestion);
	out->evidence = mem_printf("percept %s", verb);
}

static void say_serial(const struct facts *facts, struct sentences *out)
{
	const struct finding *finding = facts->finding;

	if (facts->used >= ALONE_CPUS)
		say(out, "processes FILE",
		    "Give it more to do at once: raise the number of jobs or threads, or split the "
		    "ones that were running.",
		    mem_printf("%s ran with only %.1f of the %u CPUs in use, for %s",
			       facts->subject.title, facts->used, facts->cpus, facts->time));
	else if (finding->jobs > 1)
		say(out, "path FILE",
		    "Run them side by side (make -j, xargs -P), or remove the dependencies between "
		    "them.",
		    mem_printf("%s ran %s jobs one at a time for %s; %s took the most, "
			       "up to %s in %s",
			       finding->parent ? facts->parent.title : "it",
			       units_count(finding->jobs).text, facts->time, facts->subject.role,
			       units_duration(finding->culprit_ns).text, facts->subject.title));
	else if (facts->is_shared && facts->thread->has_driver)
		say(out, "path FILE", "Let those steps overlap, or split the job.",
		    mem_printf("\"%s\" ran alone for %s, in steps that followed each other; %s "
			       "took the most",
			       facts->subject.label, facts->time, facts->subject.role));
	else if (facts->is_shared)
		say(out, "path FILE", "Let those steps overlap, or split the longest.",
		    mem_printf("its threads ran one at a time for %s; %s ran longest, for %s",
			       facts->time, facts->subject.title,
			       units_duration(finding->culprit_ns).text));
	else if (finding->culprit_ns < finding->kind_ns - finding->kind_ns / 100)
		say(out, "processes FILE", SPLIT_ADVICE,
		    mem_printf("%s ran alone for %s; with shorter steps like it, that makes %s",
			       facts->subject.title, units_duration(finding->culprit_ns).text,
			       facts->time));
	else
		say(out, "processes FILE", SPLIT_ADVICE,
		    mem_printf("%s ran alone for %s", facts->subject.title, facts->time));
}

static void say_straggler(const struct facts *facts, struct sentences *out)
{
	if (!facts->is_job) {
		say(out, "threads FILE",
		    "Spread the requests: more connections, SO_REUSEPORT, or one queue that all "
		    "take from.",
		    mem_printf(
			    "%s had no idle time for %s, while the rest of %s had next to no work",
			    facts->culprit.title, facts->time, facts->who));
		return;
	}
	say(out, facts->culprit.is_main ? "processes FILE --expand" : "threads FILE",
	    facts->is_shared ? "Each round waits for its slowest. Take the pieces from one queue, "
			       "in place of batches or barriers, or even them out."
			     : "Share the work out more evenly: use smaller pieces from one queue, "
			       "and start the "
			       "largest first.",
	    facts->is_shared
		    ? mem_printf("%u \"%s\" %s ran on for %s in all after their peers had "
				 "finished, most of all %s",
				 facts->finding->culprits, facts->culprit.role,
				 plural(&facts->culprit), facts->time, facts->culprit.title)
		    : mem_printf("%s ran on for %s after %s had finished", facts->culprit.title,
				 facts->time, facts->peers > 2 ? "others like it" : "its peer"));
}

static void say_pipeline(const struct facts *facts, struct sentences *out)
{
	bool sleeps = facts->finding->cause.other;
	AUTO(mem)
	char *stage = facts->peers > 1 ? mem_printf("the stage of %u \"%s\" %s", facts->peers,
						    facts->culprit.role, plural(&facts->culprit))
				       : mem_string(facts->culprit.title);

	say(out, "waits FILE",
	    facts->finding->is_widened ? "Run several copies of each slow stage: another is nearly "
					 "as slow as this one."
	    : sleeps ? "Remove that stage's sleeps, or let several copies of it overlap them."
		     : "Make that stage faster, or run more copies of it; the other stages do not "
		       "matter yet.",
	    mem_printf("%s set the pace for %s: the other stages waited while it %s", stage,
		       facts->time, sleeps ? "slept on a timer" : "computed"));
}

static void say_lock(const struct facts *facts, struct sentences *out)
{
	AUTO(mem) char *lock = code_phrase_lock(&facts->places.wait);
	bool is_named = facts->places.wait.frame && !facts->subject.is_main;

	say(out, "waits FILE",
	    facts->subject.is_main
		    ? "They share a lock, or trade requests one at a time: hold it for less time, "
		      "or send more at once."
		    : "Hold the lock for less time, or split it; under an interpreter's global "
		      "lock, use processes. More threads will not help.",
	    mem_printf("%u \"%s\" %s took turns%s for %s and used %.1f CPUs%s%s", facts->peers,
		       facts->subject.role, plural(&facts->subject), lock, facts->time, facts->used,
		       is_named ? "" : "; the others waited most for ",
		       is_named ? "" : facts->subject.title));
	if (facts->peers == 2 && facts->is_job && !facts->places.wait.leaf) {
		AUTO(mem) char *advice = out->suggestion;

		out->suggestion = mem_printf("%s Two threads that meet at a barrier look the same: "
					     "then even out each round.",
					     advice);
	}
}

static void say_job_limit(const struct facts *facts, struct sentences *out)
{
	const struct thread_facts *threads = facts->diagnosis->survey.threads;
	AUTO(mem)
	char *suggestion = mem_printf("Let it run %u jobs at once.", facts->cpus);
	uint32_t child = threads[facts->finding->cause.other].first_child;

	while (child && (threads[child].launch != LAUNCH_SLOT ||
			 threads[child].start_ts < facts->finding->start_ts))
		child = threads[child].next_sibling;
	say(out, "processes FILE", suggestion,
	    threads[child].slots > 1
		    ? mem_printf(
			      "%s ran only %u jobs at once for %s, though it had more to start and "
			      "%u CPUs",
			      facts->culprit.title, threads[child].slots, facts->time, facts->cpus)
		    : mem_printf(
			      "%s ran one job at a time for %s, on %u CPUs; the gain assumes that "
			      "a job needs only those whose output it names",
			      facts->culprit.title, facts->time, facts->cpus));
}

static void say_fork_storm(const struct facts *facts, struct sentences *out)
{
	const struct thread_facts *threads = facts->diagnosis->survey.threads;
	int64_t count = 0, running_ns = 0;

	for (uint32_t child = threads[facts->finding->cause.other].first_child; child;
	     child = threads[child].next_sibling) {
		count += threads[child].is_in_storm;
		running_ns += threads[child].is_in_storm ? threads[child].running_ns : 0;
	}
	say(out, "processes FILE --by program",
	    "Do more in each process: batch the arguments (xargs, find -exec ... +), use shell "
	    "built-ins, or keep a "
	    "worker alive. Or run several at once.",
	    mem_printf("%s started %s short processes of %s each, which took %s on %.1f CPUs",
		       facts->culprit.title, units_count(count).text,
		       units_duration(running_ns / MAX(count, 1)).text, facts->time, facts->used));
}

/* "X waited for the disk for 2s (40% of wall time), in 200 waits of 10ms". */
static char *waited_for(const struct facts *facts, const char *what)
{
	const struct finding *finding = facts->finding;
	struct buffer text = { 0 };

	buffer_printf(&text, "%s%s ", facts->who,
		      facts->is_job && facts->is_shared ? " and others" : "");
	code_phrase_add_wait(&text, &facts->places.wait, finding, what);
	buffer_printf(&text, " for %s", facts->time);
	if (finding->waits > 1)
		buffer_printf(&text, ", in %s waits of %s on average",
			      units_count(finding->waits).text,
			      units_duration(finding->kind_ns / finding->waits).text);
	return buffer_take(&text);
}

static void add_served_share(const struct finding *finding, struct sentences *out)
{
	AUTO(mem) char *text = out->text;
	int64_t served_ns = 0;

	ARRAY_EACH(charge, finding->charges)
		served_ns += (*charge)->served_ns;
	out->text = mem_printf("%s; that process was on a CPU for %.0f%% of the time", text,
			       100 * (double)served_ns / (double)finding->kind_ns);
}

static void say_wait(const struct facts *facts, struct sentences *out)
{
	AUTO(mem) char *what = NULL;

	switch (facts->finding->kind) {
	case KIND_IO:
		say(out, "waits FILE",
		    "Make fewer or larger requests, have several under way at once, sync less "
		    "often "
		    "if it writes, or use faster storage.",
		    waited_for(facts, "waited for the disk"));
		return;
	case KIND_SLEEP:
		say(out, "path FILE",
		    "Wait for the event itself (a pipe, a condition variable, inotify, wait), or "
		    "shorten the sleep.",
		    waited_for(facts, "slept on a timer"));
		return;
	case KIND_DEVICE:
		what = facts->device ? mem_printf("waited for a device (the interrupt \"%s\")",
						  facts->device)
				     : mem_string("waited for a device's interrupt");
		say(out, "waits FILE",
		    "Keep the device and the CPUs busy at the same time: prepare the next request "
		    "while one is under way, or send larger ones.",
		    waited_for(facts, what));
		return;
	default:
		what = facts->finding->cause.other
			       ? mem_printf("waited for %s, which it did not start,",
					    facts->culprit.title)
			       : mem_string("waited for the network");
		say(out, "path FILE",
		    "The time is spent elsewhere: look there, or have more requests under way at "
		    "once.",
		    waited_for(facts, what));
		if (facts->finding->cause.other)
			add_served_share(facts->finding, out);
	}
}

static void say_queue(const struct facts *facts, struct sentences *out)
{
	const char *who = facts->is_job ? "its threads" : facts->who;

	switch (facts->finding->kind) {
	case KIND_STARVED:
		say(out, "latency FILE --worst 10",
		    "Stop or renice the other work, or keep the two on different CPUs.",
		    mem_printf("%s waited for CPUs that other work held, for %s; %s had %.0f%% of "
			       "that",
			       who, facts->time, facts->culprit.title,
			       100.0 * (double)facts->finding->culprit_ns /
				       (double)facts->finding->kind_ns));
		return;
	case KIND_THROTTLED:
		say(out, facts->quota.is_listed ? "cgroups FILE" : "cpus FILE",
		    "Raise the quota (cpu.max, docker --cpus, or the pod's CPU limit), or run no "
		    "more "
		    "threads than it pays for.",
		    mem_printf("%s kept %s off the CPUs for %s", facts->quota.phrase, who,
			       facts->time));
		return;
	case KIND_PINNED:
		if (facts->finding->cure.added_cpus)
			say(out, "cpus FILE",
			    "Widen the affinity (taskset, cpuset.cpus, docker --cpuset-cpus).",
			    mem_printf("%s queued for %s while CPUs were idle: the affinity allows "
				       "%u of "
				       "the %u",
				       who, facts->time, facts->cpus,
				       facts->diagnosis->blame.online_cpus));
		else
			say(out, "cpus FILE",
			    "Look for threads that set their own affinity (taskset -ap PID); "
			    "without "
			    "any, the kernel was slow to spread them.",
			    mem_printf("%s queued behind each other for %s while other CPUs were "
				       "idle; "
				       "%s queued most",
				       who, facts->time, facts->subject.title));
		return;
	default:
		if (!facts->is_job) {
			say(out, "latency FILE", "Run less at once, or add CPUs.",
			    mem_printf("the CPUs were full, and several processes queued behind "
				       "each other for %s; %s queued most",
				       facts->time, facts->subject.title));
			return;
		}
		say(out, "latency FILE",
		    "Run about one thread for each CPU and start the longest work first, or raise "
		    "that thread's priority.",
		    mem_printf("%s, which the end waited for, queued behind less urgent threads "
			       "for %s",
			       facts->subject.title, facts->time));
	}
}

static void say_spinning(const struct facts *facts, struct sentences *out)
{
	const struct survey *survey = &facts->diagnosis->survey;
	uint32_t threads;
	int64_t spin_ns = spinning_total_ns(survey, &threads);
	struct buffer text = { 0 };

	if (threads > 1)
		buffer_printf(&text, "%u threads, most of all %s,", threads, facts->culprit.title);
	else
		buffer_add_text(&text, facts->culprit.title);
	buffer_printf(&text, " spent %s of CPU time (%.0f%% of what the CPUs had) in spinning",
		      units_duration(spin_ns).text,
		      100 * (double)spin_ns / facts->cpus / (double)focus_wall_ns(survey->focus));
	code_phrase_add_spin(&text, &facts->places.wait);
	if (facts->finding->cost_ns)
		buffer_add_text(&text, ", while threads with work waited for a CPU");
	say(out, "code FILE",
	    "Let them sleep while they wait (a mutex or a condition variable; "
	    "OMP_WAIT_POLICY=passive), and run no more threads than there are CPUs.",
	    buffer_take(&text));
}

static void say_saturated(const struct facts *facts, struct sentences *out)
{
	const struct blame *blame = &facts->diagnosis->blame;
	double idle_ns =
		(double)facts->cpus * (double)focus_wall_ns(facts->diagnosis->survey.focus) -
		(double)(blame->ledger[LEDGER_USED] + blame->ledger[LEDGER_OUTSIDE]);
	bool has_spare =
		facts->peers < facts->cpus && 2 * idle_ns > (double)facts->finding->kind_ns;

	say(out, "threads FILE",
	    has_spare ? "Give it more threads, as there are CPUs to spare, or make each request "
			"cheaper."
		      : "More threads would find no free CPU: make each request cheaper, or add "
			"CPUs.",
	    mem_printf("%s had no idle time for %s, and used %.1f of the %u CPUs", facts->who,
		       facts->time, facts->used, facts->cpus));
}

static int gather(struct facts *facts, struct store *store, struct error *err)
{
	const struct diagnosis *diagnosis = facts->diagnosis;
	const struct focus *focus = diagnosis->survey.focus;
	const struct finding *finding = facts->finding;
	double own_ns = (double)MAX(finding->kind_ns, 1);
	int rc = name_read(&facts->subject, &diagnosis->survey, store, finding->cause.utid, err);

	if (rc == 0)
		rc = name_read(&facts->culprit, &diagnosis->survey, store,
			       cause_culprit(&finding->cause), err);
	if (rc == 0 && finding->parent)
		rc = name_read(&facts->parent, &diagnosis->survey, store, finding->parent, err);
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
	facts->is_shared =
		finding->culprits > 1 && (double)finding->culprit_ns < SOLE_SHARE * own_ns;
	facts->cpus = cpulist_count(&focus->usable_cpus);
	facts->used = (double)finding->used_ns / own_ns;
	facts->peers = facts->is_job ? diagnosis->blame.team_peaks[facts->thread->team]
				     : diagnosis->blame.pools[facts->thread->role].threads;
	if (facts->is_job && finding->kind == KIND_LOCK)
		facts->peers =
			MIN(facts->peers, diagnosis->blame.team_lockers[facts->thread->team]);
	facts->time = mem_printf("%s (%.0f%% of wall time)", units_duration(finding->kind_ns).text,
				 fmin(100 * own_ns / (double)focus_wall_ns(focus), 100));
	facts->who = facts->is_job || facts->peers < 2
			     ? mem_string(facts->subject.title)
			     : mem_printf("the pool of %u \"%s\" %s", facts->peers,
					  facts->subject.role, plural(&facts->subject));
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
	};
	AUTO(facts) struct facts facts = { .diagnosis = diagnosis, .finding = finding };
	int rc = gather(&facts, store, err);

	if (rc != 0)
		return rc;
	writers[finding->kind](&facts, out);
	code_phrase_complete(&out->text, &facts.places, finding->kind);
	out->place = *places_main(&facts.places, finding->kind);
	out->cgroup = MOVE(facts.quota.path);
	if (out->place.frame && !out->place.object) {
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
