/* The sentences for threads that block, queue or spin. */
#include "analyzer/analysis/findings/code_phrases.h"
#include "analyzer/analysis/findings/culprits.h"
#include "analyzer/analysis/findings/say.h"
#include "analyzer/analysis/findings/spinning.h"

/* The table of pools has the waits alone as obstructed, and the rest as running or queued. */
static void add_disk_work(struct buffer *text, const struct pool *pool)
{
	if (pool->disk_work_ns * SHARE_PARTS > pool->time[KIND_IO])
		buffer_printf(text,
			      ". That includes making the requests and waking from them, which "
			      "took %s beside the %s of waits%s",
			      units_duration(pool->disk_work_ns).text,
			      units_duration(pool->time[KIND_IO]).text,
			      pool->threads > 1 ? ", over all the threads" : "");
}

/* The culprits may be the threads of a process beyond the scope, and not those that waited. */
static bool has_other_waiters(const struct finding *finding)
{
	int64_t its_ns = 0;

	ARRAY_EACH(charge, finding->charges)
		its_ns += (*charge)->cause.utid == finding->cause.utid ? (*charge)->own_ns : 0;
	return (double)its_ns < SOLE_SHARE * (double)finding->kind_ns;
}

/* "X waited for the disk for 2s (40% of wall time), in 200 waits of 10ms". */
static char *waited_for(const struct facts *facts, const char *what)
{
	const struct finding *finding = facts->finding;
	bool has_several =
		facts->is_job &&
		(finding->kind == KIND_EXTERNAL ? has_other_waiters(finding) : facts->is_shared);
	struct buffer text = { 0 };

	if (facts->is_job && finding->kind != KIND_EXTERNAL &&
	    finding->culprit_ns * MANY_PARTS < finding->kind_ns)
		buffer_printf(&text, "many %s, those of \"%s\" above all, ",
			      plural(&facts->subject),
			      facts->subject.is_main ? facts->subject.role : facts->subject.label);
	else
		buffer_printf(&text, "%s%s ", facts->who, has_several ? " and others" : "");
	code_phrase_add_wait(&text, &facts->places.wait, finding->kind == KIND_IO, what);
	buffer_printf(&text, " for %s", facts->time);
	/* Where waits overlap, only a part of each holds up the end. */
	if (finding->waits > 1)
		buffer_printf(&text,
			      has_several
				      ? ", in %s waits that each held up the end for %s on average"
				      : ", in %s waits of %s on average",
			      units_count(finding->waits).text,
			      units_duration(finding->kind_ns / finding->waits).text);
	if (finding->request_ns && finding->cost_ns > finding->kind_ns)
		buffer_printf(&text,
			      ". Making the requests and waking from them took about %s more",
			      units_duration(finding->cost_ns - finding->kind_ns).text);
	if (!facts->is_job && finding->kind == KIND_IO)
		add_disk_work(&text, &facts->diagnosis->blame.pools[facts->thread->role]);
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

void say_wait(const struct facts *facts, struct sentences *out)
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
		    "Wait for the event itself (a pipe, a condition variable, inotify, wait), "
		    "shorten the sleep, or raise the rate limit that it keeps to.",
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

void say_queue(const struct facts *facts, struct sentences *out)
{
	const char *who = facts->is_job ? "its threads" : facts->who;

	switch (facts->finding->kind) {
	case KIND_STARVED:
		say(out, "latency FILE --worst 10",
		    "Stop or renice the other work, or keep the two on different CPUs.",
		    mem_printf("%s waited for CPUs that other work held, for %s; %s",
			       facts->is_job ? "one or more of its threads" : who, facts->time,
			       facts->shares));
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
				       "the %u; %s queued most",
				       who, facts->time, facts->cpus,
				       facts->diagnosis->blame.online_cpus, facts->subject.title));
		else
			say(out, "cpus FILE",
			    "Look for a narrow affinity, which they inherited or set themselves "
			    "(taskset -ap PID); without one, the kernel was slow to spread them.",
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

void say_spinning(const struct facts *facts, struct sentences *out)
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
