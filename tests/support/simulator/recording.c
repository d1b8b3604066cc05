/* What percept's collector adds to the kernel's events: facts, the tasks that exist, arguments. */
#include "common/tracefile/facts.h"
#include "tests/support/simulator/machine.h"

#define COMM_CHARACTERS 15

void recording_emit(struct machine *machine, int cpu, struct event event)
{
	const struct task *running = cpu < 0 ? NULL : machine->cpus[cpu].running;

	event.ts = machine->now;
	event.cpu = cpu;
	event.context = event.context ? event.context : CONTEXT_TASK;
	event.tid = cpu < 0 ? EVENT_UNKNOWN : running ? running->account.tid : 0;
	event.pid = EVENT_UNKNOWN;
	machine->emit(machine->context, &event);
}

struct slice recording_name(const struct task *task)
{
	if (!task)
		return slice_of("swapper");
	return (struct slice){ task->command, MIN(strcspn(task->command, " "), COMM_CHARACTERS) };
}

const struct task *recording_leader(const struct machine *machine, const struct task *task)
{
	return machine->tasks.items[task->pid - machine->tasks.items[0]->account.tid];
}

void recording_note_arguments(struct machine *machine, const struct task *task)
{
	AUTO(mem) char *arguments = mem_string(task->command);

	for (char *at = arguments; (at = strchr(at, ' ')); at++)
		*at = '\0';
	EMIT(machine, -1, EVENT_ARGV, .argv = { task->pid, { arguments, strlen(task->command) } });
}

static void note_fact(struct machine *machine, const char *key, const char *value)
{
	EMIT(machine, -1, EVENT_FACT, .fact = { slice_of(key), slice_of(value) });
}

static void note_facts(struct machine *machine)
{
	const struct script *script = &machine->script;
	AUTO(mem) char *cpus = mem_printf("0-%d", script->cpus - 1);
	AUTO(mem) char *quota = mem_printf("%lld", (long long)script->quota_ns);
	AUTO(mem) char *period = mem_printf("%lld", (long long)script->period_ns);

	note_fact(machine, FACT_AWAIT_START, "1");
	if (!script->is_whole_machine)
		note_fact(machine, FACT_SCOPED, "1");
	note_fact(machine, FACT_ONLINE_CPUS, cpus);
	note_fact(machine, FACT_HOSTNAME, "simulator");
	note_fact(machine, FACT_RECORDER, "simulator");
	note_fact(machine, FACT_UNIX_OFFSET, "1700000000000000000");
	if (!script->duration_ns)
		note_fact(machine, FACT_COMMAND, machine->tasks.items[0]->command);
	if (script->taskset)
		note_fact(machine, FACT_AFFINITY, script->taskset);
	if (script->quota_ns) {
		note_fact(machine, FACT_CGROUP, "/sys/fs/cgroup/simulated");
		note_fact(machine, FACT_CPU_QUOTA, quota);
		note_fact(machine, FACT_CPU_PERIOD, period);
	}
}

static void note_task(struct machine *machine, const struct task *task)
{
	const struct script *script = &machine->script;
	enum task_state state = task->state != BLOCKED		       ? TASK_RUNNABLE
				: task_action(task)->verb == VERB_DISK ? TASK_BLOCKED
								       : TASK_SLEEPING;

	EMIT(machine, -1, EVENT_TASK,
	     .task = { task->account.tid, task->pid, task->parent_pid, task->cpu, 120, false, state,
		       recording_name(task) });
	if (task->pid != task->account.tid)
		return;
	recording_note_arguments(machine, task);
	if (!task->account.is_outside && !script->is_whole_machine)
		EMIT(machine, -1, EVENT_SCOPE,
		     .scope = { task->pid, script->duration_ns ? SCOPE_MEMBER : SCOPE_COMMAND });
}

void recording_start(struct machine *machine)
{
	note_facts(machine);
	ARRAY_EACH(one, machine->tasks) {
		struct task *task = *one;
		struct simulated_task *account = &task->account;

		account->running_ns = account->runnable_ns = account->io_ns = account->switches = 0;
		task->since_ts = machine->now;
		if (task->state != DEAD)
			note_task(machine, task);
	}
	for (int cpu = 0; cpu < machine->script.cpus; cpu++)
		EMIT(machine, cpu, EVENT_OTHER, .context = CONTEXT_TASK);
	EMIT(machine, -1, EVENT_START, .context = CONTEXT_TASK);
	quota_sample(machine);
}

void recording_stop(struct machine *machine)
{
	quota_sample(machine);
	if (machine->script.duration_ns)
		note_fact(machine, FACT_STOP_REASON, "duration");
	EMIT(machine, -1, EVENT_STOP, .context = CONTEXT_TASK);
}
