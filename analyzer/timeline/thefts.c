/*
 * A row of _theft_chunk is a run of thefts, each some varints: its end, less that of the one before
 * it in the chunk; its length; its thread; its CPU; and its thief, or for a timer the handler's
 * length and the slack.
 */
#include "analyzer/timeline/thefts.h"

#include "analyzer/store/query.h"
#include "analyzer/timeline/chunks.h"
#include "common/base/cursor.h"

#define CHUNK_BYTES 32768
#define MAX_THEFT_BYTES 64
#define MAX_TS (1ULL << 62)

const char *thief_kind_name(enum thief_kind kind)
{
	static const char *const names[THIEF_KINDS] = {
		"hardirq", "vector", "softirq", "loopback", "reclaim", "compaction", "steal",
	};

	return names[kind];
}

int thief_list_read(thief_list *out, struct store *store, int64_t recording_id, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open_for(
		store, recording_id,
		"SELECT kind, name FROM _thief WHERE recording_id = :recording_id ORDER BY id",
		&query, err);

	while (rc >= 0 && (rc = query_next(query, err)) > 0) {
		if ((uint64_t)query_integer(query, 0) >= THIEF_KINDS)
			return chunks_damaged(store, err);
		*ARRAY_PUSH(*out) = (struct thief){ (enum thief_kind)query_integer(query, 0),
						    mem_string(query_text(query, 1)) };
	}
	return rc;
}

void thief_list_cleanup(thief_list *thieves)
{
	ARRAY_EACH(thief, *thieves)
		free(thief->name);
	free(thieves->items);
}

struct theft_writer theft_writer_begin(struct store *store, int64_t recording_id,
				       enum theft_stream stream)
{
	return (struct theft_writer){
		.rows = rows_new(store, "_theft_chunk",
				 "recording_id, stream, start_ts, end_ts, data"),
		.recording_id = recording_id,
		.stream = stream,
		.start_ts = INT64_MAX,
	};
}

static void flush(struct theft_writer *writer)
{
	if (!writer->bytes.size)
		return;
	rows_integer(writer->rows, writer->recording_id);
	rows_integer(writer->rows, writer->stream);
	rows_integer(writer->rows, writer->start_ts);
	rows_integer(writer->rows, writer->end_ts);
	rows_blob(writer->rows, buffer_slice(&writer->bytes));
	buffer_truncate(&writer->bytes, 0);
	writer->start_ts = INT64_MAX;
	writer->end_ts = 0;
}

static inline char *put(char *at, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*at++ = (char)(value | 0x80);
	*at++ = (char)value;
	return at;
}

void theft_writer_add(struct theft_writer *writer, const struct theft *theft)
{
	char *start = buffer_reserve(&writer->bytes, MAX_THEFT_BYTES);
	char *at = put(start, theft->end_ts - writer->end_ts);

	at = put(put(put(at, theft->dur), theft->utid), theft->cpu);
	at = writer->stream == THEFTS_BY_TIMERS ? put(put(at, theft->handler_ns), theft->slack_ns)
						: put(at, theft->thief);
	buffer_commit(&writer->bytes, at - start);
	writer->start_ts = MIN(writer->start_ts, theft->end_ts - theft->dur);
	writer->end_ts = theft->end_ts;
	if (writer->bytes.size >= CHUNK_BYTES)
		flush(writer);
}

int theft_writer_finish(struct theft_writer *writer, struct error *err)
{
	flush(writer);
	return rows_finish(writer->rows, err);
}

void theft_writer_cleanup(struct theft_writer *writer)
{
	rows_free(writer->rows);
	buffer_cleanup(&writer->bytes);
}

/* A value from `limit` up makes the chunk a damaged one. */
static inline int64_t get(struct cursor *in, uint64_t limit)
{
	uint64_t value = cursor_varint(in);

	in->overrun |= value >= limit;
	return in->overrun ? 0 : (int64_t)value;
}

static void unpack(struct cursor *in, const struct window *window, enum theft_stream stream,
		   struct theft *theft)
{
	theft->end_ts += get(in, MAX_TS + 1 - theft->end_ts);
	theft->dur = get(in, theft->end_ts + 1);
	theft->utid = get(in, window->utid_limit);
	theft->cpu = get(in, window->cpu_limit);
	if (stream == THEFTS_BY_TIMERS) {
		theft->handler_ns = get(in, theft->dur + 1);
		theft->slack_ns = get(in, theft->dur + 1);
	} else {
		theft->thief = get(in, UINT32_MAX);
	}
}

int thefts_read(struct store *store, struct window window, enum theft_stream stream,
		void (*take)(void *state, const struct theft *theft), void *state,
		struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open_for(store, window.recording_id,
				"SELECT data FROM _theft_chunk WHERE recording_id = :recording_id "
				"AND stream = :stream AND end_ts >= :from AND start_ts <= :to "
				"ORDER BY rowid",
				&query, err);

	if (rc < 0)
		return rc;
	query_bind_integer(query, ":stream", stream);
	query_bind_integer(query, ":from", window.start_ts);
	query_bind_integer(query, ":to", window.end_ts);
	while ((rc = query_next(query, err)) > 0) {
		struct cursor in = cursor_of(query_bytes(query, 0), false);
		struct theft theft = { 0 };

		while (in.left) {
			unpack(&in, &window, stream, &theft);
			if (in.overrun)
				return chunks_damaged(store, err);
			if (theft.end_ts >= window.start_ts &&
			    theft.end_ts - theft.dur <= window.end_ts)
				take(state, &theft);
		}
	}
	return rc;
}
