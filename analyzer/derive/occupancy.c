#include "analyzer/derive/occupancy.h"

#include "analyzer/store/query.h"
#include "common/base/embedded.h"

/* The kernel counts a throttle when it ends, so it may have begun in the reading before. */
static int read_throttlings(struct occupancy *occupancy, struct store *store, struct error *err)
{
	STORE_LOCKED(store);
	AUTO(query) struct query *query = NULL;
	int rc = query_open_for(store, occupancy->focus->recording_id,
				embedded_text("schema/queries/throttlings.sql"), &query, err);

	if (rc == 0)
		query_bind_integer(query, ":start_ts", occupancy->focus->wall_start_ts);
	while (rc >= 0 && (rc = query_next(query, err)) > 0)
		*ARRAY_PUSH(occupancy->throttlings) =
			(struct throttling){ query_integer(query, 0), query_integer(query, 1),
					     query_integer(query, 2) };
	return rc;
}

int occupancy_begin(struct occupancy *occupancy, struct store *store, const struct focus *focus,
		    struct error *err)
{
	occupancy->focus = focus;
	occupancy->cpus = mem_new_apart(focus->cpu_limit, sizeof(*occupancy->cpus));
	occupancy->queue_cpus = mem_new_apart(focus->utid_limit, sizeof(*occupancy->queue_cpus));
	for (uint32_t utid = 0; utid < focus->utid_limit; utid++)
		occupancy->queue_cpus[utid] = NOT_QUEUED;
	for (unsigned cpu = 0; cpu < focus->cpu_limit; cpu++) {
		bool is_usable = cpulist_has(&focus->usable_cpus, cpu);

		occupancy->cpus[cpu] = (struct cpu_state){ .use = USE_UNKNOWN,
							   .vacant_use = USE_UNKNOWN,
							   .is_usable = is_usable };
		occupancy->uses[is_usable][USE_UNKNOWN]++;
		occupancy->usable += is_usable;
	}
	return read_throttlings(occupancy, store, err);
}

void occupancy_cleanup(struct occupancy *occupancy)
{
	free(occupancy->cpus);
	free(occupancy->queue_cpus);
	free(occupancy->throttlings.items);
}
