#include "analyzer/model/contexts.h"

/* More than a large machine has interrupts. It bounds what a damaged trace can cost. */
#define MAX_CONTEXTS 65536
#define MAX_NAME_BYTES 255

static uint64_t hash_of(struct slice name)
{
	uint64_t hash = 0xcbf29ce484222325ULL; /* FNV-1a */

	for (size_t at = 0; at < name.size; at++)
		hash = (hash ^ (uint8_t)name.data[at]) * 0x100000001b3ULL;
	return hash;
}

static uint32_t intern(struct contexts *contexts, struct slice name, enum disk_request request)
{
	if (!name.size && !request)
		return 0;

	uint64_t hash = hash_of(name) + request;
	uint32_t number = idmap_get(&contexts->by_hash, hash);

	if (!number) {
		if (contexts->list.count == MAX_CONTEXTS)
			return 0;
		*ARRAY_PUSH(contexts->list) =
			(struct context){ name.size ? mem_copy(name.data, name.size) : NULL,
					  request };
		number = contexts->list.count;
		idmap_put(&contexts->by_hash, hash, number);
	}
	return contexts->id_base + number;
}

uint32_t contexts_intern_interrupt(struct contexts *contexts, struct slice name)
{
	name.size = name.size ? strnlen(name.data, MIN(name.size, MAX_NAME_BYTES)) : 0;
	return intern(contexts, name, DISK_UNKNOWN);
}

uint32_t contexts_intern_request(struct contexts *contexts, uint32_t id, enum disk_request request)
{
	const char *name = id ? contexts->list.items[id - contexts->id_base - 1].interrupt : NULL;

	return intern(contexts, slice_of(name ?: ""), request);
}

void contexts_cleanup(struct contexts *contexts)
{
	ARRAY_EACH(context, contexts->list)
		free(context->interrupt);
	free(contexts->list.items);
	idmap_cleanup(&contexts->by_hash);
}
