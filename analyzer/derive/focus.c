#include "analyzer/derive/focus.h"

#include "analyzer/store/internal.h"
#include "analyzer/store/query.h"
#include "analyzer/timeline/keyframes.h"
#include "common/base/embedded.h"
#include "common/base/units.h"

/* Far above real use: the limits of a stranger's database size our arrays. */
#define MAX_IDS (1 << 26)
#define LATEST_TS (1LL << 62)
/* Of all CPUs, or all threads, in the window: 146 years. Totals stay within 64 bits. */
#define MAX_TOTAL_NS 0x1p62

void focuses_free(struct store *store)
{
	ARRAY_EACH(focus, store->focuses)
		free(focus->threads);
	free(store->focuses.items);
}

const struct focus *store_focus(const struct store *store)
{
	return store->focuses.items;
}

/* Appends the first value of each row, with commas between. */
static void list_values(struct store *store, int64_t recording_id, const char *sql,
			struct buffer *out)
{
	AUTO(query) struct query *query = NULL;
	struct error ignored;

	if (query_open_for(store, recording_id, sql, &query, &ignored) < 0)
		return;
	while (query_next(query, &ignored) > 0)
		buffer_printf(out, "%s%.60s", out->size ? ", " : "", query_text(query, 0));
}

/* A mark's text, at or after `earliest` if there is such a one, or a time since the start. */
static int resolve_time(struct store *store, const struct focus *focus, const char *option,
			const char *text, int64_t earliest, int64_t *ts, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	AUTO(buffer) struct buffer marks = { 0 };
	int64_t offset;
	int rc = query_open_for(store, focus->recording_id,
				"SELECT ts FROM marker WHERE recording_id = :recording_id AND "
				"kind = 'user' AND text = :text ORDER BY ts <= :ts, ts",
				&query, err);

	if (rc < 0)
		return rc;
	query_bind_text(query, ":text", text);
	query_bind_integer(query, ":ts", earliest);
	rc = query_next(query, err);
	if (rc) {
		*ts = rc > 0 ? MIN(MAX(query_integer(query, 0), focus->origin_ts), LATEST_TS) : 0;
		return MIN(rc, 0);
	}
	if (units_parse_duration(text, &offset)) {
		*ts = focus->origin_ts + MIN(offset, LATEST_TS - 1);
		return 0;
	}
	list_values(store, focus->recording_id,
		    "SELECT DISTINCT text FROM marker WHERE recording_id = :recording_id AND "
		    "kind = 'user' LIMIT 12",
		    &marks);
	error_describe(err, true, "%s \"%s\" is neither a time nor a mark", option, text);
	return error_remedy(
		err, -EINVAL, "Give a time since the start, such as 1.5s or 200ms. %s%s.",
		marks.size ? "The marks are: " : "The recording has no marks", buffer_text(&marks));
}

static int set_window(struct store *store, struct focus *focus, const struct focus_request *request,
		      struct error *err)
{
	int64_t from = focus->origin_ts, to = focus->last_ts;
	int rc = 0;

	if (request->from)
		rc = resolve_time(store, focus, "--from", request->from, -1, &from, err);
	if (request->to && rc == 0)
		rc = resolve_time(store, focus, "--to", request->to, from, &to, err);
	if (rc < 0)
		return rc;
	focus->has_window = request->from || request->to;
	if (focus->has_window && (from >= focus->last_ts || from >= to)) {
		if (from >= focus->last_ts)
			error_describe(err, false, "the window begins at %s, outside the recording",
				       units_duration(from - focus->origin_ts).text);
		else
			error_describe(err, true, "the window is empty: it is from %s to %s",
				       units_duration(from - focus->origin_ts).text,
				       units_duration(to - focus->origin_ts).text);
		return error_remedy(err, -ERANGE, "The recording runs from 0 to %s.",
				    units_duration(focus->last_ts - focus->origin_ts).text);
	}
	focus->start_ts = from;
	focus->end_ts = MIN(to, focus->last_ts);
	focus->wall_start_ts = MAX(focus->wall_start_ts, focus->start_ts);
	focus->wall_end_ts = MIN(focus->wall_end_ts, focus->end_ts);
	if (focus->wall_start_ts >= focus->wall_end_ts) {
		focus->wall_start_ts = focus->start_ts;
		focus->wall_end_ts = focus->end_ts;
	}
	return 0;
}

static int read_threads(struct store *store, struct focus *focus, struct error *err)
{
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

static int check_length(struct store *store, const struct focus *focus, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	double length_ns = (double)(focus->end_ts - focus->start_ts);
	int rc = query_open_for(store, focus->recording_id,
				embedded_text("schema/queries/thread_time.sql"), &query, err);

	if (rc < 0)
		return rc;
	query_bind_integer(query, ":from", focus->start_ts);
	query_bind_integer(query, ":to", focus->end_ts);
	rc = query_next(query, err);
	if (rc < 0)
		return rc;
	if (MAX(length_ns * focus->cpu_limit, query_real(query, 0)) <= MAX_TOTAL_NS)
		return 0;
	error_describe(err, false,
		       "the recording covers %.1f days, so its CPUs' or threads' times add up to "
		       "more than 146 years, the limit",
		       length_ns / NS_PER_S / (24 * 60 * 60));
	return error_remedy(err, -EFBIG,
			    "Check its timestamps, or report on a part with --from and --to.");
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
			       store->path, MAX_IDS);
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
	};
	return 0;
}

static int add_focus(struct store *store, const struct query *row,
		     const struct focus_request *request, struct error *err)
{
	struct focus *focus = ARRAY_PUSH(store->focuses);
	int rc = read_recording(store, row, focus, err);

	focus->has_all = request->all;
	if (rc == 0)
		rc = set_window(store, focus, request, err);
	if (rc == 0)
		rc = check_length(store, focus, err);
	if (rc == 0)
		rc = read_threads(store, focus, err);
	if (rc == 0)
		rc = read_usable_cpus(store, focus, err);
	if (rc == 0 && request->selector_count)
		rc = select_threads(store, focus, request, err);
	return rc;
}

static int refuse_choice(struct store *store, const char *chosen, int64_t matches,
			 struct error *err)
{
	AUTO(buffer) struct buffer choices = { 0 };

	list_values(store, 0,
		    "SELECT recording_id || ' (' || coalesce(hostname || ', ', '') || file || ')' "
		    "FROM recording LIMIT 12",
		    &choices);
	if (!choices.size) {
		error_describe(err, false, "%s holds no recording", store->path);
		return error_remedy(err, -ENOENT, "Make it again with `percept load`.");
	}
	if (!matches)
		error_describe(err, false, "there is no recording \"%s\"", chosen);
	else if (chosen)
		error_describe(err, true, "%lld recordings are from %s", (long long)matches,
			       chosen);
	else
		error_describe(err, true, "%s holds %lld recordings", store->path,
			       (long long)matches);
	return error_remedy(err, -ENOENT, "Choose one with --recording: %s.",
			    buffer_text(&choices));
}

/* A window costs its own length once the timeline has keyframes; the first one pays for them. */
static void ensure_keyframes(struct store *store, const struct focus *focus)
{
	AUTO(mem)
	char *sql = mem_printf("SELECT 1 FROM _keyframe WHERE recording_id = %lld",
			       (long long)focus->recording_id);
	const char *file = sqlite3_db_filename(store->db, "main");
	struct error ignored;
	int64_t has_some;

	if (!file || !*file || query_number(store, sql, &has_some, &ignored) < 0 || has_some ||
	    !store_begin_keeping(store))
		return;
	if (keyframes_write(store, focus, &ignored) < 0 || store_run(store, "COMMIT", &ignored) < 0)
		store_run(store, "ROLLBACK", &ignored);
}

void store_index_timeline(struct store *store)
{
	ARRAY_EACH(focus, store->focuses)
		ensure_keyframes(store, focus);
}

int store_set_focus(struct store *store, const struct focus_request *request, bool one_recording,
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
		return refuse_choice(store, request->recording, matches, err);
	while (rc == 0 && (rc = query_next(query, err)) > 0)
		rc = add_focus(store, query, request, err);
	store->is_default_focus = matches == recordings && !request->from && !request->to &&
				  !request->selector_count && !request->all;
	if (rc == 0 && request->from)
		store_index_timeline(store);
	return rc;
}
