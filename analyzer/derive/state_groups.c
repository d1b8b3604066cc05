#include "analyzer/derive/state_groups.h"

#include "analyzer/model/change.h"

#define BUDGET_BYTES (4 << 20)
#define STATES (STATE_UNKNOWN + 1)

_Static_assert(sizeof(struct state_row) == 2 * (size_t)SPILL_RECORD_BYTES, "a row is two records");

struct state_groups {
	uint8_t ranks[STATES]; /* as SQL orders their names; or all 0 */
	struct spill *spill;
	struct spill_list *lists; /* by utid, and then by rank */
	size_t count, list, block;
	const struct state_row *next, *end;
	void *buffer;
};

struct state_groups *state_groups_new(uint32_t utid_limit, bool by_state)
{
	struct state_groups *groups = mem_new(1, sizeof(*groups));

	for (unsigned state = STATE_RUNNING; state < STATES && by_state; state++)
		for (unsigned other = STATE_RUNNING; other < STATES; other++)
			groups->ranks[state] += strcmp(state_name(other), state_name(state)) < 0;
	groups->count = (size_t)utid_limit * STATES;
	groups->spill = spill_new(BUDGET_BYTES, groups->count);
	groups->lists = mem_new(groups->count, sizeof(*groups->lists));
	return groups;
}

void state_groups_free(struct state_groups *groups)
{
	if (!groups)
		return;
	for (size_t i = 0; i < groups->count; i++)
		spill_list_cleanup(&groups->lists[i]);
	spill_free(groups->spill);
	free(groups->lists);
	free(groups->buffer);
	free(groups);
}

void state_groups_add(struct state_groups *groups, const struct state_row *row)
{
	struct spill_list *list = &groups->lists[row->utid * STATES + groups->ranks[row->state]];
	void *place = spill_append(groups->spill, list);

	/* A list has room for an even number of records, so the second follows the first. */
	spill_append(groups->spill, list);
	memcpy(place, row, sizeof(*row));
}

int state_groups_next(struct state_groups *groups, const struct state_row **out, struct error *err)
{
	while (groups->next == groups->end) {
		if (groups->list == groups->count)
			return 0;

		size_t records;
		const struct state_row *rows =
			spill_read(groups->spill, &groups->lists[groups->list], groups->block++,
				   &groups->buffer, &records);
		int rc = spill_check(groups->spill, err);

		if (rc < 0)
			return rc;
		if (records) {
			groups->next = rows;
			groups->end = rows + records / 2;
		} else {
			groups->list++;
			groups->block = 0;
		}
	}
	*out = groups->next++;
	return 1;
}
