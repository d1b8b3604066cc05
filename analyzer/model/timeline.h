/*
 * Collects the model's changes and passes them to a sink in chunks, in bounded memory.
 *
 * The model often learns the truth late: what ended a wait, or that a thread had left its CPU
 * unseen. Recent changes are corrected in place. For those that the sink has, and for a change that
 * belongs in the past, the sink gets a patch.
 */
#pragma once

#include <stddef.h>

#include "analyzer/model/change.h"
#include "common/base/compiler.h"

#define TIMELINE_CHUNK 8192
/* The more threads take turns, the longer their waits stay open, so the recent changes grow. */
#define TIMELINE_LEAST_RECENT (2 * (size_t)TIMELINE_CHUNK)
#define TIMELINE_MOST_RECENT (64 * (size_t)TIMELINE_CHUNK)

struct patch {
	uint64_t position; /* of a change: they are numbered from 0, and insertions do not count */
	/*
	 * False: `change` replaces that change. True: it goes before it, and several insertions at
	 * one position are ordered by ts and then by arrival.
	 */
	bool inserts;
	struct change change;
};

struct timeline_sink {
	/* TIMELINE_CHUNK changes, or fewer at a flush. The first has that `position`. */
	void (*chunk)(void *context, uint64_t position, const struct change *changes, size_t count);
	/* An insertion may come before the chunk that it belongs in. */
	void (*patch)(void *context, const struct patch *patch);
	void *context;
};

/* A sink that discards everything, for a caller that needs only the model's current state. */
struct timeline_sink timeline_no_sink(void);

/* A place between two changes, and a ts that a change inserted there may have. */
struct moment {
	int64_t ts;
	uint64_t position;
};

struct timeline {
	struct timeline_sink sink;
	uint64_t count;	  /* of all changes so far */
	uint64_t emitted; /* how many of them the sink has */
	struct change *recent;
	size_t room;	    /* for recent changes; 0 or a power of two */
	size_t near_misses; /* since the last chunk: patches that the most room would have spared */
};

/* A timeline with a sink and zeroes for the rest is empty. */
void timeline_cleanup(struct timeline *timeline);

void timeline_make_room(struct timeline *timeline);
/* Passes every change so far to the sink. */
void timeline_flush(struct timeline *timeline);
void timeline_insert(struct timeline *timeline, uint64_t position, const struct change *change);

static inline void timeline_add(struct timeline *timeline, const struct change *change)
{
	if (unlikely(timeline->count - timeline->emitted == timeline->room))
		timeline_make_room(timeline);
	timeline->recent[timeline->count++ & (timeline->room - 1)] = *change;
}

/* The change at that position, which may be edited; NULL once the sink has it. */
static inline struct change *timeline_find(struct timeline *timeline, uint64_t position)
{
	return position >= timeline->emitted ? &timeline->recent[position & (timeline->room - 1)]
					     : NULL;
}

static inline void timeline_replace(struct timeline *timeline, uint64_t position,
				    const struct change *change)
{
	struct change *recent = timeline_find(timeline, position);

	if (recent) {
		*recent = *change;
		return;
	}
	timeline->near_misses += timeline->count - position < TIMELINE_MOST_RECENT;
	timeline->sink.patch(timeline->sink.context,
			     &(struct patch){ .position = position, .change = *change });
}

static inline struct moment moment_later(struct moment a, struct moment b)
{
	return a.position > b.position || (a.position == b.position && a.ts > b.ts) ? a : b;
}
