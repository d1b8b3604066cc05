#include "analyzer/analysis/code/sampled_waits.h"

#include "analyzer/store/query.h"
#include "common/base/array.h"
#include "common/base/embedded.h"
#include "common/base/idmap.h"

/* How long before its switch a wait's sample may be taken, with room for a hypervisor's pause. */
#define MAX_LEAD_NS NS_PER_MS
/* Below this, a wait's length tells more about the scheduler than about its cause. */
#define BRIEF_WAIT_NS (16 * NS_PER_US)
/* This many lenders are tried, the nearest first. Each must be this much more alike in length. */
#define CANDIDATES 8
#define STEP_PENALTY 0.05

struct lender {
	int64_t ts, dur;
	const struct sample *sample;
	uint32_t only_waker; /* if it speaks only for the waits that this thread ended; or 0 */
};

/* The sampled waits that are alike, with lengths in one octave. */
struct wait_class {
	ARRAY(struct lender) lenders;
	size_t next; /* the first that is not before the wait that last borrowed */
};

/* Where an object was sampled. */
struct object_use {
	uint32_t first_utid;
	bool recurs, is_shared;
};

struct follower {
	struct kinship kinship;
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
	ARRAY(struct object_use) uses;
	struct idmap class_numbers, use_numbers;
};

void sampled_waits_free(struct sampled_waits *waits)
{
	if (!waits)
		return;
	ARRAY_EACH(class, waits->classes)
		free(class->lenders.items);
	free(waits->classes.items);
	free(waits->followers);
	free(waits->uses.items);
	idmap_cleanup(&waits->use_numbers);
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
static uint64_t class_key(const struct sampled_waits *waits, const struct thread_wait *wait,
			  bool of_kin)
{
	const struct change *stretch = &wait->stretch;
	uint32_t owner = of_kin ? waits->followers[stretch->utid].kinship.kin : stretch->utid;
	const struct focus_thread *threads = waits->focus->threads,
				  *waker = &threads[stretch->other];
	uint64_t kinship = waker->selected + 2 * (waker->upid == threads[stretch->utid].upid);

	return (uint64_t)owner << 36 | (uint64_t)of_kin << 19 |
	       (uint64_t)(uint16_t)stretch->detail << 20 | (uint64_t)stretch->state << 14 |
	       (uint64_t)stretch->source << 10 | kinship << 8 |
	       (uint64_t)(64 - __builtin_clzll(length_of(wait)));
}

static void add_lender(struct sampled_waits *waits, const struct thread_wait *wait, bool of_kin)
{
	uint64_t key = class_key(waits, wait, of_kin);

	if (!idmap_get(&waits->class_numbers, key)) {
		(void)ARRAY_PUSH(waits->classes);
		idmap_put(&waits->class_numbers, key, waits->classes.count);
	}

	struct wait_class *class = &waits->classes.items[idmap_get(&waits->class_numbers, key) - 1];
	const struct focus_thread *threads = waits->focus->threads;
	/* Any thread of a process may hand on a lock, but a pipe between two of them is theirs. */
	bool is_private =
		!of_kin && threads[wait->stretch.other].upid == threads[wait->stretch.utid].upid &&
		samples_object(waits->samples, wait->sample->object_id)->kind == OBJECT_PIPE;

	*ARRAY_PUSH(class->lenders) =
		(struct lender){ wait->stretch.ts, length_of(wait), wait->sample,
				 is_private ? wait->stretch.other : 0 };
}

static void note_object(struct sampled_waits *waits, uint32_t object_id, uint32_t utid)
{
	uint32_t number = idmap_get(&waits->use_numbers, object_id);

	if (number) {
		waits->uses.items[number - 1].recurs = true;
		waits->uses.items[number - 1].is_shared |=
			waits->uses.items[number - 1].first_utid != utid;
		return;
	}
	*ARRAY_PUSH(waits->uses) = (struct object_use){
		utid, .recurs = samples_object(waits->samples, object_id)->kind == OBJECT_FUTEX
	};
	idmap_put(&waits->use_numbers, object_id, waits->uses.count);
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
		add_lender(waits, wait, false);
		if (waits->followers[step->to.utid].kinship.kin)
			add_lender(waits, wait, true);
		note_object(waits, wait->sample->object_id, step->to.utid);
	}
}

static int find_kin(struct sampled_waits *waits, struct store *store, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open_for(store, waits->focus->recording_id,
				embedded_text("schema/queries/kin.sql"), &query, err);

	if (rc == 0)
		query_bind_integer(query, ":life_ns", MAX_LENDER_DISTANCE_NS);
	while (rc >= 0 && (rc = query_next(query, err)) > 0)
		if ((uint64_t)query_integer(query, 0) < waits->focus->utid_limit)
			waits->followers[query_integer(query, 0)].kinship =
				(struct kinship){ query_integer(query, 1),
						  query_integer(query, 2) };
	return rc;
}

static int by_time(const void *left, const void *right)
{
	const struct lender *a = left, *b = right;

	return COMPARE(a->ts, b->ts) ?: COMPARE(a->sample, b->sample);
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

	int rc = find_kin(waits, store, err);

	if (rc == 0)
		rc = walk_all(store, window, add_lenders, waits, err);
	for (uint32_t utid = 0; utid < focus->utid_limit; utid++)
		waits->followers[utid] =
			(struct follower){ .kinship = waits->followers[utid].kinship };
	ARRAY_EACH(class, waits->classes)
		ARRAY_SORT(class->lenders, by_time);
	if (rc == 0)
		*out = MOVE(waits);
	return rc;
}

struct choice {
	const struct sample *sample;
	double unlikeness;
};

static void choose_lender(struct sampled_waits *waits, uint64_t key, const struct thread_wait *wait,
			  struct choice *best)
{
	uint32_t number = idmap_get(&waits->class_numbers, key);
	int64_t ts = wait->stretch.ts, dur = length_of(wait);

	if (!number)
		return;

	struct wait_class *class = &waits->classes.items[number - 1];
	const struct lender *list = class->lenders.items;
	size_t count = class->lenders.count;

	while (class->next < count && list[class->next].ts < ts)
		class->next++;
	while (class->next && list[class->next - 1].ts >= ts)
		class->next--;

	size_t low = class->next, high = class->next; /* those between have been tried */

	for (unsigned tried = 0; tried < MIN(CANDIDATES, count) &&
				 (!best->sample || 1 + tried * STEP_PENALTY < best->unlikeness);
	     tried++) {
		const struct lender *lender =
			high == count || (low && ts - list[low - 1].ts <= list[high].ts - ts)
				? &list[--low]
				: &list[high++];
		double unlikeness = (double)MAX(lender->dur, dur) / (double)MIN(lender->dur, dur) +
				    tried * STEP_PENALTY;

		if (llabs(lender->ts - ts) <= MAX_LENDER_DISTANCE_NS &&
		    MAX(lender->dur, dur) / 2 <= MIN(lender->dur, dur) &&
		    (!lender->only_waker || lender->only_waker == wait->stretch.other) &&
		    (!best->sample || unlikeness < best->unlikeness))
			*best = (struct choice){ lender->sample, unlikeness };
	}
}

static const struct sample *find_lender(struct sampled_waits *waits, const struct thread_wait *wait,
					bool of_kin)
{
	uint64_t key = class_key(waits, wait, of_kin);
	struct choice best = { 0 };

	choose_lender(waits, key, wait, &best);
	if (best.sample)
		return best.sample;
	choose_lender(waits, key - 1, wait, &best);
	choose_lender(waits, key + 1, wait, &best);
	return best.sample;
}

struct borrowed_sample sampled_waits_borrow(struct sampled_waits *waits,
					    const struct thread_wait *wait)
{
	const struct sample *sample = find_lender(waits, wait, false);
	bool is_of_kin = !sample && waits->followers[wait->stretch.utid].kinship.kin;

	sample = is_of_kin ? find_lender(waits, wait, true) : sample;
	if (!sample)
		return (struct borrowed_sample){ 0 };

	const struct object_use *use =
		&waits->uses.items[idmap_get(&waits->use_numbers, sample->object_id) - 1];

	return (struct borrowed_sample){
		sample, is_of_kin, !sample->object_id || (is_of_kin ? use->is_shared : use->recurs)
	};
}

struct kinship sampled_waits_kinship(const struct sampled_waits *waits, uint32_t utid)
{
	return waits->followers[utid].kinship;
}
