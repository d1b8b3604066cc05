#include "common/base/idmap.h"

#include "common/base/mem.h"

void idmap_cleanup(struct idmap *map)
{
	free(map->slots);
	*map = (struct idmap){ 0 };
}

static struct idmap_slot *slot_for(const struct idmap *map, uint64_t key)
{
	size_t at = idmap_home(map, key);

	while (map->slots[at].value && map->slots[at].key != key)
		at = (at + 1) & map->mask;
	return &map->slots[at];
}

static void grow(struct idmap *map)
{
	struct idmap old = *map;

	map->mask = old.slots ? old.mask * 2 + 1 : 15;
	map->slots = mem_new(map->mask + 1, sizeof(*map->slots));
	for (size_t at = 0; old.slots && at <= old.mask; at++)
		if (old.slots[at].value)
			*slot_for(map, old.slots[at].key) = old.slots[at];
	free(old.slots);
}

void idmap_put(struct idmap *map, uint64_t key, uint32_t value)
{
	if (map->count * 2 >= map->mask)
		grow(map);
	struct idmap_slot *slot = slot_for(map, key);

	map->count += !slot->value;
	*slot = (struct idmap_slot){ key, value };
}

void idmap_remove(struct idmap *map, uint64_t key)
{
	if (!idmap_get(map, key))
		return;
	struct idmap_slot *slot = slot_for(map, key);

	slot->value = 0;
	map->count--;
	/* The entries after the hole may have probed past it: place each again. */
	for (size_t at = (slot - map->slots + 1) & map->mask; map->slots[at].value;
	     at = (at + 1) & map->mask) {
		struct idmap_slot moved = map->slots[at];

		map->slots[at].value = 0;
		*slot_for(map, moved.key) = moved;
	}
}
