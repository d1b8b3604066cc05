#include "analyzer/ingest/perfetto/ftrace.h"

#include <linux/sched.h>
#include <signal.h>
#include <sys/sysmacros.h>

#include "analyzer/ingest/dat/usual_record.h"
#include "analyzer/ingest/perfetto/fields.h"
#include "analyzer/ingest/span.h"
#include "analyzer/ingest/thief_events.h"
#include "common/base/protobuf_reader.h"

#define MAX_FIELDS 8

/* An event's fields, by their numbers in its message. */
typedef struct protobuf_field field_list[MAX_FIELDS];

static int32_t number_of(struct protobuf_field field)
{
	return (int32_t)field.integer;
}

static int32_t number_or_unknown(struct protobuf_field field)
{
	return field.number && number_of(field) >= 0 ? number_of(field) : EVENT_UNKNOWN;
}

int16_t ftrace_priority(uint64_t value)
{
	int32_t priority = (int32_t)value;

	return (int16_t)(priority >= -1 && priority <= INT16_MAX ? priority : EVENT_NO_PRIORITY);
}

static int16_t priority_of(struct protobuf_field field)
{
	return (int16_t)(field.number ? ftrace_priority(field.integer) : EVENT_NO_PRIORITY);
}

/* scxtop leaves out all the fields of the idle task. */
static bool decode_switch(const field_list fields, struct event *event)
{
	event->sched_switch.prev_name = fields[SWITCH_PREV_COMM].bytes;
	event->sched_switch.prev_tid = event->tid = number_of(fields[SWITCH_PREV_PID]);
	event->sched_switch.prev_priority = priority_of(fields[SWITCH_PREV_PRIO]);
	event->sched_switch.next_name = fields[SWITCH_NEXT_COMM].bytes;
	event->sched_switch.next_tid = number_of(fields[SWITCH_NEXT_PID]);
	event->sched_switch.next_priority = priority_of(fields[SWITCH_NEXT_PRIO]);
	return event->sched_switch.prev_tid >= 0 && event->sched_switch.next_tid >= 0;
}

static bool decode_wake(const field_list fields, struct event *event)
{
	event->wake.name = fields[WAKING_COMM].bytes;
	event->wake.tid = number_of(fields[WAKING_PID]);
	event->wake.cpu = number_or_unknown(fields[WAKING_TARGET_CPU]);
	return event->wake.tid >= 0;
}

static bool decode_migrate(const field_list fields, struct event *event)
{
	event->migrate.tid = number_of(fields[2]);
	event->migrate.from_cpu = number_or_unknown(fields[4]);
	event->migrate.to_cpu = number_or_unknown(fields[5]);
	return event->migrate.tid >= 0;
}

static bool decode_fork(const field_list fields, struct event *event)
{
	event->fork.parent_tid = number_or_unknown(fields[2]);
	event->fork.name = fields[3].bytes;
	event->fork.child_tid = number_of(fields[4]);
	event->fork.is_thread = EVENT_UNKNOWN;
	return event->fork.child_tid >= 0;
}

static bool decode_new_task(const field_list fields, struct event *event)
{
	event->fork.parent_tid = event->tid;
	event->fork.child_tid = number_of(fields[NEW_TASK_PID]);
	event->fork.name = fields[NEW_TASK_COMM].bytes;
	event->fork.is_thread = (fields[NEW_TASK_CLONE_FLAGS].integer & CLONE_THREAD) != 0;
	return event->fork.child_tid >= 0;
}

static bool decode_exec(const field_list fields, struct event *event)
{
	event->exec.path = fields[1].bytes;
	event->exec.tid = event->tid = number_of(fields[2]);
	event->exec.old_tid = fields[3].number ? number_of(fields[3]) : event->tid;
	return event->exec.tid >= 0 && event->exec.old_tid >= 0;
}

/* Some kernels leave out the pid. */
static bool decode_rename(const field_list fields, struct event *event)
{
	event->named.tid = fields[1].integer ? number_of(fields[1]) : event->tid;
	event->named.name = fields[3].bytes;
	return event->named.tid >= 0;
}

static bool decode_exit(const field_list fields, struct event *event)
{
	event->named.name = fields[1].bytes;
	event->named.tid = number_of(fields[2]);
	return event->named.tid >= 0;
}

static bool decode_oom_kill(const field_list fields, struct event *event)
{
	event->named.tid = number_of(fields[1]);
	return event->named.tid >= 0;
}

static bool decode_thread_exit_call(const field_list fields, struct event *event)
{
	event->exit_call.code = number_of(fields[1]);
	return fields[1].number;
}

static bool decode_process_exit_call(const field_list fields, struct event *event)
{
	event->exit_call.whole_process = true;
	return decode_thread_exit_call(fields, event);
}

static bool decode_signal_sent(const field_list fields, struct event *event)
{
	event->signal.tid = number_of(fields[4]);
	event->signal.effective = signal_was_delivered(number_of(fields[5]));
	event->signal.number = number_of(fields[6]);
	return event->signal.tid >= 0;
}

/* Perfetto drops the handler, so only SIGKILL is known to have had its default action. */
static bool decode_signal_taken(const field_list fields, struct event *event)
{
	event->signal.tid = event->tid;
	event->signal.number = number_of(fields[3]);
	event->signal.effective = event->signal.number == SIGKILL;
	return true;
}

static bool decode_irq(const field_list fields, struct event *event)
{
	event->irq.number = number_of(fields[1]);
	event->irq.name = fields[2].bytes;
	return true;
}

static bool decode_timer(const field_list fields, struct event *event)
{
	event_set_timer(event, fields[1].integer, (int64_t)fields[2].integer,
			(int64_t)fields[3].integer);
	return true;
}

/* Perfetto gives the device as stat() does, and not as the kernel does. */
static bool decode_block(const field_list fields, struct event *event)
{
	event->block.major = major(fields[1].integer);
	event->block.minor = minor(fields[1].integer);
	event->block.sector = fields[2].integer;
	event->block.sectors = (uint32_t)fields[3].integer;
	event->block.operation = fields[5].bytes;
	if (event->type == EVENT_BLOCK_COMPLETE)
		event->block.error = number_of(fields[7].number ? fields[7] : fields[4]);
	return true;
}

static bool decode_idle(const field_list fields, struct event *event)
{
	event->cpu_state.value = number_of(fields[1]);
	event->cpu_state.cpu = number_of(fields[2]);
	return event->cpu_state.cpu >= 0;
}

static bool decode_hotplug(const field_list fields, struct event *event)
{
	event_set_hotplug_step(event, number_of(fields[1]), number_of(fields[4]));
	return event->cpu_state.cpu >= 0;
}

static bool decode_suspend(const field_list fields, struct event *event)
{
	event_set_suspend_step(event, fields[1].bytes, fields[3].integer);
	return true;
}

static bool decode_print(const field_list fields, struct event *event)
{
	span_or_mark(fields[2].bytes.data ? fields[2].bytes : slice_of(""), event);
	return true;
}

/*
 * Where Perfetto has no message for an event, it writes a generic one with names. Which events
 * those are depends on its version.
 */
static const struct kind {
	uint32_t number; /* in FtraceEvent, or 0 if it is always generic */
	enum event_type type;
	const char *name;
	bool (*decode)(const field_list fields, struct event *event);
	const char *generic_fields[MAX_FIELDS]; /* by the numbers that `decode` reads */
} kinds[] = {
	{ FTRACE_SWITCH, EVENT_SWITCH, "sched_switch", .decode = decode_switch },
	{ FTRACE_WAKING, EVENT_WAKING, "sched_waking", .decode = decode_wake },
	{ 3, EVENT_MARK, "print", .decode = decode_print },
	{ 13, EVENT_CPU_IDLE, "cpu_idle", .decode = decode_idle },
	{ 17, EVENT_WAKEUP, "sched_wakeup", .decode = decode_wake },
	{ 24, EVENT_SOFTIRQ_ENTER, "softirq_entry", .decode = decode_irq },
	{ 25, EVENT_SOFTIRQ_EXIT, "softirq_exit", .decode = decode_irq },
	{ 26, EVENT_SOFTIRQ_RAISE, "softirq_raise", .decode = decode_irq },
	{ 36, EVENT_IRQ_ENTER, "irq_handler_entry", .decode = decode_irq },
	{ 37, EVENT_IRQ_EXIT, "irq_handler_exit", .decode = decode_irq },
	{ 45, EVENT_BLOCK_ISSUE, "block_rq_issue", .decode = decode_block },
	{ 113, EVENT_SUSPEND, "suspend_resume", .decode = decode_suspend },
	{ 114, EVENT_WAKEUP_NEW, "sched_wakeup_new", .decode = decode_wake },
	{ 125, EVENT_BLOCK_COMPLETE, "block_rq_complete", .decode = decode_block },
	{ FTRACE_NEW_TASK, EVENT_FORK, "task_newtask", .decode = decode_new_task },
	{ 236, EVENT_RENAME, "task_rename", .decode = decode_rename },
	{ 237, EVENT_EXEC, "sched_process_exec", .decode = decode_exec },
	{ 238, EVENT_EXIT, "sched_process_exit", .decode = decode_exit },
	{ 239, EVENT_FORK, "sched_process_fork", .decode = decode_fork },
	{ 324, EVENT_SIGNAL_TAKEN, "signal_deliver", .decode = decode_signal_taken },
	{ 325, EVENT_SIGNAL_SENT, "signal_generate", .decode = decode_signal_sent },
	{ 334, EVENT_OOM_KILL, "mark_victim", decode_oom_kill, { [1] = "pid" } },
	{ 345, EVENT_CPU_ONLINE, "cpuhp_enter", decode_hotplug, { [1] = "cpu", [4] = "target" } },
	{ 491,
	  EVENT_MIGRATE,
	  "sched_migrate_task",
	  decode_migrate,
	  { [2] = "pid", [4] = "orig_cpu", "dest_cpu" } },
	{ 0, EVENT_EXIT_CALL, "sys_enter_exit", decode_thread_exit_call, { [1] = "error_code" } },
	{ 0,
	  EVENT_EXIT_CALL,
	  "sys_enter_exit_group",
	  decode_process_exit_call,
	  { [1] = "error_code" } },
	{ 0,
	  EVENT_TIMER_SET,
	  "hrtimer_start",
	  decode_timer,
	  { [1] = "hrtimer", "softexpires", "expires" } },
	{ 0, EVENT_TIMER_ENTER, "hrtimer_expire_entry", decode_timer, { [1] = "hrtimer", "now" } },
	{ 553, EVENT_TIMER_ENTER, .name = "hrtimer_expire_entry" },
	{ 554, EVENT_TIMER_EXIT, .name = "hrtimer_expire_exit" },
	{ 557, EVENT_TIMER_ENTER, .name = "timer_expire_entry" },
	{ 558, EVENT_TIMER_EXIT, .name = "timer_expire_exit" },
	/* The name tells all that is needed of these: see thief_events.h. */
	{ 21, .name = "ipi_entry" },
	{ 22, .name = "ipi_exit" },
	{ 46, .name = "mm_vmscan_direct_reclaim_begin" },
	{ 47, .name = "mm_vmscan_direct_reclaim_end" },
	{ 99, .name = "mm_compaction_begin" },
	{ 103, .name = "mm_compaction_end" },
	{ 559, .name = "local_timer_entry" },
	{ 560, .name = "local_timer_exit" },
	/* These are common, and are only counted. */
	{ 11, .name = "cpu_frequency" },
	{ 18, .name = "sched_blocked_reason" },
	{ 240, .name = "sched_process_free" },
};

static void take_name(struct slice name, struct ftrace_event *out)
{
	const struct thief_event *thief = thief_event_find(name);

	if (!thief)
		return;
	thief_event_fill(thief, &out->event);
	out->name = thief->kernel_name;
}

static bool decode_fields(const struct kind *kind, const field_list fields,
			  struct ftrace_event *out)
{
	out->name = kind->name;
	out->event.type = kind->type;
	out->prev_state = fields[SWITCH_PREV_STATE].integer;
	if (kind->type == EVENT_OTHER)
		take_name(slice_of(kind->name), out);
	return !kind->decode || kind->decode(fields, &out->event);
}

static void take_generic_field(const struct kind *kind, struct slice message, field_list fields)
{
	struct protobuf_field parts[GENERIC_FIELD_UNSIGNED + 1];

	protobuf_index(message, parts, LENGTH_OF(parts));
	for (size_t i = 0; i < MAX_FIELDS; i++)
		if (kind->generic_fields[i] &&
		    slice_equals(parts[GENERIC_FIELD_NAME].bytes, kind->generic_fields[i]))
			fields[i] =
				parts[parts[GENERIC_FIELD_SIGNED].number ? GENERIC_FIELD_SIGNED
									 : GENERIC_FIELD_UNSIGNED];
}

static bool decode_generic(struct slice message, struct ftrace_event *out)
{
	struct slice name = protobuf_find(message, GENERIC_NAME).bytes;
	struct protobuf_field field;
	field_list fields = { 0 };

	for (const struct kind *kind = kinds; kind < kinds + LENGTH_OF(kinds); kind++) {
		bool has_field_names = kind->generic_fields[1] || kind->generic_fields[2];

		if ((kind->decode && !has_field_names) || !slice_equals(name, kind->name))
			continue;
		while (protobuf_next(&message, &field))
			if (field.number == GENERIC_FIELD)
				take_generic_field(kind, field.bytes, fields);
		return !message.size && decode_fields(kind, fields, out);
	}
	take_name(name, out);
	return true;
}

static bool decode_body(struct protobuf_field body, struct ftrace_event *out)
{
	field_list fields;

	if (body.number == FTRACE_GENERIC)
		return decode_generic(body.bytes, out);
	for (const struct kind *kind = kinds; kind < kinds + LENGTH_OF(kinds); kind++)
		if (kind->number == body.number)
			return protobuf_index(body.bytes, fields, MAX_FIELDS) &&
			       decode_fields(kind, fields, out);
	return true;
}

bool ftrace_decode(struct slice message, int32_t cpu, struct ftrace_event *out)
{
	struct protobuf_field field, ts = { 0 }, body = { 0 };

	memset(out, 0, sizeof(*out));
	out->name = "other";
	out->event.cpu = cpu;
	out->event.tid = out->event.pid = EVENT_UNKNOWN;
	while (protobuf_next(&message, &field)) {
		if (field.bytes.data)
			body = field;
		else if (field.number == FTRACE_TIMESTAMP)
			ts = field;
		else if (field.number == FTRACE_PID)
			out->event.tid = number_or_unknown(field);
		else if (field.number == FTRACE_FLAGS)
			out->event.context = context_of_flags((uint8_t)field.integer);
	}
	if (message.size || !ts.number || ts.integer > FTRACE_MAX_TS)
		return false;
	out->event.ts = (int64_t)ts.integer;
	return !body.number || decode_body(body, out);
}
