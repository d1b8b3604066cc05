#include "analyzer/derive/cgroup_match.h"

#include <fnmatch.h>

#include "analyzer/derive/cgroup_map.h"
#include "analyzer/store/query.h"

static bool text_matches(const char *glob, const char *text)
{
	return strcmp(glob, text) == 0 || fnmatch(glob, text, 0) == 0;
}

static int choose_cgroups(struct store *store, const struct cgroup_map *map, const char *glob,
			  bool *is_chosen, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open_for(store, map->focus->recording_id,
				"SELECT cgroup_id, path, name FROM cgroup "
				"WHERE recording_id = :recording_id ORDER BY 1",
				&query, err);

	while (rc >= 0 && (rc = query_next(query, err)) > 0) {
		uint32_t cgroup = cgroup_map_number(map, query_integer(query, 0));
		const char *path = query_text(query, 1);

		if (cgroup)
			is_chosen[cgroup] = is_chosen[map->cgroups.items[cgroup].parent] ||
					    text_matches(glob, path) ||
					    text_matches(glob, path + (*path == '/')) ||
					    text_matches(glob, query_text(query, 2));
	}
	return rc;
}

static bool was_in_chosen(const struct cgroup_map *map, const bool *is_chosen, uint32_t utid)
{
	for (int64_t ts = map->focus->start_ts; ts <= map->focus->end_ts;
	     ts = cgroup_map_next_move(map, utid, ts))
		if (is_chosen[cgroup_map_at(map, utid, ts)])
			return true;
	return false;
}

static int explain_no_match(struct store *store, const struct focus *focus, const char *glob,
			    struct error *err)
{
	AUTO(buffer) struct buffer present = { 0 };

	query_list(store, focus->recording_id,
		   "SELECT substr(c.name, 1, 40) FROM cgroup c JOIN process USING (cgroup_id) "
		   "WHERE c.recording_id = :recording_id GROUP BY cgroup_id "
		   "ORDER BY max(in_scope) DESC, count(*) DESC LIMIT 12",
		   &present);
	error_describe(err, false, "no thread is in a cgroup that matches \"%s\"", glob);
	if (!present.size)
		return error_remedy(err, -ENOENT,
				    "This file does not tell cgroups. Record with percept, where "
				    "/sys/fs/cgroup is mounted.");
	return error_remedy(err, -ENOENT, "Give a glob on a cgroup's path or name. There are: %s.",
			    present.data);
}

int cgroup_match(struct store *store, const struct focus *focus, const char *glob, bool *matched,
		 struct error *err)
{
	AUTO(cgroup_map) struct cgroup_map map = { 0 };
	int rc = cgroup_map_read(&map, store, focus, err)
			 ?: cgroup_map_add_threads(&map, store, err);
	AUTO(mem) bool *is_chosen = mem_new(map.cgroups.count + 1, sizeof(bool));
	bool is_found = false;

	if (rc == 0)
		rc = choose_cgroups(store, &map, glob, is_chosen, err);
	if (rc < 0)
		return rc;
	/* Threads outside the scope are searched only if nothing in the scope matches. */
	for (int anywhere = 0; anywhere <= 1 && !is_found; anywhere++) {
		for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++) {
			const struct focus_thread *thread = &focus->threads[utid];

			if ((thread->selected || (anywhere && thread->upid && !thread->is_self)) &&
			    was_in_chosen(&map, is_chosen, utid))
				is_found = matched[utid] = true;
		}
	}
	return is_found ? 0 : explain_no_match(store, focus, glob, err);
}
