/* What the model's files share. Adding a thread, process or CPU invalidates pointers to others. */
#pragma once

#include "analyzer/model/model.h"
#include "common/base/units.h"

/* A wake-up names the thread's last CPU, from which it may move on within this time. */
#define MAX_PLACING_NS NS_PER_MS

static inline struct thread *thread_at(const struct model *model, uint32_t utid)
{
	return &model->threads.items[utid];
}

static inline struct process *process_of(const struct model *model, uint32_t utid)
{
	return &model->processes.items[model_upid(model, utid)];
}

static inline struct moment model_moment(const struct model *model)
{
	return (struct moment){ model->now, model->timeline.count };
}

static inline void model_count_anomaly(struct model *model, enum anomaly anomaly)
{
	model->anomalies[anomaly] += model->phase == MODEL_RECORDING;
}

/* stretch.c: a thread's changes. */

static inline void stretch_replace(const struct model *model, struct thread *thread,
				   const struct change *next)
{
	if (unlikely(model->stretch_ended) && model->phase == MODEL_RECORDING) {
		const struct change copy = *next;

		model->stretch_ended(model->context, &thread->current, &copy);
	}
	thread->current = *next;
}

/* Begins a stretch now. The change's ts and utid are filled in. */
static inline void stretch_begin(struct model *model, struct thread *thread, struct change change)
{
	change.ts = model->now;
	change.utid = thread - model->threads.items;
	stretch_replace(model, thread, &change);
	thread->is_amendable = model->phase == MODEL_RECORDING;
	if (thread->is_amendable)
		timeline_add(&model->timeline, &change);
	thread->since = model_moment(model);
	if (unlikely(model->losses))
		thread->losses = thread->cpu < 0 ? 0 : model->cpus.items[thread->cpu].losses.count;
}

/* Begins a stretch in the past, but not before the current one. */
void stretch_insert(struct model *model, struct thread *thread, struct moment when,
		    struct change change);
/* Writes thread->current again, after it was corrected. */
static inline void stretch_amend(struct model *model, struct thread *thread)
{
	if (thread->is_amendable)
		timeline_replace(&model->timeline, thread->since.position - 1, &thread->current);
}

/* Records what woke the thread on its current stretch, which is a wait. */
static inline void stretch_set_wake_cause(struct model *model, struct thread *thread,
					  struct wake_cause cause)
{
	struct change *recent =
		thread->is_amendable ? timeline_find(&model->timeline, thread->since.position - 1)
				     : NULL;

	thread->current.source = cause.source;
	thread->current.other = cause.other;
	thread->current.context = cause.context;
	if (recent) {
		/* Copying the whole would stall the CPU on the stores above. */
		recent->source = cause.source;
		recent->other = cause.other;
		recent->context = cause.context;
	} else {
		stretch_amend(model, thread);
	}
}

/* Makes the current stretch STATE_UNKNOWN, because a later event contradicts it. */
void stretch_mark_unknown(struct model *model, struct thread *thread, uint8_t flags);
/*
 * Call before a wait or a time in a queue ends: if its CPU has lost events meanwhile, the thread
 * may have run unseen. `waker` says what woke it, if it is known to have been asleep until now.
 */
void stretch_apply_losses(struct model *model, struct thread *thread,
			  const struct wake_cause *waker);

/*
 * Call before a time in a queue ends. The thread may have run unseen if nothing shows what that CPU
 * ran, or if it may have moved to such a CPU.
 */
void stretch_doubt_queue(struct model *model, struct thread *thread, bool may_have_moved);

/* With no wake-ups to tell where a thread would run, any that waits may run in a CPU's loss. */
void stretch_doubt_all_waits(struct model *model);

/* cpus.c: what each CPU runs, and the gaps in that. */

struct cpu *cpu_grow(struct model *model, int32_t number);
static inline struct cpu *cpu_at(struct model *model, int32_t number)
{
	return (size_t)number < model->cpus.count ? &model->cpus.items[number]
						  : cpu_grow(model, number);
}

/* Call it when an event shows that the CPU runs `tid`, and the model has another task there. */
void cpu_correct(struct model *model, int32_t number, int32_t tid, struct slice name);
/* Where only the scope is recorded, a CPU is known just while that runs. Call it as that changes.
 */
void cpu_show_use(struct model *model, int32_t number);
/* Marks what the CPU has run since its last event as unknown. */
void cpu_open_gap(struct model *model, int32_t number);
/* A switch takes a task that is not known off the CPU. Before a first switch, that is no gap. */
void cpu_end_unknown_run(struct model *model, int32_t number);
void cpu_lose_events(struct model *model, int32_t number, int64_t count);
void cpu_set_online(struct model *model, int32_t number, bool is_online);
void cpus_suspend(struct model *model, bool is_suspended);
/* Whether an online CPU has had no event. */
bool cpus_has_silent(const struct model *model);
/* Whether a CPU other than `except` may have run a thread unseen since `ts`. */
bool cpus_may_have_hidden(const struct model *model, int32_t except, int64_t ts);
void cpus_start(struct model *model);
void cpus_finish(struct model *model);

/* schedule.c */

/* As model_feed_some(), for as long as the events are plain switches, wake-ups and softirqs. */
const struct event *schedule_feed_usual(struct model *model, const struct event *event,
					const struct event *end, uint64_t stops);
/* Every event on a CPU shows what that CPU runs. */
void schedule_observe_cpu(struct model *model, const struct event *event);
void schedule_switch(struct model *model, const struct event *event);
void schedule_wake(struct model *model, const struct event *event);
void schedule_migrate(struct model *model, const struct event *event);
void schedule_stack(struct model *model, const struct event *event);

/* causes.c: what a wake-up came from. */

/* Follows which interrupt, timer or block completion the event's CPU is handling. */
void causes_track(struct model *model, const struct event *event);
/* The same, at a lower cost, for the three events of a softirq. */
void causes_track_softirq(struct model *model, const struct event *event);
/* The cause of the wake-up in `event`. */
struct wake_cause causes_find(struct model *model, const struct event *event, struct thread *woken);

/* tasks.c: which thread a tid means, and which process that belongs to. */

/* For a tid with no living thread: adds one, unless the last one is still finishing its exit. */
uint32_t task_add_or_reopen(struct model *model, int32_t tid, struct slice name);
void task_rename(struct thread *thread, struct slice name);

/* Finds the living thread of that tid, and adds one if there is none. `name` may be empty. */
static inline struct thread *task_find(struct model *model, int32_t tid, struct slice name)
{
	struct thread *thread = thread_at(model, model_utid(model, tid));

	if (unlikely(thread->is_dead)) {
		uint32_t utid = task_add_or_reopen(model, tid, name);

		thread = thread_at(model, utid);
	}
	return thread;
}

static inline void task_set_name(struct thread *thread, struct slice name)
{
	if (unlikely(name.size != COMM_BYTES || memcmp(name.data, thread->comm, COMM_BYTES) != 0))
		task_rename(thread, name);
}

/* Adds a thread to the process `upid`, or to a new process if that is 0. Returns its utid. */
uint32_t task_add(struct model *model, int32_t tid, uint32_t upid);
void task_set_pid(struct model *model, uint32_t utid, int32_t pid);
/* Merges the thread's process, with all its threads, into the process `upid`. */
void task_merge_process(struct model *model, uint32_t utid, uint32_t upid);
void task_end(struct model *model, struct thread *thread, int64_t ts);
/* Ends a thread whose last switch was not seen. */
void task_end_unseen(struct model *model, uint32_t utid);
/* Gives a thread that has called exec the tid of its process's main thread, as the kernel does. */
void task_take_tid(struct model *model, uint32_t utid, int32_t tid);
/* Gives each process its final parent, and its parent's role if it has none. */
void tasks_resolve_ancestry(struct model *model);

/* lifecycle.c */

void lifecycle_feed(struct model *model, const struct event *event);
