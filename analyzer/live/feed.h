/* Turns the pieces of a recording in progress into events, as a file's reader would. */
#pragma once

#include "analyzer/ingest/event.h"
#include "common/tracefile/piece.h"

struct feed;

struct feed *feed_new(void);
void feed_free(struct feed *feed);
DEFINE_AUTO(feed)

/*
 * Copies a piece into the feed, which is `context`. Any thread may call it. If the backlog is over
 * 64 MB the piece's pages are dropped, and the reader gets EVENT_LOST in their place.
 */
void feed_put(void *context, const struct piece *piece);
/* This descriptor is readable when a checkpoint has been put since the last feed_refill(). */
int feed_descriptor(const struct feed *feed);

/* Call it once, before the first feed_refill(). */
void feed_set_layout(struct feed *feed, const struct tracefile_header *header);
/* Makes the pieces put so far readable. Every event before *until_ts has then arrived. */
int feed_refill(struct feed *feed, int64_t *until_ts, struct error *err);
/* 1: *out is valid until the next call. 0: there is no more up to `until_ts`. Negative: see err. */
int feed_next(struct feed *feed, int64_t until_ts, const struct event **out, struct error *err);
