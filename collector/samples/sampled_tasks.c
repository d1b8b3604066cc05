#include "collector/samples/sampled_tasks.h"

void sampled_process_reset(struct sampled_process *process)
{
	open_files_cleanup(&process->files);
	fd_cleanup(&process->jit_folder);
	*process = (struct sampled_process){ .pid = process->pid,
					     .parent_pid = process->parent_pid,
					     .threads = process->threads,
					     .jit_folder = -1,
					     .born_ts = process->born_ts };
}

void sampled_tasks_cleanup(struct sampled_tasks *tasks)
{
	ARRAY_EACH(process, tasks->processes)
		sampled_process_reset(process);
	free(tasks->threads.items);
	free(tasks->processes.items);
	idmap_cleanup(&tasks->thread_of_tid);
	idmap_cleanup(&tasks->process_of_pid);
}

struct sampled_process *sampled_tasks_process(const struct sampled_tasks *tasks, int32_t pid)
{
	uint32_t number = idmap_get(&tasks->process_of_pid, pid);

	return number ? &tasks->processes.items[number - 1] : NULL;
}

struct sampled_thread *sampled_tasks_add(struct sampled_tasks *tasks, int32_t pid, int32_t tid)
{
	struct sampled_thread *thread = sampled_tasks_thread(tasks, tid);

	if (thread && thread->pid == pid)
		return thread;
	sampled_tasks_remove(tasks, tid);

	struct sampled_process *process = sampled_tasks_process(tasks, pid);

	if (!process) {
		process = ARRAY_PUSH(tasks->processes);
		*process = (struct sampled_process){ .pid = pid, .jit_folder = -1 };
		idmap_put(&tasks->process_of_pid, pid, tasks->processes.count);
	}
	process->threads++;
	thread = ARRAY_PUSH(tasks->threads);
	*thread = (struct sampled_thread){ .tid = tid, .pid = pid };
	idmap_put(&tasks->thread_of_tid, tid, tasks->threads.count);
	return thread;
}

int32_t sampled_tasks_remove(struct sampled_tasks *tasks, int32_t tid)
{
	struct sampled_thread *thread = sampled_tasks_thread(tasks, tid);

	if (!thread)
		return 0;

	int32_t pid = thread->pid;
	struct sampled_process *process = sampled_tasks_process(tasks, pid);

	*thread = tasks->threads.items[--tasks->threads.count];
	idmap_put(&tasks->thread_of_tid, thread->tid, thread - tasks->threads.items + 1);
	idmap_remove(&tasks->thread_of_tid, tid);
	if (--process->threads)
		return 0;
	sampled_process_reset(process);
	*process = tasks->processes.items[--tasks->processes.count];
	idmap_put(&tasks->process_of_pid, process->pid, process - tasks->processes.items + 1);
	idmap_remove(&tasks->process_of_pid, pid);
	return pid;
}
