/*
 * Writes the timeline as ftrace events, from which Perfetto makes its CPU and state tracks.
 *
 * Perfetto keeps a thread in the state with which it left its CPU, until it is woken or runs. So
 * where a state changes with no such event, as at the edges of a gap, the thread is given a run of
 * no length that leaves it in the new state:
 *
 *	100 sleeps     150 runs, and is unknown     180 runs, and sleeps     200 is woken
 *
 * Perfetto orders the events of one time only within each CPU. So a wake-up, or such a run, goes on
 * the CPU of the thread's last event if that has the same time.
 */
#include <sched.h>

#include "analyzer/export/perfetto.h"
#include "analyzer/timeline/walk.h"
#include "common/base/array.h"

#define BUNDLE_BYTES 16384
#define NORMAL_PRIORITY 120
#define FLAG_INTERRUPTS_OFF 0x01
#define FLAG_IN_INTERRUPT 0x08

struct cpu_stream {
	struct buffer events;
	/* A thread has left the CPU. The switch is written once it is known what runs next. */
	bool has_switch_out;
	struct step switch_out;
	struct change running; /* what the last switch put there; its utid is 0 for idle */
};

struct thread_stream {
	int64_t event_ts; /* of its last switch or wake-up */
	int16_t event_cpu;
	int16_t run_cpu; /* where it last ran */
	bool is_shown;	 /* it has had an event, so Perfetto has a state for it */
	/* It has entered `silent_change` now, and no event has said so yet. */
	bool has_silent_change;
	struct change silent_change;
};

struct schedule {
	const struct task_names *names;
	FILE *stream;
	struct cpu_stream *cpu_streams;
	struct thread_stream *threads; /* by utid */
	ARRAY(int) pending_cpus;
	ARRAY(uint32_t) pending_utids;
	int64_t now, end_ts;
	struct buffer packet;
};

static void flush(struct schedule *schedule, int cpu)
{
	struct buffer *events = &schedule->cpu_streams[cpu].events, *out = &schedule->packet;

	if (!events->size)
		return;
	buffer_truncate(out, 0);

	size_t packet = protobuf_begin(out, TRACE_PACKET),
	       bundle = protobuf_begin(out, PACKET_FTRACE_EVENTS);

	protobuf_integer(out, BUNDLE_CPU, cpu);
	buffer_add(out, events->data, events->size);
	protobuf_end(out, bundle);
	protobuf_integer(out, PACKET_SEQUENCE_ID, 1);
	protobuf_end(out, packet);
	fwrite(out->data, 1, out->size, schedule->stream);
	buffer_truncate(events, 0);
}

struct open_event {
	struct buffer *out;
	size_t event, body;
};

static struct open_event begin_event(struct schedule *schedule, int cpu, uint32_t utid,
				     uint32_t kind, int flags)
{
	struct open_event open = { .out = &schedule->cpu_streams[cpu].events };

	if (open.out->size > BUNDLE_BYTES)
		flush(schedule, cpu);
	open.event = protobuf_begin(open.out, BUNDLE_EVENT);
	protobuf_integer(open.out, FTRACE_TIMESTAMP, schedule->now);
	protobuf_integer(open.out, FTRACE_PID, schedule->names->tasks[utid].tid);
	if (flags)
		protobuf_integer(open.out, FTRACE_FLAGS, flags);
	open.body = protobuf_begin(open.out, kind);
	return open;
}

static void end_event(struct open_event open)
{
	protobuf_end(open.out, open.body);
	protobuf_end(open.out, open.event);
}

static int priority_of(const struct change *running)
{
	return running->utid && running->detail != EVENT_NO_PRIORITY ? running->detail
								     : NORMAL_PRIORITY;
}

/* Whether the change is only the end of the window. */
static bool is_last_cut(const struct schedule *schedule, const struct change *change)
{
	return change->state == STATE_NONE && !change->left && change->ts >= schedule->end_ts;
}

/* The prev_state of a switch after which the thread is in this stretch. */
static int state_bits(const struct schedule *schedule, const struct change *change)
{
	/* As Linux has numbered them since 4.14. */
	static const int bits[] = {
		[TASK_PREEMPTED] = 0x100, [TASK_SLEEPING] = 1,	[TASK_BLOCKED] = 2,
		[TASK_IDLE] = 0x80,	  [TASK_STOPPED] = 4,	[TASK_TRACED] = 8,
		[TASK_PARKED] = 0x40,	  [TASK_ZOMBIE] = 0x20, [TASK_DEAD] = 0x10
	};
	/* For a stretch that no switch began. */
	static const uint8_t task_states[STATE_COUNT] = {
		[STATE_NONE] = TASK_DEAD,	  [STATE_PREEMPTED] = TASK_PREEMPTED,
		[STATE_SLEEPING] = TASK_SLEEPING, [STATE_BLOCKED] = TASK_BLOCKED,
		[STATE_IDLE] = TASK_IDLE,	  [STATE_STOPPED] = TASK_STOPPED,
		[STATE_TRACED] = TASK_TRACED,	  [STATE_PARKED] = TASK_PARKED
	};

	if (!change->utid || is_last_cut(schedule, change))
		return 0;
	if (change->state == STATE_UNKNOWN)
		return PREV_STATE_UNKNOWN;
	return bits[change->left ? change->left : task_states[change->state]];
}

static void note_event(struct schedule *schedule, uint32_t utid, int cpu)
{
	struct thread_stream *thread = &schedule->threads[utid];

	thread->event_ts = schedule->now;
	thread->event_cpu = (int16_t)cpu;
	thread->is_shown = true;
}

/* The CPU on which the thread's next event is sure to be read after its last. */
static int ordered_cpu(const struct schedule *schedule, uint32_t utid, int wanted)
{
	const struct thread_stream *thread = &schedule->threads[utid];

	return thread->is_shown && thread->event_ts == schedule->now ? thread->event_cpu : wanted;
}

static void add_switch(struct schedule *schedule, int cpu, const struct change *next)
{
	struct cpu_stream *cpu_stream = &schedule->cpu_streams[cpu];
	const struct step prev =
		cpu_stream->has_switch_out ? cpu_stream->switch_out : (struct step){ 0 };
	const struct task_name *from = &schedule->names->tasks[prev.from.utid],
			       *to = &schedule->names->tasks[next->utid];
	struct open_event open = begin_event(schedule, cpu, prev.from.utid, FTRACE_SWITCH, 0);

	protobuf_bytes(open.out, SWITCH_PREV_COMM, slice_of(from->name));
	protobuf_integer(open.out, SWITCH_PREV_PID, from->tid);
	protobuf_integer(open.out, SWITCH_PREV_PRIO, priority_of(&prev.from));
	protobuf_integer(open.out, SWITCH_PREV_STATE, state_bits(schedule, &prev.to));
	protobuf_bytes(open.out, SWITCH_NEXT_COMM, slice_of(to->name));
	protobuf_integer(open.out, SWITCH_NEXT_PID, to->tid);
	protobuf_integer(open.out, SWITCH_NEXT_PRIO, priority_of(next));
	end_event(open);
	cpu_stream->has_switch_out = false;
	cpu_stream->running = *next;
	note_event(schedule, next->utid, cpu);
}

static void leave_cpu(struct schedule *schedule, int cpu, struct step step)
{
	schedule->cpu_streams[cpu].has_switch_out = true;
	schedule->cpu_streams[cpu].switch_out = step;
	note_event(schedule, step.from.utid, cpu);
}

static void go_idle(struct schedule *schedule, int cpu)
{
	if (schedule->cpu_streams[cpu].has_switch_out)
		add_switch(schedule, cpu, &(struct change){ 0 });
}

/* A thread that is on the CPU gives way for no time. */
static void add_empty_run(struct schedule *schedule, const struct change *change)
{
	int cpu = ordered_cpu(schedule, change->utid, MAX(change->cpu, 0));
	const struct change owner = schedule->cpu_streams[cpu].running,
			    run = { .utid = change->utid, .detail = EVENT_NO_PRIORITY };

	leave_cpu(schedule, cpu, (struct step){ owner, { .state = STATE_RUNNABLE } });
	add_switch(schedule, cpu, &run);
	leave_cpu(schedule, cpu, (struct step){ run, *change });
	add_switch(schedule, cpu, &owner);
}

static void advance_time(struct schedule *schedule, int64_t ts)
{
	while (schedule->pending_cpus.count)
		go_idle(schedule, schedule->pending_cpus.items[--schedule->pending_cpus.count]);
	ARRAY_EACH(utid, schedule->pending_utids) {
		struct thread_stream *thread = &schedule->threads[*utid];

		if (thread->has_silent_change)
			add_empty_run(schedule, &thread->silent_change);
		thread->has_silent_change = false;
	}
	schedule->pending_utids.count = 0;
	schedule->now = ts;
}

/* The kernel's flags for a wake-up, which is made with interrupts off; 0 if they are not known. */
static int wake_flags(const struct change *woken)
{
	if (woken->source == WAKE_UNKNOWN)
		return 0;
	return FLAG_INTERRUPTS_OFF | (woken->source == WAKE_TASK ? 0 : FLAG_IN_INTERRUPT);
}

/* A wake-up by a timer or a device is written as the idle task's, so that no thread is blamed. */
static void add_wake(struct schedule *schedule, const struct change *woken)
{
	const struct task_name *task = &schedule->names->tasks[woken->utid];
	uint32_t waker = woken->source == WAKE_TASK ? woken->other : 0;
	int target = MAX(woken->cpu, 0);
	int cpu = ordered_cpu(schedule, woken->utid,
			      waker ? schedule->threads[waker].run_cpu : target);
	const struct cpu_stream *cpu_stream = &schedule->cpu_streams[cpu];
	struct open_event open;

	if (cpu_stream->switch_out.from.utid == woken->utid)
		go_idle(schedule, cpu);
	note_event(schedule, woken->utid, cpu);
	if (woken->flags & CHANGE_BIRTH) {
		open = begin_event(schedule, cpu, waker, FTRACE_NEW_TASK, 0);
		protobuf_integer(open.out, NEW_TASK_PID, task->tid);
		protobuf_bytes(open.out, NEW_TASK_COMM, slice_of(task->name));
		protobuf_integer(open.out, NEW_TASK_CLONE_FLAGS,
				 task->pid != task->tid ? CLONE_THREAD : 0);
		end_event(open);
	}
	open = begin_event(schedule, cpu, waker, FTRACE_WAKING, wake_flags(woken));
	protobuf_bytes(open.out, WAKING_COMM, slice_of(task->name));
	protobuf_integer(open.out, WAKING_PID, task->tid);
	protobuf_integer(open.out, WAKING_SUCCESS, 1);
	protobuf_integer(open.out, WAKING_TARGET_CPU, target);
	end_event(open);
}

static void take_step(struct schedule *schedule, const struct step *step)
{
	struct thread_stream *thread = &schedule->threads[step->to.utid];

	if (step->to.ts != schedule->now)
		advance_time(schedule, step->to.ts);
	thread->has_silent_change = false;
	if (step->from.state == STATE_RUNNING) {
		go_idle(schedule, step->from.cpu);
		leave_cpu(schedule, step->from.cpu, *step);
		*ARRAY_PUSH(schedule->pending_cpus) = step->from.cpu;
	}
	if (step->to.state == STATE_RUNNING) {
		add_switch(schedule, step->to.cpu, &step->to);
	} else if (step->to.flags & CHANGE_WOKEN) {
		add_wake(schedule, &step->to);
	} else if (thread->is_shown && step->from.state != STATE_RUNNING &&
		   !is_last_cut(schedule, &step->to)) {
		thread->has_silent_change = true;
		thread->silent_change = step->to;
		*ARRAY_PUSH(schedule->pending_utids) = step->to.utid;
	}
}

int perfetto_write_schedule(struct store *store, const struct task_names *names, FILE *stream,
			    struct error *err)
{
	const struct focus *focus = focus_of(store);
	AUTO(mem)
	struct cpu_stream *cpu_streams = mem_new(focus->cpu_limit + 1, sizeof(*cpu_streams));
	AUTO(mem) struct thread_stream *threads = mem_new(focus->utid_limit, sizeof(*threads));
	struct schedule schedule = { .names = names,
				     .stream = stream,
				     .cpu_streams = cpu_streams,
				     .threads = threads,
				     .end_ts = focus->end_ts };
	AUTO(walk) struct walk *walk = NULL;
	const struct step *steps;
	int rc = walk_open(store, focus_window(focus), &walk, err);

	while (walk && !ferror(stream) && (rc = walk_next(walk, &steps, err)) > 0) {
		EACH_STEP(step, steps, rc) {
			if (step->to.state == STATE_RUNNING)
				threads[step->to.utid].run_cpu = step->to.cpu;
			if (step->to.utid && step->to.state != STATE_MOVED &&
			    (!focus->has_selection || focus->threads[step->to.utid].selected))
				take_step(&schedule, step);
		}
	}
	advance_time(&schedule, 0);
	for (int cpu = 0; cpu <= (int)focus->cpu_limit; cpu++) {
		flush(&schedule, cpu);
		buffer_cleanup(&cpu_streams[cpu].events);
	}
	free(schedule.pending_cpus.items);
	free(schedule.pending_utids.items);
	buffer_cleanup(&schedule.packet);
	return MIN(rc, 0);
}
