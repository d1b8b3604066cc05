#include "analyzer/export/task_names.h"

#include "analyzer/store/query.h"
#include "common/base/mem.h"

int task_names_read(struct task_names *names, struct store *store, struct error *err)
{
	const struct focus *focus = focus_of(store);
	AUTO(query) struct query *query = NULL;
	int rc = query_open_for(store, focus->recording_id,
				"SELECT utid, tid, coalesce(pid, tid), t.name FROM thread t JOIN "
				"process USING (upid) "
				"WHERE t.recording_id = :recording_id",
				&query, err);

	names->count = focus->utid_limit;
	names->tasks = mem_new(names->count, sizeof(*names->tasks));
	names->tasks[0].name = mem_string("swapper");
	while (rc >= 0 && (rc = query_next(query, err)) > 0) {
		uint64_t utid = query_integer(query, 0);

		if (utid && utid < names->count)
			names->tasks[utid] = (struct task_name){ (int32_t)query_integer(query, 1),
								 (int32_t)query_integer(query, 2),
								 mem_string(query_text(query, 3)) };
	}
	return rc;
}

void task_names_cleanup(struct task_names *names)
{
	for (uint32_t utid = 0; utid < names->count; utid++)
		free(names->tasks[utid].name);
	free(names->tasks);
}

/* The last step of splitmix64. */
uint64_t mix_bits(uint64_t value)
{
	value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9ULL;
	value = (value ^ value >> 27) * 0x94d049bb133111ebULL;
	return value ^ value >> 31;
}

int recording_key(struct store *store, int64_t recording_id, uint64_t *key, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open_for(
		store, recording_id,
		"SELECT json_array(hostname, kernel, start_ts, end_ts, start_unix_ns, command, "
		"(SELECT count(*) FROM thread WHERE recording_id = :recording_id)) "
		"FROM recording WHERE recording_id = :recording_id",
		&query, err);

	if (rc == 0)
		rc = query_next(query, err);
	*key = 0;
	for (const char *at = rc > 0 ? query_text(query, 0) : ""; *at; at++)
		*key = mix_bits(*key + (unsigned char)*at);
	return MIN(rc, 0);
}
