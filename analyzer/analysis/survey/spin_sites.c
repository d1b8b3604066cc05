#include "analyzer/analysis/survey/spin_sites.h"

#include "common/base/glob.h"
#include "common/base/idmap.h"
#include "common/base/mem.h"

/* A lock's name is at most this many frames above the loop that spins for it. */
#define LOCK_DEPTH 4

/* Innermost functions that only ever wait. A loop on `pause` needs no name. */
static const char *const spin_loops[] = {
	"sched_yield",
	"__sched_yield",
	"__GI___sched_yield",
	"pthread_spin_lock",
	"__pthread_spin_lock",
	/* GCC's and LLVM's OpenMP */
	"do_spin",
	"gomp_*barrier_wait*",
	"*__kmp_wait*",
	"*kmp_flag*::wait*",
	"*__kmp_*_barrier_*",
	/* OpenBLAS */
	"blas_thread_server",
	"exec_blas_async_wait",
	/* Go */
	"runtime.procyield*",
	"runtime.osyield*",
	"runtime.stealWork",
	/* TBB */
	"tbb::*receive_or_steal_task*",
	"tbb::*steal_task*",
	"tbb::*backoff*",
	/* The JVM */
	"SpinPause",
};

static const char *const lock_names[] = { "lock*",   "*[!bc]lock*", "*spinlock*",
					  "*mutex*", "*acquire*",   "*critical*" };

/* Where a thread sleeps for a lock, and never for work. */
static const char *const lock_waits[] = {
	"*pthread_mutex_*lock*",  "*pthread_rwlock_*lock*",   "*lll_lock_wait*",
	"std::sys::*_contended*", "ObjectMonitor::[Ee]nter*",
};

enum site {
	SITE_SPINS,
	SITE_LOCKS,
	SITE_WAITS_FOR_LOCK,
	SITES
};

struct spin_sites {
	const struct samples *samples;
	struct idmap verdicts; /* by stack and site: 1 for no, 2 for yes */
};

struct spin_sites *spin_sites_new(const struct samples *samples)
{
	struct spin_sites *sites = mem_new(1, sizeof(*sites));

	sites->samples = samples;
	return sites;
}

void spin_sites_free(struct spin_sites *sites)
{
	if (sites)
		idmap_cleanup(&sites->verdicts);
	free(sites);
}

static bool matches(const char *function, const char *const *globs, size_t count, int flags)
{
	for (size_t i = 0; i < count; i++)
		if (glob_matches(globs[i], function, flags))
			return true;
	return false;
}

static bool spins(const struct stack *stack)
{
	for (uint32_t depth = 0; depth < stack->count; depth++) {
		if (matches(stack->frames[depth]->function, spin_loops, LENGTH_OF(spin_loops), 0))
			return true;
		if (!stack->frames[depth]->is_inlined)
			break;
	}
	return false;
}

static bool is_near(const struct stack *stack, const char *const *globs, size_t count, int flags)
{
	for (uint32_t depth = 0; depth < MIN(stack->count, LOCK_DEPTH); depth++) {
		const struct frame *frame = stack->frames[depth];

		if (matches(frame->function, globs, count, flags))
			return true;
		if (frame == stack->user && !frame->is_inlined)
			break;
	}
	return false;
}

static bool judge_stack(const struct stack *stack, enum site site)
{
	if (site == SITE_SPINS)
		return spins(stack);
	return site == SITE_LOCKS ? is_near(stack, lock_names, LENGTH_OF(lock_names), FNM_CASEFOLD)
				  : is_near(stack, lock_waits, LENGTH_OF(lock_waits), 0);
}

static bool is_at(struct spin_sites *sites, const struct sample *sample, enum site site)
{
	uint64_t key = (uint64_t)sample->stack_id * SITES + site;
	uint32_t verdict = idmap_get(&sites->verdicts, key);

	if (!verdict) {
		verdict = 1 + judge_stack(samples_stack(sites->samples, sample->stack_id), site);
		idmap_put(&sites->verdicts, key, verdict);
	}
	return verdict - 1;
}

bool spin_sites_waits_for_lock(struct spin_sites *sites, const struct sample *sample)
{
	return is_at(sites, sample, SITE_WAITS_FOR_LOCK);
}

enum spin_kind spin_sites_judge(struct spin_sites *sites, const struct sample *sample)
{
	if (sample->is_blocked || (!is_at(sites, sample, SITE_SPINS) && !sample->is_pausing &&
				   !(sample->call && strcmp(sample->call, "sched_yield") == 0)))
		return SPIN_NONE;
	return is_at(sites, sample, SITE_LOCKS) ? SPIN_LOCK : SPIN_WAIT;
}
