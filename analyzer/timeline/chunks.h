/* A recording's timeline in the tables _chunk and _patch. */
#pragma once

#include "analyzer/store/store.h"
#include "analyzer/timeline/codec.h"
#include "analyzer/timeline/window.h"

struct chunk_writer;

struct chunk_writer *chunk_writer_new(struct store *store, int64_t recording_id);
void chunk_writer_free(struct chunk_writer *writer);
DEFINE_AUTO(chunk_writer)
struct timeline_sink chunk_writer_sink(struct chunk_writer *writer);
/* Writes what is left, and reports any failure since the start. */
int chunk_writer_finish(struct chunk_writer *writer, struct error *err);

/* A chunk and its patches, as they are stored. Past the last chunk, `exists` is false. */
struct packed_chunk {
	bool exists;
	struct buffer changes, patches;
};

void packed_chunk_cleanup(struct packed_chunk *chunk);
struct codec_limits chunk_limits(const struct window *window);
/* Replaces `out` with the chunk's changes, patched. False if it is damaged. */
bool chunk_unpack(const struct packed_chunk *chunk, const struct window *window, change_list *out);
/* Sets and returns the error for a damaged timeline. */
int chunks_damaged(const struct store *store, struct error *err);

/* A thread that inserts rows keeps the store locked most of the time, so each turn has to count. */
#define CHUNKS_AT_ONCE 32

struct chunk_reader {
	struct store *store;
	struct window window;
	struct query *chunks, *patches;
	struct packed_chunk held[CHUNKS_AT_ONCE];
	size_t count;
	int64_t first; /* of their numbers */
	change_list changes;
};

int chunk_reader_open(struct chunk_reader *reader, struct store *store, const struct window *window,
		      struct error *err);
/* The reader may be zeroed, and never opened. */
void chunk_reader_cleanup(struct chunk_reader *reader);
/* Reads a chunk and its patches, without unpacking them. *out is valid until the next call. */
int chunk_reader_fetch(struct chunk_reader *reader, int64_t number, const struct packed_chunk **out,
		       struct error *err);
/* Fetches and unpacks. 1: reader->changes holds that chunk. 0: there is no such chunk. */
int chunk_reader_read(struct chunk_reader *reader, int64_t number, struct error *err);
