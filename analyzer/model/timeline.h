/*
 * Collects the model's changes and hands them on in chunks, in bounded memory.
 *
 * The model often learns the truth late: what ended a wait, or that a thread had left its CPU
 * unseen. Recent changes are mended in place. For those already handed on, and for a change that
 * belongs in the past, the sink gets a patch.
 */
#pragma once

#include <stddef.h>

#include "analyzer/model/change.h"
#include "common/base/compiler.h"

#define TIMELINE_CHUNK 8192
#define TIMELINE_RECENT (2 * (size_t)TIMELINE_CHUNK)

struct patch {
	uint64_t position; /* of a change: they are numbered from 0, and insertions do not count */
	/* It goes before that change, in order of ts and then of arrival. Else it replaces it. */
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

/* For a model whose present state is all that is wanted. */
struct timeline_sink timeline_no_sink(void);

/* A place between two changes, and a time that is in order there. */
struct moment {
	int64_t ts;
	uint64_t position;
};

struct timeline {
	struct timeline_sink sink;
	uint64_t count;	 /* of all changes */
	uint64_t sealed; /* of those handed on */
	struct change recent[TIMELINE_RECENT];
};

/* Hands on the oldest changes, up to the end of their chunk. */
void timeline_seal(struct timeline *timeline);
/* Hands on every change so far. */
void timeline_flush(struct timeline *timeline);
void timeline_insert(struct timeline *timeline, uint64_t position, const struct change *change);

static inline void timeline_add(struct timeline *timeline, const struct change *change)
{
	if (unlikely(timeline->count - timeline->sealed == TIMELINE_RECENT))
		timeline_seal(timeline);
	timeline->recent[timeline->count++ % TIMELINE_RECENT] = *change;
}

/* The change itself, to mend; NULL once it has been handed on. */
static inline struct change *timeline_find(struct timeline *timeline, uint64_t position)
{
	return position >= timeline->sealed ? &timeline->recent[position % TIMELINE_RECENT] : NULL;
}

static inline void timeline_replace(struct timeline *timeline, uint64_t position,
				    const struct change *change)
{
	struct change *recent = timeline_find(timeline, position);

	if (recent)
		*recent = *change;
	else
		timeline->sink.patch(timeline->sink.context,
				     &(struct patch){ .position = position, .change = *change });
}

static inline struct moment moment_later(struct moment a, struct moment b)
{
	return a.position > b.position || (a.position == b.position && a.ts > b.ts) ? a : b;
}
