/* A recording's timeline in the tables _chunk and _patch. */
#pragma once

#include "analyzer/store/codec.h"
#include "analyzer/store/focus.h"

struct chunk_writer;

struct chunk_writer *chunk_writer_new(struct store *store, int64_t recording_id);
void chunk_writer_free(struct chunk_writer *writer);
DEFINE_AUTO(chunk_writer)
struct timeline_sink chunk_writer_sink(struct chunk_writer *writer);
/* Writes what is left, and reports any failure since the start. */
int chunk_writer_finish(struct chunk_writer *writer, struct error *err);

struct chunk_reader {
	struct store *store;
	struct codec_limits limits;
	struct query *chunk, *patches;
	struct buffer bytes;
	change_list changes;
};

int chunk_reader_open(struct chunk_reader *reader, struct store *store, const struct focus *focus,
		      struct error *err);
/* Accepts a zeroed one. */
void chunk_reader_cleanup(struct chunk_reader *reader);
/* 1: reader->changes holds that chunk, patched. 0: there is no such chunk. */
int chunk_reader_read(struct chunk_reader *reader, int64_t number, struct error *err);
int chunk_reader_damaged(const struct chunk_reader *reader, struct error *err);
