/*
 * percept's recordings have events before the start marker. The model follows them, but writes
 * nothing until the start. There, each known state begins with a change that has CHANGE_CUT.
 */
#include "analyzer/model/folders.h"
#include "analyzer/model/internal.h"
#include "common/tracefile/facts.h"

const char *anomaly_name(enum anomaly anomaly)
{
	static const char *const names[ANOMALY_COUNT] = {
		[ANOMALY_MISSING_SWITCH] = "missing_switch",
		[ANOMALY_MISSING_WAKEUP] = "missing_wakeup",
		[ANOMALY_MISSING_RUN] = "missing_run",
		[ANOMALY_MISSING_DEATH] = "missing_death",
		[ANOMALY_RAN_AFTER_DEATH] = "ran_after_last_switch",
		[ANOMALY_UNKNOWN_STATE] = "unknown_task_state",
		[ANOMALY_BAD_EVENT] = "impossible_event",
	};

	return names[anomaly];
}

struct model *model_new(struct timeline_sink sink)
{
	struct model *model = mem_new(1, sizeof(*model));

	model->timeline.sink = sink;
	/* An unknown tid maps to item 0, so one test finds both unknown and dead threads. */
	ARRAY_PUSH(model->threads)->is_dead = true;
	ARRAY_PUSH(model->processes)->pid = EVENT_UNKNOWN;
	ARRAY_PUSH(model->execs)->ts = NO_TS;
	return model;
}

void model_free(struct model *model)
{
	if (!model)
		return;
	ARRAY_EACH(thread, model->threads)
		free(thread->name);
	ARRAY_EACH(exec, model->execs) {
		free(exec->path);
		free(exec->arguments);
		free(exec->cwd);
	}
	free(model->cwd);
	ARRAY_EACH(cpu, model->cpus)
		free(cpu->losses.items);
	free(model->threads.items);
	free(model->processes.items);
	free(model->execs.items);
	free(model->cpus.items);
	free(model->gaps.items);
	free(model->spare_utids.items);
	free(model->spare_upids.items);
	free(model->spare_execs.items);
	idmap_cleanup(&model->utids);
	idmap_cleanup(&model->upids);
	timeline_cleanup(&model->timeline);
	sites_cleanup(&model->sites);
	contexts_cleanup(&model->contexts);
	free(model);
}

static void start(struct model *model)
{
	ARRAY_EACH(thread, model->threads)
		stretch_apply_losses(model, thread, &(struct wake_cause){ 0 });
	model->phase = MODEL_RECORDING;
	model->start = model_moment(model);
	cpus_start(model);
	ARRAY_EACH(process, model->processes) {
		process->start_ts = NO_TS;
		if (!process->parent_upid && process->parent_pid > 0)
			process->parent_upid =
				idmap_get(&model->upids, (uint32_t)process->parent_pid);
	}
	ARRAY_EACH(exec, model->execs)
		exec->ts = NO_TS;
	ARRAY_EACH(thread, model->threads) {
		struct change change = thread->current;

		thread->start_ts = NO_TS;
		thread->losses = 0;
		thread->since = model->start;
		if (thread->is_dead || change.state == STATE_NONE)
			continue;
		/* /proc says R of a thread that is on a CPU, too. */
		if (state_is_queued(change.state) && thread->cpu >= 0 &&
		    model->cpus.items[thread->cpu].state != STATE_CPU_KNOWN)
			change.state = STATE_UNKNOWN;
		stretch_begin(model, thread,
			      (struct change){ .state = change.state,
					       .cpu = thread->cpu,
					       .detail = change.detail,
					       .flags = CHANGE_CUT });
	}
}

static void stop(struct model *model)
{
	if (model->phase == MODEL_WARMING_UP)
		start(model);

	bool has_silent_cpu = cpus_has_silent(model);

	ARRAY_EACH(thread, model->threads)
		if (!thread->is_dead)
			stretch_doubt_queue(model, thread, has_silent_cpu);
	cpus_finish(model);
	for (uint32_t utid = 1; utid < model->threads.count; utid++) {
		struct thread *thread = thread_at(model, utid);

		stretch_apply_losses(model, thread, &(struct wake_cause){ 0 });
		if (thread->has_exited && thread->current.state == STATE_UNKNOWN)
			task_end_unseen(model, utid);
		if (thread->is_dead || thread->current.state == STATE_NONE)
			continue;
		stretch_begin(model, thread,
			      (struct change){ .cpu = thread->cpu, .flags = CHANGE_CUT });
		/* Only its last switch was still to come. */
		if (thread->has_exited)
			task_end(model, thread, model->now);
	}
	for (size_t number = 0; number < model->cpus.count; number++)
		if (model->cpus.items[number].state != STATE_NONE)
			timeline_add(&model->timeline, &(struct change){ .ts = model->now,
									 .cpu = (int16_t)number,
									 .flags = CHANGE_CUT });
	model->end_ts = model->now;
	model->phase = MODEL_STOPPED;
}

static void take_fact(struct model *model, struct slice key, struct slice value)
{
	if (slice_equals(key, FACT_AWAIT_START)) {
		model->awaits_start |= model->phase == MODEL_WARMING_UP;
	} else if (slice_equals(key, FACT_SCOPED)) {
		model->is_scoped = true;
	} else if (slice_equals(key, FACT_SCOPE_ONLY)) {
		model->is_scope_only = model->lacks_wakers = true;
	} else if (slice_equals(key, FACT_NO_WAKERS)) {
		model->lacks_wakers = true;
	} else if (slice_equals(key, FACT_CWD)) {
		free(model->cwd);
		model->cwd = mem_copy(value.data, value.size);
	} else if (slice_equals(key, FACT_DAMAGED)) {
		model->is_damaged = true;
	} else if (slice_equals(key, FACT_LOST_EVENTS)) {
		model->began_with_loss |= !model->awaits_start && !slice_equals(value, "0");
	} else if (slice_equals(key, FACT_ONLINE_CPUS)) {
		AUTO(mem) char *text = mem_copy(value.data, value.size);

		model->has_online_cpus = cpulist_parse(&model->online_cpus, text);
		if (!model->has_online_cpus)
			model->online_cpus = (struct cpulist){ 0 };
	}
}

static void feed_cpu_event(struct model *model, const struct event *event)
{
	if (event->type == EVENT_STACK) {
		schedule_stack(model, event);
		return;
	}
	if (event->type == EVENT_LOST) {
		cpu_lose_events(model, event->cpu, event->lost.count);
		if (model->lacks_wakers)
			stretch_doubt_all_waits(model);
		return;
	}
	schedule_observe_cpu(model, event);
	if (event->type >= EVENT_WAKING && event->type <= EVENT_WAKEUP_NEW)
		schedule_wake(model, event);
	else if (event->type == EVENT_MIGRATE)
		schedule_migrate(model, event);
	else
		causes_track(model, event);
}

static void feed_any(struct model *model, const struct event *event)
{
	model->types_seen |= 1ULL << event->type;
	if (!event_type_is_timed(event->type)) {
		if (event->type == EVENT_FACT)
			take_fact(model, event->fact.key, event->fact.value);
		return;
	}
	if (model->phase == MODEL_STOPPED) {
		if (event->type == EVENT_ARGV || event->type == EVENT_CWD ||
		    event->type == EVENT_EXIT_STATUS)
			lifecycle_feed(model, event);
		return;
	}
	model->now = MAX(model->now, event->ts);

	bool has_cpu = (uint32_t)event->cpu < MAX_CPUS;

	/* What is known of tasks and losses beforehand may have no time of its own. */
	if (model->phase == MODEL_WARMING_UP && !model->awaits_start &&
	    (event->ts || (has_cpu && event->type != EVENT_LOST)))
		start(model);
	if (has_cpu) {
		cpu_at(model, event->cpu);
		if (event->type == EVENT_SWITCH)
			schedule_switch(model, event);
		else
			feed_cpu_event(model, event);
	}
	if (event->type == EVENT_START && model->phase == MODEL_WARMING_UP)
		start(model);
	else if (event->type == EVENT_STOP)
		stop(model);
	else if (event->type == EVENT_CPU_ONLINE && (uint32_t)event->cpu_state.cpu < MAX_CPUS)
		cpu_set_online(model, event->cpu_state.cpu, event->cpu_state.value);
	else if (event->type == EVENT_SUSPEND)
		cpus_suspend(model, event->cpu_state.value);
	else
		lifecycle_feed(model, event);
}

const struct event *model_feed_some(struct model *model, const struct event *first,
				    const struct event *end, uint64_t stops)
{
	const struct event *left = schedule_feed_usual(model, first, end, stops);

	if (left == first)
		feed_any(model, left++);
	return left;
}

void model_feed(struct model *model, const struct event *event)
{
	model_feed_some(model, event, event + 1, 0);
}

void model_finish(struct model *model)
{
	if (model->phase != MODEL_STOPPED)
		stop(model);
	timeline_flush(&model->timeline);
	tasks_resolve_ancestry(model);
	folders_find_twins(model);
}
