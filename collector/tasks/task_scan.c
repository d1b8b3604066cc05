#include "collector/tasks/task_scan.h"

#include <stdatomic.h>

#include "collector/os/threads.h"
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
/* A CPU that does not answer runs a real-time task; its next interrupt will show which. */
#define ROLL_CALL_PATIENCE_MS 20

static void note_thread(struct census *census, pid_t pid, pid_t tid, const struct buffer *stat,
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
		buffer_printf(&census->names, "%d %.*s\n", tid, (int)name.size, name.data);
	if (tid == pid)
		*ARRAY_PUSH(census->processes) =
			(struct census_process){ pid, (pid_t)fields[STAT_PARENT], is_kernel };
}

void census_take(struct census *census, struct note_buffer *notes)
{
	AUTO(array) pid_list pids = { 0 }, tids = { 0 };
	AUTO(buffer) struct buffer stat = { 0 };

	sysfile_list_ids(&pids, "/proc");
	ARRAY_EACH(pid, pids) {
		tids.count = 0;
		sysfile_list_ids(&tids, "/proc/%d/task", *pid);
		ARRAY_EACH(tid, tids)
			if (sysfile_read(&stat, "/proc/%d/task/%d/stat", *pid, *tid))
				note_thread(census, *pid, *tid, &stat, notes);
	}
}

void census_cleanup(struct census *census)
{
	free(census->processes.items);
	buffer_cleanup(&census->names);
}

struct roll_call {
	int call, answer; /* bells */
	atomic_bool is_over;
};

static void *answer_calls(void *argument)
{
	struct roll_call *roll = argument;

	thread_raise_priority();
	do
		bell_ring(roll->answer);
	while (bell_wait(roll->call, -1) && !roll->is_over);
	return NULL;
}

/* Another thread visits the CPUs, because one may never let it run. */
void census_call_roll(const struct cpulist *cpus)
{
	AUTO(fd) int call = bell_new(), answer = bell_new();
	struct roll_call roll = { call, answer, false };
	pthread_t visitor;

	if (call < 0 || answer < 0 ||
	    thread_start(&visitor, "percept-visit", answer_calls, &roll, &(struct error){ 0 }) < 0)
		return;
	bell_wait(answer, 10 * ROLL_CALL_PATIENCE_MS);
	for (int cpu = 0; cpu < MAX_CPUS; cpu++) {
		if (!cpulist_has(cpus, cpu) || !thread_pin(visitor, cpu))
			continue;
		bell_wait(answer, 0);
		bell_ring(call);
		bell_wait(answer, ROLL_CALL_PATIENCE_MS);
	}
	thread_pin(visitor, -1);
	roll.is_over = true;
	bell_ring(call);
	pthread_join(visitor, NULL);
}
