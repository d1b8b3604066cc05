#include "analyzer/derive/focus.h"

#include "analyzer/derive/internal.h"
#include "analyzer/store/query.h"
#include "analyzer/timeline/kept_chunks.h"
#include "analyzer/timeline/keyframes.h"
#include "common/base/embedded.h"

/* Arrays are sized from the database's id limits, so an untrusted file's limits need a bound. */
#define MAX_IDS (1 << 26)
#define LEAST_CACHE_KB 2000
#define MOST_CACHE_KB (24 << 10)

const struct focus *focus_at(const struct store *store, size_t index)
{
	const struct deriver *deriver = deriver_of(store);

	return index < deriver->focuses.count ? &deriver->focuses.items[index] : NULL;
}

const struct focus *focus_of(const struct store *store)
{
	return focus_at(store, 0);
}

int focus_require_wakers(const struct focus *focus, const char *what, struct error *err)
{
	if (!focus->lacks_wakers)
		return 0;
	error_describe(err, false, "%s needs wakers, and this recording has none", what);
	return error_remedy(err, -ENODATA, "Record again with sudo percept run.");
}

/* A report reads a build's processes a dozen times, so SQLite's cache should hold them. */
static int make_room_for_processes(struct store *store, const struct focus *focus,
				   struct error *err)
{
	uint32_t kb = LEAST_CACHE_KB + focus->upid_limit / 2;
	AUTO(mem) char *sql = mem_printf("PRAGMA cache_size = -%u", kb);

	/* A cache that holds only a part is of no use to a scan. */
	return kb > MOST_CACHE_KB ? 0 : store_run(store, sql, err);
}

static int read_threads(struct store *store, struct focus *focus, struct error *err)
{
	STORE_LOCKED(store);
	AUTO(query) struct query *query = NULL;
	int rc = query_open_for(store, focus->recording_id,
				"SELECT utid, upid, t.in_scope, is_self FROM thread t JOIN process "
				"USING (upid) WHERE t.recording_id = :recording_id",
				&query, err);

	focus->threads = mem_new(focus->utid_limit, sizeof(*focus->threads));
	while (rc >= 0 && (rc = query_next(query, err)) > 0) {
		int64_t utid = query_integer(query, 0), upid = query_integer(query, 1);

		if (utid >= focus->first_utid && utid < focus->utid_limit && upid > 0 &&
		    upid < focus->upid_limit)
			focus->threads[utid] =
				(struct focus_thread){ upid,
						       query_integer(query, 2) || focus->has_all,
						       query_integer(query, 3) };
	}
	return rc;
}

static int read_usable_cpus(struct store *store, struct focus *focus, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open_for(store, focus->recording_id,
				"SELECT cpu, usable FROM cpu WHERE recording_id = :recording_id",
				&query, err);

	while (rc >= 0 && (rc = query_next(query, err)) > 0)
		if ((uint64_t)query_integer(query, 0) < focus->cpu_limit &&
		    (query_integer(query, 1) || focus->has_all))
			cpulist_add(&focus->usable_cpus, query_integer(query, 0));
	return rc;
}

static int select_threads(struct store *store, struct focus *focus,
			  const struct focus_request *request, struct error *err)
{
	AUTO(mem) bool *matched = mem_new(focus->utid_limit, sizeof(bool));

	for (size_t i = 0; i < request->selector_count; i++) {
		int rc = focus_match(store, focus, request->selectors[i], true, matched, err);

		if (rc < 0)
			return rc;
	}
	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++)
		focus->threads[utid].selected = matched[utid];
	focus->has_selection = true;
	return 0;
}

static int read_recording(struct store *store, const struct query *row, struct focus *focus,
			  struct error *err)
{
	int64_t start = query_integer(row, 1), end = query_integer(row, 2);
	int64_t base = query_integer(row, 6), utids = query_integer(row, 7);
	int64_t upids = query_integer(row, 8), cpus = query_integer(row, 9);

	if (start < 0 || end < start || end > LATEST_TS || base < 0 || utids <= base ||
	    utids > MAX_IDS || upids < 1 || upids > MAX_IDS || cpus < 0 || cpus > MAX_CPUS) {
		error_describe(err, false, "%s is damaged, or has more than %d threads",
			       store_path(store), MAX_IDS);
		return error_remedy(err, -EBADMSG, "Remove it, and load the recording again.");
	}
	*focus = (struct focus){
		.recording_id = query_integer(row, 0),
		.origin_ts = start,
		.last_ts = end,
		.command_upid = (uint64_t)query_integer(row, 3) < (uint64_t)upids
					? query_integer(row, 3)
					: 0,
		.wall_start_ts = query_integer(row, 4),
		.wall_end_ts = query_integer(row, 5),
		.first_utid = base + 1,
		.utid_limit = utids,
		.upid_limit = upids,
		.cpu_limit = cpus,
		.lacks_wakers = query_integer(row, 10),
		.lacks_modes = query_integer(row, 11),
	};
	return 0;
}

static int add_focus(struct store *store, const struct query *row,
		     const struct focus_request *request, struct error *err)
{
	struct focus *focus = ARRAY_PUSH(deriver_of(store)->focuses);
	int rc = read_recording(store, row, focus, err);

	focus->has_all = request->all;
	if (rc == 0)
		rc = kept_chunks_new(store, focus->recording_id, &focus->kept, err);
	if (rc == 0)
		rc = focus_set_window(store, focus, request, err);
	if (rc == 0)
		rc = make_room_for_processes(store, focus, err) ?: read_threads(store, focus, err);
	if (rc == 0)
		rc = read_usable_cpus(store, focus, err);
	if (rc == 0 && request->selector_count)
		rc = select_threads(store, focus, request, err);
	return rc;
}

static int explain_bad_choice(struct store *store, const char *chosen, int64_t matches,
			      struct error *err)
{
	AUTO(buffer) struct buffer choices = { 0 };

	query_list(store, 0,
		   "SELECT recording_id || ' (' || coalesce(hostname || ', ', '') || file || ')' "
		   "FROM recording LIMIT 12",
		   &choices);
	if (!choices.size) {
		error_describe(err, false, "%s holds no recording", store_path(store));
		return error_remedy(err, -ENOENT, "Make it again with `percept load`.");
	}
	if (!matches)
		error_describe(err, false, "there is no recording \"%s\"", chosen);
	else if (chosen)
		error_describe(err, true, "%lld recordings are from %s", (long long)matches,
			       chosen);
	else
		error_describe(err, true, "%s holds %lld recordings", store_path(store),
			       (long long)matches);
	return error_remedy(err, -ENOENT, "Choose one with --recording: %s.",
			    buffer_text(&choices));
}

void focus_index_timeline(struct store *store)
{
	ARRAY_EACH(focus, deriver_of(store)->focuses) {
		struct window window = focus_window(focus);

		keyframes_ensure(store, &window);
	}
}

int focus_set(struct store *store, const struct focus_request *request, bool one_recording,
	      struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int64_t recordings = 0;
	int rc = query_number(store, "SELECT count(*) FROM recording", &recordings, err);

	if (rc == 0)
		rc = query_open(store, embedded_text("schema/queries/focus.sql"), &query, err);
	if (rc < 0)
		return rc;
	query_bind_text(query, ":recording", request->recording);

	int64_t matches = 0;

	while ((rc = query_next(query, err)) > 0)
		matches++;
	if (rc == 0 && (!matches || (one_recording && matches > 1)))
		return explain_bad_choice(store, request->recording, matches, err);
	while (rc == 0 && (rc = query_next(query, err)) > 0)
		rc = add_focus(store, query, request, err);
	deriver_of(store)->is_default_focus = matches == recordings && !request->from &&
					      !request->to && !request->selector_count &&
					      !request->all;
	if (rc == 0 && request->from)
		focus_index_timeline(store);
	return rc < 0 ? rc : deriver_read_filled(deriver_of(store), err);
}
