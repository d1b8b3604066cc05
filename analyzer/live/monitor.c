#include "analyzer/live/monitor.h"

#include <sys/param.h>

#include "analyzer/model/label.h"
#include "common/base/units.h"

/* A busy CPU has a timer interrupt more often than this. */
#define MAX_SILENCE_NS (20 * NS_PER_MS)

static const struct process *process_of(const struct monitor *monitor, uint32_t utid)
{
	return &monitor->model->processes.items[model_upid(monitor->model, utid)];
}

bool monitor_in_scope(const struct monitor *monitor, uint32_t utid)
{
	uint8_t role = process_of(monitor, utid)->role;

	return utid && role != SCOPE_SELF && (role || !monitor->model->is_scoped);
}

static struct live_thread *live_thread_at(struct monitor *monitor, uint32_t utid)
{
	while (monitor->threads.count <= utid)
		(void)ARRAY_PUSH(monitor->threads);
	return &monitor->threads.items[utid];
}

static void add_new_cpus(struct monitor *monitor)
{
	while (monitor->cpus.count < monitor->model->cpus.count)
		(void)ARRAY_PUSH(monitor->cpus);
}

/* Adds a step to the second, with the part of its time that has not been counted yet. */
static void add_step(struct monitor *monitor, const struct step *step)
{
	struct live_thread *own = live_thread_at(monitor, step->to.utid);
	int64_t from_ts = MAX(own->counted_ts, MAX(step->from.ts, monitor->model->start.ts)),
		ns = MAX(step->to.ts - from_ts, 0);

	own->counted_ts = MAX(own->counted_ts, step->to.ts);
	totals_take(&own->second, step, ns);
	add_new_cpus(monitor);
	cpu_totals_take(monitor->cpus.items, step, ns, monitor_in_scope(monitor, step->to.utid));
}

static void take_step(void *context, const struct change *stretch, const struct change *next)
{
	call_split_list *open_calls = &live_thread_at(context, next->utid)->open_calls;

	add_step(context, &(struct step){ *stretch, *next });
	/* A goroutine's call can outlive its thread, whose utid is then used again. */
	if (stretch->state == STATE_NONE)
		open_calls->count = 0;
	ARRAY_EACH(split, *open_calls)
		call_split_take(split, stretch, next->ts);
}

/* Cuts the stretch that the thread is still in, as the edge of a window does. A switch may be
 * missing, so a thread is known to run only up to its CPU's last event. */
static void account_thread(struct monitor *monitor, uint32_t utid, int64_t ts)
{
	struct step step = { monitor->model->threads.items[utid].current,
			     { .ts = ts, .utid = utid, .flags = CHANGE_CUT } };

	if (step.from.state == STATE_RUNNING)
		step.to.ts = MIN(ts, monitor->model->cpus.items[step.from.cpu].last_seen.ts);
	if (ts - step.to.ts >= MAX_SILENCE_NS) {
		add_step(monitor, &step);
		step.from.state = STATE_UNKNOWN;
		step.to.ts = ts;
	}
	add_step(monitor, &step);
}

static void live_event_cleanup(struct live_event *live_event)
{
	free((char *)live_event->name);
	free((char *)live_event->args);
	free((char *)live_event->result);
}

static void keep_latest(live_event_list *list, struct live_event live_event, size_t most)
{
	if (list->count == most) {
		live_event_cleanup(list->items);
		memmove(list->items, list->items + 1, --list->count * sizeof(*list->items));
	}
	live_event.name = mem_string(live_event.name);
	live_event.args = live_event.args ? mem_string(live_event.args) : NULL;
	live_event.result = live_event.result ? mem_string(live_event.result) : NULL;
	*ARRAY_PUSH(*list) = live_event;
}

static void publish_process_event(struct monitor *monitor, const char *kind, int32_t tid,
				  bool has_ended)
{
	uint32_t utid = model_utid(monitor->model, tid);
	const struct process *process = process_of(monitor, utid);
	AUTO(buffer) struct buffer label = { 0 };

	if (monitor->model->phase != MODEL_RECORDING || !monitor_in_scope(monitor, utid) ||
	    process->is_kernel)
		return;
	label_add_process(&label, monitor->model, process);

	const struct live_event live_event = {
		.ts = monitor->model->now,
		.dur = has_ended && process->start_ts != NO_TS
			       ? monitor->model->now - process->start_ts
			       : EVENT_UNKNOWN,
		.kind = kind,
		.pid = process->pid,
		.tid = tid,
		.status = process_status(process),
		.name = buffer_text(&label),
	};

	if (strcmp(kind, "fork") != 0)
		keep_latest(&monitor->recent, live_event, MONITOR_RECENT);
	if (monitor->follow)
		monitor->follow(monitor->context, &live_event);
}

static void publish_call_event(struct monitor *monitor, const struct call *call, const char *kind,
			       struct call_split split)
{
	bool is_slow = call->dur > monitor->slower_than_ns && !call->is_recursive &&
		       strcmp(kind, "return") == 0 &&
		       (int64_t)monitor->slow.count < monitor->slow_limit;

	/* With --slower-than, the log too has only the calls that are captured. */
	if (!is_slow && (!monitor->follow || monitor->slow_limit))
		return;

	AUTO(mem)
	char *name = mem_copy(call->function.data, call->function.size),
	     *args = mem_copy(call->args.data, call->args.size),
	     *result = mem_copy(call->result.data, call->result.size);
	const struct live_event live_event = { monitor->model->now,
					       call->dur,
					       kind,
					       process_of(monitor, call->thread)->pid,
					       call->tid,
					       EVENT_UNKNOWN,
					       name,
					       *args ? args : NULL,
					       *result ? result : NULL,
					       split };

	if (is_slow)
		keep_latest(&monitor->slow, live_event, SIZE_MAX);
	if (monitor->follow)
		monitor->follow(monitor->context, &live_event);
}

static void enter_call(void *context, const struct call *call)
{
	struct monitor *monitor = context;
	struct live_thread *thread = live_thread_at(monitor, call->thread);
	struct call entry = *call;

	*ARRAY_PUSH(thread->open_calls) =
		(struct call_split){ .id = call->id, .ts = call->ts, .end_ts = INT64_MAX };
	entry.dur = EVENT_UNKNOWN;
	publish_call_event(monitor, &entry, "call", (struct call_split){ 0 });
}

/* Takes the call from its thread's open ones. If that thread is gone, the split is empty. */
static struct call_split close_call(struct monitor *monitor, const struct call *call)
{
	call_split_list *open_calls = &live_thread_at(monitor, call->thread)->open_calls;

	for (size_t at = open_calls->count; at--;) {
		if (open_calls->items[at].id != call->id)
			continue;

		struct call_split split = open_calls->items[at];

		open_calls->items[at] = open_calls->items[--open_calls->count];
		return split;
	}
	return (struct call_split){ 0 };
}

static void reject_call(void *context, const struct call *call)
{
	close_call(context, call);
}

static struct live_function *find_function(struct monitor *monitor, struct slice name)
{
	ARRAY_EACH(function, monitor->functions)
		if (slice_equals(name, function->name))
			return function;
	if (monitor->functions.count == MONITOR_MAX_FUNCTIONS)
		return NULL;

	struct live_function *function = ARRAY_PUSH(monitor->functions);

	function->name = mem_copy(name.data, name.size);
	function->counts = mem_new(MONITOR_SECONDS, sizeof(*function->counts));
	return function;
}

static void end_call(void *context, const struct call *call)
{
	struct monitor *monitor = context;
	struct call_split split = close_call(monitor, call);

	if (call->dur == EVENT_UNKNOWN)
		return;

	struct live_function *function =
		call->is_recursive ? NULL : find_function(monitor, call->function);

	if (split.id) {
		split.end_ts = call->ts + call->dur;
		call_split_take(&split, &monitor->model->threads.items[call->thread].current,
				split.end_ts);
	}
	if (function) {
		function->counts[monitor->second % MONITOR_SECONDS]
				[MIN(63 - __builtin_clzll(call->dur | 1), MONITOR_POWERS - 1)]++;
		function->total_ns += call->dur;
		function->max_ns = MAX(function->max_ns, call->dur);
	}
	publish_call_event(monitor, call, "return", split);
}

struct monitor *monitor_new(void)
{
	struct monitor *monitor = mem_new(1, sizeof(*monitor));

	monitor->model = model_new(timeline_no_sink());
	monitor->model->stretch_ended = take_step;
	monitor->model->context = monitor;
	monitor->calls =
		calls_new((struct calls_sink){ enter_call, end_call, reject_call, monitor });
	return monitor;
}

static void forget_warnings(struct monitor *monitor)
{
	while (monitor->warnings.count)
		free(monitor->warnings.items[--monitor->warnings.count]);
}

void monitor_capture(struct monitor *monitor, int64_t slower_than_ns, int64_t limit)
{
	while (monitor->slow.count)
		live_event_cleanup(&monitor->slow.items[--monitor->slow.count]);
	monitor->slower_than_ns = slower_than_ns;
	monitor->slow_limit = limit;
}

void monitor_free(struct monitor *monitor)
{
	if (!monitor)
		return;
	calls_free(monitor->calls);
	model_free(monitor->model);
	ARRAY_EACH(thread, monitor->threads) {
		totals_cleanup(&thread->second);
		free(thread->open_calls.items);
	}
	ARRAY_EACH(function, monitor->functions) {
		free(function->name);
		free(function->counts);
	}
	ARRAY_EACH(live_event, monitor->recent)
		live_event_cleanup(live_event);
	ARRAY_EACH(live_event, monitor->slow)
		live_event_cleanup(live_event);
	forget_warnings(monitor);
	free(monitor->threads.items);
	free(monitor->functions.items);
	free(monitor->cpus.items);
	free(monitor->warnings.items);
	free(monitor->recent.items);
	free(monitor->slow.items);
	free(monitor);
}

static void account_all(struct monitor *monitor, int64_t ts)
{
	add_new_cpus(monitor);
	for (uint32_t utid = 1; utid < monitor->model->threads.count; utid++)
		account_thread(monitor, utid, ts);
}

static void take_switch(struct monitor *monitor, const struct event *event)
{
	int32_t tid = event->sched_switch.prev_tid;

	if (event->sched_switch.prev_state >= TASK_ZOMBIE &&
	    !process_of(monitor, model_utid(monitor->model, tid))->live_threads)
		publish_process_event(monitor, "exit", tid, true);
}

void monitor_take(struct monitor *monitor, const struct event *event)
{
	struct model *model = monitor->model;

	/* The end of the recording would end every stretch, before the last second is shown. */
	if (event->type == EVENT_STOP || monitor->end_ts) {
		monitor->end_ts = monitor->end_ts ? monitor->end_ts : event->ts;
		return;
	}
	model_feed(model, event);
	if (event->type == EVENT_SWITCH) {
		take_switch(monitor, event);
		return;
	}
	if (event->type == EVENT_WAKING)
		return;
	if (event->type == EVENT_FORK) {
		if (event->fork.is_thread == 0)
			publish_process_event(monitor, "fork", event->fork.child_tid, false);
	} else if (event->type == EVENT_EXEC) {
		publish_process_event(monitor, "exec", event->exec.tid, false);
	} else if (event->type == EVENT_START && !monitor->second_ts) {
		monitor->second_ts = model->now;
	} else if (event->type == EVENT_LOST) {
		monitor->lost_events += MAX(event->lost.count, 1);
	} else if (event->type == EVENT_WARNING) {
		*ARRAY_PUSH(monitor->warnings) =
			mem_copy(event->fact.value.data, event->fact.value.size);
	}

	uint32_t utid = model_utid(model, event->tid);

	if (model->phase == MODEL_RECORDING &&
	    (event->type != EVENT_CALL_ENTER || monitor_in_scope(monitor, utid)))
		calls_feed(monitor->calls, event, utid, model_upid(model, utid));
}

void monitor_close_second(struct monitor *monitor, int64_t ts)
{
	double length = (double)MAX(ts - monitor->second_ts, 1);
	size_t slot = monitor->second % MONITOR_SECONDS;

	account_all(monitor, ts);
	monitor->running[slot] = monitor->runnable[slot] = 0;
	for (uint32_t utid = 1; utid < monitor->model->threads.count; utid++) {
		const struct live_thread *thread = &monitor->threads.items[utid];

		if (!monitor_in_scope(monitor, utid))
			continue;
		monitor->running[slot] += (double)live_thread_ns(thread, ACTIVITY_RUNNING) / length;
		monitor->runnable[slot] +=
			(double)live_thread_ns(thread, ACTIVITY_RUNNABLE) / length;
	}
}

void monitor_next_second(struct monitor *monitor, int64_t ts)
{
	monitor->second++;
	monitor->second_ts = ts;
	ARRAY_EACH(thread, monitor->threads)
		totals_cleanup(&thread->second);
	ARRAY_EACH(function, monitor->functions) {
		memset(function->counts[monitor->second % MONITOR_SECONDS], 0,
		       sizeof(*function->counts));
		function->total_ns = function->max_ns = 0;
	}
	ARRAY_EACH(cpu, monitor->cpus)
		*cpu = (struct cpu_totals){ 0 };
	forget_warnings(monitor);
	model_prune_dead(monitor->model, ts);
}
