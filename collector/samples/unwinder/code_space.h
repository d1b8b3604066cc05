/* The code in one process's memory: its maps, and the names of what it has compiled itself. */
#pragma once

#include "collector/samples/unwinder/modules.h"
#include "common/symbols/jit_map.h"

struct code_mapping {
	uint64_t start, end, offset;
	struct mapped_file *file; /* or NULL */
};

struct code_space {
	int32_t pid;
	ARRAY(struct code_mapping) mappings; /* by address */
	int jit_fd;			     /* or -1 */
	struct jit_map jit;
	uint64_t jit_batch; /* in which that was last read */
	/* Sampled JIT code that had no name yet. The JVM gives none until it exits. */
	ARRAY(struct unnamed_code {
		uint64_t address;
		uint32_t late_name;
	})
	unnamed;
	struct idmap late_name_at;
};

struct code_space *code_space_new(int32_t pid);
void code_space_free(struct code_space *space);

/* Replaces whatever the mapping overlaps. */
void code_space_map(struct code_space *space, struct code_mapping mapping);
/* The last mapping that starts at or before the address, though it may end before it; or NULL. */
const struct code_mapping *code_space_nearest(const struct code_space *space, uint64_t address);
const struct code_mapping *code_space_find(const struct code_space *space, uint64_t address);

/* Takes `fd`. */
void code_space_set_jit_map(struct code_space *space, int fd);
/* The name, or NULL. The file is read again at most once in each batch. */
const char *code_space_jit_name(struct code_space *space, uint64_t address, uint64_t batch);
/* The number under which the address may yet be named, or 0. New ones count on from *last. */
uint32_t code_space_late_name(struct code_space *space, uint64_t address, uint32_t *last);
/* Appends a NOTE_LATE_NAME for each such address that has a name now. */
void code_space_note_late_names(struct code_space *space, struct buffer *notes);
