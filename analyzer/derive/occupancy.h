/*
 * What each CPU is doing at one moment of a walk, and which threads of the focus queue for it.
 * Counts mean something only when time moves on: read them before taking a step with a later time.
 */
#pragma once

#include "analyzer/derive/throttling.h"
#include "analyzer/timeline/walk.h"
#include "common/base/array.h"
#include "common/base/units.h"

/* In the order of cpu_summary's columns. */
enum cpu_use {
	USE_SCOPE,
	USE_OUTSIDE,
	USE_IDLE,
	USE_UNKNOWN,
	USE_OFFLINE,
	CPU_USES
};

#define NOT_QUEUED (-2)
#define NOT_SELECTED (-3)
/* A woken thread queues for about this long while its waker finishes, on any machine. */
#define BRIEF_QUEUE_NS (100 * NS_PER_US)
/* An idle CPU takes a thread within this time, unless something that was not recorded stops it. */
#define MAX_WAKE_LATENCY_NS NS_PER_MS

/*
 * Of a thread that queues for an idle CPU, and that no migration has moved: only a quota takes a
 * CPU from a thread and gives it to no other.
 */
static inline bool queue_shows_throttling(const struct change *stretch, int64_t queued_ns)
{
	return queued_ns >= MAX_WAKE_LATENCY_NS && !(stretch->flags & (CHANGE_WOKEN | CHANGE_CUT));
}

struct cpu_state {
	int32_t *uses;	/* the row of the occupancy's that counts it */
	uint32_t utid;	/* the thread that is running, or 0 */
	int32_t queued; /* threads of the focus that wait for this CPU */
	uint16_t use,
		vacant_use; /* a store to a byte would make the compiler read all else again */
	bool is_usable;
};

/* The threads of the focus whose nearest limit this is. */
struct limit_state {
	int32_t queued;
	uint32_t last_queued;
	bool is_held;
	struct throttle throttle; /* the present one, or the next */
};

struct occupancy {
	const struct focus *focus;
	struct cpu_state *cpus;
	int16_t *queue_cpus; /* by utid: a CPU, CHANGE_NO_CPU or one of the NOT_ above */
	int32_t usable, uses[2][CPU_USES]; /* CPUs, by is_usable and use */
	int32_t queued;
	int32_t behind_scope; /* queued threads whose CPU runs a thread of the focus */
	int32_t contested;    /* CPUs that other work holds while a thread queues for them */

	struct throttling throttling;
	struct limit_state *limits; /* NULL if no quota ran out */
	uint32_t *queue_limits;	    /* by utid: the limit that it is queued under, or 0 */
	int32_t held;		    /* queued threads that a quota held back, in the last shares */
	uint32_t last_held;	    /* one that was */
};

/* `occupancy` is zeroed, must not move, and borrows the focus. Its shares know of no quota. */
void occupancy_begin(struct occupancy *occupancy, const struct focus *focus);
int occupancy_begin_with_quotas(struct occupancy *occupancy, struct store *store,
				const struct focus *focus, struct error *err);
void occupancy_cleanup(struct occupancy *occupancy);

/* The usable CPUs at one moment. */
struct cpu_shares {
	int32_t used, outside, unknown, offline, idle; /* these sum to the usable CPUs */
	/* How many of the outside and idle ones a queued thread could have used, but for this. */
	int32_t starved, throttled;
};

/* Takes up to `wanted` from what is left. */
static inline int32_t occupancy_claim(int32_t *left, int32_t wanted)
{
	int32_t taken = MIN(*left, wanted);

	*left -= taken;
	return taken;
}

/* For the functions below, where a quota ran out. `ts` never goes back. */
void occupancy_count_limited(struct occupancy *occupancy, const struct change *change);
void occupancy_count_held(struct occupancy *occupancy, int64_t ts);

/* Whether a quota held the thread back in the stretch of the last shares. */
static inline bool occupancy_is_held(const struct occupancy *occupancy, uint32_t utid)
{
	return unlikely(occupancy->held) &&
	       occupancy->limits[occupancy->queue_limits[utid]].is_held;
}

/* How many CPUs other work keeps from queued threads, when `idle` usable ones are idle. */
static inline int32_t occupancy_behind_outside(const struct occupancy *occupancy, int32_t idle)
{
	return MAX(occupancy->contested,
		   MIN(occupancy->queued - idle, occupancy->uses[true][USE_OUTSIDE]));
}

/* Call it once for each stretch of time, in order. */
static inline struct cpu_shares occupancy_shares(struct occupancy *occupancy, int64_t ts,
						 int64_t until_ts)
{
	const int32_t *usable = occupancy->uses[true];
	struct cpu_shares shares = { .used = usable[USE_SCOPE], .idle = usable[USE_IDLE] };

	if (likely(shares.used + shares.idle == occupancy->usable &&
		   !occupancy->uses[false][USE_SCOPE] && !occupancy->limits))
		return shares;
	shares.idle = occupancy->usable;
	shares.used = occupancy_claim(&shares.idle,
				      usable[USE_SCOPE] + occupancy->uses[false][USE_SCOPE]);
	shares.outside = occupancy_claim(&shares.idle, usable[USE_OUTSIDE]);
	if (unlikely(usable[USE_UNKNOWN] | usable[USE_OFFLINE])) {
		shares.unknown = occupancy_claim(&shares.idle, usable[USE_UNKNOWN]);
		shares.offline = occupancy_claim(&shares.idle, usable[USE_OFFLINE]);
	}
	if (unlikely(occupancy->limits != NULL))
		occupancy_count_held(occupancy, ts + (until_ts - ts) / 2);
	if (!occupancy->queued)
		return shares;
	if (unlikely(occupancy->held)) {
		shares.throttled = MIN(occupancy->held, shares.idle + shares.outside);
		shares.starved = MIN(MIN(occupancy->queued - occupancy->held, occupancy->contested),
				     shares.outside - MAX(shares.throttled - shares.idle, 0));
	} else if (shares.outside) {
		shares.starved =
			MIN(occupancy_behind_outside(occupancy, shares.idle), shares.outside);
	}
	return shares;
}

/* Adds the CPU to the counts of its use, or takes it from them; `by` is 1 or -1. */
static inline void occupancy_count_cpu(struct occupancy *occupancy, const struct cpu_state *cpu,
				       unsigned use, int by)
{
	cpu->uses[use] += by;
	if (likely(use == USE_SCOPE))
		occupancy->behind_scope += by * cpu->queued;
	else if (use == USE_OUTSIDE)
		occupancy->contested += by * (cpu->queued > 0);
}

static inline void occupancy_vacate(struct occupancy *occupancy, struct cpu_state *cpu)
{
	occupancy_count_cpu(occupancy, cpu, cpu->use, -1);
	cpu->utid = 0;
	cpu->uses[cpu->use = cpu->vacant_use]++;
}

static inline void occupancy_occupy(struct occupancy *occupancy, const struct change *to,
				    unsigned use)
{
	struct cpu_state *cpu = &occupancy->cpus[to->cpu];

	if (unlikely(cpu->utid))
		occupancy_vacate(occupancy, cpu);
	cpu->uses[cpu->use]--;
	cpu->utid = to->utid;
	occupancy_count_cpu(occupancy, cpu, cpu->use = use, 1);
}

/* A thread joins or leaves the queue of CPU `number`; `by` is 1 or -1. */
static inline void occupancy_count_queued(struct occupancy *occupancy, int number, int by)
{
	occupancy->queued += by;
	if (unlikely(number < 0))
		return;

	struct cpu_state *cpu = &occupancy->cpus[number];

	if (cpu->use == USE_SCOPE)
		occupancy->behind_scope += by;
	else if (unlikely(cpu->use == USE_OUTSIDE))
		occupancy->contested += (cpu->queued + by > 0) - (cpu->queued > 0);
	cpu->queued += by;
}

static inline void occupancy_take_cpu_step(struct occupancy *occupancy, const struct change *to)
{
	struct cpu_state *cpu = &occupancy->cpus[to->cpu];

	cpu->vacant_use = to->state == STATE_CPU_KNOWN	   ? USE_IDLE
			  : to->state == STATE_CPU_OFFLINE ? USE_OFFLINE
							   : USE_UNKNOWN;
	if (!cpu->utid)
		occupancy_vacate(occupancy, cpu);
}

/* Takes every step. Yields whether it is one of a thread of the focus. */
static inline bool occupancy_take(struct occupancy *occupancy, const struct step *step)
{
	const struct change *from = &step->from, *to = &step->to;
	const uint32_t utid = to->utid;
	const unsigned state = to->state;
	int16_t *queue_cpu = &occupancy->queue_cpus[utid];
	const int queued_for = *queue_cpu;

	if (from->state == STATE_RUNNING && likely(occupancy->cpus[from->cpu].utid == utid))
		occupancy_vacate(occupancy, &occupancy->cpus[from->cpu]);
	if (unlikely(queued_for == NOT_SELECTED)) {
		if (!utid)
			occupancy_take_cpu_step(occupancy, to);
		else if (state == STATE_RUNNING)
			occupancy_occupy(occupancy, to, USE_OUTSIDE);
		return false;
	}
	if (queued_for != NOT_QUEUED) {
		occupancy_count_queued(occupancy, queued_for, -1);
		*queue_cpu = NOT_QUEUED;
	}
	if (state == STATE_RUNNING)
		occupancy_occupy(occupancy, to, USE_SCOPE);
	else if (state_is_queued(state) || (state == STATE_MOVED && queued_for != NOT_QUEUED))
		occupancy_count_queued(occupancy, *queue_cpu = to->cpu, 1);
	if (unlikely(occupancy->limits != NULL))
		occupancy_count_limited(occupancy, to);
	return true;
}
