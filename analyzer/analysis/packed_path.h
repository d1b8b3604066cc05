/*
 * The critical path's steps in the table _path_chunk, packed as the timeline's changes are. A step
 * is a change that has only its ts, utid, state and source, and lasts until the next.
 */
#pragma once

#include "analyzer/derive/focus.h"
#include "analyzer/store/query.h"
#include "analyzer/timeline/codec.h"

struct path_packer;

struct path_packer *path_packer_new(struct store *store, const struct focus *focus);
void path_packer_free(struct path_packer *packer);
/* These two take what a struct path_sink is given. */
void path_packer_add(struct path_packer *packer, const struct change *stretch, int64_t ts,
		     int64_t dur);
void path_packer_correct(struct path_packer *packer, int64_t step, enum state exact);
int path_packer_finish(struct path_packer *packer, struct error *err);

struct path_reader {
	struct change
		step; /* the last that was read; if its thread is not known, nor is its state */
	int64_t dur;

	struct store *store;
	struct codec_limits limits;
	struct query *chunks;
	change_list changes;
	size_t at;
};

/* It reads in time order, at least the steps that begin in that range. `reader` is zeroed. */
int path_reader_open(struct path_reader *reader, struct store *store, const struct focus *focus,
		     int64_t from_ts, int64_t to_ts, struct error *err);
/* Leaves it zeroed. */
void path_reader_cleanup(struct path_reader *reader);
/* 1: there is a step. 0: no more. Negative: see err. */
int path_reader_next(struct path_reader *reader, struct error *err);
