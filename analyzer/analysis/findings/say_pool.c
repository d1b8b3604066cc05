/* The sentences for like threads that worked side by side, and were too few for the CPUs. */
#include "analyzer/analysis/findings/narrow_pool.h"
#include "analyzer/analysis/findings/say.h"

/* The default of Node's pool for files, DNS, crypto and zlib. */
#define LIBUV_THREADS 4

static bool are_processes(const struct facts *facts)
{
	return facts->subject.is_main && !facts->finding->pool_main;
}

/* The idle ones too. They may belong to another pool, such as a library's. */
static uint32_t count_namesakes(const struct facts *facts)
{
	const struct survey *survey = &facts->diagnosis->survey;
	int64_t ts = facts->finding->start_ts / 2 + facts->finding->end_ts / 2;
	uint32_t count = 0;

	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		const struct thread_facts *other = &survey->threads[utid];

		count += other->name_id == facts->thread->name_id &&
			 other->creator == facts->thread->creator &&
			 other->is_main == facts->thread->is_main && other->start_ts < ts &&
			 other->end_ts > ts;
	}
	return count;
}

static char *advise_size(const struct facts *facts)
{
	uint32_t pool = facts->finding->pool, namesakes = count_namesakes(facts);

	if (pool == LIBUV_THREADS && !are_processes(facts) &&
	    fnmatch("@(node|libuv-worker)", facts->subject.role, FNM_EXTMATCH) == 0)
		return mem_printf("Node runs files, crypto and zlib on %d threads: set "
				  "UV_THREADPOOL_SIZE=%u. If these are its own workers, start %u.",
				  LIBUV_THREADS, facts->cpus, facts->cpus);
	if (namesakes >= facts->cpus)
		return mem_printf(
			"%u more of that name had next to no work. If they are of the same "
			"pool, cut the work into more pieces; otherwise give this pool %u.",
			namesakes - pool, facts->cpus);
	return mem_printf("Give it %u in place of %u: that is the size of a pool%s. If the work "
			  "comes in only %u pieces, cut it into more.",
			  facts->cpus, pool,
			  are_processes(facts) ? "" : ", or a setting such as OMP_NUM_THREADS",
			  pool);
}

/* Without stacks, the waits for a read-write lock look like those at a barrier. */
static const char *advise_waiting(const struct facts *facts)
{
	const struct thread_facts *thread = facts->thread;

	if (facts->finding->pool < facts->cpus)
		return "Cut the work into more pieces, and give it a worker for each CPU.";
	if (thread->rounds >= REPEATED_WAKES || thread->spin_ns ||
	    (thread->is_main && thread->barrier_waits))
		return "They kept waiting for each other, so more of them will not help. At a "
		       "barrier, "
		       "start the largest pieces first, or make them smaller. At a lock, such as a "
		       "read-write lock's writer, hold it for less time. --profile +code tells "
		       "which.";
	return "They had too little to do at once, so more of them will not help. Cut the work "
	       "into "
	       "more pieces, and hand those out without waiting for results.";
}

void say_pool(const struct facts *facts, struct sentences *out)
{
	const char *listing = are_processes(facts) ? "processes FILE" : "threads FILE",
		   *noun = are_processes(facts) ? "processes" : "threads";
	uint32_t pool = facts->finding->pool;

	if (facts->thread->is_carrier) {
		say(out, "threads FILE",
		    "Spread that work over more goroutines. If it has more, check GOMAXPROCS, and "
		    "look for a semaphore or a channel that holds them back.",
		    mem_printf("\"%s\" ran only %.1f goroutines at once for %s, on %u CPUs",
			       facts->subject.label, facts->used, facts->time, facts->cpus));
	} else if (pool < facts->cpus && narrow_pool_is_full(facts->finding)) {
		AUTO(mem) char *advice = advise_size(facts);

		say(out, listing, advice,
		    mem_printf("only %u %s like %s shared the work for %s, on %u CPUs", pool, noun,
			       facts->subject.title, facts->time, facts->cpus));
	} else if (facts->subject.is_main && facts->thread->first_child &&
		   !facts->thread->barrier_waits && !facts->thread->spin_ns &&
		   2 * facts->finding->culprit_ns > facts->finding->kind_ns) {
		say(out, "waits FILE",
		    "They wait for it to hand out work, so more of them will not help. Move its "
		    "own work into their tasks, or make that faster.",
		    mem_printf("%s set the pace for %s, and with its workers kept only %.1f of the "
			       "%u CPUs busy",
			       facts->subject.title, facts->time, facts->used, facts->cpus));
	} else {
		say(out, listing, advise_waiting(facts),
		    mem_printf("%u %s like %s kept only %.1f of the %u CPUs busy, for %s", pool,
			       noun, facts->subject.title, facts->used, facts->cpus, facts->time));
	}
}
