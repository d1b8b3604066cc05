#include "analyzer/store/walkers.h"

#include <string.h>

#include "common/helper.h"

#define TRAYS 4
#define TRAY_STEPS (4 * WALK_MAX_STEPS)

/* A copy of some steps, for the walkers on the second thread. */
struct tray {
	const struct walker *walkers;
	size_t walker_count, count;
	uint64_t ticket;
	struct step steps[TRAY_STEPS];
};

static void give(const struct walker *walkers, size_t walker_count, const struct step *steps,
		 size_t count)
{
	for (size_t i = 0; i < walker_count; i++)
		walkers[i].derivation->steps(walkers[i].state, steps, count);
}

static void serve(void *argument)
{
	struct tray *tray = argument;

	for (size_t at = 0; at < tray->count; at += WALK_MAX_STEPS)
		give(tray->walkers, tray->walker_count, tray->steps + at,
		     MIN(tray->count - at, WALK_MAX_STEPS));
	tray->count = 0;
}

/* Moves the second thread's share to the front. Writing rows is work enough for the first. */
static size_t share_out(struct walker *walkers, size_t count)
{
	size_t counters = 0;

	for (size_t i = 0; i < count; i++) {
		struct walker walker = walkers[i];

		if (walker.derivation->only_counts) {
			walkers[i] = walkers[counters];
			walkers[counters++] = walker;
		}
	}
	return counters < count ? counters : (count + 1) / 2;
}

int walkers_run(struct store *store, const struct focus *focus, struct walker *walkers,
		size_t count, struct error *err)
{
	size_t shared = share_out(walkers, count);
	AUTO(mem) struct tray *trays = mem_new(TRAYS, sizeof(*trays));
	AUTO(helper) struct helper *helper = helper_new();
	AUTO(walk) struct walk *walk = NULL;
	struct tray *tray = trays;
	const struct step *steps;
	int rc = walk_open(store, focus, &walk, err);

	for (size_t i = 0; i < TRAYS; i++) {
		trays[i].walkers = walkers;
		trays[i].walker_count = shared;
	}
	while (walk && (rc = walk_next(walk, &steps, err)) > 0) {
		give(walkers + shared, count - shared, steps, rc);
		if (!shared)
			continue;
		memcpy(tray->steps + tray->count, steps, rc * sizeof(*steps));
		tray->count += rc;
		if (tray->count + WALK_MAX_STEPS > TRAY_STEPS) {
			tray->ticket = helper_post(helper, serve, tray);
			tray = &trays[(tray - trays + 1) % TRAYS];
			helper_wait(helper, tray->ticket);
		}
	}
	helper_post(helper, serve, tray);
	return rc;
}
