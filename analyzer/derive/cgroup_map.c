#include "analyzer/derive/cgroup_map.h"

#include "analyzer/store/query.h"

uint32_t cgroup_map_number(const struct cgroup_map *map, int64_t id)
{
	uint64_t number =
		map->cgroups.count > 1 ? (uint64_t)id - (uint64_t)map->cgroups.items[1].id + 1 : 0;

	return id && number < map->cgroups.count ? (uint32_t)number : 0;
}

static int read_cgroups(struct cgroup_map *map, struct store *store, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open_for(store, map->focus->recording_id,
				"SELECT cgroup_id, parent_id, throttled_ns > 0 FROM cgroup "
				"WHERE recording_id = :recording_id ORDER BY 1",
				&query, err);

	while (rc >= 0 && (rc = query_next(query, err)) > 0) {
		uint32_t parent = cgroup_map_number(map, query_integer(query, 1));

		if (!map->cgroups.count)
			(void)ARRAY_PUSH(map->cgroups);
		*ARRAY_PUSH(map->cgroups) = (struct mapped_cgroup){ query_integer(query, 0), parent,
								    query_integer(query, 2) };
	}
	return rc;
}

static int read_processes(struct cgroup_map *map, struct store *store, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open_for(
		store, map->focus->recording_id,
		"SELECT upid, cgroup_id FROM process WHERE recording_id = :recording_id", &query,
		err);

	map->of_processes = mem_new(map->focus->upid_limit, sizeof(*map->of_processes));
	while (rc >= 0 && (rc = query_next(query, err)) > 0)
		if ((uint64_t)query_integer(query, 0) < map->focus->upid_limit)
			map->of_processes[query_integer(query, 0)] =
				cgroup_map_number(map, query_integer(query, 1));
	return rc;
}

static int read_stays(struct cgroup_map *map, struct store *store, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open(store,
			    "SELECT utid, ts, cgroup_id FROM cgroup_stay ORDER BY 1, 2, rowid",
			    &query, err);

	map->first_stays = mem_new(map->focus->utid_limit, sizeof(*map->first_stays));
	while (rc >= 0 && (rc = query_next(query, err)) > 0) {
		int64_t utid = query_integer(query, 0);

		if (utid < map->focus->first_utid || utid >= map->focus->utid_limit)
			continue;
		*ARRAY_PUSH(map->stays) =
			(struct cgroup_stay){ query_integer(query, 1), utid,
					      cgroup_map_number(map, query_integer(query, 2)) };
		if (!map->first_stays[utid])
			map->first_stays[utid] = map->stays.count;
	}
	return rc;
}

int cgroup_map_add_threads(struct cgroup_map *map, struct store *store, struct error *err)
{
	if (!map->cgroups.count || map->of_processes)
		return 0;
	return read_stays(map, store, err) ?: read_processes(map, store, err);
}

int cgroup_map_read(struct cgroup_map *map, struct store *store, const struct focus *focus,
		    struct error *err)
{
	map->focus = focus;

	int rc = read_cgroups(map, store, err);

	ARRAY_EACH(cgroup, map->cgroups)
		if (rc == 0 && cgroup->was_throttled)
			rc = cgroup_map_add_threads(map, store, err);
	return rc;
}

void cgroup_map_cleanup(struct cgroup_map *map)
{
	free(map->cgroups.items);
	free(map->of_processes);
	free(map->first_stays);
	free(map->stays.items);
}

/* The first of the thread's stays that begins after `ts`, leaving out its very first. */
static size_t find_next_stay(const struct cgroup_map *map, uint32_t utid, int64_t ts)
{
	size_t low = map->first_stays[utid], high = map->stays.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (map->stays.items[middle].utid == utid && map->stays.items[middle].ts <= ts)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

uint32_t cgroup_map_at(const struct cgroup_map *map, uint32_t utid, int64_t ts)
{
	if (!map->of_processes)
		return 0;
	return map->first_stays[utid] ? map->stays.items[find_next_stay(map, utid, ts) - 1].cgroup
				      : map->of_processes[map->focus->threads[utid].upid];
}

int64_t cgroup_map_next_move(const struct cgroup_map *map, uint32_t utid, int64_t ts)
{
	size_t next = map->of_processes && map->first_stays[utid] ? find_next_stay(map, utid, ts)
								  : map->stays.count;

	return next < map->stays.count && map->stays.items[next].utid == utid
		       ? map->stays.items[next].ts
		       : INT64_MAX;
}

uint32_t cgroup_map_nearest_throttled(const struct cgroup_map *map, uint32_t cgroup)
{
	while (cgroup && !map->cgroups.items[cgroup].was_throttled)
		cgroup = map->cgroups.items[cgroup].parent;
	return cgroup;
}
