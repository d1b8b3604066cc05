/* Frees dead threads and processes, so that a live view's memory does not grow with time. */
#include "analyzer/model/internal.h"

static void prune_threads(struct model *model, int64_t ts, bool *is_used)
{
	for (uint32_t utid = 1; utid < model->threads.count; utid++) {
		struct thread *thread = thread_at(model, utid);
		const struct process *process = process_of(model, utid);
		bool names_process = process->main_utid == utid && process->live_threads;

		if (!thread->tid)
			continue;
		thread->upid = model_upid(model, utid);
		if (!thread->is_dead || thread->end_ts >= ts || names_process) {
			is_used[thread->upid] = true;
			continue;
		}
		if (model_utid(model, thread->tid) == utid)
			idmap_remove(&model->utids, (uint32_t)thread->tid);
		free(thread->name);
		*thread = (struct thread){ .is_dead = true };
		*ARRAY_PUSH(model->spare_utids) = utid;
	}
}

static void prune_processes(struct model *model, const bool *is_used, bool *exec_is_used)
{
	for (uint32_t upid = 1; upid < model->processes.count; upid++) {
		struct process *process = &model->processes.items[upid];

		if (is_used[upid]) {
			exec_is_used[process->exec] = true;
			if (!is_used[process->parent_upid])
				process->parent_upid = 0;
		} else if (process->pid) {
			if (idmap_get(&model->upids, (uint32_t)process->pid) == upid)
				idmap_remove(&model->upids, (uint32_t)process->pid);
			*process = (struct process){ 0 };
			*ARRAY_PUSH(model->spare_upids) = upid;
		}
	}
}

static void prune_gaps(struct model *model)
{
	ARRAY_EACH(cpu, model->cpus)
		if (cpu->open_gap)
			return;
	ARRAY_EACH(cpu, model->cpus)
		cpu->losses.count = 0;
	ARRAY_EACH(thread, model->threads)
		thread->losses = 0;
	model->gaps.count = model->losses = 0;
}

void model_prune_dead(struct model *model, int64_t ts)
{
	AUTO(mem) bool *is_used = mem_new(model->processes.count, sizeof(bool));
	AUTO(mem) bool *exec_is_used = mem_new(model->execs.count, sizeof(bool));

	prune_threads(model, ts, is_used);
	prune_processes(model, is_used, exec_is_used);
	for (uint32_t number = 1; number < model->execs.count; number++) {
		struct exec *exec = &model->execs.items[number];

		if (exec_is_used[number] || !exec->upid)
			continue;
		free(exec->path);
		free(exec->arguments);
		free(exec->cwd);
		*exec = (struct exec){ 0 };
		*ARRAY_PUSH(model->spare_execs) = number;
	}
	prune_gaps(model);
}
