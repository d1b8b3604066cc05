#include "analyzer/ingest/text/body.h"

#include <linux/sched.h>

#include "analyzer/ingest/task_state.h"
#include "analyzer/ingest/text/pattern.h"
#include "analyzer/ingest/thief_events.h"

/* The kernel's own dev_t. */
#define MINOR_BITS 20

static bool is_id(int64_t number)
{
	return number >= 0 && number <= INT32_MAX;
}

/* Raw forms may print a deadline task's -1 as unsigned. */
static int16_t priority_of(int64_t number)
{
	int32_t priority = (int32_t)number;

	return priority >= -1 && priority <= INT16_MAX ? (int16_t)priority : EVENT_NO_PRIORITY;
}

static bool parse_switch(struct slice body, struct reorder_slot *slot)
{
	struct event *event = &slot->event;
	union capture c[PATTERN_MAX_CAPTURES];
	bool short_form = false;

	if (!pattern_match(body,
			   "prev_comm=%s prev_pid=%d prev_prio=%d prev_state=%w ==> "
			   "next_comm=%s next_pid=%d next_prio=%d",
			   c) &&
	    !pattern_match(body,
			   "prev_comm=%s prev_pid=%d prev_prio=%d prev_state=%w "
			   "next_comm=%s next_pid=%d next_prio=%d",
			   c)) {
		short_form = true;
		if (!pattern_match(body, "%s:%d [%d] %w ==> %l:%d [%d]", c))
			return false;
	}
	event->sched_switch.prev_name = c[0].text;
	event->sched_switch.prev_tid = (int32_t)c[1].number;
	event->sched_switch.prev_priority = priority_of(c[2].number);
	event->sched_switch.next_name = c[4].text;
	event->sched_switch.next_tid = (int32_t)c[5].number;
	event->sched_switch.next_priority = priority_of(c[6].number);
	/* perf no longer knows a task by the time of its last switch. */
	if (event->tid == EVENT_UNKNOWN)
		event->tid = event->sched_switch.prev_tid;
	return is_id(c[1].number) && is_id(c[5].number) &&
	       state_parse(c[3].text, short_form, &slot->state_code);
}

static bool parse_wake(struct slice body, struct reorder_slot *slot)
{
	struct event *event = &slot->event;
	union capture c[PATTERN_MAX_CAPTURES];

	if (pattern_match(body, "comm=%s pid=%d prio=%d target_cpu=%d", c))
		event->wake.cpu = (int32_t)c[3].number;
	else if (pattern_match(body, "comm=%s pid=%d prio=%d %s target_cpu=%d", c) ||
		 pattern_match(body, "%l:%d [%d]%s CPU:%d", c))
		event->wake.cpu = (int32_t)c[4].number;
	else
		return false;
	event->wake.name = c[0].text;
	event->wake.tid = (int32_t)c[1].number;
	return is_id(c[1].number);
}

static bool parse_migrate(struct slice body, struct reorder_slot *slot)
{
	union capture c[PATTERN_MAX_CAPTURES], from, to;

	/* Android's kernels have more fields between these. */
	if (!pattern_match(body, "comm=%l pid=%d prio=%d %p", c) ||
	    !pattern_find(c[3].text, "orig_cpu=%d", &from) ||
	    !pattern_find(c[3].text, "dest_cpu=%d", &to))
		return false;
	slot->event.migrate.tid = (int32_t)c[1].number;
	slot->event.migrate.from_cpu = (int32_t)from.number;
	slot->event.migrate.to_cpu = (int32_t)to.number;
	return is_id(c[1].number);
}

static bool parse_fork(struct slice body, struct reorder_slot *slot)
{
	union capture c[PATTERN_MAX_CAPTURES];

	if (!pattern_match(body, "comm=%s pid=%d child_comm=%l child_pid=%d", c) &&
	    !pattern_match(body, "parent_comm=%s parent_pid=%d child_comm=%l child_pid=%d", c))
		return false;
	slot->event.fork.parent_tid = (int32_t)c[1].number;
	slot->event.fork.name = c[2].text;
	slot->event.fork.child_tid = (int32_t)c[3].number;
	slot->event.fork.is_thread = EVENT_UNKNOWN;
	return is_id(c[1].number) && is_id(c[3].number);
}

static bool parse_new_task(struct slice body, struct reorder_slot *slot)
{
	union capture c[PATTERN_MAX_CAPTURES];

	if (!pattern_match(body, "pid=%d comm=%l clone_flags=%x", c))
		return false;
	slot->event.fork.parent_tid = slot->event.tid;
	slot->event.fork.child_tid = (int32_t)c[0].number;
	slot->event.fork.name = c[1].text;
	slot->event.fork.is_thread = (c[2].number & CLONE_THREAD) != 0;
	return is_id(c[0].number);
}

static bool parse_exec(struct slice body, struct reorder_slot *slot)
{
	union capture c[PATTERN_MAX_CAPTURES];

	if (!pattern_match(body, "filename=%p pid=%d old_pid=%d", c))
		return false;
	slot->event.exec.path = c[0].text;
	slot->event.exec.tid = (int32_t)c[1].number;
	slot->event.exec.old_tid = (int32_t)c[2].number;
	return is_id(c[1].number) && is_id(c[2].number);
}

static bool parse_rename(struct slice body, struct reorder_slot *slot)
{
	union capture c[PATTERN_MAX_CAPTURES];

	/* Some kernels leave out the pid. */
	if (pattern_match(body, "oldcomm=%s newcomm=%l oom_score_adj=%d", c + 1))
		c[0].number = slot->event.tid;
	else if (!pattern_match(body, "pid=%d oldcomm=%s newcomm=%l oom_score_adj=%d", c))
		return false;
	slot->event.named.tid = (int32_t)c[0].number;
	slot->event.named.name = c[2].text;
	return is_id(c[0].number);
}

static bool parse_exit(struct slice body, struct reorder_slot *slot)
{
	union capture c[PATTERN_MAX_CAPTURES];

	if (!pattern_match(body, "comm=%l pid=%d prio=%d", c))
		return false;
	slot->event.named.name = c[0].text;
	slot->event.named.tid = (int32_t)c[1].number;
	return is_id(c[1].number);
}

static bool parse_thread_exit_call(struct slice body, struct reorder_slot *slot)
{
	union capture code;

	if (!pattern_match(body, "(error_code: %x)", &code) &&
	    !pattern_match(body, "error_code: %x", &code) &&
	    !pattern_find(body, "error_code=%d", &code))
		return false;
	slot->event.exit_call.code = (int32_t)code.number;
	return true;
}

static bool parse_process_exit_call(struct slice body, struct reorder_slot *slot)
{
	slot->event.exit_call.whole_process = true;
	return parse_thread_exit_call(body, slot);
}

static bool parse_signal_sent(struct slice body, struct reorder_slot *slot)
{
	union capture c[PATTERN_MAX_CAPTURES];

	if (!pattern_match(body, "sig=%d errno=%d code=%d comm=%l pid=%d grp=%d res=%d", c) &&
	    !pattern_match(body, "sig=%d errno=%d code=%d comm=%l pid=%d group=%d result=%d", c))
		return false;
	slot->event.signal.number = (int32_t)c[0].number;
	slot->event.signal.tid = (int32_t)c[4].number;
	slot->event.signal.effective = signal_was_delivered(c[6].number);
	return is_id(c[4].number);
}

static bool parse_signal_taken(struct slice body, struct reorder_slot *slot)
{
	union capture c[PATTERN_MAX_CAPTURES];

	if (!pattern_match(body, "sig=%d errno=%d code=%d sa_handler=%x", c))
		return false;
	slot->event.signal.number = (int32_t)c[0].number;
	slot->event.signal.tid = slot->event.tid;
	slot->event.signal.effective = c[3].number == 0;
	return true;
}

static bool parse_irq(struct slice body, struct reorder_slot *slot)
{
	union capture c[PATTERN_MAX_CAPTURES];

	if (pattern_match(body, "irq=%d name=%p", c))
		slot->event.irq.name = c[1].text;
	else if (!pattern_match(body, "irq=%d", c) && !pattern_match(body, "vec=%d", c))
		return false;
	slot->event.irq.number = (int32_t)c[0].number;
	return true;
}

/* A timer's line is of use even if it lacks these. */
static bool parse_timer(struct slice body, struct reorder_slot *slot)
{
	union capture address, time, latest = { 0 };
	bool is_set = slot->event.type == EVENT_TIMER_SET;

	if (pattern_find(body, "hrtimer=%x", &address) &&
	    pattern_find(body, is_set ? "softexpires=%d" : "now=%d", &time) &&
	    (!is_set || pattern_find(body, "expires=%d", &latest)))
		event_set_timer(&slot->event, address.number, time.number, latest.number);
	return true;
}

static bool parse_oom_kill(struct slice body, struct reorder_slot *slot)
{
	union capture pid;

	if (!pattern_match(body, "pid=%d", &pid))
		return false;
	slot->event.named.tid = (int32_t)pid.number;
	return is_id(pid.number);
}

static bool parse_raw_block(struct slice body, struct event *event)
{
	union capture c[PATTERN_MAX_CAPTURES];

	if (pattern_match(body, "dev=%d,%d sector=%d nr_sector=%d", c)) {
		event->block.major = (uint32_t)c[0].number;
		event->block.minor = (uint32_t)c[1].number;
	} else if (pattern_match(body, "dev=%d sector=%d nr_sector=%d", c + 1)) {
		event->block.major = (uint32_t)c[1].number >> MINOR_BITS;
		event->block.minor = (uint32_t)c[1].number & ((1U << MINOR_BITS) - 1);
	} else {
		return false;
	}
	event->block.sector = c[2].number;
	event->block.sectors = (uint32_t)c[3].number;
	if (pattern_find(body, "rwbs=%w", c))
		event->block.operation = c[0].text;
	if (event->type == EVENT_BLOCK_COMPLETE &&
	    (pattern_find(body, "error=%d", c) || pattern_find(body, "errors=%d", c)))
		event->block.error = (int32_t)c[0].number;
	return true;
}

static bool parse_block(struct slice body, struct reorder_slot *slot)
{
	struct event *event = &slot->event;
	union capture c[PATTERN_MAX_CAPTURES];

	if (!pattern_match(body, "%d,%d %w %s) %d + %d %p", c))
		return parse_raw_block(body, event);
	event->block.major = (uint32_t)c[0].number;
	event->block.minor = (uint32_t)c[1].number;
	event->block.operation = c[2].text;
	event->block.sector = c[4].number;
	event->block.sectors = (uint32_t)c[5].number;
	if (event->type == EVENT_BLOCK_COMPLETE && pattern_find(c[6].text, "[%d]", c))
		event->block.error = (int32_t)c[0].number;
	return true;
}

static bool parse_idle(struct slice body, struct reorder_slot *slot)
{
	union capture c[PATTERN_MAX_CAPTURES];

	if (!pattern_match(body, "state=%d cpu_id=%d", c))
		return false;
	slot->event.cpu_state.value = (int32_t)c[0].number;
	slot->event.cpu_state.cpu = (int32_t)c[1].number;
	return is_id(c[1].number);
}

static bool parse_hotplug(struct slice body, struct reorder_slot *slot)
{
	union capture c[PATTERN_MAX_CAPTURES];

	if (!pattern_match(body, "cpu: %d target: %D", c) &&
	    !pattern_match(body, "cpu=%d target=%d", c))
		return false;
	event_set_hotplug_step(&slot->event, (int32_t)c[0].number, c[1].number);
	return is_id(c[0].number);
}

static bool parse_suspend(struct slice body, struct reorder_slot *slot)
{
	union capture c[PATTERN_MAX_CAPTURES];

	if (pattern_match(body, "action=%s val=%d start=%d", c))
		event_set_suspend_step(&slot->event, c[0].text, c[2].number);
	else
		event_set_suspend_step(&slot->event, body, slice_contains(body, "] begin"));
	return true;
}

/* The kernel prints "tracing_mark_write: text", so all of the body is the mark's text. */
static bool parse_marker(struct slice body, struct reorder_slot *slot)
{
	slot->event.mark.text = body;
	return true;
}

/* "FUNCTION: text", where the function may be an address, or the raw "ip=FUNCTION buf=text". */
static bool parse_print(struct slice body, struct reorder_slot *slot)
{
	union capture c[PATTERN_MAX_CAPTURES];

	if (pattern_match(body, "ip=%w buf=%p", c) || pattern_match(body, "%s: %p", c))
		body = c[1].text;
	else if (slice_cut_suffix(&body, ":"))
		body.size = 0;
	return parse_marker(body, slot);
}

/* `body` has a function on each line. Raw forms give no names, and so no stack. */
static bool parse_stack(struct slice body, struct reorder_slot *slot)
{
	const char *end = body.data + body.size;

	slot->frames.count = 0;
	for (const char *at = memchr(body.data, '\n', body.size), *next; at; at = next) {
		at++;
		next = memchr(at, '\n', end - at);
		*ARRAY_PUSH(slot->frames) = (struct slice){ at, (next ? next : end) - at };
	}
	slot->event.stack.functions = slot->frames.items;
	slot->event.stack.count = slot->frames.count;
	if (!slot->frames.count)
		slot->event.type = EVENT_OTHER;
	return true;
}

static const struct body_kind kinds[] = {
	{ "sched_switch", EVENT_SWITCH, BODY_FIELDS, parse_switch },
	{ "sched_waking", EVENT_WAKING, BODY_FIELDS, parse_wake },
	{ "sched_wakeup", EVENT_WAKEUP, BODY_FIELDS, parse_wake },
	{ "sched_wakeup_new", EVENT_WAKEUP_NEW, BODY_FIELDS, parse_wake },
	{ "sched_migrate_task", EVENT_MIGRATE, BODY_FIELDS, parse_migrate },
	{ "sched_process_fork", EVENT_FORK, BODY_FIELDS, parse_fork },
	{ "task_newtask", EVENT_FORK, BODY_FIELDS, parse_new_task },
	{ "sched_process_exec", EVENT_EXEC, BODY_FIELDS, parse_exec },
	{ "task_rename", EVENT_RENAME, BODY_FIELDS, parse_rename },
	{ "sched_process_exit", EVENT_EXIT, BODY_FIELDS, parse_exit },
	{ "sys_enter_exit", EVENT_EXIT_CALL, BODY_FIELDS, parse_thread_exit_call },
	{ "sys_enter_exit_group", EVENT_EXIT_CALL, BODY_FIELDS, parse_process_exit_call },
	{ "signal_generate", EVENT_SIGNAL_SENT, BODY_FIELDS, parse_signal_sent },
	{ "signal_deliver", EVENT_SIGNAL_TAKEN, BODY_FIELDS, parse_signal_taken },
	{ "irq_handler_entry", EVENT_IRQ_ENTER, BODY_FIELDS, parse_irq },
	{ "irq_handler_exit", EVENT_IRQ_EXIT, BODY_FIELDS, parse_irq },
	{ "softirq_raise", EVENT_SOFTIRQ_RAISE, BODY_FIELDS, parse_irq },
	{ "softirq_entry", EVENT_SOFTIRQ_ENTER, BODY_FIELDS, parse_irq },
	{ "softirq_exit", EVENT_SOFTIRQ_EXIT, BODY_FIELDS, parse_irq },
	{ "hrtimer_start", EVENT_TIMER_SET, BODY_FIELDS, parse_timer },
	{ "hrtimer_expire_entry", EVENT_TIMER_ENTER, BODY_FIELDS, parse_timer },
	{ "hrtimer_expire_exit", EVENT_TIMER_EXIT, BODY_FIELDS, NULL },
	{ "timer_expire_entry", EVENT_TIMER_ENTER, BODY_FIELDS, NULL },
	{ "timer_expire_exit", EVENT_TIMER_EXIT, BODY_FIELDS, NULL },
	{ "block_rq_issue", EVENT_BLOCK_ISSUE, BODY_FIELDS, parse_block },
	{ "block_rq_complete", EVENT_BLOCK_COMPLETE, BODY_FIELDS, parse_block },
	{ "mark_victim", EVENT_OOM_KILL, BODY_FIELDS, parse_oom_kill },
	{ "cpu_idle", EVENT_CPU_IDLE, BODY_FIELDS, parse_idle },
	{ "cpuhp_enter", EVENT_CPU_ONLINE, BODY_FIELDS, parse_hotplug },
	{ "suspend_resume", EVENT_SUSPEND, BODY_FIELDS, parse_suspend },
	{ "kernel_stack", EVENT_STACK, BODY_FRAMES, parse_stack },
	{ "user_stack", EVENT_OTHER, BODY_FRAMES, NULL },
	{ "tracing_mark_write", EVENT_MARK, BODY_FREE_TEXT, parse_marker },
	{ "print", EVENT_MARK, BODY_FREE_TEXT, parse_print },
	{ "bprint", EVENT_OTHER, BODY_FREE_TEXT, NULL },
	{ "bputs", EVENT_OTHER, BODY_FREE_TEXT, NULL },
};

const struct body_kind *body_kind_of(struct slice event_name)
{
	static const struct body_kind other = { "", EVENT_OTHER, BODY_FIELDS, NULL };

	for (size_t i = 0; i < LENGTH_OF(kinds); i++)
		if (slice_equals(event_name, kinds[i].name))
			return &kinds[i];
	return &other;
}

bool body_parse_frame(struct slice line, struct slice *function)
{
	struct slice text = slice_skip_blanks(line);
	union capture c[PATTERN_MAX_CAPTURES];
	bool in_kernel = true;

	if (!slice_cut_prefix(&text, "=>")) {
		if (text.size == line.size || !pattern_match(text, "%x %p", c) ||
		    !slice_cut_suffix(&line, ")"))
			return false;
		text = c[1].text;
		in_kernel = c[0].number < 0 || slice_contains(text, "[kernel");
	}
	text = slice_skip_blanks(text);
	*function = (struct slice){ text.data, 0 };
	if (!in_kernel || !text.size || is_digit(text.data[0]) || strchr("[<(", text.data[0]))
		return true;
	while (function->size < text.size && !strchr(" +", text.data[function->size]))
		function->size++;
	if (slice_starts_with(*function, "ffff"))
		function->size = 0;
	return true;
}
