#include "analyzer/timeline/rewind.h"

#include "analyzer/store/query.h"
#include "analyzer/timeline/chunks.h"

struct rewind {
	struct chunk_reader reader;
	int64_t next_chunk;
};

static int find_last_chunk(struct store *store, int64_t recording_id, int64_t ts, int64_t *out,
			   struct error *err)
{
	AUTO(query) struct query *query = NULL;
	/* An insertion can be earlier than the first change of its chunk: begin one chunk later. */
	int rc = query_open_for(store, recording_id,
				"SELECT min(count(*) - 1, sum(ts <= :ts)) FROM _chunk "
				"WHERE recording_id = :recording_id",
				&query, err);

	if (rc < 0)
		return rc;
	query_bind_integer(query, ":ts", ts);
	rc = query_next(query, err);
	if (rc > 0)
		*out = query_integer(query, 0);
	return MIN(rc, 0);
}

int rewind_open(struct store *store, struct window window, int64_t ts, struct rewind **out,
		struct error *err)
{
	AUTO(rewind) struct rewind *rewind = mem_new(1, sizeof(*rewind));
	int rc = find_last_chunk(store, window.recording_id, ts, &rewind->next_chunk, err);

	if (rc == 0)
		rc = chunk_reader_open(&rewind->reader, store, &window, err);
	if (rc == 0)
		*out = MOVE(rewind);
	return rc;
}

void rewind_free(struct rewind *rewind)
{
	if (rewind)
		chunk_reader_cleanup(&rewind->reader);
	free(rewind);
}

int rewind_next(struct rewind *rewind, const struct change **changes, struct error *err)
{
	int rc = chunk_reader_read(&rewind->reader, rewind->next_chunk--, err);

	*changes = rewind->reader.changes.items;
	return rc <= 0 ? rc : (int)rewind->reader.changes.count;
}
