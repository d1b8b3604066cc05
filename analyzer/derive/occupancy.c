#include "analyzer/derive/occupancy.h"

void occupancy_begin(struct occupancy *occupancy, const struct focus *focus)
{
	occupancy->focus = focus;
	occupancy->cpus = mem_new_apart(focus->cpu_limit, sizeof(*occupancy->cpus));
	occupancy->queue_cpus = mem_new_apart(focus->utid_limit, sizeof(*occupancy->queue_cpus));
	for (uint32_t utid = 0; utid < focus->utid_limit; utid++)
		occupancy->queue_cpus[utid] =
			focus->threads[utid].selected ? NOT_QUEUED : NOT_SELECTED;
	for (unsigned cpu = 0; cpu < focus->cpu_limit; cpu++) {
		bool is_usable = cpulist_has(&focus->usable_cpus, cpu);

		occupancy->cpus[cpu] = (struct cpu_state){ .uses = occupancy->uses[is_usable],
							   .use = USE_UNKNOWN,
							   .vacant_use = USE_UNKNOWN,
							   .is_usable = is_usable };
		occupancy->uses[is_usable][USE_UNKNOWN]++;
		occupancy->usable += is_usable;
	}
}

int occupancy_begin_with_quotas(struct occupancy *occupancy, struct store *store,
				const struct focus *focus, struct error *err)
{
	int rc = throttling_find(&occupancy->throttling, store, focus, err);
	size_t limits = occupancy->throttling.limits.count;

	occupancy_begin(occupancy, focus);
	if (limits) {
		occupancy->queue_limits = mem_new(focus->utid_limit, sizeof(uint32_t));
		occupancy->limits = mem_new(limits, sizeof(*occupancy->limits));
	}
	return rc;
}

void occupancy_count_limited(struct occupancy *occupancy, const struct change *change)
{
	uint32_t *limit = &occupancy->queue_limits[change->utid];

	occupancy->limits[*limit].queued -= *limit != 0;
	*limit = occupancy->queue_cpus[change->utid] == NOT_QUEUED
			 ? 0
			 : throttling_limit_of(&occupancy->throttling, change->utid, change->ts);
	occupancy->limits[*limit].queued += *limit != 0;
	occupancy->limits[*limit].last_queued = change->utid;
}

void occupancy_count_held(struct occupancy *occupancy, int64_t ts)
{
	occupancy->held = 0;
	for (uint32_t number = 1; number < occupancy->throttling.limits.count; number++) {
		struct limit_state *limit = &occupancy->limits[number];

		if (!limit->queued)
			continue;
		if (limit->throttle.to_ts <= ts) {
			const struct throttle *next =
				throttling_next(&occupancy->throttling, number, ts);

			limit->throttle =
				next ? *next : (struct throttle){ INT64_MAX, INT64_MAX, 0 };
		}
		limit->is_held = limit->throttle.from_ts <= ts;
		if (limit->is_held) {
			occupancy->held += limit->queued;
			occupancy->last_held = limit->last_queued;
		}
	}
}

void occupancy_cleanup(struct occupancy *occupancy)
{
	free(occupancy->cpus);
	free(occupancy->queue_cpus);
	throttling_cleanup(&occupancy->throttling);
	free(occupancy->queue_limits);
	free(occupancy->limits);
}
