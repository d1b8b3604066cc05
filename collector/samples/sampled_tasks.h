/* The threads and processes that are being sampled. A zeroed table is empty. */
#pragma once

#include "collector/samples/open_files.h"

struct sampled_thread {
	int32_t tid, pid;
	int64_t switch_ts; /* of its latest switch; 0 if it has had none */
	int64_t ran_ts;	   /* when it last got a CPU, as far as the rings have been peeked at */
	bool needs_stack;  /* it is blocked, or may be, and this wait has no sample */
	bool is_blocked;
};

struct sampled_process {
	int32_t pid, parent_pid;
	unsigned threads;
	bool has_maps;	 /* the unwinder knows them */
	bool is_in_exec; /* it has not mapped its new program yet */
	struct open_files files;

	/* With code that is no file's, it may have a perf-PID.map. */
	bool has_jit_code;
	int jit_folder;	 /* its /tmp until the map is found, or -1 */
	int32_t own_pid; /* as it sees itself */
	uid_t uid;
	int64_t born_ts; /* 0 if before the recording */
	int64_t next_jit_try_ts;
};

struct sampled_tasks {
	ARRAY(struct sampled_thread) threads;
	ARRAY(struct sampled_process) processes;
	struct idmap thread_of_tid, process_of_pid;
};

void sampled_tasks_cleanup(struct sampled_tasks *tasks);

/* NULL if there is none. A pointer is valid until a task is added or removed. */
static inline struct sampled_thread *sampled_tasks_thread(const struct sampled_tasks *tasks,
							  int32_t tid)
{
	uint32_t number = idmap_get(&tasks->thread_of_tid, tid);

	return number ? &tasks->threads.items[number - 1] : NULL;
}

struct sampled_process *sampled_tasks_process(const struct sampled_tasks *tasks, int32_t pid);

/* Finds the thread, or adds it, and its process if that is new too. */
struct sampled_thread *sampled_tasks_add(struct sampled_tasks *tasks, int32_t pid, int32_t tid);
/* Yields the pid if that was the last thread of its process, which is removed too; otherwise 0. */
int32_t sampled_tasks_remove(struct sampled_tasks *tasks, int32_t tid);
/* Forgets what was known of the process's memory and files, as an exec has replaced them. */
void sampled_process_reset(struct sampled_process *process);
