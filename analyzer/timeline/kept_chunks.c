#include "analyzer/timeline/kept_chunks.h"

#include <stdatomic.h>

#include "analyzer/store/query.h"

#define MOST_CHUNKS 256
#define MOST_BYTES ((size_t)6 << 20)

struct kept_chunks {
	size_t bytes;
	atomic_bool is_kept[MOST_CHUNKS];
	struct packed_chunk chunks[MOST_CHUNKS];
};

int kept_chunks_new(struct store *store, int64_t recording_id, struct kept_chunks **out,
		    struct error *err)
{
	AUTO(mem)
	char *sql = mem_printf("SELECT 1 FROM _chunk WHERE recording_id = %lld AND number = %d",
			       (long long)recording_id, MOST_CHUNKS);
	int64_t is_long = 0;
	int rc = query_number(store, sql, &is_long, err);

	*out = rc < 0 || is_long ? NULL : mem_new(1, sizeof(**out));
	return rc;
}

void kept_chunks_free(struct kept_chunks *kept)
{
	for (size_t i = 0; kept && i < MOST_CHUNKS; i++)
		packed_chunk_cleanup(&kept->chunks[i]);
	free(kept);
}

const struct packed_chunk *kept_chunks_find(struct kept_chunks *kept, int64_t number)
{
	return kept && (uint64_t)number < MOST_CHUNKS && kept->is_kept[number]
		       ? &kept->chunks[number]
		       : NULL;
}

void kept_chunks_offer(struct kept_chunks *kept, int64_t number, struct packed_chunk *chunk)
{
	size_t bytes = chunk->changes.capacity + chunk->patches.capacity;

	if (!kept || !chunk->exists || (uint64_t)number >= MOST_CHUNKS || kept->is_kept[number] ||
	    kept->bytes + bytes > MOST_BYTES)
		return;
	kept->bytes += bytes;
	kept->chunks[number] = *chunk;
	kept->is_kept[number] = true;
	*chunk = (struct packed_chunk){ 0 };
}
