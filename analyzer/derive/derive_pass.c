#include "analyzer/derive/derive_pass.h"

#include "analyzer/timeline/keyframes.h"
#include "analyzer/timeline/step_decoder.h"
#include "common/base/helper.h"

#define TRAYS 16
/* Like a counting_cost, for a derivation that writes rows as it goes. */
#define WRITING_COST 100

/* The walkers of one thread. */
struct crew {
	const struct walker *walkers;
	size_t count;
	struct stepper *stepper;
};

/* A chunk that the second thread may not have taken yet. */
struct tray {
	const struct crew *crew;
	uint64_t ticket;
	struct packed_chunk chunk;
};

struct tour {
	struct chunk_reader reader;
	struct keyframe keyframe;
	struct helper *helper;
	struct crew own, second;
	struct tray trays[TRAYS];
};

static void tour_cleanup(struct tour *tour)
{
	helper_free(tour->helper);
	for (size_t i = 0; i < TRAYS; i++)
		packed_chunk_cleanup(&tour->trays[i].chunk);
	stepper_free(tour->own.stepper);
	stepper_free(tour->second.stepper);
	keyframe_cleanup(&tour->keyframe);
	chunk_reader_cleanup(&tour->reader);
}

static struct crew crew_of(const struct tour *tour, const struct walker *walkers, size_t count)
{
	struct crew crew = { walkers, count, stepper_new(tour->reader.focus) };

	stepper_skip(crew.stepper, tour->keyframe.live.items, tour->keyframe.live.count);
	return crew;
}

static void give(const struct crew *crew, const struct packed_chunk *chunk)
{
	stepper_give(crew->stepper, chunk);
	for (size_t count; (count = stepper_next(crew->stepper));)
		for (size_t i = 0; i < crew->count; i++)
			crew->walkers[i].derivation->steps(crew->walkers[i].state,
							   crew->stepper->steps, count);
}

static void serve(void *argument)
{
	const struct tray *tray = argument;

	give(tray->crew, &tray->chunk);
}

static unsigned cost_of(const struct walker *walker)
{
	unsigned cost = walker->derivation->counting_cost;

	return cost ? cost : WRITING_COST;
}

static int by_falling_cost(const void *left, const void *right)
{
	return COMPARE(cost_of(right), cost_of(left));
}

/* Gives each, the dearest first, to the thread with less. The second's go to the front. */
static size_t share_out(struct walker *walkers, size_t count)
{
	unsigned own_cost = 0, second_cost = 0;
	size_t shared = 0;

	qsort(walkers, count, sizeof(*walkers), by_falling_cost);
	for (size_t i = 0; i < count; i++) {
		struct walker walker = walkers[i];

		if (walker.derivation->counting_cost && second_cost < own_cost) {
			second_cost += cost_of(&walker);
			walkers[i] = walkers[shared];
			walkers[shared++] = walker;
		} else {
			own_cost += cost_of(&walker);
		}
	}
	return shared;
}

int walkers_run(struct store *store, const struct focus *focus, struct walker *walkers,
		size_t count, struct error *err)
{
	size_t shared = helper_has_cpu() ? share_out(walkers, count) : 0;
	AUTO(tour) struct tour tour = { .helper = helper_new() };
	int rc = chunk_reader_open(&tour.reader, store, focus, err);

	if (rc == 0)
		rc = keyframe_find(store, focus, &tour.keyframe, err);
	if (rc < 0)
		return rc;
	tour.own = crew_of(&tour, walkers + shared, count - shared);
	if (shared)
		tour.second = crew_of(&tour, walkers, shared);
	for (size_t done = 0; !stepper_has_ended(tour.own.stepper); done++) {
		struct tray *tray = &tour.trays[done % TRAYS];

		helper_wait(tour.helper, tray->ticket);
		rc = chunk_reader_fetch(&tour.reader, tour.keyframe.number + (int64_t)done,
					&tray->chunk, err);
		if (rc < 0)
			return rc;
		tray->crew = &tour.second;
		if (shared)
			tray->ticket = helper_post(tour.helper, serve, tray);
		give(&tour.own, &tray->chunk);
	}
	return tour.own.stepper->is_damaged ? chunks_damaged(store, err) : 0;
}
