#include "analyzer/live/tally.h"

#include <sys/param.h>

#include "analyzer/model/label.h"
#include "analyzer/timeline/walk.h"
#include "common/base/units.h"

/* A busy CPU has a timer interrupt more often than this. */
#define MAX_SILENCE_NS (20 * NS_PER_MS)

const int64_t tally_delay_limits_ns[] = {
	10 * NS_PER_US, 50 * NS_PER_US, 100 * NS_PER_US, 500 * NS_PER_US,
	NS_PER_MS,	2 * NS_PER_MS,	5 * NS_PER_MS,	 10 * NS_PER_MS,
	20 * NS_PER_MS, 50 * NS_PER_MS, 100 * NS_PER_MS, NS_PER_S,
};

static const struct process *process_of(const struct tally *tally, uint32_t utid)
{
	return &tally->model->processes.items[model_upid(tally->model, utid)];
}

bool tally_in_scope(const struct tally *tally, uint32_t utid)
{
	uint8_t role = process_of(tally, utid)->role;

	return utid && role != SCOPE_SELF && (role || !tally->model->is_scoped);
}

static void add_delay(struct thread_tally *thread, int64_t dur)
{
	size_t bucket = 0;

	while (bucket < LENGTH_OF(tally_delay_limits_ns) && dur > tally_delay_limits_ns[bucket])
		bucket++;
	thread->delay_counts[bucket]++;
	thread->delays++;
	thread->delay_ns += dur;
	thread->max_delay_ns = MAX(thread->max_delay_ns, dur);
}

/* Adds the part of the stretch before `ts` that has not been counted yet. */
static struct thread_tally *count_until(struct tally *tally, uint32_t utid,
					const struct change *stretch, int64_t ts)
{
	while (tally->threads.count <= utid)
		(void)ARRAY_PUSH(tally->threads);

	struct thread_tally *own = &tally->threads.items[utid];
	int64_t dur = ts - MAX(own->counted_ts, MAX(stretch->ts, tally->model->start.ts));

	if (dur <= 0)
		return own;
	own->counted_ts = ts;
	own->total.ns[change_activity(stretch)] += dur;
	if (stretch->state == STATE_RUNNING && stretch->cpu >= 0) {
		while (tally->busy_ns.count <= (size_t)stretch->cpu)
			(void)ARRAY_PUSH(tally->busy_ns);
		tally->busy_ns.items[stretch->cpu] += dur;
	}
	return own;
}

/* These are the steps that a walk of the finished timeline would give a derivation. */
static void take_step(void *context, const struct change *stretch, const struct change *next)
{
	const struct step step = { *stretch, *next };
	struct thread_tally *own = count_until(context, next->utid, stretch, next->ts);

	if (step_ends_delay(&step))
		add_delay(own, step_duration(&step));
	own->switches += next->left != 0;
}

/* Counts the stretch that the thread is still in. A switch may be missing, so it is known to run
 * only up to its CPU's last event. */
static struct thread_tally *account_thread(struct tally *tally, uint32_t utid, int64_t ts)
{
	const struct change *stretch = &tally->model->threads.items[utid].current;

	if (stretch->state != STATE_RUNNING)
		return count_until(tally, utid, stretch, ts);

	int64_t seen_ts = MIN(ts, tally->model->cpus.items[stretch->cpu].last_seen.ts);
	struct thread_tally *own = count_until(tally, utid, stretch, seen_ts);

	return ts - seen_ts < MAX_SILENCE_NS
		       ? own
		       : count_until(tally, utid, &(struct change){ .state = STATE_UNKNOWN }, ts);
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

static void publish_process_event(struct tally *tally, const char *kind, int32_t tid,
				  bool has_ended)
{
	uint32_t utid = model_utid(tally->model, tid);
	const struct process *process = process_of(tally, utid);
	AUTO(buffer) struct buffer label = { 0 };

	if (tally->model->phase != MODEL_RECORDING || !tally_in_scope(tally, utid) ||
	    process->is_kernel)
		return;
	label_add_process(&label, tally->model, process);

	const struct live_event live_event = {
		.ts = tally->model->now,
		.dur = has_ended && process->start_ts != NO_TS
			       ? tally->model->now - process->start_ts
			       : EVENT_UNKNOWN,
		.kind = kind,
		.pid = process->pid,
		.tid = tid,
		.status = process_status(process),
		.name = buffer_text(&label),
	};

	if (strcmp(kind, "fork") != 0)
		keep_latest(&tally->recent, live_event, TALLY_RECENT);
	if (tally->follow)
		tally->follow(tally->context, &live_event);
}

static void publish_call_event(struct tally *tally, const struct call *call, const char *kind,
			       struct time_split split)
{
	bool is_slow = call->dur > tally->slower_than_ns && !call->is_recursive &&
		       strcmp(kind, "return") == 0 &&
		       (int64_t)tally->slow.count < tally->slow_limit;

	/* With --slower-than, the log too has only the calls that are captured. */
	if (!is_slow && (!tally->follow || tally->slow_limit))
		return;

	AUTO(mem)
	char *name = mem_copy(call->function.data, call->function.size),
	     *args = mem_copy(call->args.data, call->args.size),
	     *result = mem_copy(call->result.data, call->result.size);
	const struct live_event live_event = { tally->model->now,
					       call->dur,
					       kind,
					       process_of(tally, call->thread)->pid,
					       call->tid,
					       EVENT_UNKNOWN,
					       name,
					       *args ? args : NULL,
					       *result ? result : NULL,
					       split };

	if (is_slow)
		keep_latest(&tally->slow, live_event, SIZE_MAX);
	if (tally->follow)
		tally->follow(tally->context, &live_event);
}

static void enter_call(void *context, const struct call *call)
{
	struct tally *tally = context;
	struct thread_tally *thread = account_thread(tally, call->thread, call->ts);
	struct call entry = *call;

	while (thread->at_entries.count <= call->depth)
		(void)ARRAY_PUSH(thread->at_entries);
	thread->at_entries.items[call->depth] = thread->total;
	entry.dur = EVENT_UNKNOWN;
	publish_call_event(tally, &entry, "call", (struct time_split){ 0 });
}

static struct function_tally *find_function(struct tally *tally, struct slice name)
{
	ARRAY_EACH(function, tally->functions)
		if (slice_equals(name, function->name))
			return function;
	if (tally->functions.count == TALLY_MAX_FUNCTIONS)
		return NULL;

	struct function_tally *function = ARRAY_PUSH(tally->functions);

	function->name = mem_copy(name.data, name.size);
	function->counts = mem_new(TALLY_SECONDS, sizeof(*function->counts));
	return function;
}

static void end_call(void *context, const struct call *call)
{
	struct tally *tally = context;

	if (call->dur == EVENT_UNKNOWN)
		return;

	const struct thread_tally *thread = account_thread(tally, call->thread, tally->model->now);
	struct function_tally *function =
		call->is_recursive ? NULL : find_function(tally, call->function);
	struct time_split split = thread->total;

	for (int i = 0; i < ACTIVITY_COUNT && call->depth < thread->at_entries.count; i++)
		split.ns[i] -= thread->at_entries.items[call->depth].ns[i];
	if (function) {
		function->counts[tally->second % TALLY_SECONDS]
				[MIN(63 - __builtin_clzll(call->dur | 1), TALLY_POWERS - 1)]++;
		function->total_ns += call->dur;
		function->max_ns = MAX(function->max_ns, call->dur);
	}
	publish_call_event(tally, call, "return", split);
}

struct tally *tally_new(void)
{
	struct tally *tally = mem_new(1, sizeof(*tally));

	tally->model = model_new(timeline_no_sink());
	tally->model->stretch_ended = take_step;
	tally->model->context = tally;
	tally->calls = calls_new((struct calls_sink){ enter_call, end_call, tally });
	return tally;
}

static void forget_warnings(struct tally *tally)
{
	while (tally->warnings.count)
		free(tally->warnings.items[--tally->warnings.count]);
}

void tally_capture(struct tally *tally, int64_t slower_than_ns, int64_t limit)
{
	while (tally->slow.count)
		live_event_cleanup(&tally->slow.items[--tally->slow.count]);
	tally->slower_than_ns = slower_than_ns;
	tally->slow_limit = limit;
}

void tally_free(struct tally *tally)
{
	if (!tally)
		return;
	calls_free(tally->calls);
	model_free(tally->model);
	ARRAY_EACH(thread, tally->threads)
		free(thread->at_entries.items);
	ARRAY_EACH(function, tally->functions) {
		free(function->name);
		free(function->counts);
	}
	ARRAY_EACH(live_event, tally->recent)
		live_event_cleanup(live_event);
	ARRAY_EACH(live_event, tally->slow)
		live_event_cleanup(live_event);
	forget_warnings(tally);
	free(tally->threads.items);
	free(tally->functions.items);
	free(tally->busy_ns.items);
	free(tally->warnings.items);
	free(tally->recent.items);
	free(tally->slow.items);
	free(tally);
}

static void account_all(struct tally *tally, int64_t ts)
{
	for (uint32_t utid = 1; utid < tally->model->threads.count; utid++)
		account_thread(tally, utid, ts);
}

static void take_switch(struct tally *tally, const struct event *event)
{
	int32_t tid = event->sched_switch.prev_tid;

	if (event->sched_switch.prev_state >= TASK_ZOMBIE &&
	    !process_of(tally, model_utid(tally->model, tid))->live_threads)
		publish_process_event(tally, "exit", tid, true);
}

void tally_take(struct tally *tally, const struct event *event)
{
	struct model *model = tally->model;

	/* The end of the recording would end every stretch, before the last second is shown. */
	if (event->type == EVENT_STOP || tally->end_ts) {
		tally->end_ts = tally->end_ts ? tally->end_ts : event->ts;
		return;
	}
	model_feed(model, event);
	if (event->type == EVENT_SWITCH) {
		take_switch(tally, event);
		return;
	}
	if (event->type == EVENT_WAKING)
		return;
	if (event->type == EVENT_FORK) {
		if (event->fork.is_thread == 0)
			publish_process_event(tally, "fork", event->fork.child_tid, false);
	} else if (event->type == EVENT_EXEC) {
		publish_process_event(tally, "exec", event->exec.tid, false);
	} else if (event->type == EVENT_START && !tally->second_ts) {
		tally->second_ts = model->now;
	} else if (event->type == EVENT_LOST) {
		tally->lost_events += MAX(event->lost.count, 1);
	} else if (event->type == EVENT_WARNING) {
		*ARRAY_PUSH(tally->warnings) =
			mem_copy(event->fact.value.data, event->fact.value.size);
	}

	uint32_t utid = model_utid(model, event->tid);

	if (model->phase == MODEL_RECORDING &&
	    (event->type != EVENT_CALL_ENTER || tally_in_scope(tally, utid)))
		calls_feed(tally->calls, event, utid, model_upid(model, utid));
}

void tally_close_second(struct tally *tally, int64_t ts)
{
	double length = (double)MAX(ts - tally->second_ts, 1);
	size_t slot = tally->second % TALLY_SECONDS;

	account_all(tally, ts);
	tally->running[slot] = tally->runnable[slot] = 0;
	for (uint32_t utid = 1; utid < tally->model->threads.count; utid++) {
		const struct thread_tally *thread = &tally->threads.items[utid];

		if (!tally_in_scope(tally, utid))
			continue;
		tally->running[slot] += (double)thread_tally_ns(thread, ACTIVITY_RUNNING) / length;
		tally->runnable[slot] +=
			(double)thread_tally_ns(thread, ACTIVITY_RUNNABLE) / length;
	}
}

void tally_next_second(struct tally *tally, int64_t ts)
{
	tally->second++;
	tally->second_ts = ts;
	ARRAY_EACH(thread, tally->threads) {
		thread->at_second_start = thread->total;
		thread->switches = thread->delays = thread->delay_ns = thread->max_delay_ns = 0;
		memset(thread->delay_counts, 0, sizeof(thread->delay_counts));
	}
	ARRAY_EACH(function, tally->functions) {
		memset(function->counts[tally->second % TALLY_SECONDS], 0,
		       sizeof(*function->counts));
		function->total_ns = function->max_ns = 0;
	}
	ARRAY_EACH(busy_ns, tally->busy_ns)
		*busy_ns = 0;
	forget_warnings(tally);
	model_prune_dead(tally->model, ts);
}
