/* The sentences for a pool that is full, and for a process that stands still. */
#include "analyzer/analysis/findings/code_phrases.h"
#include "analyzer/analysis/findings/say.h"

/* With this part of its CPU time in the queue, a pool would gain nothing from more threads. */
#define QUEUED_PARTS 3
/* Other work is worth a word from this part of the service's own CPU time. */
#define OUTSIDE_PARTS 3

void allow_for_background(struct sentences *out)
{
	AUTO(mem) char *advice = out->suggestion;

	out->suggestion = mem_printf(
		"It never waited for a request: if this is background work, leave it. %s", advice);
}

void say_saturated(const struct facts *facts, struct sentences *out)
{
	const struct blame *blame = &facts->diagnosis->blame;
	const struct pool *pool = &blame->pools[facts->thread->role];
	double idle_ns =
		(double)facts->cpus * (double)focus_wall_ns(facts->diagnosis->survey.focus) -
		(double)(blame->ledger[LEDGER_USED] + blame->ledger[LEDGER_OUTSIDE]);
	bool has_spare =
		facts->peers < facts->cpus && 2 * idle_ns > (double)facts->finding->kind_ns;
	bool is_barred = !has_spare &&
			 2 * blame->barred_core_ns > focus_wall_ns(facts->diagnosis->survey.focus);

	if (pool_mostly_sleeps(pool)) {
		bool calls = pool->time[KIND_EXTERNAL] > pool->time[KIND_SLEEP];

		say(out, "waits FILE",
		    calls ? "Give it more workers, or make the calls faster or asynchronous."
			  : "Give it more workers, or take the sleep out of each request.",
		    mem_printf("%s had no idle time for %s, though it used only %.2f CPUs: "
			       "requests were waiting, and each one %s",
			       facts->who, facts->time, facts->used,
			       calls ? "waited for a call to another process"
				     : "slept on a timer"));
		return;
	}
	say(out, is_barred ? "cpus FILE" : "threads FILE",
	    is_barred ? "Its affinity keeps it off CPUs that were idle. Widen that (taskset, "
			"cpuset.cpus, docker --cpuset-cpus), with a thread for each CPU; or make "
			"each request cheaper."
	    : has_spare && pool->runnable_ns * QUEUED_PARTS > pool->time[KIND_SATURATED]
		    ? "It queued for CPUs while others were idle: look at its affinity, or make "
		      "each request cheaper."
	    : has_spare && pool->width && !pool->is_unlimited
		    ? "Each request gets a thread or a process of its own, and no more than these "
		      "ran at once. Raise that "
		      "limit, as there are CPUs to spare, or make each request cheaper."
	    : has_spare && !facts->subject.is_main && has_global_lock(facts)
		    ? "There are CPUs to spare, but threads share "
		      "the interpreter's global lock: use "
		      "more processes, or make each request cheaper."
	    : has_spare && facts->subject.is_main && facts->peers == 1
		    ? "One thread does all the work, with CPUs to spare: hand the heavy part to "
		      "more threads, run a process for each CPU, or make each request cheaper."
	    : has_spare ? "Give it more threads, as there are CPUs to spare, or make each request "
			  "cheaper."
	    : blame->ledger[LEDGER_OUTSIDE] * OUTSIDE_PARTS > blame->ledger[LEDGER_USED] &&
			    facts->peers < facts->cpus
		    ? "Other work takes the rest, so more threads would find no free CPU: move "
		      "that work, make each request cheaper, or add CPUs."
		    : "More threads would find no free CPU: make each request cheaper, or add "
		      "CPUs.",
	    mem_printf("%s had no idle time for %s, and used %.1f of %u CPU%s", facts->who,
		       facts->time, facts->used, facts->cpus, facts->cpus > 1 ? "s" : ""));
	if (pool->duty == DUTY_UNSEEN)
		allow_for_background(out);
}

/* Of a Go service that is `saturated`, or whose goroutines wait at a lock. */
void say_goroutines(const struct facts *facts, struct sentences *out)
{
	const struct blame *blame = &facts->diagnosis->blame;
	int64_t wall_ns = focus_wall_ns(facts->diagnosis->survey.focus);
	int64_t idle_ns =
		facts->cpus * wall_ns - blame->ledger[LEDGER_USED] - blame->ledger[LEDGER_OUTSIDE];

	if (facts->finding->kind == KIND_LOCK)
		say(out, "threads FILE",
		    "Look for a mutex or a channel that lets only one go on: the kernel does not "
		    "see "
		    "those, but Go's mutex and block profiles do.",
		    mem_printf(
			    "%s ran one goroutine at a time for %s, while it took more requests in "
			    "and left them waiting",
			    facts->who, facts->time));
	else if (facts->used + 0.5 < facts->cpus && 2 * idle_ns > facts->finding->kind_ns)
		say(out, "threads FILE",
		    "Raise GOMAXPROCS, as there are CPUs to spare, or make each request cheaper. "
		    "If "
		    "this is background work and no requests came, leave it.",
		    mem_printf("%s kept %.1f of %u CPUs busy for %s, and no further thread took a "
			       "request",
			       facts->who, facts->used, facts->cpus, facts->time));
	else
		say_saturated(facts, out);
}

static void add_time(struct buffer *text, const struct facts *facts, int64_t ts)
{
	buffer_printf(text, ", at %s",
		      units_duration(ts - facts->diagnosis->survey.focus->origin_ts).text);
}

#define COLLECTOR_ADVICE                                                                         \
	"If that is a garbage collector: allocate less, give it a larger heap, or use one that " \
	"runs beside the program."

void say_pause(const struct facts *facts, struct sentences *out)
{
	const struct survey *survey = &facts->diagnosis->survey;
	uint32_t upid = survey->focus->threads[facts->finding->cause.utid].upid;
	struct pause worst = { 0 };
	struct buffer text = { 0 };
	int64_t count = 0, total_ns = 0;

	ARRAY_EACH(pause, survey->pauses) {
		if (pause->upid != upid)
			continue;
		count++;
		total_ns += pause->end_ts - pause->start_ts;
		if (pause->end_ts - pause->start_ts > worst.end_ts - worst.start_ts)
			worst = *pause;
	}
	buffer_printf(&text, "%s stopped the rest of its process ", facts->culprit.title);
	if (count > 1)
		buffer_printf(&text,
			      "%s times, for %s in all (%.0f%% of wall time); the longest took ",
			      units_count(count).text, units_duration(total_ns).text,
			      100 * (double)total_ns / (double)focus_wall_ns(survey->focus));
	else
		buffer_add_text(&text, "once, for ");
	buffer_add_text(&text, units_duration(worst.end_ts - worst.start_ts).text);
	add_time(&text, facts, worst.start_ts);
	if (facts->waiter.tid)
		buffer_printf(&text, ". \"%s\" threads did the work", facts->waiter.role);
	say(out, "threads FILE",
	    facts->places.work.frame
		    ? "It holds a lock that all the others need, as a writer does. Do that work "
		      "without the lock and then swap the result in, or do it less often."
	    : survey->threads[cause_culprit(&facts->finding->cause)].keeps_house ? COLLECTOR_ADVICE
										 : COLLECTOR_ADVICE
		    " If it holds a lock that all the others need, as a writer does, hold that for "
		    "less time.",
	    buffer_take(&text));
}

static const struct {
	const char *deed, *advice;
} stall_words[STALL_CAUSES] = {
	[STALL_UNKNOWN] = { "did something that the recording does not tell",
			    "Record again with the default profile, and a larger --buffer-size." },
	[STALL_CPU] = { "computed", "Cut that work into pieces, or move it to another thread." },
	[STALL_DISK] = { "waited for the disk",
			 "Move that I/O to another thread, or sync less at once." },
	[STALL_SLEEP] = { "slept on a timer", "Remove that sleep, or move it to another thread." },
	[STALL_NETWORK] = { "waited for the network",
			    "Do not wait for that reply in a thread that serves, or time it out." },
	[STALL_DEVICE] = { "waited for a device", "Move that request to another thread." },
	[STALL_QUEUE] = { "waited for a CPU", "See what had the CPU: percept latency --worst 10." },
	[STALL_THROTTLED] = { "was held back by a cgroup's CPU quota",
			      "Raise the quota, or shorten its period. percept cgroups names the "
			      "cgroup." },
	[STALL_STOPPED] = { "was stopped by a signal or a debugger",
			    "Look for what sends SIGSTOP, or attaches to it." },
	[STALL_OUTSIDE] = { "waited for a process beyond the scope",
			    "Record that process too, or do not wait for it in a thread that "
			    "serves." },
	[STALL_PAUSE] = { "was paused by a thread of its own process",
			  "If that is a garbage collector: give it a heap that it need not "
			  "compact, "
			  "or use one that runs beside the program." },
	[STALL_CHILD] = { "waited for a process that it had started",
			  "Do not wait for a child in a thread that serves: start it "
			  "asynchronously, or from another thread." },
	[STALL_LOCK] = { "", "Do that work without the lock, or let the others go on without it." },
};

void say_stall(const struct facts *facts, struct sentences *out)
{
	const struct stall *stall = stalls_longest(facts->diagnosis, facts->finding);
	struct buffer text = { 0 };

	buffer_printf(&text, "%s completed nothing for %s", facts->waiter.title,
		      units_duration(stall->end_ts - stall->start_ts).text);
	add_time(&text, facts, stall->start_ts);
	buffer_printf(&text, ", where %s is usual: it ", units_duration(stall->usual_ns).text);
	if (stall->cause == STALL_LOCK) {
		AUTO(mem) char *lock = code_phrase_lock(&stall->wait);

		buffer_printf(&text, "waited%s for %s, which ", lock, facts->culprit.title);
	}
	code_phrase_add_wait(&text, &stall->place, stall->deed == STALL_DISK,
			     stall_words[stall->deed].deed);
	if (stall->child)
		buffer_printf(&text, "; %s took the most time", facts->child.title);
	if (facts->finding->waits > 1)
		buffer_printf(&text, ". There were %lld such stalls, of %s in all",
			      (long long)facts->finding->waits,
			      units_duration(facts->finding->kind_ns).text);
	say(out,
	    stall->deed == STALL_QUEUE || stall->deed == STALL_THROTTLED ? "latency FILE --worst 10"
	    : stall->child						 ? "processes FILE"
	    : stall->deed != STALL_CPU					 ? "waits FILE"
	    : stall->place.stack_id					 ? "code FILE"
									 : "threads FILE",
	    facts->thread->is_carrier && stall->cause == STALL_CPU
		    ? "If that goroutine holds a mutex, do the work without it. Otherwise check "
		      "GOMAXPROCS."
		    : stall_words[stall->cause].advice,
	    buffer_take(&text));
}
