/* The samples that the collector would take, and the true time of each function. */
#include <stdio.h>

#include "tests/support/random.h"
#include "tests/support/simulator/machine.h"

#define PERIOD_NS (NS_PER_S / 199)
/* The time between a busy task's sampled waits that is aimed for. */
#define WAIT_SAMPLE_GAP_NS (5 * NS_PER_MS)
/* This often, each wait that has lasted this long gets a sample. */
#define SCAN_NS (10 * NS_PER_MS)
#define C_LIBRARY "/usr/lib/libc.so.6"

void code_init(struct machine *machine)
{
	machine->code.accounts =
		mem_new(machine->script.stacks.count, sizeof(*machine->code.accounts));
	machine->code.scan_ts = NEVER;
}

static bool is_sampled(const struct machine *machine, const struct task *task)
{
	return task && machine->code.scan_ts != NEVER && !task->account.is_outside;
}

/* NULL for time that is no function's. */
static struct simulated_function *account_of(const struct machine *machine, const struct task *task)
{
	if (!is_sampled(machine, task) || !task->code.stack)
		return NULL;
	return &machine->code.accounts[task->code.stack - machine->script.stacks.items];
}

/* `library_function` is the innermost frame, if it is not NULL. */
static void emit_sample(struct machine *machine, const struct task *task,
			const char *library_function, struct event_sample sample)
{
	const struct script_stack *stack = task->code.stack;
	struct code *code = &machine->code;

	if (!machine->emit)
		return;
	code->frames.count = 0;
	if (library_function && stack && stack->frames.count)
		*ARRAY_PUSH(code->frames) =
			(struct event_frame){ .function = slice_of(library_function),
					      .module = slice_of(C_LIBRARY) };
	for (size_t i = 0; stack && i < stack->frames.count; i++) {
		struct event_frame *frame = ARRAY_PUSH(code->frames);

		*frame = stack->frames.items[i];
		if (!frame->module.size)
			frame->module = recording_name(recording_leader(machine, task));
	}
	sample.frames = code->frames.items;
	sample.count = code->frames.count;
	sample.is_cut = stack && stack->is_cut;
	machine->emit(machine->context, &(struct event){ .ts = machine->now,
							 .type = EVENT_SAMPLE,
							 .tid = task->account.tid,
							 .pid = EVENT_UNKNOWN,
							 .cpu = EVENT_NO_CPU,
							 .sample = sample });
}

static void sample_running(struct machine *machine, const struct task *task)
{
	enum work_kind work = task->code.work;
	const char *call = work == WORK_YIELD ? "sched_yield" : NULL;

	emit_sample(machine, task, call,
		    (struct event_sample){ .in_kernel = work == WORK_SYSTEM || work == WORK_YIELD,
					   .is_pausing = work == WORK_PAUSE,
					   .period_ns = PERIOD_NS,
					   .call = slice_of(call) });
}

static struct script_wait object_of(const struct task *task)
{
	const struct action *action = task_action(task);

	if (task->code.wait)
		return *task->code.wait;
	switch (action->verb) {
	case VERB_LOCK:
		return (struct script_wait){ OBJECT_FUTEX, slice_of("lock"),
					     slice_of(*action->word ? action->word
								    : "0x7f001000") };
	case VERB_BARRIER:
	case VERB_SEND:
	case VERB_RECEIVE:
		return (struct script_wait){ OBJECT_FUTEX, slice_of("wait"),
					     slice_of(action->word) };
	case VERB_JOIN:
	case VERB_SLOTS:
		return (struct script_wait){ .kind = OBJECT_CHILD, .operation = slice_of("wait") };
	default:
		return (struct script_wait){ 0 };
	}
}

static const char *call_of(const struct task *task, const struct script_wait *wait)
{
	enum verb verb = task_action(task)->verb;

	if (wait->kind == OBJECT_FUTEX)
		return "futex";
	if (wait->kind == OBJECT_CHILD)
		return "wait4";
	if (!wait->kind && (verb == VERB_SLEEP || verb == VERB_POLL))
		return "clock_nanosleep";
	return slice_equals(wait->operation, "sync")	  ? "fdatasync"
	       : slice_equals(wait->operation, "write")	  ? "write"
	       : slice_equals(wait->operation, "lock")	  ? "flock"
	       : slice_equals(wait->operation, "accept")  ? "accept"
	       : slice_equals(wait->operation, "connect") ? "connect"
							  : "read";
}

static void sample_wait(struct machine *machine, const struct task *task)
{
	struct script_wait wait = object_of(task);
	const char *call = call_of(task, &wait);

	emit_sample(machine, task, wait.kind == OBJECT_FUTEX ? "futex_wait" : call,
		    (struct event_sample){ .is_blocked = true,
					   .call = slice_of(call),
					   .object_kind = wait.kind,
					   .object = wait.name,
					   .operation = wait.operation });
}

void code_start(struct machine *machine)
{
	if (machine->script.stacks.count)
		machine->code.scan_ts = machine->now + SCAN_NS;
}

int64_t code_next_ts(const struct machine *machine)
{
	int64_t ts = machine->code.scan_ts;

	for (int cpu = 0; ts != NEVER && cpu < machine->script.cpus; cpu++) {
		const struct task *task = machine->cpus[cpu].running;

		if (is_sampled(machine, task))
			ts = MIN(ts, machine->now + PERIOD_NS - task->code.unsampled_ns);
	}
	return ts;
}

void code_charge(struct machine *machine, int64_t dur)
{
	for (int cpu = 0; machine->code.scan_ts != NEVER && cpu < machine->script.cpus; cpu++) {
		struct task *task = machine->cpus[cpu].running;
		struct simulated_function *account = account_of(machine, task);

		if (is_sampled(machine, task))
			task->code.unsampled_ns += dur;
		if (!account)
			continue;

		enum work_kind work = task->code.work;

		account->running_ns += dur;
		account->system_ns += work == WORK_SYSTEM || work == WORK_YIELD ? dur : 0;
		account->spinning_ns += work != WORK_USEFUL && work != WORK_SYSTEM ? dur : 0;
	}
}

void code_tick(struct machine *machine)
{
	for (int cpu = 0; machine->code.scan_ts != NEVER && cpu < machine->script.cpus; cpu++) {
		struct task *task = machine->cpus[cpu].running;

		if (is_sampled(machine, task) && task->code.unsampled_ns >= PERIOD_NS) {
			task->code.unsampled_ns = 0;
			sample_running(machine, task);
		}
	}
	if (machine->now != machine->code.scan_ts)
		return;
	machine->code.scan_ts += SCAN_NS;
	ARRAY_EACH(one, machine->tasks) {
		struct task *task = *one;

		if (task->state == BLOCKED && is_sampled(machine, task) &&
		    !task->code.has_long_sample && machine->now - task->since_ts >= SCAN_NS) {
			task->code.has_long_sample = true;
			sample_wait(machine, task);
		}
	}
}

/* The number of waits between samples follows their rate, and is varied so as to fit no loop. */
void code_begin_wait(struct machine *machine, struct task *task)
{
	struct task_code *code = &task->code;
	int64_t gap_ns = machine->now - code->wait_sample_ts;

	code->has_long_sample = false;
	if (!is_sampled(machine, task) || code->waits_to_skip-- > 0)
		return;
	sample_wait(machine, task);
	if (gap_ns < WAIT_SAMPLE_GAP_NS / 2)
		code->waits_per_sample += code->waits_per_sample / 2 + 1;
	else if (gap_ns > WAIT_SAMPLE_GAP_NS * 2)
		code->waits_per_sample = MAX(code->waits_per_sample * 2 / 3, 1);
	code->wait_sample_ts = machine->now;
	code->waits_to_skip = random_between(&code->random, 0, 2 * (code->waits_per_sample - 1));
}

void code_end_wait(struct machine *machine, const struct task *task, int64_t dur)
{
	struct simulated_function *account = account_of(machine, task);

	if (account)
		account->blocked_ns += dur;
}

struct simulated_function *simulated_function(simulated_functions *functions, struct slice name)
{
	struct simulated_function fresh = { 0 };

	snprintf(fresh.name, sizeof(fresh.name), "%.*s", (int)name.size, name.data);
	ARRAY_EACH(function, *functions)
		if (strcmp(function->name, fresh.name) == 0)
			return function;
	*ARRAY_PUSH(*functions) = fresh;
	return &functions->items[functions->count - 1];
}

static bool is_innermost_use(const struct script_stack *stack, const struct event_frame *frame)
{
	for (const struct event_frame *inner = stack->frames.items; inner < frame; inner++)
		if (inner->function.size == frame->function.size &&
		    memcmp(inner->function.data, frame->function.data, frame->function.size) == 0)
			return false;
	return true;
}

void code_add_functions(const struct machine *machine, simulated_functions *functions)
{
	for (size_t i = 0; i < machine->script.stacks.count; i++) {
		const struct script_stack *stack = &machine->script.stacks.items[i];
		const struct simulated_function *own = &machine->code.accounts[i];

		ARRAY_EACH(frame, stack->frames) {
			struct simulated_function *function =
				simulated_function(functions, frame->function);

			if (is_innermost_use(stack, frame)) {
				function->total_running_ns += own->running_ns;
				function->total_blocked_ns += own->blocked_ns;
			}
			if (frame != stack->frames.items)
				continue;
			function->running_ns += own->running_ns;
			function->blocked_ns += own->blocked_ns;
			function->system_ns += own->system_ns;
			function->spinning_ns += own->spinning_ns;
		}
	}
}
