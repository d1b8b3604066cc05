/* Boots the machine, and moves its clock from each thing that happens to the next. */
#include "tests/support/simulator.h"

#include <err.h>

#include "tests/support/simulator/machine.h"

/* How long tasks have been running when a recording with no command starts. */
#define WARM_UP_NS (200 * NS_PER_MS)
/* A command that is stuck beside timers or a neighbour would otherwise run for ever. */
#define MAX_HOURS 24

static struct machine *machine_new(const char *text)
{
	struct machine *machine = mem_new(1, sizeof(*machine));
	const struct script *script = &machine->script;

	machine->script = script_parse(text);
	machine->now = START_TS - (script->duration_ns ? WARM_UP_NS : 0);
	machine->born = mem_new(script->roles.count, sizeof(*machine->born));
	machine->named = mem_new(script->roles.count, sizeof(*machine->named));
	machine->objects = mem_new(script->objects.count, sizeof(*machine->objects));
	for (size_t i = 0; i < script->objects.count; i++) {
		TAILQ_INIT(&machine->objects[i].waiters);
		TAILQ_INIT(&machine->objects[i].senders);
	}
	scheduler_init(machine);
	interrupts_init(machine);
	quota_init(machine);
	code_init(machine);
	steps_boot_task(machine, script->roles.items, false);
	ARRAY_EACH(role, script->roles)
		if (role->is_outside)
			steps_boot_task(machine, role, true);
	return machine;
}

static void machine_free(struct machine *machine)
{
	ARRAY_EACH(task, machine->tasks) {
		free((*task)->command);
		free(*task);
	}
	ARRAY_EACH(affinity, machine->affinities)
		free(*affinity);
	free(machine->tasks.items);
	free(machine->affinities.items);
	free(machine->timers.items);
	free(machine->arrivals);
	free(machine->code.accounts);
	free(machine->code.frames.items);
	free(machine->objects);
	free(machine->born);
	free(machine->named);
	script_cleanup(&machine->script);
	free(machine);
}

static void pass_time(struct machine *machine, int64_t limit_ts)
{
	int64_t work_ts = scheduler_next_ts(machine), interrupt_ts = interrupts_next_ts(machine);
	int64_t quota_ts = quota_next_ts(machine);
	int64_t ts = MIN(MIN(work_ts, interrupt_ts), MIN(quota_ts, limit_ts));

	if (ts == NEVER)
		errx(2, "the script's tasks are all stuck");
	if (ts - START_TS > MAX_HOURS * 3600 * NS_PER_S)
		errx(2, "the script runs for more than %d hours", MAX_HOURS);
	ts = MIN(ts, code_next_ts(machine));
	quota_charge(machine, ts - machine->now);
	code_charge(machine, ts - machine->now);
	machine->now = ts;
	code_tick(machine);
	if (ts == work_ts)
		scheduler_tick(machine);
	interrupts_tick(machine);
	quota_tick(machine);
	scheduler_settle(machine);
}

static void run_until(struct machine *machine, int64_t ts)
{
	scheduler_settle(machine);
	while (machine->now < ts)
		pass_time(machine, ts);
}

static void run_command(struct machine *machine)
{
	scheduler_settle(machine);
	while (machine->tasks.items[0]->state != DEAD || machine->dying)
		pass_time(machine, NEVER);
}

int64_t simulate_code(const char *script, void (*emit)(void *context, const struct event *event),
		      void *context, simulated_list *accounts, simulated_functions *functions)
{
	struct machine *machine = machine_new(script);
	int64_t duration_ns = machine->script.duration_ns;

	if (duration_ns)
		run_until(machine, START_TS);
	machine->emit = emit;
	machine->context = context;
	recording_start(machine);
	code_start(machine);
	if (duration_ns)
		run_until(machine, START_TS + duration_ns);
	else
		run_command(machine);
	recording_stop(machine);
	ARRAY_EACH(task, machine->tasks) {
		scheduler_set_state(machine, *task, DEAD);
		*ARRAY_PUSH(*accounts) = (*task)->account;
	}
	code_add_functions(machine, functions);
	duration_ns = machine->now - START_TS;
	machine_free(machine);
	return duration_ns;
}

int64_t simulate(const char *script, void (*emit)(void *context, const struct event *event),
		 void *context, simulated_list *accounts)
{
	AUTO(array) simulated_functions functions = { 0 };

	return simulate_code(script, emit, context, accounts, &functions);
}
