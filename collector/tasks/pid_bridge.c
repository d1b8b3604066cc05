#include "collector/tasks/pid_bridge.h"

#include <sys/epoll.h>

#include "collector/tasks/task_scan.h"
#include "collector/tracefs/tracing.h"
#include "common/base/clock.h"
#include "common/base/cursor.h"

/* The first values of a NOTE_TASK. */
enum {
	TASK_TID,
	TASK_PID,
	TASK_PARENT,
};

static void release(struct awaited_thread *thread)
{
	id_probe_close(&thread->probe);
	free((char *)thread->task.bytes.data);
	free(thread->arguments);
}

void pid_bridge_cleanup(struct pid_bridge *bridge)
{
	ARRAY_EACH(thread, bridge->threads)
		release(thread);
	ARRAY_EACH(probe, bridge->exec_probes)
		id_probe_close(probe);
	free(bridge->threads.items);
	free(bridge->exec_probes.items);
	idmap_cleanup(&bridge->awaited);
	idmap_cleanup(&bridge->host_pids);
}

void pid_bridge_add_member(struct pid_bridge *bridge, pid_t pid, struct slice arguments,
			   struct note_buffer *notes)
{
	AUTO(task_scan) struct task_scan scan = { 0 };
	AUTO(note_buffer) struct note_buffer tasks = { 0 };
	int64_t tracepoint = id_probe_tracepoint("sched_switch"), ts = clock_now_ns();

	task_scan_read_process(&scan, pid, &tasks);
	/* The pid may have been another process's. */
	idmap_remove(&bridge->host_pids, pid);

	struct cursor in = cursor_of(buffer_slice(&tasks.timed), false);

	for (struct awaited_thread thread = { 0 }; note_decode(&in, &thread.task);) {
		pid_t tid = (pid_t)thread.task.values[TASK_TID];

		if (idmap_get(&bridge->awaited, tid))
			continue;
		if (!id_probe_open_thread(&thread.probe, tracepoint, tid)) {
			if (errno != ESRCH && !bridge->has_warned)
				note_buffer_warn(
					notes,
					"Some threads of the scope could not be matched with "
					"their events (%s), and count as outside it. Record "
					"from the host (docker run --pid=host).",
					strerror(errno));
			bridge->has_warned |= errno != ESRCH;
			continue;
		}
		thread.task.ts = ts;
		thread.task.bytes.data = mem_copy(thread.task.bytes.data, thread.task.bytes.size);
		thread.arguments = arguments.size ? mem_copy(arguments.data, arguments.size) : NULL;
		thread.arguments_size = arguments.size;
		*ARRAY_PUSH(bridge->threads) = thread;
		idmap_put(&bridge->awaited, tid, 1);
	}
}

/* A main thread may never run, but the kernel lists the process of each thread that it has traced.
 */
static int64_t find_host_pid(struct pid_bridge *bridge, const struct note *task, pid_t host_tid,
			     struct buffer *tgids)
{
	int64_t pid = task->values[TASK_TID] == task->values[TASK_PID]
			      ? host_tid
			      : (int64_t)idmap_get(&bridge->host_pids, task->values[TASK_PID]);

	if (!pid) {
		AUTO(mem) char *key = mem_printf("%d ", host_tid);

		if (sysfile_number(buffer_text(tgids), key) <= 0)
			sysfile_read(tgids, "%s/saved_tgids", tracing_folder());
		pid = sysfile_number(buffer_text(tgids), key);
	}
	if (pid > 0)
		idmap_put(&bridge->host_pids, task->values[TASK_PID], pid);
	return pid > 0 ? pid : NOTE_UNKNOWN;
}

static void note_thread(struct pid_bridge *bridge, const struct awaited_thread *thread,
			pid_t host_tid, struct buffer *tgids, struct note_buffer *notes)
{
	struct note task = thread->task;
	int64_t pid = find_host_pid(bridge, &task, host_tid, tgids);

	task.values[TASK_TID] = host_tid;
	task.values[TASK_PID] = pid;
	task.values[TASK_PARENT] = idmap_get(&bridge->host_pids, task.values[TASK_PARENT]);
	note_buffer_add(notes, &task);
	note_buffer_pair(notes, NOTE_SCOPE, task.ts, pid > 0 ? pid : host_tid, NOTE_ROLE_MEMBER);
	if (thread->arguments && pid > 0)
		note_buffer_add(notes,
				&(struct note){ NOTE_ARGV,
						1,
						task.ts,
						{ pid },
						{ thread->arguments, thread->arguments_size } });
}

/* A main thread's id is its process's, which another of its threads may have told. */
static pid_t find_host_tid(struct pid_bridge *bridge, struct awaited_thread *thread)
{
	struct id_sample sample;

	return id_probe_next(&thread->probe, &sample) ? sample.host_tid
	       : thread->task.values[TASK_TID] == thread->task.values[TASK_PID]
		       ? (pid_t)idmap_get(&bridge->host_pids, thread->task.values[TASK_PID])
		       : 0;
}

/* Whether it noted any. */
static bool note_found(struct pid_bridge *bridge, struct note_buffer *notes)
{
	AUTO(buffer) struct buffer tgids = { 0 };
	bool has_noted = false;
	size_t kept = 0;

	ARRAY_EACH(thread, bridge->threads) {
		bool has_ended = id_probe_has_ended(&thread->probe);
		pid_t host_tid = find_host_tid(bridge, thread);

		if (!host_tid && !has_ended) {
			bridge->threads.items[kept++] = *thread;
			continue;
		}
		if (host_tid)
			note_thread(bridge, thread, host_tid, &tgids, notes);
		has_noted |= host_tid != 0;
		idmap_remove(&bridge->awaited, thread->task.values[TASK_TID]);
		release(thread);
	}
	bridge->threads.count = kept;
	return has_noted;
}

void pid_bridge_note_members(struct pid_bridge *bridge, struct note_buffer *notes)
{
	/* The second round finds the main threads. */
	if (note_found(bridge, notes))
		note_found(bridge, notes);
}

int pid_bridge_follow_execs(struct pid_bridge *bridge)
{
	struct cpulist online = sysfile_cpus("online");
	int64_t tracepoint = id_probe_tracepoint("sched_process_exec");
	AUTO(fd) int all = epoll_create1(EPOLL_CLOEXEC);

	for (int cpu = 0; cpu < MAX_CPUS; cpu++) {
		struct id_probe probe;

		if (!cpulist_has(&online, cpu))
			continue;
		if (!id_probe_open_descendants(&probe, tracepoint, cpu))
			return -1;
		*ARRAY_PUSH(bridge->exec_probes) = probe;
		if (epoll_ctl(all, EPOLL_CTL_ADD, probe.fd,
			      &(struct epoll_event){ .events = EPOLLIN }) < 0)
			return -1;
	}
	return fd_take(&all);
}

bool pid_bridge_next_exec(struct pid_bridge *bridge, struct id_sample *out)
{
	ARRAY_EACH(probe, bridge->exec_probes)
		if (id_probe_next(probe, out))
			return true;
	return false;
}
