#include "tests/support/simulator.h"

#include <err.h>
#include <sys/param.h>

#include "common/base/buffer.h"
#include "common/base/cleanup.h"
#include "common/base/units.h"
#include "common/tracefile/facts.h"
#include "tests/support/script.h"

#define START_NS NS_PER_S
#define SLICE_NS (4 * NS_PER_MS)
#define FIRST_TID 100
#define MAX_CPUS_SIMULATED 16
#define QUEUES 16
#define QUEUE_ITEMS 2
#define NET_RX 3

struct task {
	const struct role *role;
	struct task *parent;
	struct simulated_task account;
	int32_t pid;
	enum {
		QUEUED,
		RUNNING,
		BLOCKED,
		DEAD
	} state;
	size_t next, loop;
	int64_t repeats, work_left_ns, due_ts, since_ts, ticket;
	int cpu, pin, children;
};

struct machine {
	struct script script;
	void (*emit)(void *context, const struct event *event);
	void *context;
	ARRAY(struct task *) tasks;
	struct task *running[MAX_CPUS_SIMULATED], *lock_holder;
	int items[QUEUES];
	int64_t now, tickets;
};

#define EMIT(machine, on_cpu, kind, ...) \
	emit_on(machine, on_cpu, (struct event){ .type = kind, __VA_ARGS__ })

static void emit_on(struct machine *machine, int cpu, struct event event)
{
	event.ts = machine->now;
	event.cpu = cpu;
	event.context = event.context ? event.context : CONTEXT_TASK;
	event.tid = cpu < 0		    ? EVENT_UNKNOWN
		    : machine->running[cpu] ? machine->running[cpu]->account.tid
					    : 0;
	event.pid = EVENT_UNKNOWN;
	machine->emit(machine->context, &event);
}

static struct slice name_of(const struct task *task)
{
	return task ? (struct slice){ task->role->command,
				      MIN(strcspn(task->role->command, " "), 15) }
		    : slice_of("swapper");
}

static const struct action *action_of(const struct task *task)
{
	return &task->role->actions.items[task->next];
}

static void set_state(struct machine *machine, struct task *task, int state)
{
	int64_t dur = machine->now - task->since_ts;

	task->account.running_ns += task->state == RUNNING ? dur : 0;
	task->account.runnable_ns += task->state == QUEUED ? dur : 0;
	task->state = state;
	task->since_ts = machine->now;
	task->ticket = machine->tickets++;
}

static struct task *first_queued(const struct machine *machine, int cpu)
{
	struct task *first = NULL;

	ARRAY_EACH(task, machine->tasks)
		if ((*task)->state == QUEUED && ((*task)->pin < 0 || (*task)->pin == cpu) &&
		    (!first || (*task)->ticket < first->ticket))
			first = *task;
	return first;
}

static void reschedule(struct machine *machine, int cpu, enum task_state left)
{
	struct task *prev = machine->running[cpu], *next = first_queued(machine, cpu);

	if (!prev && !next)
		return;
	if (next && next->cpu != cpu)
		EMIT(machine, cpu, EVENT_MIGRATE, .migrate = { next->account.tid, next->cpu, cpu });
	EMIT(machine, cpu, EVENT_SWITCH,
	     .sched_switch = { prev ? prev->account.tid : 0, next ? next->account.tid : 0, 120, 120,
			       left, name_of(prev), name_of(next) });
	if (prev) {
		prev->account.switches++;
		set_state(machine, prev,
			  left <= TASK_PREEMPTED ? QUEUED
			  : left >= TASK_ZOMBIE	 ? DEAD
						 : BLOCKED);
	}
	machine->running[cpu] = next;
	if (next) {
		next->cpu = cpu;
		set_state(machine, next, RUNNING);
	}
}

static void wake(struct machine *machine, int cpu, struct task *task, enum event_context context)
{
	EMIT(machine, cpu, EVENT_WAKING, .context = context,
	     .wake = { task->account.tid, task->cpu, name_of(task) });
	set_state(machine, task, QUEUED);
}

/* Wakes the task that has waited longest in that step, to try it again. */
static struct task *wake_waiter(struct machine *machine, int cpu, enum verb verb, int64_t number)
{
	struct task *first = NULL;

	ARRAY_EACH(task, machine->tasks)
		if ((*task)->state == BLOCKED && action_of(*task)->verb == verb &&
		    action_of(*task)->number == number &&
		    (!first || (*task)->ticket < first->ticket))
			first = *task;
	if (first)
		wake(machine, cpu, first, CONTEXT_TASK);
	return first;
}

static void interrupt(struct machine *machine, struct task *task)
{
	enum verb verb = action_of(task)->verb;
	enum event_context context = verb == VERB_NET ? CONTEXT_SOFTIRQ : CONTEXT_HARDIRQ;

	EMIT(machine, task->cpu,
	     verb == VERB_SLEEP	 ? EVENT_TIMER_ENTER
	     : verb == VERB_DISK ? EVENT_IRQ_ENTER
				 : EVENT_SOFTIRQ_ENTER,
	     .context = context, .irq = { NET_RX, slice_of("nvme0q1") });
	task->account.io_ns += verb == VERB_DISK ? action_of(task)->number : 0;
	wake(machine, task->cpu, task, context);
	EMIT(machine, task->cpu,
	     verb == VERB_SLEEP	 ? EVENT_TIMER_EXIT
	     : verb == VERB_DISK ? EVENT_IRQ_EXIT
				 : EVENT_SOFTIRQ_EXIT,
	     .context = context, .irq.number = NET_RX);
	task->due_ts = 0;
	task->next++;
}

static void note_arguments(struct machine *machine, const struct task *task)
{
	AUTO(mem) char *arguments = mem_string(task->role->command);

	for (char *at = arguments; (at = strchr(at, ' ')); at++)
		*at = '\0';
	EMIT(machine, -1, EVENT_ARGV,
	     .argv = { task->pid, { arguments, strlen(task->role->command) } });
}

static struct task *create(struct machine *machine, const struct role *role, struct task *parent,
			   bool is_thread)
{
	struct task *task = mem_new(1, sizeof(*task));
	int32_t tid = FIRST_TID + (int32_t)machine->tasks.count;

	*task = (struct task){ .role = role,
			       .parent = parent,
			       .account.tid = tid,
			       .pid = parent && is_thread ? parent->pid : tid,
			       .since_ts = machine->now,
			       .ticket = machine->tickets++,
			       .cpu = parent ? parent->cpu : 0,
			       .pin = parent ? parent->pin : -1 };
	*ARRAY_PUSH(machine->tasks) = task;
	if (parent) {
		parent->children++;
		EMIT(machine, parent->cpu, EVENT_FORK,
		     .fork = { parent->account.tid, tid, is_thread, name_of(task) });
	} else {
		EMIT(machine, -1, EVENT_TASK,
		     .task = { tid, tid, 1, 0, 120, false, TASK_RUNNABLE, name_of(task) });
	}
	if (!is_thread)
		note_arguments(machine, task);
	return task;
}

static void die(struct machine *machine, struct task *task, int code)
{
	struct task *parent = task->parent;

	EMIT(machine, task->cpu, EVENT_EXIT, .named = { task->account.tid, name_of(task) });
	EMIT(machine, -1, EVENT_EXIT_STATUS,
	     .exit_status = { task->account.tid, code < 0 ? -code : code << 8 });
	if (parent && !--parent->children && parent->state == BLOCKED &&
	    action_of(parent)->verb == VERB_JOIN)
		wake(machine, task->cpu, parent, CONTEXT_TASK);
	reschedule(machine, task->cpu, task->pid == task->account.tid ? TASK_ZOMBIE : TASK_DEAD);
}

static bool pass_item(struct machine *machine, const struct task *task, const struct action *action)
{
	int *items = &machine->items[action->number % QUEUES];
	bool sends = action->verb == VERB_SEND;

	if (*items == (sends ? QUEUE_ITEMS : 0))
		return false;
	*items += sends ? 1 : -1;
	wake_waiter(machine, task->cpu, sends ? VERB_RECEIVE : VERB_SEND, action->number);
	return true;
}

/* False if the task has to wait, and then to try again. */
static bool perform(struct machine *machine, struct task *task, const struct action *action)
{
	switch (action->verb) {
	case VERB_WORK:
		task->work_left_ns = action->number;
		return true;
	case VERB_PIN:
		task->pin = (int)(action->number % machine->script.cpus);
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
	case VERB_SPAWN:
	case VERB_THREAD:
		create(machine, script_find(&machine->script, action->word), task,
		       action->verb == VERB_THREAD);
		return true;
	case VERB_JOIN:
		return !task->children;
	case VERB_LOCK:
		machine->lock_holder = machine->lock_holder ? machine->lock_holder : task;
		return machine->lock_holder == task;
	case VERB_UNLOCK:
		machine->lock_holder = wake_waiter(machine, task->cpu, VERB_LOCK, 0);
		return true;
	case VERB_SEND:
	case VERB_RECEIVE:
		return pass_item(machine, task, action);
	case VERB_REPEAT:
		task->repeats = action->number;
		task->loop = task->next;
		return true;
	case VERB_END:
		task->next = --task->repeats > 0 ? task->loop : task->next;
		return true;
	default:
		task->due_ts = machine->now + action->number;
		return false;
	}
}

/* Does one thing that takes no time, if there is any. */
static bool settle(struct machine *machine, int cpu)
{
	struct task *task = machine->running[cpu];
	bool has_rival = first_queued(machine, cpu);

	if (!task && !has_rival)
		return false;
	if (!task || (task->pin >= 0 && task->pin != cpu))
		reschedule(machine, cpu, TASK_RUNNABLE);
	else if (task->work_left_ns && has_rival && machine->now - task->since_ts >= SLICE_NS)
		reschedule(machine, cpu, TASK_PREEMPTED);
	else if (task->work_left_ns)
		return false;
	else if (action_of(task)->verb == VERB_EXIT)
		die(machine, task, (int)action_of(task)->number);
	else if (perform(machine, task, action_of(task)))
		task->next++;
	else
		reschedule(machine, cpu,
			   action_of(task)->verb == VERB_DISK ? TASK_BLOCKED : TASK_SLEEPING);
	return true;
}

static void settle_all(struct machine *machine)
{
	for (bool has_changed = true; has_changed;) {
		has_changed = false;
		/* An idle CPU takes a waiting task before a busy one gives way to it. */
		for (int cpu = 0; cpu < machine->script.cpus; cpu++)
			has_changed |= !machine->running[cpu] && settle(machine, cpu);
		for (int cpu = 0; cpu < machine->script.cpus && !has_changed; cpu++)
			has_changed = settle(machine, cpu);
	}
}

static void pass_time(struct machine *machine)
{
	int64_t next_ts = INT64_MAX;

	ARRAY_EACH(one, machine->tasks) {
		const struct task *task = *one;

		if (task->due_ts)
			next_ts = MIN(next_ts, task->due_ts);
		if (task->state == RUNNING)
			next_ts =
				MIN(next_ts,
				    machine->now + MIN(task->work_left_ns,
						       SLICE_NS - (machine->now - task->since_ts) %
									  SLICE_NS));
	}
	if (next_ts == INT64_MAX)
		errx(2, "the script's tasks are all stuck");
	ARRAY_EACH(task, machine->tasks)
		(*task)->work_left_ns -= (*task)->state == RUNNING ? next_ts - machine->now : 0;
	machine->now = next_ts;
	ARRAY_EACH(task, machine->tasks)
		if ((*task)->due_ts == next_ts)
			interrupt(machine, *task);
}

static struct task *boot(struct machine *machine)
{
	AUTO(mem) char *cpus = mem_printf("0-%d", machine->script.cpus - 1);
	const char *const facts[][2] = { { FACT_AWAIT_START, "1" },
					 { FACT_SCOPED, "1" },
					 { FACT_ONLINE_CPUS, cpus },
					 { FACT_HOSTNAME, "simulator" },
					 { FACT_RECORDER, "simulator" },
					 { FACT_UNIX_OFFSET, "1700000000000000000" },
					 { FACT_COMMAND, machine->script.roles.items[0].command } };

	for (size_t i = 0; i < LENGTH_OF(facts); i++)
		EMIT(machine, -1, EVENT_FACT,
		     .fact = { slice_of(facts[i][0]), slice_of(facts[i][1]) });

	struct task *command = create(machine, machine->script.roles.items, NULL, false);

	EMIT(machine, -1, EVENT_SCOPE, .scope = { command->pid, SCOPE_COMMAND });
	ARRAY_EACH(role, machine->script.roles)
		if (role->is_outside)
			create(machine, role, NULL, false);
	for (int cpu = 0; cpu < machine->script.cpus; cpu++)
		EMIT(machine, cpu, EVENT_OTHER, .context = CONTEXT_TASK);
	EMIT(machine, -1, EVENT_START, .context = CONTEXT_TASK);
	return command;
}

void simulate(const char *script, void (*emit)(void *context, const struct event *event),
	      void *context, simulated_list *accounts)
{
	struct machine machine = {
		.script = script_parse(script), .emit = emit, .context = context, .now = START_NS
	};

	machine.script.cpus = MAX(MIN(machine.script.cpus, MAX_CPUS_SIMULATED), 1);

	const struct task *command = boot(&machine);

	for (settle_all(&machine); command->state != DEAD; settle_all(&machine))
		pass_time(&machine);
	EMIT(&machine, -1, EVENT_STOP, .context = CONTEXT_TASK);
	ARRAY_EACH(task, machine.tasks) {
		set_state(&machine, *task, DEAD);
		*ARRAY_PUSH(*accounts) = (*task)->account;
		free(*task);
	}
	free(machine.tasks.items);
	script_cleanup(&machine.script);
}
