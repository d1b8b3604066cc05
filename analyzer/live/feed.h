/* Turns the pieces of a recording in progress into events, as a file's reader would. */
#pragma once

#include "analyzer/ingest/event.h"
#include "common/tracefile/piece.h"

struct feed;

struct feed *feed_new(void);
void feed_free(struct feed *feed);
DEFINE_AUTO(feed)

/* From any thread, with the feed as `context`. Past a limit pages are dropped, and read as lost. */
void feed_put(void *context, const struct piece *piece);
/* Readable when a checkpoint has been put since the last feed_refill(). */
int feed_descriptor(const struct feed *feed);

/* Call it once, before the first feed_refill(). */
void feed_set_layout(struct feed *feed, const struct tracefile_header *header);
/* Takes in what has been put. *until_ts is the time before which no event is still to come. */
int feed_refill(struct feed *feed, int64_t *until_ts, struct error *err);
/* As merge_next(). */
int feed_next(struct feed *feed, int64_t until_ts, const struct event **out, struct error *err);
