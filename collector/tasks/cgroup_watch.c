#include "collector/tasks/cgroup_watch.h"

#include <dirent.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "common/base/clock.h"

/* The scans, and the readings of counters, each rest this many times as long as they worked. */
#define REST_FACTOR 100
/* The last scan is left out of a recording so short that it would add over this part to it. */
#define LAST_SCAN_REST_FACTOR 10
/* With only one cgroup, a scan can tell no more than the threads whose forks were lost. */
#define ONE_CGROUP_REST_NS NS_PER_S

struct scan {
	struct cgroup_watch *watch;
	struct note_buffer *notes;
	int64_t ts;
	struct idmap members;
	pid_list movers;
	ARRAY(uint32_t) pending; /* folders' numbers */
	struct buffer text;
};

bool cgroup_watch_open(struct cgroup_watch *watch, struct instance *instance)
{
	cgroup_mount_find(&watch->mount);

	int hierarchy = cgroup_hierarchy_id(&watch->mount);
	AUTO(mem) char *filter = mem_printf("dst_root == %d", hierarchy);

	watch->sees_top = watch->mount.folder && !*watch->mount.root && cgroup_paths_are_global();
	/* The event's paths begin at the machine's top cgroup, which a namespace hides. */
	return hierarchy >= 0 && cgroup_paths_are_global() &&
	       instance_set_event(instance, "cgroup", "cgroup_attach_task", "filter", filter);
}

void cgroup_watch_cleanup(struct cgroup_watch *watch)
{
	cgroup_mount_cleanup(&watch->mount);
	interner_cleanup(&watch->folders);
	free(watch->cgroups.items);
	idmap_cleanup(&watch->members);
}

static char *folder_of(const struct cgroup_watch *watch, uint32_t number)
{
	return mem_printf("%s%s", watch->mount.folder, watch->folders.texts.items[number - 1].data);
}

static void add_note(const struct cgroup_watch *watch, uint32_t number, struct note note,
		     struct note_buffer *notes)
{
	AUTO(mem)
	char *path = cgroup_path(&watch->mount, watch->folders.texts.items[number - 1].data);

	note.bytes = slice_of(path);
	note_buffer_add(notes, &note);
}

static void note_member(const struct cgroup_watch *watch, uint32_t number, pid_t tid, int64_t ts,
			struct note_buffer *notes)
{
	add_note(watch, number, (struct note){ NOTE_CGROUP, 1, ts, { tid }, { 0 } }, notes);
}

static void note_counters(const struct cgroup_watch *watch, uint32_t number, int64_t ts,
			  struct note_buffer *notes)
{
	const struct watched_cgroup *cgroup = &watch->cgroups.items[number - 1];
	struct note note = { .kind = NOTE_CGROUP_STAT,
			     .value_count = 2 + CGROUP_COUNTERS,
			     .ts = ts,
			     .values = { cgroup->quota.quota_us * NS_PER_US,
					 cgroup->quota.period_us * NS_PER_US } };

	memcpy(note.values + 2, cgroup->totals, sizeof(cgroup->totals));
	add_note(watch, number, note, notes);
}

static void read_counters(struct cgroup_watch *watch, struct note_buffer *notes)
{
	for (uint32_t number = 1; number <= watch->cgroups.count; number++) {
		struct watched_cgroup *cgroup = &watch->cgroups.items[number - 1];
		int64_t counters[CGROUP_COUNTERS];

		if (!cgroup->is_counted || cgroup->seen_ts != watch->scan_ts)
			continue;

		AUTO(mem) char *folder = folder_of(watch, number);

		if (!cgroup_read_throttling(folder, counters) ||
		    memcmp(counters, cgroup->last, sizeof(counters)) == 0)
			continue;
		for (size_t i = 0; i < CGROUP_COUNTERS; i++) {
			cgroup->totals[i] += MAX(counters[i] - MAX(cgroup->last[i], 0), 0);
			cgroup->last[i] = counters[i];
		}
		note_counters(watch, number, clock_now_ns(), notes);
	}
}

/*
 * A quota is seen only some time after it is set, so the counters are read at the first scan even
 * without one. A cgroup that was made since then counts from zero.
 */
static void read_quota(struct scan *scan, uint32_t number, const char *folder, ino_t inode)
{
	struct cgroup_watch *watch = scan->watch;
	struct watched_cgroup *cgroup = &watch->cgroups.items[number - 1];

	if (!watch->scan_ts)
		cgroup_read_throttling(folder, cgroup->last);
	else if (cgroup->inode != inode)
		memset(cgroup->last, 0, sizeof(cgroup->last));
	cgroup->inode = inode;
	cgroup->seen_ts = scan->ts;
	cgroup->quota = cgroup_read_quota(folder);
	if (cgroup->is_counted || !cgroup->quota.quota_us)
		return;
	cgroup->is_counted = true;
	note_counters(watch, number, watch->scan_ts ?: clock_now_ns(), scan->notes);
}

static void read_members(struct scan *scan, uint32_t number, const char *folder)
{
	const struct cgroup_watch *watch = scan->watch;
	int64_t ts = clock_now_ns();

	if (!sysfile_read(&scan->text, "%s/%s", folder,
			  watch->mount.is_version_1 ? "tasks" : "cgroup.threads"))
		return;
	for (char *at = scan->text.data; at && *at >= '0' && *at <= '9'; at += *at != '\0') {
		pid_t tid = (pid_t)strtol(at, &at, 10);
		uint32_t before = idmap_get(&watch->members, tid);

		idmap_put(&scan->members, tid, number);
		if (before != number)
			note_member(watch, number, tid, ts, scan->notes);
		if (before && before != number)
			*ARRAY_PUSH(scan->movers) = tid;
	}
}

static void add_folder(struct scan *scan, const char *below)
{
	struct cgroup_watch *watch = scan->watch;
	uint32_t number = interner_add(&watch->folders, slice_of(below));

	if (number > watch->cgroups.count)
		(void)ARRAY_PUSH(watch->cgroups);
	*ARRAY_PUSH(scan->pending) = number;
}

/* A folder with two links has no folders in it. */
static bool is_leaf(const struct stat *folder)
{
	return folder->st_nlink == 2;
}

static void read_folder(struct scan *scan, uint32_t number)
{
	AUTO(mem) char *folder = folder_of(scan->watch, number);
	const char *below = folder + strlen(scan->watch->mount.folder);
	struct stat status;

	if (stat(folder, &status) < 0)
		return;
	read_quota(scan, number, folder, status.st_ino);
	read_members(scan, number, folder);

	DIR *listing = is_leaf(&status) ? NULL : opendir(folder);

	if (!listing)
		return;
	for (const struct dirent *entry; (entry = readdir(listing));) {
		if (entry->d_type != DT_DIR || strcmp(entry->d_name, ".") == 0 ||
		    strcmp(entry->d_name, "..") == 0)
			continue;

		AUTO(mem) char *child = mem_printf("%s/%s", below, entry->d_name);

		add_folder(scan, child);
	}
	closedir(listing);
}

/* A main thread's move is taken for its whole process's, so threads that stayed are noted again. */
static void note_stayers(struct scan *scan)
{
	AUTO(array) pid_list tids = { 0 };
	AUTO(idmap) struct idmap listed = { 0 };

	ARRAY_EACH(mover, scan->movers) {
		tids.count = 0;
		if (!idmap_get(&listed, *mover))
			sysfile_list_ids(&tids, "/proc/%d/task", *mover);
		ARRAY_EACH(tid, tids) {
			uint32_t number = idmap_get(&scan->members, *tid);

			idmap_put(&listed, *tid, 1);
			if (number && number == idmap_get(&scan->watch->members, *tid))
				note_member(scan->watch, number, *tid, scan->ts, scan->notes);
		}
	}
}

static void scan_hierarchy(struct cgroup_watch *watch, struct note_buffer *notes)
{
	struct scan scan = { .watch = watch, .notes = notes, .ts = clock_now_ns() };

	add_folder(&scan, "");
	while (scan.pending.count)
		read_folder(&scan, scan.pending.items[--scan.pending.count]);
	note_stayers(&scan);
	idmap_cleanup(&watch->members);
	watch->members = scan.members;
	watch->scan_ts = scan.ts;
	free(scan.movers.items);
	free(scan.pending.items);
	buffer_cleanup(&scan.text);
}

/* Does the work, unless it has rested for less than `factor` times the CPU time that it last took.
 */
static void pace(struct cgroup_watch *watch, struct note_buffer *notes, struct pacing *pacing,
		 int64_t factor, void (*work)(struct cgroup_watch *, struct note_buffer *))
{
	if (!watch->mount.folder || clock_now_ns() - pacing->done_ts < factor * pacing->cost_ns)
		return;

	int64_t before_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);

	work(watch, notes);
	*pacing = (struct pacing){ clock_now_ns(),
				   clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns };
}

/* The machine's top cgroup can have no quota, and while it is alone, no thread can leave it. */
static bool has_only_top(const struct cgroup_watch *watch)
{
	struct stat status;

	return watch->sees_top && watch->cgroups.count == 1 &&
	       stat(watch->mount.folder, &status) == 0 && is_leaf(&status);
}

void cgroup_watch_tick(struct cgroup_watch *watch, struct note_buffer *notes)
{
	int64_t rest_ns = clock_now_ns() - watch->scans.done_ts;

	if (rest_ns >= watch->least_scan_rest_ns &&
	    (rest_ns >= ONE_CGROUP_REST_NS || !has_only_top(watch)))
		pace(watch, notes, &watch->scans, REST_FACTOR, scan_hierarchy);
	pace(watch, notes, &watch->readings, REST_FACTOR, read_counters);
}

void cgroup_watch_sample(struct cgroup_watch *watch, struct note_buffer *notes)
{
	pace(watch, notes, &watch->scans, LAST_SCAN_REST_FACTOR, scan_hierarchy);
	pace(watch, notes, &watch->readings, 0, read_counters);
}

void cgroup_watch_note_start(struct cgroup_watch *watch, struct note_buffer *notes,
			     struct note_buffer *start_notes)
{
	bool is_first = !watch->scan_ts;

	pace(watch, is_first ? start_notes : notes, &watch->scans, 0, scan_hierarchy);
	if (!is_first)
		pace(watch, notes, &watch->readings, 0, read_counters);
	for (size_t i = 0; !is_first && watch->members.slots && i <= watch->members.mask; i++)
		if (watch->members.slots[i].value)
			note_member(watch, watch->members.slots[i].value,
				    (pid_t)watch->members.slots[i].key, watch->scan_ts,
				    start_notes);
	for (uint32_t number = 1; !is_first && number <= watch->cgroups.count; number++)
		if (watch->cgroups.items[number - 1].is_counted &&
		    watch->cgroups.items[number - 1].seen_ts == watch->scan_ts)
			note_counters(watch, number, clock_now_ns(), start_notes);
}
