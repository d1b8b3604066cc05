/*
 * A map from an integer to a small non-zero integer, such as a tid to an index. It uses open
 * addressing because it is looked up for every event. A zeroed map is empty.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct idmap_slot {
	uint64_t key;
	uint32_t value; /* 0: the slot is free */
};

struct idmap {
	struct idmap_slot *slots;
	size_t mask;
	size_t count;
};

/* Leaves the map empty; AUTO(idmap) calls it. */
void idmap_cleanup(struct idmap *map);
/* Adds or replaces. `value` is not 0. */
void idmap_put(struct idmap *map, uint64_t key, uint32_t value);
void idmap_remove(struct idmap *map, uint64_t key);

static inline size_t idmap_home(const struct idmap *map, uint64_t key)
{
	return ((key ^ key >> 29) * 0x9e3779b97f4a7c15ULL >> 32) & map->mask;
}

static inline void idmap_prefetch(const struct idmap *map, uint64_t key)
{
	if (map->slots)
		__builtin_prefetch(&map->slots[idmap_home(map, key)]);
}

/* 0 when the key is absent. */
static inline uint32_t idmap_get(const struct idmap *map, uint64_t key)
{
	if (!map->slots)
		return 0;
	for (size_t at = idmap_home(map, key);; at = (at + 1) & map->mask)
		if (map->slots[at].key == key || !map->slots[at].value)
			return map->slots[at].value;
}
