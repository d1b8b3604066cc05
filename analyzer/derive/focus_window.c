/* Turns --from and --to into a window of time. */
#include "analyzer/derive/internal.h"
#include "analyzer/store/query.h"
#include "common/base/embedded.h"
#include "common/base/units.h"

/* The time of all CPUs, or of all threads, may add up to 146 years, so that totals fit 64 bits. */
#define MAX_TOTAL_NS 0x1p62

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

/*
 * Reads `text` as a mark's text, or else as a time since the start. Of several marks with that text
 * it takes the first one after `earliest`, or the very first if none is later.
 */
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
	query_list(store, focus->recording_id,
		   "SELECT DISTINCT text FROM marker WHERE recording_id = :recording_id AND "
		   "kind = 'user' LIMIT 12",
		   &marks);
	error_describe(err, true, "%s \"%s\" is neither a time nor a mark", option, text);
	return error_remedy(
		err, -EINVAL, "Give a time since the start, such as 1.5s or 200ms. %s%s.",
		marks.size ? "The marks are: " : "The recording has no marks", buffer_text(&marks));
}

int focus_set_window(struct store *store, struct focus *focus, const struct focus_request *request,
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
	return check_length(store, focus, err);
}
