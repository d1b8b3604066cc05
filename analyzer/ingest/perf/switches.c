#include "analyzer/ingest/perf/switches.h"

static void note_switch(struct perfdata_switches *switches, const struct event *event)
{
	struct perfdata_task *prev =
		perfdata_tasks_find(switches->tasks, event->sched_switch.prev_tid);

	if (prev)
		prev->is_woken = false;
	switches->current[event->cpu] = event->sched_switch.next_tid;
}

/* The switch has no names: they come with the tasks' own events. */
static void add_switch(struct perfdata_switches *switches, const struct perfdata_record *record,
		       int32_t prev, enum task_state state, int32_t next)
{
	struct perfdata_output *output = switches->tasks->output;
	struct event *event = &perfdata_output_begin(output, EVENT_SWITCH, record)->event;

	if (event->tid != prev)
		event->pid = EVENT_UNKNOWN;
	event->tid = event->sched_switch.prev_tid = prev;
	event->sched_switch.next_tid = MAX(next, 0);
	event->sched_switch.prev_state = prev == EVENT_UNKNOWN ? TASK_NOT_KNOWN : state;
	event->sched_switch.prev_priority = event->sched_switch.next_priority = EVENT_NO_PRIORITY;
	perfdata_output_add(output);
	note_switch(switches, event);
	perfdata_tasks_annotate(switches->tasks, event);
	switches->count += !switches->has_tracepoint && prev != EVENT_UNKNOWN;
}

void perfdata_switches_forget(struct perfdata_switches *switches, int32_t cpu)
{
	add_switch(switches, &(struct perfdata_record){ .cpu = cpu }, EVENT_UNKNOWN, TASK_NOT_KNOWN,
		   0);
}

/* A switch record tells only whether the task could have run on. */
static enum task_state state_of(const struct perfdata_switches *switches,
				const struct perfdata_record *record, int32_t tid)
{
	const struct perfdata_task *task = perfdata_tasks_find(switches->tasks, tid);

	if (!tid || (record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT))
		return TASK_RUNNABLE;
	if (task && task->has_exited)
		return task->tid == task->pid ? TASK_ZOMBIE : TASK_DEAD;
	return TASK_SLEEPING;
}

static void take_cpu_wide(struct perfdata_switches *switches, const struct perfdata_record *record)
{
	struct cursor in = record->body;

	cursor_u32(&in); /* the other task's pid */

	int32_t other = pid_space_translate(switches->tasks->pids, (int32_t)cursor_u32(&in));
	int32_t current = switches->current[record->cpu];

	if (record->misc & PERF_RECORD_MISC_SWITCH_OUT) {
		/* A task that has been reaped has no tid at its last switch. */
		int32_t prev = record->tid < 0 && current > 0 ? current : record->tid;

		switches->hides_tasks |= !prev && !other;
		add_switch(switches, record, prev, state_of(switches, record, prev), other);
	} else if (record->tid >= 0 && record->tid != current) {
		/* The first half of this switch is missing. */
		add_switch(switches, record, other == current ? other : EVENT_UNKNOWN,
			   other ? TASK_NOT_KNOWN : TASK_RUNNABLE, record->tid);
	}
}

/* perf stops following a task as it exits, a little before its last switch. */
static void take_followed(struct perfdata_switches *switches, const struct perfdata_record *record)
{
	bool is_exit = record->type == PERF_RECORD_EXIT;

	if (record->tid <= 0)
		return;
	perfdata_tasks_notice(switches->tasks, record);
	if (!is_exit && !(record->misc & PERF_RECORD_MISC_SWITCH_OUT)) {
		if (switches->current[record->cpu] != record->tid)
			add_switch(switches, record, EVENT_UNKNOWN, TASK_NOT_KNOWN, record->tid);
	} else if (is_exit || !switches->has_tracepoint) {
		add_switch(switches, record, record->tid, state_of(switches, record, record->tid),
			   0);
	}
}

void perfdata_switches_take(struct perfdata_switches *switches,
			    const struct perfdata_record *record)
{
	if (record->cpu < 0 || !record->ts)
		return;
	if (switches->tasks->output->follows_tasks)
		take_followed(switches, record);
	else if (record->type == PERF_RECORD_SWITCH_CPU_WIDE && !switches->has_tracepoint)
		take_cpu_wide(switches, record);
}

static struct perfdata_task *find_followed(const struct perfdata_switches *switches, int32_t tid)
{
	struct perfdata_task *task = perfdata_tasks_find(switches->tasks, tid);

	return task && !task->has_exited ? task : NULL;
}

/* The kernel gives a wake-up to the waker's events, and again to those of the task that it wakes.
 */
static bool is_new_wake(const struct perfdata_switches *switches, const struct event *event)
{
	struct perfdata_task *task = find_followed(switches, event->wake.tid);

	if (!task || (event->type == EVENT_WAKING && task->is_woken))
		return false;
	task->is_woken |= event->type == EVENT_WAKING;
	return true;
}

void perfdata_switches_confine(struct perfdata_switches *switches, struct event *event)
{
	if (event->type == EVENT_SWITCH) {
		if (!find_followed(switches, event->sched_switch.next_tid)) {
			event->sched_switch.next_tid = 0;
			event->sched_switch.next_name = slice_of("");
			event->sched_switch.next_priority = EVENT_NO_PRIORITY;
		}
		note_switch(switches, event);
		return;
	}
	if (!find_followed(switches, event->tid))
		event->tid = event->pid = EVENT_UNKNOWN;
	if (event->type >= EVENT_WAKING && event->type <= EVENT_WAKEUP_NEW &&
	    !is_new_wake(switches, event))
		event->type = EVENT_OTHER;
	if (event->type == EVENT_FORK && !find_followed(switches, event->fork.child_tid))
		event->type = EVENT_OTHER;
}
