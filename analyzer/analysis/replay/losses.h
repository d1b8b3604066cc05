/*
 * What queued threads lose to causes beyond the scope's own work. Each cause has a clock, which
 * counts what a thread that was queued all along would have lost to it.
 */
#pragma once

#include "analyzer/analysis/replay/graph.h"
#include "analyzer/analysis/survey/spinners.h"
#include "analyzer/derive/occupancy.h"

struct loss_clocks {
	double ns[LOSSES];
};

struct thread_losses {
	struct loss_clocks joined; /* as they stood when it joined the queue */
	double lost_ns[LOSSES];
	int first_cpu; /* that it queued for */
};

static inline double losses_total_ns(const struct thread_losses *thread)
{
	const double *ns = thread->lost_ns;

	return ns[LOSS_OUTSIDE] + ns[LOSS_QUOTA] + ns[LOSS_PINNING] + ns[LOSS_LATENCY] +
	       ns[LOSS_SPINNING];
}

/* What each queued thread that has work loses to those that spin, if `left` have no other cause. */
static inline double losses_spinning_share(const struct occupancy *occupancy,
					   const struct spinners *spinners, int32_t left)
{
	int32_t working = occupancy->queued - spinners->queued;

	return (double)MIN(MIN(working, left), spinners->running) / MAX(working, 1);
}

/* Shares the CPUs that queued threads could have used, and did not, evenly among them. */
static inline void losses_pass_time(struct loss_clocks *clocks, struct occupancy *occupancy,
				    const struct spinners *spinners, int64_t from_ts, int64_t to_ts)
{
	if (!occupancy->queued)
		return;

	struct cpu_shares shares = occupancy_shares(occupancy, from_ts, to_ts);
	double dur = (double)(to_ts - from_ts), each_ns = dur / occupancy->queued;
	int32_t left = occupancy->queued - shares.starved - shares.throttled;
	int32_t spare = shares.throttled ? 0 : MIN(left, shares.idle + shares.unknown);
	int32_t pinned = MIN(spare, occupancy->behind_scope);

	clocks->ns[LOSS_OUTSIDE] += each_ns * shares.starved;
	if (unlikely(shares.throttled))
		clocks->ns[LOSS_QUOTA] += dur * shares.throttled / occupancy->held;
	clocks->ns[LOSS_PINNING] += each_ns * pinned;
	clocks->ns[LOSS_LATENCY] += each_ns * (spare - pinned);
	if (unlikely(spinners->running))
		clocks->ns[LOSS_SPINNING] +=
			dur * losses_spinning_share(occupancy, spinners, left - spare);
}

/* `step` ends the thread's time in the queue. Yields its latency, and adds up the other losses. */
static inline double losses_end_queueing(struct thread_losses *thread,
					 const struct loss_clocks *clocks,
					 const struct occupancy *occupancy, const struct step *step)
{
	int64_t dur = step_duration(step);
	const double *now = clocks->ns, *then = thread->joined.ns;
	double *lost_ns = thread->lost_ns;
	double pinned_ns = now[LOSS_PINNING] - then[LOSS_PINNING];
	double latency_ns = now[LOSS_LATENCY] - then[LOSS_LATENCY];

	lost_ns[LOSS_OUTSIDE] += now[LOSS_OUTSIDE] - then[LOSS_OUTSIDE];
	lost_ns[LOSS_SPINNING] += now[LOSS_SPINNING] - then[LOSS_SPINNING];
	/* The quotas' clock runs for any cgroup, and a thread loses only what its own took. */
	if (unlikely(now[LOSS_QUOTA] > then[LOSS_QUOTA]))
		lost_ns[LOSS_QUOTA] +=
			MIN(now[LOSS_QUOTA] - then[LOSS_QUOTA],
			    (double)throttling_held_ns(&occupancy->throttling, step->to.utid,
						       step->from.ts, step->to.ts));
	if (likely(dur < BRIEF_QUEUE_NS))
		return latency_ns + pinned_ns;
	lost_ns[LOSS_PINNING] += pinned_ns;
	if (step->from.cpu != thread->first_cpu || !queue_shows_throttling(&step->from, dur))
		return latency_ns;
	lost_ns[LOSS_QUOTA] += latency_ns;
	return 0;
}
