#include "analyzer/ingest/jsonl/fields.h"

#include "common/base/compiler.h"
#include "common/base/cpulist.h"
#include "common/callspec/allocator.h"

#define NORMAL_PRIORITY 120
#define MAX_SAMPLE_PERIOD_NS 60000000000LL

static const char *const states[] = {
	[TASK_NOT_KNOWN] = "unknown", [TASK_RUNNABLE] = "R", [TASK_PREEMPTED] = "R+",
	[TASK_SLEEPING] = "S",	      [TASK_BLOCKED] = "D",  [TASK_IDLE] = "I",
	[TASK_STOPPED] = "T",	      [TASK_TRACED] = "t",   [TASK_PARKED] = "P",
	[TASK_ZOMBIE] = "Z",	      [TASK_DEAD] = "X",
};
static const char *const contexts[] = {
	[CONTEXT_UNKNOWN] = "unknown",
	[CONTEXT_TASK] = "task",
	[CONTEXT_SOFTIRQ] = "softirq",
	[CONTEXT_HARDIRQ] = "hardirq",
};
static const char *const roles[] = {
	[SCOPE_COMMAND] = "command",
	[SCOPE_MEMBER] = "member",
	[SCOPE_SELF] = "self",
};

static const char *const reclaims[] = {
	[RECLAIM_DIRECT] = "direct",
	[RECLAIM_CGROUP] = "cgroup",
	[RECLAIM_COMPACTION] = "compaction",
};
static const char *const object_kinds[] = {
	[OBJECT_NONE] = "none", [OBJECT_FUTEX] = "futex",   [OBJECT_FILE] = "file",
	[OBJECT_PIPE] = "pipe", [OBJECT_SOCKET] = "socket", [OBJECT_CHILD] = "child",
};

/* clang-format off */
#define AT(name, how, member) \
	.key = (name), .kind = (how), .offset = offsetof(struct event, member), \
	.size = sizeof(((struct event *)0)->member)
#define OR_NULL .nullable = true, .null_value = EVENT_UNKNOWN
#define REQUIRED .absence = ABSENT_REFUSED
#define SELF .absence = ABSENT_SELF
#define UNKNOWN .fallback = EVENT_UNKNOWN
#define ZERO .fallback = 0

#define NUMBER(key, member, low, high, ...) \
	{ AT(key, FIELD_NUMBER, member), .min = (low), .max = (high), __VA_ARGS__ }
#define INT(key, member, ...) NUMBER(key, member, INT32_MIN, INT32_MAX, __VA_ARGS__)
#define ID(key, member, ...) NUMBER(key, member, 0, INT32_MAX, OR_NULL, __VA_ARGS__)
#define CPU(key, member, ...) NUMBER(key, member, 0, MAX_CPUS - 1, OR_NULL, __VA_ARGS__)
#define COUNT(key, member, ...) NUMBER(key, member, 0, 1LL << 62, OR_NULL, __VA_ARGS__)
#define PRIORITY(key, member) \
	NUMBER(key, member, INT16_MIN + 1, INT16_MAX, .nullable = true, \
	       .null_value = EVENT_NO_PRIORITY, .fallback = NORMAL_PRIORITY)
#define BITS(key, member, from, mask) { AT(key, FIELD_BITS, member), .shift = (from), .max = (mask) }
#define BOOL(key, member, ...) { AT(key, FIELD_BOOL, member), .max = 1, __VA_ARGS__ }
#define WORD(key, member, list, low, usual) \
	{ AT(key, FIELD_WORD, member), .words = (list), .min = (low), \
	  .max = LENGTH_OF(list) - 1, .fallback = (usual) }
#define NAME(key, member) { AT(key, FIELD_NAME, member) }
#define TEXT(key, member, ...) { AT(key, FIELD_TEXT, member), __VA_ARGS__ }

/* What the kernel writes. An absent tid is the task that the switches so far left on the CPU. */
static const struct field on_cpu[] = {
	CPU("cpu", cpu, ZERO), ID("tid", tid, SELF), ID("pid", pid, UNKNOWN),
	WORD("context", context, contexts, 0, CONTEXT_TASK), { 0 },
};
/* What may come from outside the kernel. */
static const struct field anywhere[] = {
	CPU("cpu", cpu, UNKNOWN), ID("tid", tid, UNKNOWN), ID("pid", pid, UNKNOWN),
	WORD("context", context, contexts, 0, CONTEXT_UNKNOWN), { 0 },
};
/* A note about a task, where "tid" and "pid" are that task's. */
static const struct field about_task[] = {
	CPU("cpu", cpu, UNKNOWN), ID("writer_tid", tid, UNKNOWN), ID("writer_pid", pid, UNKNOWN),
	WORD("context", context, contexts, 0, CONTEXT_UNKNOWN), { 0 },
};
static const struct field timeless[] = { { 0 } };

#define WAKE { ID("target_tid", wake.tid, REQUIRED), CPU("target_cpu", wake.cpu, UNKNOWN), \
	       NAME("name", wake.name) }
#define NAMED { ID("target_tid", named.tid, SELF), NAME("name", named.name) }
#define SIGNAL(target) { INT("signal", signal.number, REQUIRED), \
			 ID("target_tid", signal.tid, target), \
			 BOOL("effective", signal.effective, .fallback = 1) }
#define IRQ(key) INT(key, irq.number, ZERO)
#define BLOCK { NUMBER("major", block.major, 0, UINT32_MAX, ZERO), \
		NUMBER("minor", block.minor, 0, UINT32_MAX, ZERO), \
		NUMBER("sector", block.sector, INT64_MIN, INT64_MAX, OR_NULL), \
		NUMBER("sectors", block.sectors, 0, UINT32_MAX, ZERO), \
		INT("error", block.error, ZERO), NAME("operation", block.operation) }
#define CALL TEXT("function", call.function), \
	     NUMBER("stack_pointer", call.stack_pointer, INT64_MIN, INT64_MAX, .nullable = true), \
	     NUMBER("goroutine", call.goroutine, INT64_MIN, INT64_MAX, .nullable = true), \
	     BOOL("span", call.is_span, ZERO)
#define TIMER(key, member) NUMBER(key, timer.member, 0, INT64_MAX, .nullable = true)
#define RECLAIM { WORD("kind", reclaim.kind, reclaims, 0, RECLAIM_DIRECT) }
#define LENGTH(member) NUMBER("dur", member, 1, 1LL << 62, REQUIRED)
#define TOTAL(key, member) NUMBER(key, member, 0, 1LL << 62, ZERO)
#define ADDRESS(key, member, ...) NUMBER(key, heap.member, INT64_MIN, INT64_MAX, __VA_ARGS__)
#define COUNTED { TEXT("name", count.name, REQUIRED), COUNT("count", count.count, .fallback = 1) }

const struct line_type line_types[EVENT_TYPE_COUNT] = {
	[EVENT_OTHER] = { "other", NULL, on_cpu, { { 0 } } },
	[EVENT_SWITCH] = { "switch", "sched_switch", on_cpu, {
		ID("prev_tid", sched_switch.prev_tid, SELF),
		NAME("prev_name", sched_switch.prev_name),
		PRIORITY("prev_priority", sched_switch.prev_priority),
		WORD("prev_state", sched_switch.prev_state, states, 0, TASK_SLEEPING),
		ID("next_tid", sched_switch.next_tid, REQUIRED),
		NAME("next_name", sched_switch.next_name),
		PRIORITY("next_priority", sched_switch.next_priority) } },
	[EVENT_WAKING] = { "waking", "sched_waking", on_cpu, WAKE },
	[EVENT_WAKEUP] = { "wakeup", "sched_wakeup", on_cpu, WAKE },
	[EVENT_WAKEUP_NEW] = { "wakeup_new", "sched_wakeup_new", on_cpu, WAKE },
	[EVENT_MIGRATE] = { "migrate", "sched_migrate_task", on_cpu, {
		ID("target_tid", migrate.tid, REQUIRED),
		CPU("from_cpu", migrate.from_cpu, UNKNOWN),
		CPU("to_cpu", migrate.to_cpu, REQUIRED) } },
	[EVENT_FORK] = { "fork", "sched_process_fork", on_cpu, {
		ID("parent_tid", fork.parent_tid, SELF),
		ID("child_tid", fork.child_tid, REQUIRED),
		BOOL("thread", fork.is_thread, OR_NULL),
		NAME("name", fork.name) } },
	[EVENT_EXEC] = { "exec", "sched_process_exec", on_cpu, {
		ID("target_tid", exec.tid, SELF),
		ID("old_tid", exec.old_tid, SELF),
		NAME("path", exec.path) } },
	[EVENT_RENAME] = { "rename", "task_rename", on_cpu, NAMED },
	[EVENT_EXIT] = { "exit", "sched_process_exit", on_cpu, NAMED },
	[EVENT_EXIT_CALL] = { "exit_call", "sys_enter_exit_group", on_cpu, {
		INT("code", exit_call.code, ZERO),
		BOOL("whole_process", exit_call.whole_process, .fallback = 1) } },
	[EVENT_SIGNAL_SENT] = { "signal_sent", "signal_generate", on_cpu, SIGNAL(REQUIRED) },
	[EVENT_SIGNAL_TAKEN] = { "signal_taken", "signal_deliver", on_cpu, SIGNAL(SELF) },
	[EVENT_IRQ_ENTER] = { "irq_enter", "irq_handler_entry", on_cpu,
		{ IRQ("irq"), NAME("name", irq.name) } },
	[EVENT_IRQ_EXIT] = { "irq_exit", "irq_handler_exit", on_cpu, { IRQ("irq") } },
	[EVENT_SOFTIRQ_RAISE] = { "softirq_raise", "softirq_raise", on_cpu, { IRQ("vector") } },
	[EVENT_SOFTIRQ_ENTER] = { "softirq_enter", "softirq_entry", on_cpu, { IRQ("vector") } },
	[EVENT_SOFTIRQ_EXIT] = { "softirq_exit", "softirq_exit", on_cpu, { IRQ("vector") } },
	[EVENT_TIMER_ENTER] = { "timer_enter", "hrtimer_expire_entry", on_cpu,
		{ TIMER("timer", id), TIMER("now", now) } },
	[EVENT_TIMER_EXIT] = { "timer_exit", "hrtimer_expire_exit", on_cpu, { { 0 } } },
	[EVENT_TIMER_SET] = { "timer_set", "hrtimer_start", on_cpu,
		{ TIMER("timer", id), TIMER("due", due), TIMER("slack_ns", slack_ns) } },
	[EVENT_VECTOR_ENTER] = { "vector_enter", NULL, on_cpu, { NAME("name", irq.name) } },
	[EVENT_VECTOR_EXIT] = { "vector_exit", NULL, on_cpu, { { 0 } } },
	[EVENT_RECLAIM_BEGIN] = { "reclaim_begin", NULL, on_cpu, RECLAIM },
	[EVENT_RECLAIM_END] = { "reclaim_end", NULL, on_cpu, RECLAIM },
	[EVENT_OOM_KILL] = { "oom_kill", "mark_victim", on_cpu, NAMED },
	[EVENT_CPU_COUNTERS] = { "cpu_counters", NULL, anywhere, {
		CPU("target_cpu", cpu_counters.cpu, REQUIRED),
		LENGTH(cpu_counters.dur),
		TOTAL("steal_ns", cpu_counters.steal_ns),
		TOTAL("hardirq_ns", cpu_counters.hardirq_ns),
		TOTAL("softirq_ns", cpu_counters.softirq_ns) } },
	[EVENT_PRESSURE] = { "pressure", NULL, anywhere, {
		LENGTH(pressure.dur),
		COUNT("cpu_ns", pressure.cpu_ns, UNKNOWN),
		COUNT("io_ns", pressure.io_ns, UNKNOWN),
		COUNT("io_full_ns", pressure.io_full_ns, UNKNOWN),
		COUNT("memory_ns", pressure.memory_ns, UNKNOWN),
		COUNT("memory_full_ns", pressure.memory_full_ns, UNKNOWN) } },
	[EVENT_MEMORY] = { "memory", NULL, about_task, {
		ID("pid", memory.pid, REQUIRED),
		COUNT("resident_bytes", memory.resident_bytes, UNKNOWN),
		COUNT("major_faults", memory.major_faults, UNKNOWN) } },
	[EVENT_BLOCK_ISSUE] = { "block_issue", "block_rq_issue", on_cpu, BLOCK },
	[EVENT_BLOCK_COMPLETE] = { "block_complete", "block_rq_complete", on_cpu, BLOCK },
	[EVENT_CPU_IDLE] = { "cpu_idle", "cpu_idle", on_cpu, {
		CPU("target_cpu", cpu_state.cpu, .absence = ABSENT_CPU),
		INT("state", cpu_state.value, REQUIRED) } },
	[EVENT_CPU_ONLINE] = { "cpu_online", NULL, anywhere, {
		CPU("target_cpu", cpu_state.cpu, REQUIRED),
		BOOL("online", cpu_state.value, .fallback = 1) } },
	[EVENT_SUSPEND] = { "suspend", "suspend_resume", on_cpu,
		{ BOOL("suspended", cpu_state.value, .fallback = 1) } },
	[EVENT_STACK] = { "stack", "kernel_stack", on_cpu,
		{ { AT("functions", FIELD_FRAMES, stack), REQUIRED } } },
	[EVENT_LOST] = { "lost", NULL, on_cpu, { COUNT("count", lost.count, UNKNOWN) } },
	[EVENT_START] = { "start", NULL, anywhere, { { 0 } } },
	[EVENT_STOP] = { "stop", NULL, anywhere, { { 0 } } },
	[EVENT_MARK] = { "mark", "print", anywhere, {
		ID("target_tid", mark.tid, SELF),
		TEXT("text", mark.text),
		{ AT("data", FIELD_OPTIONAL_TEXT, mark.data) } } },
	[EVENT_CALL_ENTER] = { "call_enter", NULL, on_cpu,
		{ CALL, TEXT("caller", call.caller), TEXT("args", call.values),
		  BOOL("tail_call", call.is_tail_call, ZERO) } },
	[EVENT_CALL_EXIT] = { "call_exit", NULL, on_cpu,
		{ CALL, TEXT("result", call.values), BOOL("rejected", call.is_rejected, ZERO),
		  BOOL("unfinished", call.is_unfinished, .nullable = true) } },
	[EVENT_TASK] = { "task", NULL, about_task, {
		ID("tid", task.tid, REQUIRED),
		ID("pid", task.pid, UNKNOWN),
		ID("parent_pid", task.parent_pid, UNKNOWN),
		CPU("last_cpu", task.cpu, UNKNOWN),
		PRIORITY("priority", task.priority),
		BOOL("kernel", task.is_kernel, ZERO),
		WORD("state", task.state, states, 0, TASK_SLEEPING),
		NAME("name", task.name) } },
	[EVENT_ARGV] = { "argv", NULL, about_task, {
		ID("pid", argv.pid, REQUIRED),
		{ AT("arguments", FIELD_ARGUMENTS, argv.arguments), REQUIRED } } },
	[EVENT_CWD] = { "cwd", NULL, about_task, {
		ID("pid", cwd.pid, REQUIRED),
		TEXT("path", cwd.path, REQUIRED) } },
	[EVENT_EXIT_STATUS] = { "exit_status", NULL, about_task, {
		ID("tid", exit_status.tid, REQUIRED),
		BITS("code", exit_status.status, 8, 0xff),
		BITS("signal", exit_status.status, 0, 0x7f),
		BITS("core", exit_status.status, 7, 1) } },
	[EVENT_SCOPE] = { "scope", NULL, about_task, {
		ID("pid", scope.pid, REQUIRED),
		WORD("role", scope.role, roles, SCOPE_COMMAND, SCOPE_COMMAND) } },
	[EVENT_THROTTLE] = { "throttle", NULL, anywhere, {
		COUNT("periods", throttle.periods, ZERO),
		COUNT("throttled_periods", throttle.throttled_periods, ZERO),
		COUNT("throttled_ns", throttle.throttled_ns, ZERO) } },
	[EVENT_CGROUP] = { "cgroup", NULL, about_task, {
		ID("tid", cgroup.tid, REQUIRED),
		TEXT("path", cgroup.path, REQUIRED),
		BOOL("moved", cgroup.is_move, .nullable = true) } },
	[EVENT_CGROUP_STAT] = { "cgroup_stat", NULL, anywhere, {
		TEXT("path", cgroup_stat.path, REQUIRED),
		COUNT("quota_ns", cgroup_stat.quota_ns, ZERO),
		COUNT("period_ns", cgroup_stat.period_ns, ZERO),
		COUNT("periods", cgroup_stat.periods, ZERO),
		COUNT("throttled_periods", cgroup_stat.throttled_periods, ZERO),
		COUNT("throttled_ns", cgroup_stat.throttled_ns, ZERO) } },
	[EVENT_FACT] = { "fact", NULL, timeless,
		{ TEXT("key", fact.key, REQUIRED), TEXT("value", fact.value) } },
	[EVENT_WARNING] = { "warning", NULL, timeless, { TEXT("text", fact.value, REQUIRED) } },
	[EVENT_COUNT] = { "count", NULL, timeless, COUNTED },
	[EVENT_ANOMALY] = { "anomaly", NULL, timeless, COUNTED },
	[EVENT_SAMPLE] = { "sample", NULL, anywhere, {
		BOOL("blocked", sample.is_blocked, .nullable = true),
		NUMBER("period_ns", sample.period_ns, 0, MAX_SAMPLE_PERIOD_NS, .nullable = true),
		BOOL("kernel", sample.in_kernel, .nullable = true),
		BOOL("pausing", sample.is_pausing, .nullable = true),
		TEXT("call", sample.call),
		TEXT("operation", sample.operation),
		WORD("object_kind", sample.object_kind, object_kinds, 0, OBJECT_NONE),
		TEXT("object", sample.object),
		BOOL("cut", sample.is_cut, .nullable = true),
		{ AT("frames", FIELD_USER_FRAMES, sample) } } },
	[EVENT_ALLOC] = { "alloc", NULL, on_cpu, {
		ADDRESS("address", address, .nullable = true, REQUIRED),
		NUMBER("size", heap.size, 0, ALLOCATION_MAX_BYTES, OR_NULL, REQUIRED),
		TEXT("function", heap.function),
		TEXT("caller", heap.caller),
		ADDRESS("kept_address", kept_address, .nullable = true) } },
	[EVENT_FREE] = { "free", NULL, on_cpu, {
		ADDRESS("address", address, REQUIRED),
		BOOL("realloc", heap.is_resize, .nullable = true) } },
	[EVENT_ALLOC_STOP] = { "alloc_stop", NULL, anywhere, { { 0 } } },
};
/* clang-format on */

static int64_t load(const struct field *field, const struct event *event)
{
	const void *at = (const char *)event + field->offset;

	switch (field->size) {
	case sizeof(bool):
		return *(const bool *)at;
	case sizeof(int16_t):
		return *(const int16_t *)at;
	case sizeof(int32_t):
		return field->max > INT32_MAX ? (int64_t) * (const uint32_t *)at
					      : *(const int32_t *)at;
	default:
		return *(const int64_t *)at;
	}
}

int64_t field_get_number(const struct field *field, const struct event *event)
{
	int64_t value = load(field, event);

	return field->kind == FIELD_BITS ? value >> field->shift & field->max : value;
}

void field_set_number(const struct field *field, struct event *event, int64_t value)
{
	void *at = (char *)event + field->offset;

	if (field->kind == FIELD_BITS)
		value = load(field, event) | value << field->shift;
	if (field->size == sizeof(bool))
		*(bool *)at = value;
	else if (field->size == sizeof(int16_t))
		*(int16_t *)at = (int16_t)value;
	else if (field->size == sizeof(int32_t))
		*(int32_t *)at = (int32_t)value;
	else
		*(int64_t *)at = value;
}

struct slice field_get_text(const struct field *field, const struct event *event)
{
	struct slice text = *(const struct slice *)((const char *)event + field->offset);

	return field->kind == FIELD_NAME ? slice_until_nul(text) : text;
}

void field_set_text(const struct field *field, struct event *event, struct slice text)
{
	*(struct slice *)((char *)event + field->offset) = text;
}
