#include "analyzer/analysis/replay/job_slots.h"

static struct player *owner_of(struct replay *replay, uint32_t parent)
{
	return &replay->players[replay->graph->threads[parent].jobserver ?: parent];
}

static bool has_free_slot(struct replay *replay, uint32_t parent, uint32_t slots)
{
	uint32_t own = replay->graph->threads[parent].has_own_slot;

	return replay->players[parent].jobs < own || owner_of(replay, parent)->tokens + own < slots;
}

void job_slots_take(struct replay *replay, uint32_t parent)
{
	owner_of(replay, parent)->tokens +=
		replay->players[parent].jobs++ >= replay->graph->threads[parent].has_own_slot;
}

bool job_slots_await(struct replay *replay, uint32_t parent, uint32_t job, uint32_t recorded_slots)
{
	struct player *player = &replay->players[parent], *owner = owner_of(replay, parent);
	uint32_t slots = owner->slots ?: recorded_slots;

	if (has_free_slot(replay, parent, slots))
		return false;
	player->next_job = job;
	player->slots_awaited = slots;
	if (!player->is_slot_waiter) {
		player->is_slot_waiter = true;
		player->next_slot_waiter = owner->first_slot_waiter;
		owner->first_slot_waiter = parent;
	}
	return true;
}

bool job_slots_await_own(struct replay *replay, uint32_t job, uint32_t recorded_slots)
{
	struct player *player = &replay->players[job], *owner = owner_of(replay, player->parent);
	uint32_t slots = owner->slots ?: recorded_slots;

	if (has_free_slot(replay, player->parent, slots)) {
		job_slots_take(replay, player->parent);
		return false;
	}
	player->own_slots_awaited = slots;
	*(owner->first_ready ? &replay->players[owner->last_ready].next_ready
			     : &owner->first_ready) = job;
	owner->last_ready = job;
	return true;
}

/* The first job that is ready, and that has a slot to take; or 0. */
static uint32_t admit_ready(struct replay *replay, struct player *owner)
{
	uint32_t before = 0;

	for (uint32_t *link = &owner->first_ready, job; (job = *link); before = job) {
		struct player *player = &replay->players[job];

		if (!player->own_slots_awaited ||
		    !has_free_slot(replay, player->parent, player->own_slots_awaited)) {
			link = &player->next_ready;
			continue;
		}
		*link = player->next_ready;
		owner->last_ready = owner->last_ready == job ? before : owner->last_ready;
		player->own_slots_awaited = player->next_job = 0;
		job_slots_take(replay, player->parent);
		return job;
	}
	return 0;
}

/* Jobs that were passed over come first, then their parent, and then any that shares the slots. */
uint32_t job_slots_free(struct replay *replay, uint32_t parent)
{
	struct player *taker = &replay->players[parent], *owner = owner_of(replay, parent);

	owner->tokens -= --taker->jobs >= replay->graph->threads[parent].has_own_slot;

	uint32_t ready = admit_ready(replay, owner);

	if (ready)
		return ready;
	while (!taker->slots_awaited && owner->first_slot_waiter) {
		parent = owner->first_slot_waiter;
		taker = &replay->players[parent];
		if (taker->slots_awaited)
			break;
		taker->is_slot_waiter = false;
		owner->first_slot_waiter = taker->next_slot_waiter;
	}
	if (!taker->slots_awaited || !has_free_slot(replay, parent, taker->slots_awaited))
		return 0;
	taker->slots_awaited = 0;
	return parent;
}
