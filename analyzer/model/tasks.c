/* Which thread a tid means, and which process that belongs to. */
#include "analyzer/model/internal.h"
#include "common/base/units.h"

/* A thread that is already a zombie can still block in the last lines of exit, but not for long. */
#define EXIT_WINDOW_NS (100 * NS_PER_MS)

uint32_t model_upid(const struct model *model, uint32_t utid)
{
	uint32_t upid = thread_at(model, utid)->upid;

	while (unlikely(model->processes.items[upid].merged_into))
		upid = model->processes.items[upid].merged_into;
	return upid;
}

static uint32_t add_process(struct model *model, uint32_t main_utid)
{
	uint32_t upid = model->processes.count;

	if (model->spare_upids.count)
		upid = model->spare_upids.items[--model->spare_upids.count];
	else
		(void)ARRAY_PUSH(model->processes);
	model->processes.items[upid] = (struct process){
		.pid = EVENT_UNKNOWN,
		.main_utid = main_utid,
		.start_ts = NO_TS,
		.end_ts = NO_TS,
		.reported_status = EVENT_UNKNOWN,
		.called_code = EVENT_UNKNOWN,
	};
	return upid;
}

uint32_t task_add(struct model *model, int32_t tid, uint32_t upid)
{
	uint32_t utid = model->threads.count;

	if (model->spare_utids.count)
		utid = model->spare_utids.items[--model->spare_utids.count];
	else
		(void)ARRAY_PUSH(model->threads);
	*thread_at(model, utid) = (struct thread){
		.current.cpu = CHANGE_NO_CPU,
		.cpu = CHANGE_NO_CPU,
		.tid = tid,
		.first_tid = tid,
		.upid = upid ? upid : add_process(model, utid),
		.start_ts = NO_TS,
		.end_ts = NO_TS,
	};
	process_of(model, utid)->live_threads++;
	idmap_put(&model->utids, (uint32_t)tid, utid);
	return utid;
}

void task_rename(struct thread *thread, struct slice name)
{
	memset(thread->comm, 0, COMM_BYTES);
	if (name.size == COMM_BYTES)
		memcpy(thread->comm, name.data, COMM_BYTES);
	name = slice_until_nul(name);
	if (!name.size || (thread->name && slice_equals(name, thread->name)))
		return;
	free(thread->name);
	thread->name = mem_copy(name.data, name.size);
}

static bool is_still_exiting(const struct model *model, const struct thread *thread,
			     struct slice name)
{
	name = slice_until_nul(name);
	return thread->has_exited && thread->current.left && model_has_seen(model, EVENT_FORK) &&
	       model->now - thread->end_ts < EXIT_WINDOW_NS &&
	       thread->is_amendable == (model->phase == MODEL_RECORDING) &&
	       (!name.size || !thread->name || slice_equals(name, thread->name));
}

uint32_t task_add_or_reopen(struct model *model, int32_t tid, struct slice name)
{
	uint32_t utid = model_utid(model, tid);
	struct thread *thread = thread_at(model, utid);

	if (!utid || !is_still_exiting(model, thread, name))
		return task_add(model, tid, 0);
	model_count_anomaly(model, ANOMALY_RAN_AFTER_DEATH);
	thread->is_dead = false;
	thread->end_ts = process_of(model, utid)->end_ts = NO_TS;
	process_of(model, utid)->live_threads++;
	thread->current.state = STATE_BLOCKED;
	stretch_amend(model, thread);
	return utid;
}

void task_merge_process(struct model *model, uint32_t utid, uint32_t upid)
{
	struct process *from = process_of(model, utid), *to = &model->processes.items[upid];

	if (from == to)
		return;
	to->live_threads += from->live_threads;
	to->role = to->role ? to->role : from->role;
	from->live_threads = 0;
	from->merged_into = upid;
	thread_at(model, utid)->upid = upid;
}

void task_set_pid(struct model *model, uint32_t utid, int32_t pid)
{
	if (process_of(model, utid)->pid != EVENT_UNKNOWN || pid <= 0)
		return;

	uint32_t upid = idmap_get(&model->upids, (uint32_t)pid);
	uint32_t leader = model_utid(model, pid);

	if (!model->processes.items[upid].live_threads)
		upid = 0;
	/* The main thread may be known already, but not as that. */
	if (!upid && !thread_at(model, leader)->is_dead &&
	    process_of(model, leader)->pid == EVENT_UNKNOWN)
		upid = model_upid(model, leader);
	if (upid)
		task_merge_process(model, utid, upid);

	struct process *process = process_of(model, utid);

	process->pid = pid;
	if (leader && model_upid(model, leader) == model_upid(model, utid))
		process->main_utid = leader;
	idmap_put(&model->upids, (uint32_t)pid, model_upid(model, utid));
}

void task_end(struct model *model, struct thread *thread, int64_t ts)
{
	struct process *process = process_of(model, thread - model->threads.items);

	thread->is_dead = true;
	thread->end_ts = ts;
	if (--process->live_threads == 0)
		process->end_ts = ts;
}

void task_end_unseen(struct model *model, uint32_t utid)
{
	struct thread *thread = thread_at(model, utid);
	struct change gone = { .cpu = thread->cpu, .flags = CHANGE_CUT };

	if (thread->is_dead)
		return;
	model_count_anomaly(model, ANOMALY_MISSING_DEATH);
	if (thread->current.state == STATE_RUNNING)
		cpu_open_gap(model, thread->current.cpu);
	/* When it ran for the last time is not known, so it ends where it was last seen. */
	if (thread->current.state != STATE_NONE)
		stretch_insert(model, thread, thread->since, gone);
	task_end(model, thread, thread->current.ts ? thread->current.ts : model->now);
}

void task_take_tid(struct model *model, uint32_t utid, int32_t tid)
{
	struct thread *thread = thread_at(model, utid);
	uint32_t leader_utid = model_utid(model, tid);
	struct thread *leader = thread_at(model, leader_utid);

	if (leader_utid == utid)
		return;
	if (leader_utid && process_of(model, utid)->pid == EVENT_UNKNOWN) {
		task_merge_process(model, utid, model_upid(model, leader_utid));
		process_of(model, utid)->end_ts = NO_TS;
	}
	idmap_remove(&model->utids, (uint32_t)thread->tid);
	/* The two exchange their tids, and the leader's last switch may be yet to come. */
	if (!leader->is_dead) {
		leader->tid = thread->tid;
		idmap_put(&model->utids, (uint32_t)leader->tid, leader_utid);
		if (leader->current.state == STATE_RUNNING)
			model->cpus.items[leader->current.cpu].tid = leader->tid;
	}
	thread->tid = tid;
	idmap_put(&model->utids, (uint32_t)tid, utid);
	if (thread->current.state == STATE_RUNNING)
		model->cpus.items[thread->current.cpu].tid = tid;
	process_of(model, utid)->main_utid = utid;
}

static bool has_kernel_name(const char *name)
{
	static const char *const prefixes[] = {
		"kworker/", "ksoftirqd/", "migration/", "rcu_",
		"jbd2/",    "irq/",	  "cpuhp/",	"kthreadd"
	};

	for (size_t i = 0; name && i < LENGTH_OF(prefixes); i++)
		if (slice_starts_with(slice_of(name), prefixes[i]))
			return true;
	return false;
}

static uint32_t upid_after_merges(const struct model *model, uint32_t upid)
{
	while (model->processes.items[upid].merged_into)
		upid = model->processes.items[upid].merged_into;
	return upid;
}

/* Passes roles from ancestors to descendants, and cuts any loop that a damaged trace has made of
 * parents. */
static void resolve_ancestors(struct model *model, uint32_t upid, uint8_t *marks, uint32_t *chain)
{
	enum {
		UNSEEN,
		ON_CHAIN,
		RESOLVED
	};
	struct process *processes = model->processes.items;
	size_t depth = 0;

	for (; upid && marks[upid] == UNSEEN; upid = processes[upid].parent_upid) {
		marks[upid] = ON_CHAIN;
		chain[depth++] = upid;
	}
	if (upid && marks[upid] == ON_CHAIN)
		processes[chain[depth - 1]].parent_upid = 0;
	while (depth--) {
		struct process *process = &processes[chain[depth]];

		/* percept's own children got their role at birth. Others are from before its exec.
		 */
		if (!process->role && processes[process->parent_upid].role != SCOPE_SELF)
			process->role = processes[process->parent_upid].role;
		marks[chain[depth]] = RESOLVED;
	}
}

/* A trace may name a process's parent before it shows that parent, which is then no newborn. */
static uint32_t parent_shown_later(const struct model *model, const struct process *process)
{
	uint32_t upid =
		upid_after_merges(model, idmap_get(&model->upids, (uint32_t)process->parent_pid));

	return model->processes.items[upid].start_ts == NO_TS ? upid : 0;
}

void tasks_resolve_ancestry(struct model *model)
{
	AUTO(mem) uint8_t *marks = mem_new(model->processes.count, sizeof(*marks));
	AUTO(mem) uint32_t *chain = mem_new(model->processes.count, sizeof(*chain));

	for (uint32_t upid = 1; upid < model->processes.count; upid++) {
		struct process *process = &model->processes.items[upid];

		if (!process->parent_upid && process->parent_pid > 0)
			process->parent_upid = parent_shown_later(model, process);
		process->parent_upid = upid_after_merges(model, process->parent_upid);
		if (!process->exec && !model->awaits_start)
			process->is_kernel |=
				has_kernel_name(thread_at(model, process->main_utid)->name);
	}
	for (uint32_t upid = 1; upid < model->processes.count; upid++)
		resolve_ancestors(model, upid, marks, chain);
	ARRAY_EACH(exec, model->execs)
		exec->upid = upid_after_merges(model, exec->upid);
	model->command_upid = upid_after_merges(model, model->command_upid);
}

bool model_in_scope(const struct model *model, const struct process *process)
{
	return process->role ? process->role != SCOPE_SELF
			     : !model->is_scoped || model->is_scope_only;
}
