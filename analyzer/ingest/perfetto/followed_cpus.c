#include "analyzer/ingest/perfetto/followed_cpus.h"

#include "analyzer/ingest/dat/usual_record.h"
#include "analyzer/ingest/perfetto/fields.h"

/* The layout of prev_state changed with Linux 4.14, and kernels up to 4.19 may store it wrongly. */
#define FIRST_NEW_LAYOUT 414
#define LAST_DOUBTFUL_KERNEL 419

/* The bits of a task's own state, since Linux 4.14. */
enum {
	RAW_INTERRUPTIBLE = 0x1,
	RAW_UNINTERRUPTIBLE = 0x2,
	RAW_STOPPED = 0x4,
	RAW_TRACED = 0x8,
	RAW_PARKED = 0x40,
	RAW_DEAD = 0x80,
	RAW_NO_LOAD = 0x400,
};

void followed_cpus_cleanup(struct followed_cpus *cpus)
{
	free(cpus->all.items);
}

static enum task_state decode_raw_state(uint64_t value)
{
	if (value & RAW_DEAD)
		return TASK_DEAD;
	if (value & RAW_INTERRUPTIBLE)
		return TASK_SLEEPING;
	if (value & RAW_UNINTERRUPTIBLE)
		return value & RAW_NO_LOAD ? TASK_IDLE : TASK_BLOCKED;
	if (value & (RAW_STOPPED | RAW_TRACED))
		return value & RAW_TRACED ? TASK_TRACED : TASK_STOPPED;
	return value & RAW_PARKED ? TASK_PARKED : value ? TASK_NOT_KNOWN : TASK_RUNNABLE;
}

static enum task_state decode_state(struct followed_cpus *cpus, uint64_t value,
				    const struct event *event)
{
	int version = cpus->kernel_version;

	if (value >= PREV_STATE_UNKNOWN || event->sched_switch.prev_tid == EVENT_UNKNOWN)
		return TASK_NOT_KNOWN;
	if (cpus->has_raw_states)
		return decode_raw_state(value);
	if (version <= LAST_DOUBTFUL_KERNEL)
		state_observe(&cpus->states, (uint32_t)value, event);
	if (version) {
		cpus->states.old_layout = version < FIRST_NEW_LAYOUT;
		cpus->states.new_layout = !cpus->states.old_layout;
	}
	return state_decode(&cpus->states, (uint32_t)value, event);
}

static void decode_compact(struct followed_cpus *cpus, const struct followed_cpu *cpu,
			   const struct sorter_entry *entry, struct ftrace_event *out)
{
	struct compact_event *compact = &cpus->compact;
	struct event *event = &out->event;

	memcpy(compact, entry->bytes.data, sizeof(*compact));
	struct slice name = { compact->name, sizeof(compact->name) };

	event->tid = cpu->tid;
	if (entry->form == FORM_COMPACT_WAKING) {
		out->name = "sched_waking";
		event->type = EVENT_WAKING;
		event->context = compact->state < 0 ? CONTEXT_UNKNOWN
						    : context_of_flags((uint8_t)compact->state);
		event->wake.tid = compact->tid;
		event->wake.cpu = MAX(compact->place, EVENT_UNKNOWN);
		event->wake.name = name;
		return;
	}
	out->name = "sched_switch";
	event->type = EVENT_SWITCH;
	event->sched_switch.prev_tid = cpu->tid;
	event->sched_switch.prev_priority = EVENT_NO_PRIORITY;
	event->sched_switch.next_tid = compact->tid;
	event->sched_switch.next_priority = ftrace_priority((uint64_t)compact->place);
	event->sched_switch.next_name = name;
	out->prev_state = (uint32_t)compact->state;
}

static void follow_switch(struct followed_cpus *cpus, struct followed_cpu *cpu,
			  struct ftrace_event *out)
{
	struct event named = out->event;
	struct slice next = slice_until_nul(named.sched_switch.next_name);

	/* The task may have been renamed since, so this name only helps to tell its state. */
	if (!named.sched_switch.prev_name.size)
		named.sched_switch.prev_name =
			slice_until_nul((struct slice){ cpu->name, sizeof(cpu->name) });
	out->event.sched_switch.prev_state = decode_state(cpus, out->prev_state, &named);
	cpu->tid = named.sched_switch.next_tid;
	memset(cpu->name, 0, sizeof(cpu->name));
	if (next.size)
		memcpy(cpu->name, next.data, MIN(next.size, sizeof(cpu->name)));
}

static bool is_wake(const struct event *event)
{
	return event->type >= EVENT_WAKING && event->type <= EVENT_WAKEUP_NEW;
}

/*
 * In the kernel's own events, the pid is the task on the CPU. Other writers put there the task that
 * an event is about (scxtop), or the waker wherever it runs (percept's export). So in these events,
 * a pid that contradicts the switches is not taken for a missing switch.
 */
static bool has_doubtful_tid(const struct followed_cpu *cpu, const struct event *event)
{
	if (event->tid == cpu->tid)
		return false;
	if (is_wake(event))
		return cpu->tid != EVENT_UNKNOWN || event->tid == event->wake.tid;
	if (event->type == EVENT_MIGRATE)
		return cpu->tid != EVENT_UNKNOWN || event->tid == event->migrate.tid;
	return cpu->tid != EVENT_UNKNOWN &&
	       (event->type == EVENT_OTHER || event->type == EVENT_FORK);
}

static void follow_other(struct followed_cpu *cpu, struct event *event)
{
	if (has_doubtful_tid(cpu, event)) {
		event->tid = EVENT_UNKNOWN;
		if (event->context == CONTEXT_TASK)
			event->context = CONTEXT_UNKNOWN;
	} else if (event->tid != EVENT_UNKNOWN) {
		cpu->tid = event->tid;
	}
}

/* Each ftrace data source of a session gets its own copy of an event. */
static bool is_repeat(const struct event *last, const struct event *event)
{
	if (last->ts != event->ts || last->type != event->type)
		return false;
	return event->type == EVENT_SWITCH
		       ? last->sched_switch.next_tid == event->sched_switch.next_tid
		       : last->wake.tid == event->wake.tid;
}

/* percept's export starts a new thread with sched_waking, which the kernel never does. */
static bool is_first_wake(const struct event *last, const struct event *event)
{
	return event->type == EVENT_WAKING && last->type == EVENT_FORK && last->ts == event->ts &&
	       last->fork.child_tid == event->wake.tid;
}

bool followed_cpus_decode(struct followed_cpus *cpus, const struct sorter_entry *entry,
			  struct ftrace_event *out)
{
	while (cpus->all.count <= (size_t)entry->cpu)
		ARRAY_PUSH(cpus->all)->tid = EVENT_UNKNOWN;
	struct followed_cpu *cpu = &cpus->all.items[entry->cpu];
	struct event *event = &out->event;

	memset(out, 0, sizeof(*out));
	event->ts = entry->ts;
	event->cpu = entry->cpu;
	event->tid = event->pid = EVENT_UNKNOWN;
	if (entry->form == FORM_LOSS_BEFORE || entry->form == FORM_LOSS_AFTER) {
		event->type = EVENT_LOST;
		event->lost.count = EVENT_UNKNOWN;
		*cpu = (struct followed_cpu){ .tid = EVENT_UNKNOWN };
		return true;
	}
	if (entry->form == FORM_EVENT)
		ftrace_decode(entry->bytes, entry->cpu, out);
	else
		decode_compact(cpus, cpu, entry, out);
	if (is_first_wake(&cpu->last, event))
		event->type = EVENT_WAKEUP_NEW;
	if (event->type == EVENT_FORK) {
		cpu->last = *event;
	} else if (event->type == EVENT_SWITCH || is_wake(event)) {
		if (is_repeat(&cpu->last, event)) {
			cpus->duplicates++;
			return false;
		}
		cpu->last = *event;
	}
	if (event->type == EVENT_SWITCH)
		follow_switch(cpus, cpu, out);
	else
		follow_other(cpu, event);
	return true;
}
