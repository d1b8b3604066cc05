/*
 * The ELF files that may contain a caller of a traced function. A file gets its number, and its
 * symbols go into the recording, when it is first needed.
 */
#pragma once

#include "collector/probes/binary.h"
#include "collector/probes/map_watch.h"
#include "common/tracefile/probe_note.h"

#define NO_OBJECT (-1)

struct probe_note_sink {
	void (*add)(void *context, const struct probe_note *note);
	void *context;
};

struct objects;

struct objects *objects_new(struct probe_note_sink sink);
void objects_free(struct objects *objects);
DEFINE_AUTO(objects)

/* The number of a binary that is about to be probed, or NO_OBJECT when there are too many. */
int objects_add_probed(struct objects *objects, const struct binary *binary);
bool objects_is_probed(const struct objects *objects, const struct code_map *map);

/* The number of the file behind `map`, and its bias there. NO_OBJECT if it cannot be read. */
int objects_resolve(struct objects *objects, const struct code_map *map, uint64_t *bias);
