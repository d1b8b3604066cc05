#include "collector/probes/address_spaces.h"

#include "common/base/idmap.h"

/* These bound memory and the notes, which a flight recorder never drops. */
#define MAX_MAPS_PER_PROCESS 1024
#define MAX_NOTES 200000

struct process {
	int32_t pid;
	bool has_probed_file;
	ARRAY(struct code_map) maps; /* owns the paths */
};

struct address_spaces {
	struct objects *objects;
	struct probe_note_sink sink;
	bool whole_machine;
	struct map_watch *watch;
	ARRAY(struct process) processes;
	struct idmap by_pid; /* to an index in `processes`, plus 1 */
	struct idmap noted;  /* a hash of each note */
};

struct address_spaces *address_spaces_new(struct objects *objects, struct probe_note_sink sink,
					  bool whole_machine)
{
	struct address_spaces *spaces = mem_new(1, sizeof(*spaces));

	spaces->objects = objects;
	spaces->sink = sink;
	spaces->whole_machine = whole_machine;
	spaces->watch = map_watch_new();
	return spaces;
}

static void forget_maps(struct process *process)
{
	ARRAY_EACH(map, process->maps)
		free((char *)map->path);
	free(process->maps.items);
	*process = (struct process){ .pid = process->pid };
}

void address_spaces_free(struct address_spaces *spaces)
{
	if (!spaces)
		return;
	ARRAY_EACH(process, spaces->processes)
		forget_maps(process);
	free(spaces->processes.items);
	idmap_cleanup(&spaces->by_pid);
	idmap_cleanup(&spaces->noted);
	map_watch_free(spaces->watch);
	free(spaces);
}

static struct process *find_process(const struct address_spaces *spaces, int32_t pid)
{
	uint32_t number = idmap_get(&spaces->by_pid, pid);

	return number ? &spaces->processes.items[number - 1] : NULL;
}

/* A process with no maps, in place of any other of that pid. */
static struct process *fresh_process(struct address_spaces *spaces, int32_t pid)
{
	struct process *process = find_process(spaces, pid);

	if (!process) {
		process = ARRAY_PUSH(spaces->processes);
		process->pid = pid;
		idmap_put(&spaces->by_pid, pid, spaces->processes.count);
	}
	forget_maps(process);
	return process;
}

static void remove_process(struct address_spaces *spaces, struct process *process)
{
	int32_t pid = process->pid;

	forget_maps(process);
	*process = spaces->processes.items[--spaces->processes.count];
	idmap_put(&spaces->by_pid, process->pid, process - spaces->processes.items + 1);
	idmap_remove(&spaces->by_pid, pid);
}

static void keep_map(struct process *process, struct code_map map)
{
	map.path = mem_string(map.path);
	*ARRAY_PUSH(process->maps) = map;
}

static void note_pair(struct address_spaces *spaces, const struct code_map *probed,
		      const struct code_map *other)
{
	const uint64_t mixer = 0x9e3779b97f4a7c15ULL;
	struct probe_note note = { .kind = PROBE_NOTE_MAPPING };

	if (!objects_is_probed(spaces->objects, probed) || spaces->noted.count == MAX_NOTES)
		return;
	int probed_object = objects_resolve(spaces->objects, probed, &note.mapping.probed_bias);
	int object = objects_resolve(spaces->objects, other, &note.mapping.bias);
	uint64_t hash =
		((note.mapping.probed_bias + probed_object) * mixer + note.mapping.bias + object) *
		mixer;

	if (probed_object == NO_OBJECT || object == NO_OBJECT || object == probed_object ||
	    idmap_get(&spaces->noted, hash))
		return;
	idmap_put(&spaces->noted, hash, 1);
	note.object = object;
	note.mapping.probed_object = probed_object;
	spaces->sink.add(spaces->sink.context, &note);
}

static void add_map(struct address_spaces *spaces, struct process *process,
		    const struct code_map *map)
{
	if (process->maps.count == MAX_MAPS_PER_PROCESS)
		return;
	process->has_probed_file |= objects_is_probed(spaces->objects, map);
	if (process->has_probed_file) {
		ARRAY_EACH(other, process->maps) {
			note_pair(spaces, map, other);
			note_pair(spaces, other, map);
		}
	}
	keep_map(process, *map);
}

static void inherit(struct address_spaces *spaces, int32_t parent_pid, int32_t pid)
{
	struct process *child = fresh_process(spaces, pid);
	const struct process *parent = find_process(spaces, parent_pid);

	child->has_probed_file = parent->has_probed_file;
	ARRAY_EACH(map, parent->maps)
		keep_map(child, *map);
}

static void apply(void *context, const struct map_change *change)
{
	struct address_spaces *spaces = context;
	struct process *process = find_process(spaces, change->pid);

	if (change->kind == MAP_FORKED && find_process(spaces, change->parent_pid))
		inherit(spaces, change->parent_pid, change->pid);
	else if (change->kind == MAP_EXECUTED && (process || spaces->whole_machine))
		fresh_process(spaces, change->pid);
	else if (change->kind == MAP_ADDED && process)
		add_map(spaces, process, &change->map);
	else if (change->kind == MAP_EXITED && process)
		remove_process(spaces, process);
}

void address_spaces_scan(struct address_spaces *spaces, int32_t pid)
{
	fresh_process(spaces, pid);
	map_watch_scan(pid, apply, spaces);
}

void address_spaces_poll(struct address_spaces *spaces)
{
	map_watch_poll(spaces->watch, apply, spaces);
}
