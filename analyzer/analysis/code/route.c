#include "analyzer/analysis/code/route.h"

#include "analyzer/analysis/path.h"

#define MEMORY_BYTES ((size_t)4 << 20)

/* From `ts` the path is on this thread. */
struct stay {
	int64_t ts;
	uint64_t utid;
};

struct route_builder {
	struct route *route;
	const struct focus *focus;
	const struct samples *samples;
	struct stay stay; /* as far back as it is known to reach */
	size_t *passed;	  /* by utid: how many of its samples lie after that */
};

static void end_stay(struct route_builder *builder)
{
	*(struct stay *)spill_append(builder->route->spill, &builder->route->stays) = builder->stay;
}

static void mark_samples(struct route_builder *builder, uint32_t utid, int64_t ts, int64_t end_ts)
{
	size_t count, *passed = &builder->passed[utid];
	const struct sample *list = samples_of(builder->samples, utid, &count);

	for (; *passed < count && list[count - 1 - *passed].ts >= ts; ++*passed) {
		const struct sample *sample = &list[count - 1 - *passed];

		builder->route->has_sample[samples_index(builder->samples, sample)] =
			sample->ts < end_ts;
	}
}

static void add_step(void *state, const struct change *stretch, uint32_t waiter, int64_t ts,
		     int64_t dur)
{
	struct route_builder *builder = state;
	uint32_t utid = builder->focus->threads[stretch->utid].selected ? stretch->utid : waiter;

	if (utid != builder->stay.utid)
		end_stay(builder);
	builder->stay = (struct stay){ ts, utid };
	builder->route->length_ns += dur;
	mark_samples(builder, utid, ts, ts + dur);
}

int route_find(struct route *route, struct store *store, const struct survey *survey,
	       const struct samples *samples, struct error *err)
{
	const struct focus *focus = survey->focus;
	AUTO(mem) size_t *passed = mem_new(focus->utid_limit, sizeof(*passed));

	route->spill = spill_new(MEMORY_BYTES, 1);
	route->has_sample = mem_new(samples_count(samples), sizeof(*route->has_sample));
	route->spent_ns = mem_new(focus->utid_limit, sizeof(*route->spent_ns));
	if (survey->subject != SUBJECT_JOB || focus->lacks_wakers)
		return 0;

	struct route_builder builder = { route, focus, samples, { survey->last_ts, 0 }, passed };
	int rc = path_follow(survey, store,
			     &(struct path_sink){ .add = add_step, .state = &builder }, err);

	end_stay(&builder);
	route->exists = true;
	route->blocks_left = spill_block_count(&route->stays);
	return rc;
}

void route_cleanup(struct route *route)
{
	spill_list_cleanup(&route->stays);
	spill_free(route->spill);
	free(route->buffer);
	free(route->has_sample);
	free(route->spent_ns);
}

/* NULL after the last. */
static const struct stay *next_stay(struct route *route)
{
	while (!route->records_left && route->blocks_left)
		route->records = spill_read(route->spill, &route->stays, --route->blocks_left,
					    &route->buffer, &route->records_left);
	return route->records_left ? &route->records[route->records_left - 1] : NULL;
}

int64_t route_time_until(struct route *route, uint32_t utid, int64_t ts)
{
	for (const struct stay *stay; (stay = next_stay(route)) && stay->ts <= ts;) {
		route->spent_ns[route->utid] += stay->ts - route->now;
		route->now = stay->ts;
		route->utid = stay->utid;
		route->records_left--;
	}
	return route->spent_ns[utid] + (utid == route->utid ? ts - route->now : 0);
}

int route_check(const struct route *route, struct error *err)
{
	return spill_check(route->spill, err);
}
