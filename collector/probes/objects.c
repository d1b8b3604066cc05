#include "collector/probes/objects.h"

#define SYMBOL_BYTES_PER_NOTE (32 * 1024)
/* Past this, only the symbols of probed files are kept. */
#define MAX_SYMBOL_BYTES (32 * 1024 * 1024)
/* Leaves numbers for files that are probed later. */
#define MAX_UNPROBED (PROBE_MAX_OBJECTS / 2)

struct object {
	char *path;
	uint64_t inode;
	bool is_probed;
	struct elf_file layout; /* its segments alone; none if it could not be read */
};

struct objects {
	struct probe_note_sink sink;
	ARRAY(struct object) list;
	size_t symbol_bytes;
};

struct objects *objects_new(struct probe_note_sink sink)
{
	struct objects *objects = mem_new(1, sizeof(*objects));

	objects->sink = sink;
	return objects;
}

void objects_free(struct objects *objects)
{
	if (!objects)
		return;
	ARRAY_EACH(object, objects->list) {
		free(object->path);
		free(object->layout.code.items);
	}
	free(objects->list.items);
	free(objects);
}

static struct object *find(const struct objects *objects, const char *path, uint64_t inode)
{
	ARRAY_EACH(object, objects->list)
		if (object->inode == inode && strcmp(object->path, path) == 0)
			return object;
	return NULL;
}

static void flush_symbols(struct objects *objects, struct buffer *symbols)
{
	struct probe_note note = { .kind = PROBE_NOTE_SYMBOLS,
				   .object = objects->list.count - 1,
				   .symbols = buffer_slice(symbols) };

	if (symbols->size)
		objects->sink.add(objects->sink.context, &note);
	objects->symbol_bytes += symbols->size;
	buffer_truncate(symbols, 0);
}

/* `elf` may be NULL. */
static struct object *add(struct objects *objects, const char *path, uint64_t inode,
			  const struct elf_file *elf)
{
	AUTO(buffer) struct buffer symbols = { 0 };
	struct object *object = ARRAY_PUSH(objects->list);
	uint64_t last_address = 0;

	*object = (struct object){ .path = mem_string(path), .inode = inode };
	if (!elf)
		return object;
	ARRAY_EACH(segment, elf->code)
		*ARRAY_PUSH(object->layout.code) = *segment;
	ARRAY_EACH(function, elf->functions) {
		if (function->address == last_address || !function->size)
			continue;
		last_address = function->address;
		probe_symbol_add(&symbols,
				 &(struct probe_symbol){ function->address, function->size,
							 function->name });
		if (symbols.size >= SYMBOL_BYTES_PER_NOTE)
			flush_symbols(objects, &symbols);
	}
	flush_symbols(objects, &symbols);
	return object;
}

int objects_add_probed(struct objects *objects, const struct binary *binary)
{
	struct object *object = find(objects, binary->path, binary->status.st_ino);

	if (!object && objects->list.count == PROBE_MAX_OBJECTS)
		return NO_OBJECT;
	if (!object)
		object = add(objects, binary->path, binary->status.st_ino, binary->elf);
	object->is_probed = true;
	return (int)(object - objects->list.items);
}

bool objects_is_probed(const struct objects *objects, const struct code_map *map)
{
	const struct object *object = find(objects, map->path, map->inode);

	return object && object->is_probed;
}

static struct object *load(struct objects *objects, const struct code_map *map)
{
	AUTO(binary) struct binary *binary = NULL;
	struct error ignored;

	if (objects->list.count >= MAX_UNPROBED || objects->symbol_bytes > MAX_SYMBOL_BYTES)
		return NULL;
	/* In another mount namespace, or after an upgrade, the path is that of some other file. */
	bool is_same = binary_open(map->path, &binary, &ignored) == 0 &&
		       binary->status.st_ino == map->inode;

	return add(objects, map->path, map->inode, is_same ? binary->elf : NULL);
}

int objects_resolve(struct objects *objects, const struct code_map *map, uint64_t *bias)
{
	struct object *object = find(objects, map->path, map->inode);

	if (!object)
		object = load(objects, map);
	if (!object || !elf_file_bias(&object->layout, map->start, map->length, map->offset, bias))
		return NO_OBJECT;
	return (int)(object - objects->list.items);
}
