#include "collector/memory_watch.h"

#include <unistd.h>

#include "collector/os/sysfile.h"
#include "collector/tracefs/profile.h"
#include "common/base/clock.h"

/* Fields of /proc/PID/stat, as proc(5) numbers them. */
#define FIELD_AFTER_NAME 3
#define FIELD_MAJOR_FAULTS 12
#define FIELD_RESIDENT_PAGES 24
/* A process that has not changed is still noted this often, so that any window has its size. */
#define REFRESH_READINGS 10

/* The name may hold anything, but no later field has a parenthesis. */
static int64_t field_of(const char *stat, int number)
{
	const char *at = strrchr(stat, ')');

	for (int field = FIELD_AFTER_NAME; at && field <= number; field++)
		at = strchr(at + 1, ' ');
	return at ? strtoll(at, NULL, 10) : NOTE_UNKNOWN;
}

static void sample_process(struct memory_watch *watch, pid_t pid, struct note_buffer *notes)
{
	sysfile_read(&watch->text, "/proc/%d/stat", pid);

	int64_t pages = field_of(buffer_text(&watch->text), FIELD_RESIDENT_PAGES);
	int64_t faults = field_of(buffer_text(&watch->text), FIELD_MAJOR_FAULTS);
	uint32_t digest =
		(uint32_t)(((uint64_t)pages << 32 ^ faults) * 0x9e3779b97f4a7c15ULL >> 32) | 1;

	/* Kernel threads and zombies have no pages. */
	if (pages <= 0 || idmap_get(&watch->digests, pid) == digest)
		return;
	idmap_put(&watch->digests, pid, digest);
	note_buffer_add(notes, &(struct note){ NOTE_MEMORY, 3, clock_now_ns(),
					       .values = { pid, pages * getpagesize(), faults } });
}

void memory_watch_sample(struct memory_watch *watch, struct scope *scope, unsigned profile,
			 struct note_buffer *notes)
{
	AUTO(array) pid_list pids = { 0 };

	if (!(profile & PROFILE_MEMORY) || !scope->has_global_pids)
		return;
	if (++watch->readings % REFRESH_READINGS == 0)
		idmap_cleanup(&watch->digests);
	if (scope_is_whole_machine(scope->settings))
		sysfile_list_ids(&pids, "/proc");
	else
		scope_list_members(scope, &pids);
	ARRAY_EACH(pid, pids)
		sample_process(watch, *pid, notes);
}

void memory_watch_cleanup(struct memory_watch *watch)
{
	idmap_cleanup(&watch->digests);
	buffer_cleanup(&watch->text);
}
