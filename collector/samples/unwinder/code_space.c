#include "collector/samples/unwinder/code_space.h"

#include "common/tracefile/writer.h"

/* Of one process. Its later addresses stay unnamed. */
#define MAX_UNNAMED_ADDRESSES 65536

struct code_space *code_space_new(int32_t pid)
{
	struct code_space *space = mem_new(1, sizeof(*space));

	space->pid = pid;
	space->jit_fd = -1;
	return space;
}

void code_space_free(struct code_space *space)
{
	ARRAY_EACH(mapping, space->mappings)
		if (mapping->file)
			mapping->file->maps--;
	free(space->mappings.items);
	fd_cleanup(&space->jit_fd);
	jit_map_cleanup(&space->jit);
	free(space->unnamed.items);
	idmap_cleanup(&space->late_name_at);
	free(space);
}

static void insert(struct code_space *space, size_t at, struct code_mapping mapping)
{
	(void)ARRAY_PUSH(space->mappings);

	struct code_mapping *place = space->mappings.items + at;

	memmove(place + 1, place, (space->mappings.count - 1 - at) * sizeof(*place));
	*place = mapping;
	if (mapping.file)
		mapping.file->maps++;
}

/* Makes a mapping begin at the address, if one holds it. Yields the count of those before. */
static size_t split_at(struct code_space *space, uint64_t address)
{
	struct code_mapping *mapping = ARRAY_FLOOR(space->mappings, start, address);

	if (!mapping)
		return 0;

	size_t at = mapping - space->mappings.items;
	struct code_mapping rest = { address, mapping->end,
				     mapping->offset + (address - mapping->start), mapping->file };

	if (mapping->start == address)
		return at;
	if (address < mapping->end) {
		mapping->end = address;
		insert(space, at + 1, rest);
	}
	return at + 1;
}

void code_space_map(struct code_space *space, struct code_mapping mapping)
{
	const struct code_mapping *old = code_space_find(space, mapping.start);

	/* A JIT compiler protects parts of its memory again and again. */
	if (mapping.end <= mapping.start ||
	    (old && !old->file && !mapping.file && mapping.end <= old->end))
		return;

	size_t first = split_at(space, mapping.start), after = split_at(space, mapping.end);
	struct code_mapping *all = space->mappings.items;

	for (size_t i = first; i < after; i++)
		if (all[i].file)
			all[i].file->maps--;
	if (after > first)
		memmove(all + first, all + after, (space->mappings.count - after) * sizeof(*all));
	space->mappings.count -= after - first;
	insert(space, first, mapping);
}

const struct code_mapping *code_space_nearest(const struct code_space *space, uint64_t address)
{
	return ARRAY_FLOOR(space->mappings, start, address);
}

const struct code_mapping *code_space_find(const struct code_space *space, uint64_t address)
{
	const struct code_mapping *mapping = code_space_nearest(space, address);

	return mapping && address < mapping->end ? mapping : NULL;
}

void code_space_set_jit_map(struct code_space *space, int fd)
{
	fd_cleanup(&space->jit_fd);
	jit_map_cleanup(&space->jit);
	space->jit_fd = fd;
	space->jit_batch = UINT64_MAX;
}

const char *code_space_jit_name(struct code_space *space, uint64_t address, uint64_t batch)
{
	if (space->jit_fd >= 0 && space->jit_batch != batch)
		jit_map_update(&space->jit, space->jit_fd);
	space->jit_batch = batch;
	return jit_map_find(&space->jit, address);
}

uint32_t code_space_late_name(struct code_space *space, uint64_t address, uint32_t *last)
{
	uint32_t number = idmap_get(&space->late_name_at, address);

	if (number || space->unnamed.count == MAX_UNNAMED_ADDRESSES || *last == UINT32_MAX)
		return number;
	*ARRAY_PUSH(space->unnamed) = (struct unnamed_code){ address, ++*last };
	idmap_put(&space->late_name_at, address, *last);
	return *last;
}

void code_space_note_late_names(struct code_space *space, struct buffer *notes)
{
	size_t kept = 0;

	if (space->jit_fd < 0 || !space->unnamed.count)
		return;
	jit_map_update(&space->jit, space->jit_fd);
	ARRAY_EACH(code, space->unnamed) {
		const char *name = jit_map_find(&space->jit, code->address);

		if (!name || notes->size > REPLY_MAX_BYTES / 2) {
			space->unnamed.items[kept++] = *code;
			continue;
		}
		note_encode(
			&(struct note){ .kind = NOTE_LATE_NAME,
					.value_count = 1,
					.values = { code->late_name },
					.bytes = { name, strnlen(name, SAMPLE_MAX_TEXT_BYTES) } },
			notes);
		idmap_remove(&space->late_name_at, code->address);
	}
	space->unnamed.count = kept;
}
