/*
 * The names of code that a runtime has compiled, from its /tmp/perf-PID.map. Each line is
 * "START SIZE NAME", in hexadecimal. The file grows, and a later line replaces those that it
 * overlaps. A zeroed map is empty.
 */
#pragma once

#include <stdint.h>

#include "common/base/array.h"
#include "common/base/buffer.h"

struct jit_range {
	uint64_t start, end;
	size_t name; /* an offset in `names`, so a later line's is greater */
};

struct jit_map {
	ARRAY(struct jit_range) ranges; /* by address, and none overlaps another */
	struct buffer names;
	int64_t bytes_read;
};

void jit_map_cleanup(struct jit_map *map);
/* Reads the whole lines that the file has gained. */
void jit_map_update(struct jit_map *map, int fd);
/* NULL if no line covers the address. The name is valid until the next update. */
const char *jit_map_find(const struct jit_map *map, uint64_t address);
