/* Writes the focus into the tables through which SQL sees it. */
#include "analyzer/derive/tables/tables.h"
#include "analyzer/store/query.h"
#include "analyzer/store/rows.h"

static int finish(void *state UNUSED, struct store *store, const struct focus *focus,
		  struct error *err)
{
	AUTO(rows)
	struct rows *about = rows_new(store, "focus",
				      "recording_id, origin_ts, start_ts, end_ts, wall_start_ts, "
				      "wall_end_ts, wall_ns, usable_cpus");
	AUTO(rows) struct rows *threads = rows_new(store, "focus_thread", "utid");

	rows_integer(about, focus->recording_id);
	rows_integer(about, focus->origin_ts);
	rows_integer(about, focus->start_ts);
	rows_integer(about, focus->end_ts);
	rows_integer(about, focus->wall_start_ts);
	rows_integer(about, focus->wall_end_ts);
	rows_integer(about, focus_wall_ns(focus));
	rows_integer(about, cpulist_count(&focus->usable_cpus));
	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++)
		if (focus->threads[utid].selected)
			rows_integer(threads, utid);

	int rc = rows_finish(about, err);

	if (rc == 0)
		rc = rows_finish(threads, err);
	if (rc < 0)
		return rc;
	return query_run_for(
		store, focus->recording_id,
		"INSERT INTO focus_process SELECT DISTINCT upid FROM focus f, focus_thread "
		"JOIN thread t USING (utid) WHERE f.recording_id = :recording_id AND "
		"t.recording_id = :recording_id AND coalesce(t.start_ts <= f.end_ts, 1) "
		"AND coalesce(t.end_ts >= f.start_ts, 1)",
		err);
}

const struct derivation focus_derivation = {
	.name = "focus",
	.finish = finish,
};
