/* What each step of a script does. A task that has to wait tries the same step again when woken. */
#include <err.h>
#include <stdio.h>

#include "common/base/buffer.h"
#include "tests/support/random.h"
#include "tests/support/simulator/machine.h"

#define FIRST_TID 100
#define MAX_TASKS 100000
/* How long a thread that exit_group has killed takes to end. */
#define DYING_MIN_NS (30 * NS_PER_US)
#define DYING_MAX_NS (200 * NS_PER_US)
/* How often a task that spins looks whether its wait is over. */
#define SPIN_NS (10 * NS_PER_US)

static char *number_command(const char *command, int64_t number)
{
	AUTO(buffer) struct buffer text = { 0 };

	for (const char *braces; (braces = strstr(command, "{}")); command = braces + 2)
		buffer_printf(&text, "%.*s%lld", (int)(braces - command), command,
			      (long long)number);
	buffer_add_text(&text, command);
	return mem_string(buffer_text(&text));
}

static struct task *new_task(struct machine *machine, const struct role *role)
{
	if (machine->tasks.count == MAX_TASKS)
		errx(2, "the script starts more than %d tasks", MAX_TASKS);

	struct task *task = mem_new(1, sizeof(*task));
	int32_t tid = FIRST_TID + (int32_t)machine->tasks.count;
	uint64_t random =
		random_stream(machine->script.seed, *role->label ? role->label : role->command,
			      machine->born[role - machine->script.roles.items]++);

	*task = (struct task){
		.role = role,
		.account.tid = tid,
		.pid = tid,
		.command = number_command(role->command, machine->named[role->namesake]++),
		.since_ts = machine->now,
		.ticket = machine->tickets++,
		.work_random = random,
		.wait_random = ~random,
		.code = { .waits_per_sample = 1, .random = random + 1 },
	};
	snprintf(task->account.label, sizeof(task->account.label), "%s", role->label);
	*ARRAY_PUSH(machine->tasks) = task;
	return task;
}

void steps_boot_task(struct machine *machine, const struct role *role, bool is_outside)
{
	struct task *task = new_task(machine, role);

	task->parent_pid = 1;
	task->account.is_outside = is_outside;
	task->affinity = scheduler_affinity(machine, is_outside ? NULL : machine->script.taskset);
	scheduler_enqueue(machine, 0, task);
}

static void start_child(struct machine *machine, struct task *creator, const struct action *action)
{
	struct task *task = new_task(machine, &machine->script.roles.items[action->target]);
	bool is_thread = action->verb != VERB_SPAWN;

	task->pid = is_thread ? creator->pid : task->pid;
	task->parent_pid = is_thread ? creator->parent_pid : creator->pid;
	task->account.is_outside = creator->account.is_outside;
	task->cpu = creator->cpu;
	task->affinity = creator->affinity;
	if (action->verb != VERB_BACKGROUND) {
		task->parent = creator;
		creator->children++;
	}
	EMIT(machine, creator->cpu, EVENT_FORK,
	     .fork = { creator->account.tid, task->account.tid, is_thread, recording_name(task) });
	if (!is_thread)
		recording_note_arguments(machine, task);
	scheduler_enqueue(machine, creator->cpu, task);
}

static bool is_woken_by_child(const struct task *parent)
{
	enum verb verb = task_action(parent)->verb;

	return parent->state == BLOCKED &&
	       (verb == VERB_SLOTS || (verb == VERB_JOIN && !parent->children));
}

static void die(struct machine *machine, struct task *task, int code)
{
	struct task *parent = task->parent;

	EMIT(machine, task->cpu, EVENT_EXIT, .named = { task->account.tid, recording_name(task) });
	EMIT(machine, -1, EVENT_EXIT_STATUS,
	     .exit_status = { task->account.tid, code < 0 ? -code : code << 8 });
	machine->dying -= task->is_killed;
	if (parent) {
		parent->children--;
		if (is_woken_by_child(parent))
			scheduler_wake(machine, task->cpu, parent, CONTEXT_TASK);
	}
	scheduler_switch(machine, task->cpu,
			 task->pid == task->account.tid ? TASK_ZOMBIE : TASK_DEAD);
}

/* A process ends with its last thread, so each of them holds up the parent. */
static void kill_other_threads(struct machine *machine, struct task *killer)
{
	struct task *leader = machine->tasks.items[killer->pid - FIRST_TID];

	for (size_t i = killer->pid - FIRST_TID; i < machine->tasks.count; i++) {
		struct task *task = machine->tasks.items[i];

		if (task->pid != killer->pid || task->state == DEAD)
			continue;
		if (task != leader) {
			task->parent = leader->parent;
			if (task->parent)
				task->parent->children++;
		}
		if (task == killer)
			continue;
		task->is_killed = true;
		task->code.work = WORK_USEFUL;
		machine->dying++;
		scheduler_give_work(machine, task,
				    random_between(&task->wait_random, DYING_MIN_NS, DYING_MAX_NS));
		if (task->state == BLOCKED)
			scheduler_wake(machine, killer->cpu, task, CONTEXT_TASK);
	}
}

static int64_t draw_time(uint64_t *random, const struct action *action)
{
	int64_t range = action->number / 100 * action->jitter_percent;

	return action->number + random_between(random, -range, range);
}

static bool await_interrupt(struct machine *machine, struct task *task, const struct action *action)
{
	interrupts_arm(machine, task, draw_time(&task->wait_random, action));
	return false;
}

/* `list` is NULL for a wait for children. */
static bool await_task(struct machine *machine, struct task *task, struct task_list *list)
{
	struct task_code *code = &task->code;

	if (code->spinning && (!code->spin_limit_ns || code->spun_ns < code->spin_limit_ns)) {
		code->work = code->spinning;
		code->spun_ns += SPIN_NS;
		scheduler_give_work(machine, task, SPIN_NS);
		return false;
	}
	task->waits_in = list;
	if (list)
		TAILQ_INSERT_TAIL(list, task, link);
	if (task->timeout_ns)
		interrupts_arm(machine, task, task->timeout_ns);
	return false;
}

static struct task *wake_first(struct machine *machine, const struct task *waker,
			       struct task_list *list)
{
	struct task *first = TAILQ_FIRST(list);

	if (first)
		scheduler_wake(machine, waker->cpu, first, CONTEXT_TASK);
	return first;
}

static bool pass_barrier(struct machine *machine, struct task *task, const struct action *action)
{
	struct object_state *barrier = &machine->objects[action->target];

	if (!task->barrier_round) {
		task->barrier_round = barrier->rounds + 1;
		if (++barrier->count >= action->number) {
			barrier->count = 0;
			barrier->rounds++;
			while (wake_first(machine, task, &barrier->waiters))
				continue;
		}
	}
	if (task->barrier_round > barrier->rounds)
		return await_task(machine, task, &barrier->waiters);
	task->barrier_round = 0;
	return true;
}

static bool pass_item(struct machine *machine, struct task *task, const struct action *action)
{
	struct object_state *queue = &machine->objects[action->target];
	bool sends = action->verb == VERB_SEND;

	if (queue->count == (sends ? machine->script.objects.items[action->target].capacity : 0))
		return await_task(machine, task, sends ? &queue->senders : &queue->waiters);
	queue->count += sends ? 1 : -1;
	if (sends && machine->script.objects.items[action->target].is_loopback)
		interrupts_send_packet(machine, task, TAILQ_FIRST(&queue->waiters));
	else
		wake_first(machine, task, sends ? &queue->waiters : &queue->senders);
	return true;
}

static bool pass_lock(struct machine *machine, struct task *task, const struct action *action)
{
	struct object_state *lock = &machine->objects[action->target];

	if (action->verb == VERB_UNLOCK) {
		lock->holder = wake_first(machine, task, &lock->waiters);
		return true;
	}
	lock->holder = lock->holder ? lock->holder : task;
	return lock->holder == task || await_task(machine, task, &lock->waiters);
}

/* Both ends of a loop lead to the top of its body if a round is left, and else past its end. */
static void pass_loop(struct machine *machine, struct task *task, const struct action *action)
{
	size_t top = action->verb == VERB_END ? action->partner : task->next;
	const struct action *head = &task->role->actions.items[top];
	bool goes_on = true;

	if (action->verb == VERB_REPEAT)
		task->repeats[head->depth] = head->number;
	if (head->verb == VERB_REPEAT)
		goes_on = task->repeats[head->depth]-- > 0;
	else if (head->verb == VERB_SHARE)
		goes_on = machine->objects[head->target].count++ < head->number;
	task->next = goes_on ? top : head->partner;
}

static void pin(struct machine *machine, struct task *task, int64_t cpu)
{
	AUTO(mem) char *list = mem_printf("%d", (int)(cpu % machine->script.cpus));

	task->affinity = scheduler_affinity(machine, list);
}

/* False if the task has to wait. */
static bool perform(struct machine *machine, struct task *task, const struct action *action)
{
	switch (action->verb) {
	case VERB_WORK:
	case VERB_SYSTEM:
	case VERB_SPIN:
		task->code.work = action->verb == VERB_SYSTEM ? WORK_SYSTEM
				  : action->verb == VERB_SPIN ? WORK_PAUSE
							      : WORK_USEFUL;
		scheduler_give_work(machine, task, draw_time(&task->work_random, action));
		return true;
	case VERB_STACK:
		task->code.stack = &machine->script.stacks.items[action->target];
		task->code.wait = NULL;
		return true;
	case VERB_ON:
		task->code.wait = &machine->script.waits.items[action->target];
		return true;
	case VERB_SPINNING:
		task->code.spinning = action->target;
		task->code.spin_limit_ns = action->number;
		return true;
	case VERB_SPAWN:
	case VERB_THREAD:
	case VERB_BACKGROUND:
		start_child(machine, task, action);
		return true;
	case VERB_JOIN:
		return !task->children || await_task(machine, task, NULL);
	case VERB_SLOTS:
		return task->children < action->number || await_task(machine, task, NULL);
	case VERB_POLL:
		return !task->children || await_interrupt(machine, task, action);
	case VERB_LOCK:
	case VERB_UNLOCK:
		return pass_lock(machine, task, action);
	case VERB_BARRIER:
		return pass_barrier(machine, task, action);
	case VERB_SEND:
	case VERB_RECEIVE:
		return pass_item(machine, task, action);
	case VERB_TIMEOUT:
		task->timeout_ns = action->number;
		return true;
	case VERB_REPEAT:
	case VERB_FOREVER:
	case VERB_SHARE:
	case VERB_END:
		pass_loop(machine, task, action);
		return true;
	case VERB_PIN:
		pin(machine, task, action->number);
		return true;
	case VERB_AFFINITY:
		task->affinity = scheduler_affinity(machine, action->word);
		return true;
	case VERB_MARK:
		EMIT(machine, task->cpu, EVENT_MARK,
		     .mark = { task->account.tid, slice_of(action->word), { 0 } });
		return true;
	case VERB_ENTER:
	case VERB_LEAVE:
		EMIT(machine, task->cpu,
		     action->verb == VERB_ENTER ? EVENT_CALL_ENTER : EVENT_CALL_EXIT,
		     .call.function = slice_of(action->word));
		return true;
	default:
		return await_interrupt(machine, task, action);
	}
}

void steps_take(struct machine *machine, struct task *task)
{
	const struct action *action = task_action(task);

	task->code.work = WORK_USEFUL;
	if (task->is_killed) {
		die(machine, task, 0);
	} else if (action->verb == VERB_EXIT || action->verb == VERB_EXIT_GROUP) {
		if (action->verb == VERB_EXIT_GROUP)
			kill_other_threads(machine, task);
		die(machine, task, (int)action->number);
	} else if (perform(machine, task, action)) {
		task->next++;
		task->code.spun_ns = 0;
	} else if (task->code.work == WORK_USEFUL) {
		code_begin_wait(machine, task);
		scheduler_switch(machine, task->cpu,
				 action->verb == VERB_DISK ? TASK_BLOCKED : TASK_SLEEPING);
	}
}
