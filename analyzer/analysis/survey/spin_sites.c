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
	SITE_JUDGED = 1,
	SITE_SPINS = 2,
	SITE_LOCKS = 4,
	SITE_WAITS_FOR_LOCK = 8,
};

struct spin_sites {
	const struct samples *samples;
	struct idmap by_stack; /* enum site */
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
		idmap_cleanup(&sites->by_stack);
	free(sites);
}

static bool matches(const char *function, const char *const *globs, size_t count, int flags)
{
	for (size_t i = 0; i < count; i++)
		if (glob_matches(globs[i], function, flags))
			return true;
	return false;
}

static unsigned judge_stack(const struct stack *stack)
{
	unsigned site = SITE_JUDGED;

	for (uint32_t depth = 0; depth < stack->count; depth++) {
		const struct frame *frame = stack->frames[depth];

		if (matches(frame->function, spin_loops, LENGTH_OF(spin_loops), 0))
			site |= SITE_SPINS;
		if (!frame->is_inlined)
			break;
	}
	for (uint32_t depth = 0; depth < MIN(stack->count, LOCK_DEPTH); depth++) {
		const struct frame *frame = stack->frames[depth];

		if (matches(frame->function, lock_names, LENGTH_OF(lock_names), FNM_CASEFOLD))
			site |= SITE_LOCKS;
		if (matches(frame->function, lock_waits, LENGTH_OF(lock_waits), 0))
			site |= SITE_WAITS_FOR_LOCK;
		if (frame == stack->user && !frame->is_inlined)
			break;
	}
	return site;
}

static unsigned site_of(struct spin_sites *sites, const struct sample *sample)
{
	unsigned site = idmap_get(&sites->by_stack, sample->stack_id);

	if (!site)
		idmap_put(&sites->by_stack, sample->stack_id,
			  site = judge_stack(samples_stack(sites->samples, sample->stack_id)));
	return site;
}

bool spin_sites_waits_for_lock(struct spin_sites *sites, const struct sample *sample)
{
	return site_of(sites, sample) & SITE_WAITS_FOR_LOCK;
}

enum spin_kind spin_sites_judge(struct spin_sites *sites, const struct sample *sample)
{
	if (sample->is_blocked)
		return SPIN_NONE;

	unsigned site = site_of(sites, sample);

	if (!(site & SITE_SPINS) && !sample->is_pausing &&
	    !(sample->call && strcmp(sample->call, "sched_yield") == 0))
		return SPIN_NONE;
	return site & SITE_LOCKS ? SPIN_LOCK : SPIN_WAIT;
}
