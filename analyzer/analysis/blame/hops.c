#include "analyzer/analysis/blame/hops.h"

#include "analyzer/analysis/path.h"

#define BUDGET_BYTES (4 << 20)

_Static_assert(sizeof(struct hop) == SPILL_RECORD_BYTES, "a hop is a record");

static void add_step(void *state, const struct change *stretch, uint32_t waiter, int64_t ts,
		     int64_t dur UNUSED)
{
	struct hops *hops = state;

	struct hop *last = &hops->current;

	if (stretch->utid != last->utid || waiter != last->waiter) {
		struct hop *added = spill_append(hops->spill, &hops->list);

		/* Not as a whole: that would wait for the stores of the step before. */
		added->ts = last->ts;
		added->utid = last->utid;
		added->waiter = last->waiter;
		last->utid = stretch->utid;
		last->waiter = waiter;
	}
	last->ts = ts;
}

static void find_next(struct hops *hops)
{
	while (!hops->left && hops->block)
		hops->records = spill_read(hops->spill, &hops->list, --hops->block, &hops->buffer,
					   &hops->left);
	hops->next_ts = hops->left ? hops->records[hops->left - 1].ts : INT64_MAX;
}

int hops_find(struct hops *hops, const struct survey *survey, struct store *store,
	      struct error *err)
{
	hops->spill = spill_new(BUDGET_BYTES, 1);
	hops->current.ts = survey->last_ts;

	int rc = path_follow(survey, store, &(struct path_sink){ add_step, NULL, hops }, err);

	hops->block = spill_block_count(&hops->list);
	find_next(hops);
	return rc;
}

void hops_share(struct hops *hops, const struct hops *first)
{
	*hops = (struct hops){ first->current, .spill = first->spill, .list = first->list,
			       .block = spill_block_count(&first->list), .is_shared = true };
	find_next(hops);
}

void hops_advance(struct hops *hops)
{
	hops->current = hops->records[--hops->left];
	find_next(hops);
}

void hops_cleanup(struct hops *hops)
{
	if (!hops->is_shared) {
		spill_list_cleanup(&hops->list);
		spill_free(hops->spill);
	}
	free(hops->buffer);
}
