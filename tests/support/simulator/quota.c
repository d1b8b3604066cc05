/*
 * A cgroup's CPU quota. Once the scope has used a period's time, its tasks stay runnable but off
 * the CPUs until the next. No event says so: the collector reads the cgroup's counters now and
 * then.
 */
#include "tests/support/random.h"
#include "tests/support/simulator/machine.h"

#define SAMPLE_NS (100 * NS_PER_MS)

void quota_init(struct machine *machine)
{
	struct quota *quota = &machine->quota;
	uint64_t random = random_stream(machine->script.seed, "quota", 0);

	TAILQ_INIT(&quota->held);
	if (!machine->script.quota_ns)
		return;
	quota->left_ns = machine->script.quota_ns;
	/* The periods are not in step with the recording. */
	quota->period_end_ts = machine->now + random_between(&random, 1, machine->script.period_ns);
	quota->sample_ts = START_TS + SAMPLE_NS;
}

int64_t quota_next_ts(const struct machine *machine)
{
	const struct quota *quota = &machine->quota;
	int running = machine->running_in_scope;
	int64_t ts = MIN(quota->period_end_ts, quota->sample_ts);

	if (!machine->script.quota_ns)
		return NEVER;
	return running ? MIN(ts, machine->now + (quota->left_ns + running - 1) / running) : ts;
}

void quota_charge(struct machine *machine, int64_t dur)
{
	machine->quota.left_ns -= dur * machine->running_in_scope;
}

static void throttle(struct machine *machine)
{
	machine->quota.throttled_ts = machine->now;
	for (int cpu = 0; cpu < machine->script.cpus; cpu++) {
		for (struct task *task = TAILQ_FIRST(&machine->cpus[cpu].queued), *next; task;
		     task = next) {
			next = TAILQ_NEXT(task, cpu_link);
			if (task->account.is_outside)
				continue;
			scheduler_dequeue(machine, task);
			scheduler_enqueue(machine, cpu, task);
		}
	}
	for (int cpu = 0; cpu < machine->script.cpus; cpu++) {
		const struct task *task = machine->cpus[cpu].running;

		if (task && !task->account.is_outside)
			scheduler_switch(machine, cpu, TASK_PREEMPTED);
	}
}

/* The kernel counts a throttle when it ends, once for each CPU that had a task held back. */
static void release(struct machine *machine)
{
	struct quota *quota = &machine->quota;
	int64_t throttled_ts = quota->throttled_ts;
	struct cpu_mask counted = { 0 };

	quota->throttled_ts = 0;
	quota->throttled_periods++;
	for (struct task *task; (task = TAILQ_FIRST(&quota->held));) {
		if (!cpu_mask_has(&counted, task->cpu))
			quota->throttled_ns += machine->now - MAX(throttled_ts, task->since_ts);
		cpu_mask_set(&counted, task->cpu, true);
		TAILQ_REMOVE(&quota->held, task, link);
		scheduler_enqueue(machine, task->cpu, task);
	}
}

void quota_sample(struct machine *machine)
{
	const struct quota *quota = &machine->quota;

	if (machine->script.quota_ns)
		EMIT(machine, -1, EVENT_THROTTLE,
		     .throttle = { quota->periods, quota->throttled_periods, quota->throttled_ns });
}

void quota_tick(struct machine *machine)
{
	struct quota *quota = &machine->quota;

	if (!machine->script.quota_ns)
		return;
	if (machine->now == quota->period_end_ts) {
		quota->periods++;
		quota->period_end_ts += machine->script.period_ns;
		quota->left_ns = machine->script.quota_ns;
		if (quota->throttled_ts)
			release(machine);
	} else if (quota->left_ns <= 0 && !quota->throttled_ts) {
		throttle(machine);
	}
	if (machine->now == quota->sample_ts) {
		quota->sample_ts += SAMPLE_NS;
		quota_sample(machine);
	}
}
