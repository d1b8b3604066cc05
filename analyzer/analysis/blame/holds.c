#include "analyzer/analysis/blame/holds.h"

/* From this share of the CPUs, other work is why a pool's threads queue behind each other too. */
#define CROWDING_SHARE 0.25
/*
 * Beside a straggler, each other thread has less than this part of its work. A queue that always
 * wakes the same thread first keeps the second nearly as busy.
 */
#define STRAGGLER_PARTS 4
/* Two starved processes may be a victim and a hog. This many are a crowd. */
#define LEAST_CROWD 3
/* A quota stops a pool for whole stretches, so it counts from this part of the pool's work. */
#define THROTTLE_PARTS 10

static enum kind largest_of(const int64_t *time, enum kind a, enum kind b, enum kind c)
{
	enum kind larger = time[b] > time[a] ? b : a;

	return time[c] > time[larger] ? c : larger;
}

/* Behind a far busier pool, which is the one that needs the cure. */
static bool only_queues(const struct period *period, const struct period_frame *frame)
{
	const int64_t *time = period->time;

	return (time[KIND_SATURATED] + time[KIND_SLEEP] + time[KIND_EXTERNAL]) * FULL_PARTS <
	       MIN(MIN(frame->length_ns, frame->most_running_ns), time[KIND_OVERSUBSCRIBED]);
}

struct hold holds_judge(const struct period *period, const struct pool *pool,
			const struct period_frame *frame)
{
	int64_t time[KIND_COUNT], total_ns = 0, length_ns = frame->length_ns;

	for (unsigned kind = 0; kind < KIND_COUNT; kind++)
		total_ns += time[kind] = period->time[kind];
	/* Without the waits for the disk, these would go too. */
	time[KIND_IO] += period->request_ns + period->wake_ns;
	time[KIND_SATURATED] = MAX(time[KIND_SATURATED] - period->request_ns, 0);
	time[KIND_OVERSUBSCRIBED] -= period->wake_ns;
	if (frame->outside_share >= CROWDING_SHARE && time[KIND_STARVED]) {
		time[KIND_STARVED] += time[KIND_OVERSUBSCRIBED];
		time[KIND_OVERSUBSCRIBED] = 0;
	}

	struct hold hold = { { KIND_SATURATED, pool->utid, 0 },
			     frame->number,
			     .running_ns = period->time[KIND_SATURATED],
			     .is_machine_full = frame->used_share >= FILLED_SHARE,
			     .may_be_background = pool->duty == DUTY_UNSEEN,
			     .is_full = total_ns >= length_ns &&
					(!pool->is_unlimited || frame_is_filled(frame)) &&
					(time[KIND_IDLE] + time[KIND_UNKNOWN]) * FULL_PARTS <
						total_ns };
	/* Nothing waits for a logger or a background thread, unless it cannot keep up. */
	bool serves = pool->duty == DUTY_SERVES || (pool->duty != DUTY_NONE && hold.is_full);
	enum kind obstruction = largest_of(time, KIND_LOCK, KIND_IO, KIND_DEVICE);
	enum kind queueing = largest_of(time, KIND_STARVED, KIND_THROTTLED, KIND_PINNED);
	/* Threads that queue behind each other for the last CPU are as good as working. */
	int64_t working_ns = time[KIND_SATURATED] +
			     (hold.is_full && hold.is_machine_full ? time[KIND_OVERSUBSCRIBED] : 0);

	/* With room to spare, what holds a request back is measured against its sleeps and calls
	 * too. */
	int64_t waiting_ns = hold.is_full ? 0 : time[KIND_SLEEP] + time[KIND_EXTERNAL];

	/* Other work only slows the spending of a quota that runs out anyway. */
	if (time[KIND_THROTTLED] && time[KIND_THROTTLED] >= working_ns)
		queueing = KIND_THROTTLED;
	if (serves && time[obstruction] && time[obstruction] >= working_ns + waiting_ns &&
	    (queueing != KIND_THROTTLED || time[obstruction] > time[queueing]))
		hold.cause.kind = obstruction;
	else if (time[queueing] &&
		 time[queueing] >= working_ns / (queueing == KIND_THROTTLED ? THROTTLE_PARTS : 1))
		hold.cause.kind = queueing;
	else if (period->missed_ns * FULL_PARTS >= length_ns)
		hold.cause.kind = KIND_STARVED;
	if (hold.cause.kind != KIND_SATURATED) {
		hold.cause.other = hold.cause.kind == KIND_STARVED  ? period->starver.id
				   : hold.cause.kind == KIND_DEVICE ? period->interrupt.id
				   : hold.cause.kind == KIND_IO	    ? period->request.id
								    : 0;
		hold.held_ns = MIN(time[hold.cause.kind], length_ns);
	} else if (only_queues(period, frame)) {
		return hold;
	} else if (serves && hold.is_full) {
		hold.cause.kind = period->has_inner_lock ? KIND_LOCK : KIND_SATURATED;
		hold.held_ns = length_ns;
	} else if (pool->duty != DUTY_NONE &&
		   (length_ns - period->hottest_ns) * FULL_PARTS < length_ns &&
		   period->runner_up_ns * STRAGGLER_PARTS < length_ns) {
		hold.cause = (struct cause){ KIND_STRAGGLER, period->hottest, 0 };
		hold.held_ns = length_ns;
	}
	return hold;
}

static int by_period_and_length(const void *left, const void *right)
{
	const struct hold *a = left, *b = right;

	return COMPARE(a->period, b->period)	 ?:
	       COMPARE(b->held_ns, a->held_ns)	 ?:
	       COMPARE(b->running_ns, a->running_ns) ?:
							COMPARE(a->cause.utid, b->cause.utid);
}

static int by_bucket(const void *left, const void *right)
{
	const struct charge *a = left, *b = right;

	return COMPARE(a->bucket, b->bucket) ?: memcmp(&a->cause, &b->cause, sizeof(a->cause));
}

/* On a full machine, processes that all wait behind each other are one fault. `holds` is sorted. */
static void merge_mutual_starving(hold_list *holds)
{
	struct hold *end = holds->items + holds->count;

	for (struct hold *first = holds->items, *next; first < end; first = next) {
		size_t starved = 0;

		for (next = first; next < end && next->period == first->period; next++)
			starved += next->cause.kind == KIND_STARVED && next->is_machine_full;
		for (struct hold *hold = first, *longest = NULL;
		     hold < next && starved >= LEAST_CROWD; hold++) {
			if (hold->cause.kind != KIND_STARVED)
				continue;
			hold->is_repeated = !longest;
			longest = longest ?: hold;
			hold->cause = (struct cause){ KIND_OVERSUBSCRIBED, hold->cause.utid, 0 };
		}
	}
}

void holds_charge(hold_list *holds, const struct survey *survey, struct blame *blame)
{
	const struct focus *focus = survey->focus;
	AUTO(mem)
	uint32_t *charged_periods =
		mem_new(3 * (size_t)focus->upid_limit, sizeof(*charged_periods));
	int64_t idle_ns[BLAME_BUCKETS] = { 0 };
	bool is_taken[BLAME_BUCKETS] = { 0 };
	size_t idle_count = blame->charges.count;

	ARRAY_EACH(charge, blame->charges)
		idle_ns[charge->bucket] += charge->cause.kind == KIND_IDLE ? charge->core_ns : 0;
	ARRAY_SORT(*holds, by_period_and_length);
	if (holds->count)
		merge_mutual_starving(holds);
	ARRAY_EACH(hold, *holds) {
		uint32_t upid = survey->subject == SUBJECT_MACHINE
					? focus->threads[hold->cause.utid].upid
					: 0;
		/* A quota holds back its own cgroup, whatever the other pools do meanwhile. */
		bool is_throttled = hold->cause.kind == KIND_THROTTLED;
		/* What may be background work hides no fault of the pools that serve. */
		bool is_apart = !kind_is_queued(hold->cause.kind) && hold->may_be_background;
		uint32_t *charged = &charged_periods[3 * upid + (is_apart ? 2 : is_throttled)];
		size_t first = (size_t)hold->period * PERIOD_BUCKETS,
		       end = MIN(first + PERIOD_BUCKETS, blame->buckets.count);
		int64_t length_ns =
			buckets_start(&blame->buckets, end) - buckets_start(&blame->buckets, first);

		if (!hold->is_repeated || *charged == hold->period + 1)
			continue;
		*charged = hold->period + 1;
		if (is_throttled)
			charged_periods[3 * upid] = *charged;
		for (size_t at = first; at < end; at++) {
			double part =
				(double)buckets_length(&blame->buckets, at) / (double)length_ns;
			double core_part = (double)hold->held_ns / (double)length_ns;
			int64_t core_ns =
				is_taken[at] ? 0 : (int64_t)(core_part * (double)idle_ns[at]);

			*ARRAY_PUSH(blame->charges) = (struct charge){
				hold->cause,
				at,
				.first_ts = buckets_start(&blame->buckets, at),
				.last_ts = buckets_start(&blame->buckets, at + 1),
				.core_ns = core_ns,
				.own_ns = (int64_t)(part * (double)hold->held_ns),
				.used_ns = (int64_t)(part * core_part * (double)hold->running_ns),
			};
			idle_ns[at] -= core_ns;
			is_taken[at] = true;
		}
	}
	for (size_t i = 0; i < idle_count; i++)
		if (blame->charges.items[i].cause.kind == KIND_IDLE)
			blame->charges.items[i].core_ns = idle_ns[blame->charges.items[i].bucket];
	ARRAY_SORT(blame->charges, by_bucket);
}
