/*
 * The kernel counts a throttle when it ends. So the time that one reading adds goes to the lockouts
 * that ended since the reading before: first to those whose CPU idled, and then to the longest. If
 * a reading adds 70 ms, and lockouts of 73 ms and 4 ms ended, the first 70 ms of the one are the
 * quota's, and the other 7 ms were spent behind other work.
 */
#include "analyzer/derive/throttling.h"

#include "analyzer/derive/lockouts.h"
#include "analyzer/store/query.h"
#include "common/base/embedded.h"

struct reading {
	int64_t ts;
	int64_t throttled_ns; /* since the reading before */
	bool has_run_out;     /* in that time */
};

typedef ARRAY(struct reading) reading_list;

static int add_scope_limit(struct throttling *throttling, struct store *store, struct error *err)
{
	const struct focus *focus = throttling->map.focus;
	AUTO(query) struct query *query = NULL;
	int rc = query_open_for(store, focus->recording_id,
				embedded_text("schema/queries/throttled_scope.sql"), &query, err);

	while (rc >= 0 && (rc = query_next(query, err)) > 0) {
		while (throttling->limits.count < 2)
			(void)ARRAY_PUSH(throttling->limits);
		if (!throttling->is_in_scope)
			throttling->is_in_scope = mem_new(focus->utid_limit, sizeof(bool));
		if ((uint64_t)query_integer(query, 0) < focus->utid_limit)
			throttling->is_in_scope[query_integer(query, 0)] = true;
	}
	return rc;
}

static void add_cgroup_limits(struct throttling *throttling)
{
	const struct cgroup_map *map = &throttling->map;

	throttling->of_cgroups = mem_new(map->cgroups.count, sizeof(*throttling->of_cgroups));
	for (uint32_t number = 1; number < map->cgroups.count; number++) {
		const struct mapped_cgroup *cgroup = &map->cgroups.items[number];
		uint32_t above = throttling->of_cgroups[cgroup->parent];

		throttling->of_cgroups[number] = above;
		if (!cgroup->was_throttled)
			continue;
		if (!throttling->limits.count)
			(void)ARRAY_PUSH(throttling->limits);
		throttling->of_cgroups[number] = throttling->limits.count;
		*ARRAY_PUSH(throttling->limits) =
			(struct limit){ .cgroup_id = cgroup->id, .parent = above };
	}
}

static int read_readings(const struct throttling *throttling, struct store *store,
			 reading_list *out, struct error *err)
{
	const struct cgroup_map *map = &throttling->map;
	AUTO(query) struct query *query = NULL;
	int rc = query_open_for(store, map->focus->recording_id,
				embedded_text("schema/queries/throttlings.sql"), &query, err);

	while (rc >= 0 && (rc = query_next(query, err)) > 0) {
		int64_t id = query_integer(query, 0);
		uint32_t limit = throttling->is_in_scope
					 ? 1
					 : throttling->of_cgroups[cgroup_map_number(map, id)];

		if (limit && throttling->limits.items[limit].cgroup_id == id &&
		    query_integer(query, 1) >= map->focus->start_ts)
			*ARRAY_PUSH(out[limit]) =
				(struct reading){ query_integer(query, 1),
						  MAX(MIN(query_integer(query, 2), INT64_MAX / 4),
						      0),
						  query_integer(query, 3) };
	}
	return rc;
}

static int by_evidence(const void *left, const void *right)
{
	const struct lockout *a = left, *b = right;

	return COMPARE(b->was_idle, a->was_idle)			    ?:
	       COMPARE(b->to_ts - b->from_ts, a->to_ts - a->from_ts) ?:
									COMPARE(a->from_ts, b->from_ts);
}

/* Gives the time to lockouts, and yields what is left. */
static int64_t share_out(struct limit *limit, uint32_t number, struct lockout *lockouts,
			 size_t count, int64_t counted_ns)
{
	if (count)
		qsort(lockouts, count, sizeof(*lockouts), by_evidence);
	for (const struct lockout *lockout = lockouts; count--; lockout++) {
		int64_t dur = MIN(lockout->to_ts - lockout->from_ts, counted_ns);

		if (dur)
			*ARRAY_PUSH(limit->throttles) =
				(struct throttle){ lockout->from_ts, lockout->from_ts + dur,
						   number };
		counted_ns -= dur;
	}
	return counted_ns;
}

static void match(struct limit *limit, uint32_t number, const reading_list *readings,
		  lockout_list *lockouts)
{
	const struct reading *last = readings->items + readings->count - 1;
	/* Other work can keep the CPU after a throttle, until the next reading has been taken. */
	int64_t carried_ns = 0;
	size_t next = 0;

	ARRAY_EACH(reading, *readings) {
		int64_t counted_ns = reading->throttled_ns;
		bool is_recent = reading->has_run_out ||
				 (reading > readings->items && reading[-1].has_run_out);
		size_t first = next;

		for (; next < lockouts->count &&
		       (lockouts->items[next].to_ts <= reading->ts || reading == last);
		     next++) {
			const struct lockout *lockout = &lockouts->items[next];

			/* A throttle that outlasts the window or the readings is not counted yet.
			 */
			if ((lockout->is_cut || lockout->to_ts > reading->ts) &&
			    lockout->was_idle &&
			    (is_recent || (reading < last && reading[1].has_run_out)))
				counted_ns += MIN(lockout->to_ts - lockout->from_ts,
						  INT64_MAX / 4 - counted_ns);
		}

		int64_t left_ns = share_out(limit, number, lockouts->items + first, next - first,
					    counted_ns + carried_ns);

		carried_ns = MIN(left_ns, reading->throttled_ns);
	}
}

static int by_start(const void *left, const void *right)
{
	const struct throttle *a = left, *b = right;

	return COMPARE(a->from_ts, b->from_ts) ?: COMPARE(a->limit, b->limit);
}

/* The CPUs run out within a few milliseconds of each other, so their throttles count as one. */
static void join(throttle_list *throttles)
{
	size_t kept = 0;

	ARRAY_SORT(*throttles, by_start);
	ARRAY_EACH(throttle, *throttles) {
		struct throttle rest = *throttle;

		if (kept)
			rest.from_ts = MAX(rest.from_ts, throttles->items[kept - 1].to_ts);
		if (rest.from_ts < rest.to_ts)
			throttles->items[kept++] = rest;
	}
	throttles->count = kept;
}

static int find_throttles(struct throttling *throttling, struct store *store, struct error *err)
{
	size_t count = throttling->limits.count;
	AUTO(mem) reading_list *readings = mem_new(count, sizeof(*readings));
	AUTO(mem) lockout_list *lockouts = mem_new(count, sizeof(*lockouts));
	int rc = read_readings(throttling, store, readings, err);

	if (rc == 0)
		rc = lockouts_find(throttling, store, lockouts, err);
	for (uint32_t number = 1; number < count; number++) {
		struct limit *limit = &throttling->limits.items[number];

		if (readings[number].count && lockouts[number].count)
			match(limit, number, &readings[number], &lockouts[number]);
		ARRAY_EACH(throttle, throttling->limits.items[limit->parent].throttles)
			*ARRAY_PUSH(limit->throttles) = *throttle;
		join(&limit->throttles);
		free(readings[number].items);
		free(lockouts[number].items);
	}
	return rc;
}

int throttling_find(struct throttling *throttling, struct store *store, const struct focus *focus,
		    struct error *err)
{
	int rc = cgroup_map_read(&throttling->map, store, focus, err);

	if (rc == 0 && throttling->map.cgroups.count)
		add_cgroup_limits(throttling);
	else if (rc == 0)
		rc = add_scope_limit(throttling, store, err);
	return rc < 0 || !throttling->limits.count ? rc : find_throttles(throttling, store, err);
}

void throttling_cleanup(struct throttling *throttling)
{
	cgroup_map_cleanup(&throttling->map);
	ARRAY_EACH(limit, throttling->limits)
		free(limit->throttles.items);
	free(throttling->limits.items);
	free(throttling->of_cgroups);
	free(throttling->is_in_scope);
}

uint32_t throttling_limit_of(const struct throttling *throttling, uint32_t utid, int64_t ts)
{
	if (!throttling->limits.count)
		return 0;
	return throttling->is_in_scope
		       ? throttling->is_in_scope[utid]
		       : throttling->of_cgroups[cgroup_map_at(&throttling->map, utid, ts)];
}

const struct throttle *throttling_next(const struct throttling *throttling, uint32_t limit,
				       int64_t ts)
{
	if (!limit)
		return NULL;

	const throttle_list *throttles = &throttling->limits.items[limit].throttles;
	size_t low = 0, high = throttles->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (throttles->items[middle].to_ts <= ts)
			low = middle + 1;
		else
			high = middle;
	}
	return low < throttles->count ? &throttles->items[low] : NULL;
}

int64_t throttling_overlap(const struct throttling *throttling, uint32_t limit, int64_t from_ts,
			   int64_t to_ts)
{
	int64_t overlap_ns = 0;

	for (const struct throttle *next = throttling_next(throttling, limit, from_ts);
	     next && next->from_ts < to_ts; next = throttling_next(throttling, limit, next->to_ts))
		overlap_ns += MIN(next->to_ts, to_ts) - MAX(next->from_ts, from_ts);
	return overlap_ns;
}
