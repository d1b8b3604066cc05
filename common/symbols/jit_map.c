#include "common/symbols/jit_map.h"

#include <sys/stat.h>

/* The rest of a larger file is not read. */
#define MAX_FILE_BYTES (256 << 20)

void jit_map_cleanup(struct jit_map *map)
{
	free(map->ranges.items);
	buffer_cleanup(&map->names);
	*map = (struct jit_map){ 0 };
}

static void add_line(struct jit_map *map, const char *line)
{
	char *after_start, *name;
	uint64_t start = strtoull(line, &after_start, 16), size = strtoull(after_start, &name, 16);

	if (*after_start != ' ' || *name != ' ' || !name[1] || start + size <= start)
		return;
	*ARRAY_PUSH(map->ranges) = (struct jit_range){ start, start + size, map->names.size };
	buffer_add(&map->names, name + 1, strlen(name + 1) + 1);
}

static int compare_ranges(const void *left, const void *right)
{
	const struct jit_range *a = left, *b = right;

	return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->name, b->name);
}

/* The ranges before `sorted` are in order already. They may be many, and the new ones few. */
static void merge_new_ranges(struct jit_map *map, size_t sorted)
{
	size_t count = map->ranges.count, kept = 0;
	struct jit_range *all = map->ranges.items, *merged = mem_new(count, sizeof(*merged));

	qsort(all + sorted, count - sorted, sizeof(*all), compare_ranges);
	for (size_t old = 0, new = sorted; old < sorted || new < count;) {
		bool takes_old =
			new == count || (old < sorted && compare_ranges(&all[old], &all[new]) < 0);
		struct jit_range range = all[takes_old ? old++ : new ++];

		if (kept && merged[kept - 1].end > range.start) {
			if (merged[kept - 1].name > range.name)
				continue;
			kept--;
		}
		merged[kept++] = range;
	}
	free(all);
	map->ranges.items = merged;
	map->ranges.count = kept;
	map->ranges.capacity = count;
}

void jit_map_update(struct jit_map *map, int fd)
{
	AUTO(buffer) struct buffer text = { 0 };
	struct stat status;

	if (fstat(fd, &status) < 0)
		return;
	/* The JVM writes the whole file again each time. */
	if (status.st_size < map->bytes_read)
		jit_map_cleanup(map);

	size_t sorted = map->ranges.count;
	size_t wanted = MIN(status.st_size, MAX_FILE_BYTES) - map->bytes_read;
	ssize_t size =
		wanted ? pread(fd, buffer_reserve(&text, wanted), wanted, map->bytes_read) : 0;

	if (size <= 0)
		return;
	buffer_commit(&text, size);
	for (char *line = text.data, *end; (end = memchr(line, '\n', text.data + size - line));
	     line = end + 1) {
		*end = '\0';
		add_line(map, line);
		map->bytes_read += end + 1 - line;
	}
	if (map->ranges.count > sorted)
		merge_new_ranges(map, sorted);
}

const char *jit_map_find(const struct jit_map *map, uint64_t address)
{
	const struct jit_range *range = ARRAY_FLOOR(map->ranges, start, address);

	return range && address < range->end ? map->names.data + range->name : NULL;
}
