/* The sentences for threads that take turns. */
#include "analyzer/analysis/findings/code_phrases.h"
#include "analyzer/analysis/findings/say.h"

/* From this part of the time at a lock, waits for the disk are worth a word. */
#define DISK_PARTS 4
/* With this many in use, two threads may have had their turns at once. */
#define SEVERAL_CPUS 1.75

static bool has_broker(const struct facts *facts)
{
	return facts->is_job && facts->diagnosis->blame.team_has_broker[facts->thread->team];
}

/* A stack with no symbols leaves that open. */
static bool may_have_permits(const struct facts *facts)
{
	const struct stack *stack =
		samples_stack(facts->diagnosis->survey.samples, facts->places.wait.stack_id);

	for (uint32_t i = 0; i < stack->count && stack->frames[i] != stack->user; i++)
		if (fnmatch("*@(mutex_lock|rwlock_|lock_contended|RwLock)*",
			    stack->frames[i]->function, FNM_EXTMATCH) == 0)
			return false;
	return true;
}

/* Only stacks, a broker, or a holder that runs a child as flock(1) does, prove that there is a
 * lock. */
static char *advise_lock(const struct facts *facts)
{
	const struct place *wait = &facts->places.wait;
	bool is_proved = facts->finding->cause.other || facts->child.title || has_broker(facts) ||
			 (wait->object && wait->object->kind == OBJECT_FILE);
	bool may_be_barrier = facts->peers == 2 && facts->is_job && !wait->leaf && !is_proved &&
			      !facts->thread->has_timed_lock;

	if (wait->is_for_result)
		return mem_string(
			"That is no lock: one hands work over, and waits for the result. Have it "
			"go on with the next piece meanwhile, or hand over many at once.");
	if (!is_proved && facts->thread->held_polled_lock)
		return mem_string(
			"The others slept and tried again until it had finished, as for the lock "
			"of a file or a database. Hold that for less time, or give each its own.");
	/* Only flock(1) is known to have no tokens. */
	if (facts->finding->cause.other && !facts->child.title && !wait->object &&
	    strcmp(facts->subject.role, "flock") != 0)
		return mem_string("Hold the lock for less time, or split it; if it is a semaphore, "
				  "give it more tokens. More processes will not help.");
	if (facts->is_job && !is_proved && facts->used >= SEVERAL_CPUS && may_have_permits(facts))
		return mem_string(
			"If that is a semaphore or a pool of connections, enlarge it. If it is "
			"a lock, hold it for less time, or split it. More threads will not help.");
	return mem_printf(
		"%s%s",
		is_proved ? "Hold the lock for less time, or split it. More processes or threads "
			    "will not help."
		: facts->subject.is_main ? "They share a lock, or trade requests one at a time: "
					   "hold it for less time, or send more at once."
		: has_global_lock(facts)
			? "Hold the lock for less time, or split it; under an interpreter's global "
			  "lock, use processes. More threads will not help."
			: "Hold the lock for less time, or split it. More threads will not help.",
		may_be_barrier ? " Two threads that meet at a barrier look the same: then even out "
				 "each round."
			       : "");
}

/* Threads that take turns share a role, whatever their names. */
static bool has_unlike_names(const struct facts *facts)
{
	const struct survey *survey = &facts->diagnosis->survey;

	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		const struct thread_facts *other = &survey->threads[utid];

		if (other->role == facts->thread->role &&
		    other->name_id != facts->thread->name_id &&
		    (other->has_own_name || facts->thread->has_own_name))
			return true;
	}
	return false;
}

/* A main thread may take turns with others of its own process. */
static const char *noun_of(const struct facts *facts)
{
	const struct survey *survey = &facts->diagnosis->survey;

	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++)
		if (survey->threads[utid].role == facts->thread->role &&
		    !survey->threads[utid].is_main)
			return "threads";
	return plural(&facts->subject);
}

/* While the others wait at the lock, the one that waits for the disk is most likely its holder. */
static void add_holder_s_disk(const struct facts *facts, struct sentences *out)
{
	const struct pool *pool = &facts->diagnosis->blame.pools[facts->thread->role];
	int64_t disk_ns = pool->time[KIND_IO];

	if (disk_ns * DISK_PARTS < facts->finding->kind_ns)
		return;

	AUTO(mem) char *text = out->text;
	AUTO(mem) char *advice = out->suggestion;

	out->text = mem_printf("%s. They also waited for the disk, for %s", text,
			       units_duration(disk_ns).text);
	out->suggestion = mem_printf("If the holder syncs or reads, do that outside the lock, or "
				     "once for many requests. %s",
				     advice);
}

static void add_holder_s_sleep(const struct facts *facts, struct sentences *out)
{
	const struct pool *pool = &facts->diagnosis->blame.pools[facts->thread->role];

	if (!pool_mostly_sleeps(pool))
		return;

	AUTO(mem) char *text = out->text;

	out->text = mem_printf("%s. Those whose turn it was mostly %s", text,
			       pool->time[KIND_EXTERNAL] > pool->time[KIND_SLEEP]
				       ? "waited for a call to another process"
				       : "slept on a timer");
	free(out->suggestion);
	out->suggestion =
		mem_string("If that is a semaphore or a pool of connections, enlarge it; if a "
			   "lock, do not hold it through the wait. More threads will not help.");
}

/* Under an unfair lock, the last to get it has its share to do alone. */
static void add_symptoms(const struct finding *finding, struct sentences *out)
{
	int64_t ns = finding->own_ns - finding->kind_ns;

	if (ns * SHARE_PARTS < finding->kind_ns)
		return;

	AUTO(mem) char *text = out->text;

	out->text = mem_printf(
		"%s. Its side effects, such as a last holder that works alone, took another %s",
		text, units_duration(ns).text);
}

void say_lock(const struct facts *facts, struct sentences *out)
{
	AUTO(mem)
	char *lock = facts->child.title && !facts->places.wait.object
			     ? mem_printf(" at a lock that they took with %s,", facts->child.role)
			     : code_phrase_lock(&facts->places.wait);
	AUTO(mem) char *advice = advise_lock(facts);
	/* The threads of a service's pool take equal turns. */
	bool is_named = !facts->is_job ||
			facts->finding->culprit_ns * MANY_PARTS < facts->finding->kind_ns ||
			(facts->places.wait.frame && !facts->subject.is_main);
	AUTO(mem)
	char *who = has_unlike_names(facts) ? mem_printf("%u threads, \"%s\" among them,",
							 facts->peers, facts->subject.role)
					    : mem_printf("%u \"%s\" %s", facts->peers,
							 facts->subject.role, noun_of(facts));

	say(out, "waits FILE", advice,
	    mem_printf("%s took turns%s for %s and used %.1f CPUs%s%s", who, lock, facts->time,
		       facts->used, is_named ? "" : "; the job was held up longest by ",
		       is_named ? "" : facts->subject.title));
	if (!facts->is_job) {
		add_holder_s_disk(facts, out);
		add_holder_s_sleep(facts, out);
	} else {
		add_symptoms(facts->finding, out);
	}
}
