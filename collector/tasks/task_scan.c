#include "collector/tasks/task_scan.h"

#include "common/base/cleanup.h"

/* Fields of /proc/PID/stat, counted from the one after the name. */
enum {
	STAT_PARENT = 1,
	STAT_FLAGS = 6,
	STAT_PRIORITY = 15,
	STAT_CPU = 36,
	STAT_FIELDS,
};

#define FLAG_KERNEL_THREAD 0x00200000
/* From the priority in /proc to that in sched_switch. */
#define PRIORITY_OFFSET 100

static void note_thread(struct task_scan *tasks, pid_t pid, pid_t tid, const struct buffer *stat,
			struct note_buffer *notes)
{
	const char *open = strchr(buffer_text(stat), '('), *close = strrchr(buffer_text(stat), ')');
	int64_t fields[STAT_FIELDS];

	if (!open || !close || strlen(close) < 4)
		return;

	struct slice name = { open + 1, close - open - 1 };
	char *at = (char *)close + 3;

	for (size_t i = 1; i < STAT_FIELDS; i++)
		fields[i] = strtoll(at, &at, 10);

	bool is_kernel = fields[STAT_FLAGS] & FLAG_KERNEL_THREAD;

	note_buffer_add(notes,
			&(struct note){ .kind = NOTE_TASK,
					.value_count = 7,
					.values = { tid, pid, fields[STAT_PARENT], close[2],
						    fields[STAT_CPU], is_kernel,
						    fields[STAT_PRIORITY] + PRIORITY_OFFSET },
					.bytes = name });
	if (name.size && !memchr(name.data, '\n', name.size))
		buffer_printf(&tasks->names, "%d %.*s\n", tid, (int)name.size, name.data);
	if (tid == pid)
		*ARRAY_PUSH(tasks->processes) =
			(struct scanned_process){ pid, (pid_t)fields[STAT_PARENT], is_kernel };
}

void task_scan_read_process(struct task_scan *tasks, pid_t pid, struct note_buffer *notes)
{
	AUTO(array) pid_list tids = { 0 };
	AUTO(buffer) struct buffer stat = { 0 };

	sysfile_list_ids(&tids, "/proc/%d/task", pid);
	ARRAY_EACH(tid, tids)
		if (sysfile_read(&stat, "/proc/%d/task/%d/stat", pid, *tid))
			note_thread(tasks, pid, *tid, &stat, notes);
}

void task_scan_read(struct task_scan *tasks, struct note_buffer *notes)
{
	AUTO(array) pid_list pids = { 0 };

	sysfile_list_ids(&pids, "/proc");
	ARRAY_EACH(pid, pids)
		task_scan_read_process(tasks, *pid, notes);
}

void task_scan_read_ids(struct task_scan *tasks)
{
	AUTO(note_buffer) struct note_buffer unused = { 0 };

	task_scan_read(tasks, &unused);
	buffer_truncate(&tasks->names, 0);
}

void task_scan_cleanup(struct task_scan *tasks)
{
	free(tasks->processes.items);
	buffer_cleanup(&tasks->names);
}
