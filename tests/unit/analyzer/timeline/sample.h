/* A random timeline in a database, with the list of changes that it was written from. */
#pragma once

#include "analyzer/timeline/codec.h"
#include "analyzer/timeline/walk.h"
#include "tests/unit/analyzer/store/scratch.h"

/* So many of the last threads seldom change once they live, and the very last never does. */
#define SAMPLE_QUIET_THREADS 20

struct sample {
	struct scratch scratch;
	struct store *store;
	struct window window; /* the whole of it */
	change_list changes;
};

/* About `count` changes. Some are stored as patches, and insertions fall on the chunks' edges. */
struct sample sample_make(uint64_t seed, size_t count);
void sample_cleanup(struct sample *sample);
/* A window of at least one nanosecond. */
struct window sample_window(const struct sample *sample, uint64_t *seed);

typedef ARRAY(struct step) step_list;

/* The caller frees the list. */
step_list sample_walk(const struct sample *sample, struct window window);

bool changes_are_equal(const struct change *a, const struct change *b, size_t count);
