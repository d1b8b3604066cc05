/* Births, execs and exits, and what the recorder adds about them. */
#include <signal.h>
#include <sys/wait.h>

#include "analyzer/model/internal.h"

static uint32_t utid_of(struct model *model, int32_t tid, struct slice name)
{
	const struct thread *thread = task_find(model, tid, name);

	return thread - model->threads.items;
}

/* task_newtask and sched_process_fork tell of one birth. */
static bool is_known_child(const struct thread *thread, uint32_t parent)
{
	return !thread->is_dead && (thread->current.flags & CHANGE_BIRTH) &&
	       thread->current.other == parent;
}

static uint32_t add_child(struct model *model, const struct event *event, uint32_t parent)
{
	uint32_t parent_upid = parent ? model_upid(model, parent) : 0;
	bool joins = event->fork.is_thread == 1 && parent;
	/* Perf first sees the command as it runs, and not in its first queue. */
	bool is_edge = model->is_scope_only && !parent;
	uint32_t utid = task_add(model, event->fork.child_tid, joins ? parent_upid : 0);
	struct thread *thread = thread_at(model, utid);

	thread->start_ts = model->now;
	task_rename(thread, event->fork.name.size ? event->fork.name
						  : slice_of(thread_at(model, parent)->name));
	stretch_begin(
		model, thread,
		(struct change){ .state = STATE_RUNNABLE,
				 .cpu = CHANGE_NO_CPU,
				 .other = parent,
				 .source = parent ? WAKE_TASK : WAKE_UNKNOWN,
				 .flags = is_edge ? CHANGE_CUT : CHANGE_WOKEN | CHANGE_BIRTH });
	if (!joins) {
		struct process *process = process_of(model, utid);
		struct process *origin = &model->processes.items[parent_upid];

		process->start_ts = model->now;
		process->parent_upid = parent_upid;
		process->exec = origin->exec;
		process->role = origin->role;
		process->is_kernel = origin->is_kernel;
		origin->has_other_work = true;
	}
	return utid;
}

static void on_fork(struct model *model, const struct event *event)
{
	int32_t tid = event->fork.child_tid, parent_tid = event->fork.parent_tid;

	if (tid <= 0 || tid == parent_tid) {
		model_count_anomaly(model, ANOMALY_BAD_EVENT);
		return;
	}

	uint32_t parent = parent_tid > 0 ? utid_of(model, parent_tid, slice_of("")) : 0;
	uint32_t utid = model_utid(model, tid);

	if (!is_known_child(thread_at(model, utid), parent)) {
		task_end_unseen(model, utid);
		utid = add_child(model, event, parent);
	}
	if (event->fork.is_thread == 0) {
		/* Whatever had this pid is gone, though we may not have seen all its threads end.
		 */
		idmap_remove(&model->upids, (uint32_t)tid);
		task_set_pid(model, utid, tid);
		if (process_of(model, utid)->pid == tid)
			idmap_put(&model->upids, (uint32_t)tid, model_upid(model, utid));
	} else if (event->fork.is_thread == 1 && parent &&
		   process_of(model, utid)->pid == EVENT_UNKNOWN) {
		task_merge_process(model, utid, model_upid(model, parent));
	}
}

static struct exec *add_exec(struct model *model, uint32_t upid, int64_t ts, struct slice path)
{
	uint32_t number = model->execs.count;
	char *copy = path.size ? mem_copy(path.data, path.size) : NULL;

	if (model->spare_execs.count)
		number = model->spare_execs.items[--model->spare_execs.count];
	else
		(void)ARRAY_PUSH(model->execs);
	model->processes.items[upid].exec = number;
	model->execs.items[number] = (struct exec){ .ts = ts, .upid = upid, .path = copy };
	return &model->execs.items[number];
}

static void on_exec(struct model *model, const struct event *event)
{
	int32_t tid = event->exec.tid;
	struct slice path = slice_until_nul(event->exec.path);

	if (tid <= 0)
		return;

	uint32_t utid = model_utid(model, event->exec.old_tid);
	const struct thread *caller = thread_at(model, utid);

	if (!caller->is_dead && !caller->has_exited)
		task_take_tid(model, utid, tid);
	else
		utid = utid_of(model, tid, slice_of(""));
	task_set_pid(model, utid, tid);

	uint32_t upid = model_upid(model, utid);
	struct process *process = process_of(model, utid);
	const char *slash = path.size ? memrchr(path.data, '/', path.size) : NULL;
	const char *base = slash ? slash + 1 : path.data;

	process->has_other_work |=
		process->start_ts == NO_TS || model->execs.items[process->exec].upid == upid;
	add_exec(model, upid, model->now, path);
	/* The other threads that exec has killed say nothing of how the process will end. */
	process->reported_status = process->called_code = EVENT_UNKNOWN;
	process->taken_signal = process->sent_signal = 0;
	process->is_kernel = false;
	if (path.size && !model_has_seen(model, EVENT_RENAME))
		task_rename(
			thread_at(model, utid),
			(struct slice){ base, MIN(path.data + path.size - base, COMM_BYTES - 1) });
}

/* Its latest exec, which is no longer its parent's. NULL if there is no such process. */
static struct exec *own_exec(struct model *model, int32_t pid)
{
	uint32_t upid = idmap_get(&model->upids, (uint32_t)pid);

	if (!upid)
		return NULL;

	struct exec *exec = &model->execs.items[model->processes.items[upid].exec];

	return exec->upid == upid ? exec : add_exec(model, upid, NO_TS, slice_of(exec->path));
}

static void on_cwd(struct model *model, const struct event *event)
{
	struct exec *exec = event->cwd.path.size ? own_exec(model, event->cwd.pid) : NULL;

	if (exec && !exec->cwd)
		exec->cwd = mem_copy(event->cwd.path.data, event->cwd.path.size);
}

static void on_argv(struct model *model, const struct event *event)
{
	struct slice arguments = event->argv.arguments;
	struct exec *exec = arguments.size ? own_exec(model, event->argv.pid) : NULL;

	/* The first reading is kept, because a program may write over its arguments. */
	if (!exec || exec->arguments)
		return;
	exec->arguments = mem_copy(arguments.data, arguments.size);
	exec->arguments_size = arguments.size + (arguments.data[arguments.size - 1] != '\0');
}

static void on_task(struct model *model, const struct event *event)
{
	static const uint8_t states[] = {
		[TASK_NOT_KNOWN] = STATE_UNKNOWN,  [TASK_RUNNABLE] = STATE_RUNNABLE,
		[TASK_PREEMPTED] = STATE_RUNNABLE, [TASK_SLEEPING] = STATE_SLEEPING,
		[TASK_BLOCKED] = STATE_BLOCKED,	   [TASK_IDLE] = STATE_IDLE,
		[TASK_STOPPED] = STATE_STOPPED,	   [TASK_TRACED] = STATE_TRACED,
		[TASK_PARKED] = STATE_PARKED,
	};
	bool is_over = event->task.state >= TASK_ZOMBIE;

	if (event->task.tid <= 0)
		return;
	if (event->task.cpu >= 0)
		cpu_at(model, event->task.cpu);

	uint32_t utid = utid_of(model, event->task.tid, event->task.name);
	struct thread *thread = thread_at(model, utid);

	task_set_pid(model, utid, event->task.pid);

	struct process *process = process_of(model, utid);

	process->is_kernel = event->task.is_kernel;
	if (!process->parent_upid && event->task.parent_pid > 0) {
		process->parent_pid = event->task.parent_pid;
		process->parent_upid = idmap_get(&model->upids, (uint32_t)process->parent_pid);
	}
	if (!thread->name)
		task_rename(thread, event->task.name);
	if (thread->current.state != STATE_NONE || is_over)
		return;
	thread->cpu = (int16_t)event->task.cpu;
	stretch_begin(model, thread,
		      (struct change){ .state = states[event->task.state],
				       .cpu = thread->cpu,
				       .flags = CHANGE_CUT });
}

static void on_scope(struct model *model, const struct event *event)
{
	int32_t pid = event->scope.pid;
	uint32_t upid = idmap_get(&model->upids, (uint32_t)pid);

	if (pid <= 0)
		return;
	if (!model->processes.items[upid].live_threads)
		upid = model_upid(model, utid_of(model, pid, slice_of("")));
	/* A shell execs its last command. If that is percept, the script's work still counts. */
	if (event->scope.role == SCOPE_SELF && model->processes.items[upid].has_other_work)
		return;
	model->processes.items[upid].role = event->scope.role;
	model->is_scoped |= event->scope.role != SCOPE_SELF;
	if (event->scope.role != SCOPE_COMMAND)
		return;
	model->command_upid = upid;

	struct process *command = &model->processes.items[upid];
	const struct exec *exec = &model->execs.items[command->exec];

	/* perf forks its command before it records, and holds it back until the exec. */
	if (command->start_ts == NO_TS && exec->upid == upid)
		command->start_ts = exec->ts;
}

/* Each thread reports a status. One that merely returned reports 0, whatever the process does. */
static void on_exit_status(struct model *model, const struct event *event)
{
	uint32_t utid = model_utid(model, event->exit_status.tid);
	struct process *process = process_of(model, utid);
	bool is_last = process->live_threads <= !thread_at(model, utid)->is_dead;

	if (utid && process->reported_status <= 0 &&
	    (event->exit_status.status || is_last || process->main_utid == utid))
		process->reported_status = event->exit_status.status;
}

static bool kills_by_default(int32_t number)
{
	return number > 0 && number < 128 && number != SIGCHLD && number != SIGCONT &&
	       number != SIGURG && number != SIGWINCH && (number < SIGSTOP || number > SIGTTOU);
}

/* The kernel turns most fatal signals into SIGKILL before it delivers them. */
static void on_signal(struct process *process, const struct event *event)
{
	int32_t number = event->signal.number;

	if (!kills_by_default(number))
		return;
	if (event->type == EVENT_SIGNAL_SENT) {
		if (event->signal.effective)
			process->sent_signal = number;
	} else if (!event->signal.effective) {
		process->sent_signal = 0;
	} else if (!process->taken_signal) {
		process->taken_signal = number == SIGKILL ? process->sent_signal : number;
	}
}

int32_t process_status(const struct process *process)
{
	if (process->end_ts == NO_TS)
		return EVENT_UNKNOWN;
	if (process->reported_status != EVENT_UNKNOWN)
		return process->reported_status;
	if (process->called_code != EVENT_UNKNOWN)
		return W_EXITCODE(process->called_code, 0);
	return process->taken_signal ? process->taken_signal : EVENT_UNKNOWN;
}

static void on_exit_call(struct model *model, const struct event *event)
{
	uint32_t utid = model_utid(model, event->tid);
	struct process *process = process_of(model, utid);

	if (utid && (event->exit_call.whole_process ||
		     (process->pid == event->tid && process->live_threads == 1)))
		process->called_code = event->exit_call.code & 0xff;
}

static void on_named(struct model *model, const struct event *event)
{
	if (event->named.tid <= 0)
		return;

	struct thread *thread = task_find(model, event->named.tid, event->named.name);

	task_rename(thread, event->named.name);
	thread->has_exited |= event->type == EVENT_EXIT;
}

void lifecycle_feed(struct model *model, const struct event *event)
{
	switch (event->type) {
	case EVENT_FORK:
		on_fork(model, event);
		break;
	case EVENT_EXEC:
		on_exec(model, event);
		break;
	case EVENT_RENAME:
	case EVENT_EXIT:
		on_named(model, event);
		break;
	case EVENT_EXIT_CALL:
		on_exit_call(model, event);
		break;
	case EVENT_SIGNAL_SENT:
	case EVENT_SIGNAL_TAKEN:
		if (model_utid(model, event->signal.tid))
			on_signal(process_of(model, model_utid(model, event->signal.tid)), event);
		break;
	case EVENT_TASK:
		on_task(model, event);
		break;
	case EVENT_ARGV:
		on_argv(model, event);
		break;
	case EVENT_CWD:
		on_cwd(model, event);
		break;
	case EVENT_EXIT_STATUS:
		on_exit_status(model, event);
		break;
	case EVENT_SCOPE:
		on_scope(model, event);
		break;
	default:
		break;
	}
}
