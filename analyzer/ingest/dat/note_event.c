#include "analyzer/ingest/dat/note_event.h"

#include "common/base/cpulist.h"
#include "common/base/cursor.h"

static enum task_state state_of_letter(int64_t letter)
{
	static const char letters[] = "?R+SDITtPZX"; /* in the order of enum task_state */
	const char *found = letter > 0 && letter < 0x80 ? strchr(letters, (int)letter) : NULL;

	return found ? (enum task_state)(found - letters) : TASK_NOT_KNOWN;
}

static int32_t id_of(int64_t value)
{
	return value >= 0 && value <= INT32_MAX ? (int32_t)value : EVENT_UNKNOWN;
}

static int32_t cpu_of(int64_t value)
{
	return value >= 0 && value < MAX_CPUS ? (int32_t)value : EVENT_NO_CPU;
}

static void set_task(const struct note *note, struct event *event)
{
	const int64_t *values = note->values;

	event->type = EVENT_TASK;
	event->task.tid = id_of(values[0]);
	event->task.pid = id_of(values[1]);
	event->task.parent_pid = id_of(values[2]);
	event->task.state = state_of_letter(values[3]);
	event->task.cpu = cpu_of(values[4]);
	event->task.is_kernel = values[5] == 1;
	event->task.priority = note->value_count > 6 ? (int16_t)values[6] : EVENT_NO_PRIORITY;
	event->task.name = note->bytes;
}

static int64_t count_of(int64_t value)
{
	return value >= 0 && value <= 1LL << 62 ? value : EVENT_UNKNOWN;
}

static bool set_counters(const struct note *note, struct event *event)
{
	const int64_t *values = note->values;

	if (note->kind == NOTE_MEMORY) {
		event->type = EVENT_MEMORY;
		event->memory.pid = id_of(values[0]);
		event->memory.resident_bytes = count_of(values[1]);
		event->memory.major_faults = count_of(values[2]);
		return event->memory.pid > 0;
	}
	if (note->kind == NOTE_PRESSURE) {
		event->type = EVENT_PRESSURE;
		event->pressure.dur = count_of(values[0]);
		event->pressure.cpu_ns = count_of(values[1]);
		event->pressure.io_ns = count_of(values[2]);
		event->pressure.io_full_ns = count_of(values[3]);
		event->pressure.memory_ns = count_of(values[4]);
		event->pressure.memory_full_ns = count_of(values[5]);
		return event->pressure.dur > 0;
	}
	event->type = EVENT_CPU_COUNTERS;
	event->cpu_counters.cpu = cpu_of(values[0]);
	event->cpu_counters.dur = count_of(values[1]);
	event->cpu_counters.steal_ns = MAX(count_of(values[2]), 0);
	event->cpu_counters.hardirq_ns = MAX(count_of(values[3]), 0);
	event->cpu_counters.softirq_ns = MAX(count_of(values[4]), 0);
	return event->cpu_counters.cpu >= 0 && event->cpu_counters.dur > 0;
}

bool note_to_event(const struct note *note, struct event *event)
{
	const int64_t *values = note->values;
	struct cursor in = cursor_of(note->bytes, false);

	*event = (struct event){
		.ts = note->ts, .cpu = EVENT_NO_CPU, .tid = EVENT_UNKNOWN, .pid = EVENT_UNKNOWN
	};
	switch (note->kind) {
	case NOTE_FACT:
		event->type = EVENT_FACT;
		event->fact.key = slice_of(cursor_string(&in));
		event->fact.value = cursor_rest(&in);
		return !in.overrun;
	case NOTE_WARNING:
		event->type = EVENT_WARNING;
		event->fact.value = note->bytes;
		return true;
	case NOTE_TASK:
		set_task(note, event);
		return true;
	case NOTE_ARGV:
		event->type = EVENT_ARGV;
		event->argv.pid = id_of(values[0]);
		event->argv.arguments = note->bytes;
		return true;
	case NOTE_CWD:
		event->type = EVENT_CWD;
		event->cwd.pid = id_of(values[0]);
		event->cwd.path = note->bytes;
		return true;
	case NOTE_EXIT_STATUS:
		event->type = EVENT_EXIT_STATUS;
		event->exit_status.tid = id_of(values[0]);
		event->exit_status.status = id_of(values[1]);
		return event->exit_status.status >= 0;
	case NOTE_SCOPE:
		event->type = EVENT_SCOPE;
		event->scope.pid = id_of(values[0]);
		event->scope.role = (enum scope_role)values[1];
		return values[1] >= SCOPE_COMMAND && values[1] <= SCOPE_SELF;
	case NOTE_THROTTLE:
		event->type = EVENT_THROTTLE;
		event->throttle.periods = values[0];
		event->throttle.throttled_periods = values[1];
		event->throttle.throttled_ns = values[2];
		return values[0] >= 0 && values[1] >= 0 && values[2] >= 0;
	case NOTE_CGROUP:
		event->type = EVENT_CGROUP;
		event->cgroup.tid = id_of(values[0]);
		event->cgroup.is_move = false;
		event->cgroup.path = note->bytes;
		return event->cgroup.tid > 0;
	case NOTE_CGROUP_STAT:
		event->type = EVENT_CGROUP_STAT;
		event->cgroup_stat =
			(struct event_cgroup_stat){ note->bytes, values[0], values[1],
						    values[2],	 values[3], values[4] };
		return (values[0] | values[1] | values[2] | values[3] | values[4]) >> 62 == 0;
	case NOTE_CPU_ONLINE:
		event->type = EVENT_CPU_ONLINE;
		event->cpu_state.cpu = cpu_of(values[0]);
		event->cpu_state.value = values[1] == 1;
		return event->cpu_state.cpu >= 0;
	case NOTE_START:
	case NOTE_STOP:
		event->type = note->kind == NOTE_START ? EVENT_START : EVENT_STOP;
		return true;
	case NOTE_ALLOC_STOP:
		event->type = EVENT_ALLOC_STOP;
		return true;
	case NOTE_MARK:
		event->type = EVENT_MARK;
		event->mark.tid = id_of(values[0]);
		event->mark.text = values[1] < 0 ? note->bytes : cursor_bytes(&in, values[1]);
		event->mark.data = values[1] < 0 ? slice_of(NULL) : cursor_rest(&in);
		return !in.overrun;
	case NOTE_LOST:
		event->type = EVENT_LOST;
		event->cpu = cpu_of(values[0]);
		event->lost.count = MAX(values[1], EVENT_UNKNOWN);
		return event->cpu >= 0;
	case NOTE_SAMPLES_LOST:
		event->type = EVENT_ANOMALY;
		event->count.name = slice_of(ANOMALY_SAMPLES_LOST);
		event->count.count = MIN(values[0], INT32_MAX);
		return values[0] > 0;
	case NOTE_CPU_COUNTERS:
	case NOTE_PRESSURE:
	case NOTE_MEMORY:
		return set_counters(note, event);
	default:
		return false;
	}
}
