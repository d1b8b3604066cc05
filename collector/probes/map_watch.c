#include "collector/probes/map_watch.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

#include "common/base/array.h"
#include "common/base/buffer.h"
#include "common/base/cursor.h"

/* The size of each CPU's perf ring, which holds the maps of some hundreds of execs. */
#define RING_BYTES (256 * 1024)
#define IS_BIG_ENDIAN (BYTE_ORDER == BIG_ENDIAN)

struct ring {
	int fd;
	struct perf_event_mmap_page *head; /* the records follow this page */
};

struct timed_change {
	uint64_t time;
	struct map_change change;
};

struct map_watch {
	ARRAY(struct ring) rings;
	struct buffer records;
	ARRAY(struct timed_change) changes;
};

static const char *next_word(const char *text)
{
	text += strcspn(text, " ");
	return text + strspn(text, " ");
}

/* "START-END r-xp OFFSET DEVICE INODE PATH" */
static bool parse_maps_line(char *line, struct code_map *map)
{
	const char *access = next_word(line), *offset = next_word(access);
	const char *device = next_word(offset), *inode = next_word(device);
	char *dash, *colon;
	unsigned major = strtoul(device, &colon, 16);

	line[strcspn(line, "\n")] = '\0';
	map->start = strtoull(line, &dash, 16);
	map->length = strtoull(dash + (*dash == '-'), NULL, 16) - map->start;
	map->offset = strtoull(offset, NULL, 16);
	map->inode = strtoull(inode, NULL, 10);
	map->path = next_word(inode);
	map->device = makedev(major, strtoul(colon + (*colon == ':'), NULL, 16));
	return strnlen(access, 3) == 3 && access[2] == 'x';
}

static void scan(int32_t pid, bool only_files, map_listener *listener, void *context)
{
	AUTO(mem) char *path = mem_printf("/proc/%d/maps", pid), *line = NULL;
	struct map_change change = { .kind = MAP_ADDED, .pid = pid };
	FILE *maps = fopen(path, "re");

	if (!maps)
		return;
	for (size_t room = 0; getline(&line, &room, maps) > 0;)
		if (parse_maps_line(line, &change.map) && (change.map.inode || !only_files))
			listener(context, &change);
	fclose(maps);
}

void map_watch_scan(int32_t pid, map_listener *listener, void *context)
{
	scan(pid, true, listener, context);
}

void map_watch_scan_all(int32_t pid, map_listener *listener, void *context)
{
	scan(pid, false, listener, context);
}

static size_t mapped_bytes(void)
{
	return getpagesize() + RING_BYTES;
}

static void watch_cpu(struct map_watch *watch, int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME,
		.sample_id_all = 1,
		.mmap = 1,
		.mmap2 = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	void *head = fd < 0 ? MAP_FAILED
			    : mmap(NULL, mapped_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (head == MAP_FAILED)
		fd_cleanup(&fd);
	else
		*ARRAY_PUSH(watch->rings) = (struct ring){ fd, head };
}

struct map_watch *map_watch_new(void)
{
	struct map_watch *watch = mem_new(1, sizeof(*watch));
	long cpus = sysconf(_SC_NPROCESSORS_CONF);

	for (int cpu = 0; cpu < cpus; cpu++)
		watch_cpu(watch, cpu);
	return watch;
}

void map_watch_free(struct map_watch *watch)
{
	if (!watch)
		return;
	ARRAY_EACH(ring, watch->rings) {
		munmap(ring->head, mapped_bytes());
		close(ring->fd);
	}
	free(watch->rings.items);
	buffer_cleanup(&watch->records);
	free(watch->changes.items);
	free(watch);
}

static void take_records(const struct ring *ring, struct buffer *out)
{
	const char *data = (const char *)ring->head + getpagesize();
	uint64_t end = __atomic_load_n(&ring->head->data_head, __ATOMIC_ACQUIRE);
	size_t size = end - ring->head->data_tail, at = ring->head->data_tail % RING_BYTES;
	size_t before_wrap = MIN(size, RING_BYTES - at);

	buffer_add(out, data + at, before_wrap);
	buffer_add(out, data, size - before_wrap);
	__atomic_store_n(&ring->head->data_tail, end, __ATOMIC_RELEASE);
}

static bool parse_map(struct cursor *in, struct map_change *change)
{
	change->kind = MAP_ADDED;
	cursor_u32(in); /* tid */
	change->map.start = cursor_u64(in);
	change->map.length = cursor_u64(in);
	change->map.offset = cursor_u64(in);
	cursor_u64(in); /* device */
	change->map.inode = cursor_u64(in);
	cursor_bytes(in, 16); /* generation, protection and flags */
	change->map.path = cursor_string(in);
	return change->map.inode && !in->overrun;
}

/* The layouts are in <linux/perf_event.h>. False for a record that changes no process's maps. */
static bool parse_record(uint32_t type, uint16_t misc, struct cursor *in, struct map_change *change)
{
	change->pid = (int32_t)cursor_u32(in);
	switch (type) {
	case PERF_RECORD_MMAP2:
		return parse_map(in, change);
	case PERF_RECORD_COMM:
		change->kind = MAP_EXECUTED;
		return misc & PERF_RECORD_MISC_COMM_EXEC;
	case PERF_RECORD_FORK:
		change->kind = MAP_FORKED;
		change->parent_pid = (int32_t)cursor_u32(in);
		return change->pid != change->parent_pid;
	case PERF_RECORD_EXIT:
		change->kind = MAP_EXITED;
		cursor_u32(in); /* the parent */
		return (int32_t)cursor_u32(in) == change->pid;
	default:
		return false;
	}
}

static int compare_changes(const void *left, const void *right)
{
	const struct timed_change *a = left, *b = right;

	return COMPARE(a->time, b->time);
}

void map_watch_poll(struct map_watch *watch, map_listener *listener, void *context)
{
	buffer_truncate(&watch->records, 0);
	watch->changes.count = 0;
	ARRAY_EACH(ring, watch->rings)
		take_records(ring, &watch->records);
	for (struct cursor all = cursor_of(buffer_slice(&watch->records), IS_BIG_ENDIAN);
	     all.left;) {
		uint32_t type = cursor_u32(&all);
		uint16_t misc = cursor_u16(&all), size = cursor_u16(&all);
		/* A record ends with its time. */
		struct cursor body =
			cursor_of(cursor_bytes(&all, size - sizeof(struct perf_event_header) -
							     sizeof(uint64_t)),
				  IS_BIG_ENDIAN);
		struct timed_change timed = { .time = cursor_u64(&all) };

		if (parse_record(type, misc, &body, &timed.change) && timed.change.pid > 0)
			*ARRAY_PUSH(watch->changes) = timed;
	}
	ARRAY_SORT(watch->changes, compare_changes);
	ARRAY_EACH(timed, watch->changes)
		listener(context, &timed->change);
}
