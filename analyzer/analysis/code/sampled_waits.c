#include "analyzer/analysis/code/sampled_waits.h"

#include "common/base/array.h"
#include "common/base/idmap.h"

/* How long before its switch a wait's sample may be taken, with room for a hypervisor's pause. */
#define MAX_LEAD_NS NS_PER_MS
/* Below this, a wait's length tells more about the scheduler than about its cause. */
#define BRIEF_WAIT_NS (16 * NS_PER_US)
/* Further apart than this, like waits may belong to different phases of a program. */
#define MAX_DISTANCE_NS (5 * NS_PER_S)

struct lender {
	int64_t ts, dur;
	const struct sample *sample;
};

/* The sampled waits that are alike, with lengths in one octave. */
struct wait_class {
	ARRAY(struct lender) lenders;
	size_t next; /* the first that is not before the wait that last borrowed */
};

struct follower {
	struct thread_wait wait;
	bool has_wait;
	int64_t ran_ts; /* when it last got a CPU */
	size_t next;	/* its first sample that no wait has passed */
};

struct sampled_waits {
	const struct focus *focus;
	const struct samples *samples;
	int64_t start_ts;
	struct follower *followers; /* by utid */
	ARRAY(struct wait_class) classes;
	struct idmap class_numbers;
};

void sampled_waits_free(struct sampled_waits *waits)
{
	if (!waits)
		return;
	ARRAY_EACH(class, waits->classes)
		free(class->lenders.items);
	free(waits->classes.items);
	free(waits->followers);
	idmap_cleanup(&waits->class_numbers);
	free(waits);
}

/* A sample that was taken from outside the thread may lack what one at the switch has. */
static int completeness(const struct samples *samples, const struct sample *sample)
{
	const struct stack *stack = samples_stack(samples, sample->stack_id);

	return 4 * (stack->count > 0) + 2 * (stack->count && !stack->is_cut) + !!sample->object_id;
}

/* Takes the thread's samples before `to_ts`, and keeps the best of those that are of its wait. */
static void find_own_sample(const struct sampled_waits *waits, struct follower *follower,
			    int64_t to_ts)
{
	struct thread_wait *wait = &follower->wait;
	int64_t start_ts = wait->stretch.ts;
	/* A wait that began before the walk, and is long, has the thread's last sample. */
	bool began_earlier = start_ts == waits->start_ts && wait->stretch.flags & CHANGE_CUT &&
			     wait->end_ts - start_ts >= ALWAYS_SAMPLED_WAIT_NS;
	int64_t from_ts = MAX(start_ts - MAX_LEAD_NS, follower->ran_ts);
	size_t count;
	const struct sample *list = samples_of(waits->samples, wait->stretch.utid, &count);
	const struct sample *earlier = NULL;

	for (; follower->next < count && list[follower->next].ts < to_ts; follower->next++) {
		const struct sample *sample = &list[follower->next];

		if (sample->ts < from_ts)
			earlier = sample;
		else if (sample->is_blocked &&
			 (!wait->sample || completeness(waits->samples, sample) >=
						   completeness(waits->samples, wait->sample)))
			wait->sample = sample;
	}
	if (!wait->sample && began_earlier && earlier && earlier->is_blocked)
		wait->sample = earlier;
}

const struct thread_wait *sampled_waits_follow(struct sampled_waits *waits, const struct step *step)
{
	struct follower *follower = &waits->followers[step->to.utid];

	if (state_is_blocked(step->from.state)) {
		follower->wait = (struct thread_wait){ step->from, step->to.ts, NULL };
		follower->has_wait = true;
	}

	/* A quick wake-up can come before the sample of the switch is written. */
	bool is_over = follower->has_wait && !state_is_queued(step->to.state);

	if (is_over) {
		find_own_sample(waits, follower, step->to.ts + (step->to.state == STATE_NONE));
		follower->has_wait = false;
	}
	if (step->to.state == STATE_RUNNING)
		follower->ran_ts = step->to.ts;
	return is_over ? &follower->wait : NULL;
}

static int64_t length_of(const struct thread_wait *wait)
{
	return MAX(wait->end_ts - wait->stretch.ts, BRIEF_WAIT_NS);
}

/* The octave is in the lowest bits, so the neighbouring ones are one more and one less. */
static uint64_t class_key(const struct sampled_waits *waits, const struct thread_wait *wait)
{
	const struct change *stretch = &wait->stretch;
	const struct focus_thread *threads = waits->focus->threads,
				  *waker = &threads[stretch->other];
	uint64_t kinship = waker->selected + 2 * (waker->upid == threads[stretch->utid].upid);

	return (uint64_t)stretch->utid << 36 | (uint64_t)(uint16_t)stretch->detail << 20 |
	       (uint64_t)stretch->state << 14 | (uint64_t)stretch->source << 10 | kinship << 8 |
	       (uint64_t)(64 - __builtin_clzll(length_of(wait)));
}

static void add_lenders(void *state, const struct step *steps, size_t count)
{
	struct sampled_waits *waits = state;

	EACH_STEP(step, steps, count) {
		if (!waits->focus->threads[step->to.utid].selected || step->to.state == STATE_MOVED)
			continue;

		const struct thread_wait *wait = sampled_waits_follow(waits, step);

		if (!wait || !wait->sample)
			continue;

		uint64_t key = class_key(waits, wait);

		if (!idmap_get(&waits->class_numbers, key)) {
			(void)ARRAY_PUSH(waits->classes);
			idmap_put(&waits->class_numbers, key, waits->classes.count);
		}

		struct wait_class *class =
			&waits->classes.items[idmap_get(&waits->class_numbers, key) - 1];

		*ARRAY_PUSH(class->lenders) =
			(struct lender){ wait->stretch.ts, length_of(wait), wait->sample };
	}
}

int sampled_waits_find(struct store *store, const struct focus *focus, struct window window,
		       const struct samples *samples, struct sampled_waits **out, struct error *err)
{
	AUTO(sampled_waits) struct sampled_waits *waits = mem_new(1, sizeof(*waits));

	*waits = (struct sampled_waits){
		.focus = focus,
		.samples = samples,
		.start_ts = window.start_ts,
		.followers = mem_new(focus->utid_limit, sizeof(*waits->followers)),
	};

	int rc = walk_all(store, window, add_lenders, waits, err);

	memset(waits->followers, 0, focus->utid_limit * sizeof(*waits->followers));
	if (rc == 0)
		*out = MOVE(waits);
	return rc;
}

/* The nearer of the two to `ts`. Either may be NULL. */
static const struct lender *nearer(const struct lender *a, const struct lender *b, int64_t ts)
{
	return !a || (b && llabs(b->ts - ts) < llabs(a->ts - ts)) ? b : a;
}

static const struct lender *find_lender(struct sampled_waits *waits, uint64_t key,
					const struct thread_wait *wait)
{
	uint32_t number = idmap_get(&waits->class_numbers, key);
	int64_t ts = wait->stretch.ts, dur = length_of(wait);

	if (!number)
		return NULL;

	struct wait_class *class = &waits->classes.items[number - 1];
	const struct lender *list = class->lenders.items;

	while (class->next < class->lenders.count && list[class->next].ts < ts)
		class->next++;

	const struct lender *lender =
		nearer(class->next ? &list[class->next - 1] : NULL,
		       class->next < class->lenders.count ? &list[class->next] : NULL, ts);

	if (!lender || llabs(lender->ts - ts) > MAX_DISTANCE_NS)
		return NULL;
	return MAX(lender->dur, dur) / 2 <= MIN(lender->dur, dur) ? lender : NULL;
}

const struct sample *sampled_waits_borrow(struct sampled_waits *waits,
					  const struct thread_wait *wait)
{
	uint64_t key = class_key(waits, wait);
	const struct lender *lender = find_lender(waits, key, wait);

	if (!lender)
		lender = nearer(find_lender(waits, key - 1, wait),
				find_lender(waits, key + 1, wait), wait->stretch.ts);
	return lender ? lender->sample : NULL;
}
