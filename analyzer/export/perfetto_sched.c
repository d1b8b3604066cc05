/* Writes the timeline as ftrace events, from which Perfetto makes its CPU and state tracks. */
#include <sched.h>

#include "analyzer/export/perfetto.h"
#include "analyzer/timeline/walk.h"
#include "common/base/array.h"

#define BUNDLE_BYTES 16384
#define NORMAL_PRIORITY 120

struct cpu_stream {
	struct buffer events;
	/* A thread has left the CPU. The switch is written once it is known what runs next. */
	bool has_switch_out;
	struct step switch_out;
};

struct schedule {
	const struct task_names *names;
	FILE *stream;
	struct cpu_stream *cpu_streams;
	int16_t *last_cpus; /* by utid: where it last ran */
	ARRAY(int) pending_cpus;
	int64_t now;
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
				     uint32_t kind)
{
	struct open_event open = { .out = &schedule->cpu_streams[cpu].events };

	if (open.out->size > BUNDLE_BYTES)
		flush(schedule, cpu);
	open.event = protobuf_begin(open.out, BUNDLE_EVENT);
	protobuf_integer(open.out, FTRACE_TIMESTAMP, schedule->now);
	protobuf_integer(open.out, FTRACE_PID, schedule->names->tasks[utid].tid);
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

static void add_switch(struct schedule *schedule, int cpu, const struct change *next)
{
	/* As Linux has numbered them since 4.14. */
	static const int bits[] = {
		[TASK_PREEMPTED] = 0x100, [TASK_SLEEPING] = 1,	[TASK_BLOCKED] = 2,
		[TASK_IDLE] = 0x80,	  [TASK_STOPPED] = 4,	[TASK_TRACED] = 8,
		[TASK_PARKED] = 0x40,	  [TASK_ZOMBIE] = 0x20, [TASK_DEAD] = 0x10
	};
	struct cpu_stream *cpu_stream = &schedule->cpu_streams[cpu];
	const struct step prev =
		cpu_stream->has_switch_out ? cpu_stream->switch_out : (struct step){ 0 };
	const struct task_name *from = &schedule->names->tasks[prev.from.utid],
			       *to = &schedule->names->tasks[next->utid];
	struct open_event open = begin_event(schedule, cpu, prev.from.utid, FTRACE_SWITCH);

	protobuf_bytes(open.out, SWITCH_PREV_COMM, slice_of(from->name));
	protobuf_integer(open.out, SWITCH_PREV_PID, from->tid);
	protobuf_integer(open.out, SWITCH_PREV_PRIO, priority_of(&prev.from));
	protobuf_integer(open.out, SWITCH_PREV_STATE, bits[prev.to.left]);
	protobuf_bytes(open.out, SWITCH_NEXT_COMM, slice_of(to->name));
	protobuf_integer(open.out, SWITCH_NEXT_PID, to->tid);
	protobuf_integer(open.out, SWITCH_NEXT_PRIO, priority_of(next));
	end_event(open);
	cpu_stream->has_switch_out = false;
}

static void go_idle(struct schedule *schedule, int cpu)
{
	if (schedule->cpu_streams[cpu].has_switch_out)
		add_switch(schedule, cpu, &(struct change){ 0 });
}

static void advance_time(struct schedule *schedule, int64_t ts)
{
	while (schedule->pending_cpus.count)
		go_idle(schedule, schedule->pending_cpus.items[--schedule->pending_cpus.count]);
	schedule->now = ts;
}

/* A wake-up by a timer or a device is written as the idle task's, so that no thread is blamed. */
static void add_wake(struct schedule *schedule, const struct change *woken)
{
	const struct task_name *task = &schedule->names->tasks[woken->utid];
	uint32_t waker = woken->source == WAKE_TASK ? woken->other : 0;
	int target = MAX(woken->cpu, 0), cpu = waker ? schedule->last_cpus[waker] : target;
	struct open_event open;

	if (woken->flags & CHANGE_BIRTH) {
		open = begin_event(schedule, cpu, waker, FTRACE_NEW_TASK);
		protobuf_integer(open.out, NEW_TASK_PID, task->tid);
		protobuf_bytes(open.out, NEW_TASK_COMM, slice_of(task->name));
		protobuf_integer(open.out, NEW_TASK_CLONE_FLAGS,
				 task->pid != task->tid ? CLONE_THREAD : 0);
		end_event(open);
	}
	open = begin_event(schedule, cpu, waker, FTRACE_WAKING);
	protobuf_bytes(open.out, WAKING_COMM, slice_of(task->name));
	protobuf_integer(open.out, WAKING_PID, task->tid);
	protobuf_integer(open.out, WAKING_SUCCESS, 1);
	protobuf_integer(open.out, WAKING_TARGET_CPU, target);
	end_event(open);
}

static void take_step(struct schedule *schedule, const struct step *step)
{
	if (step->to.ts != schedule->now)
		advance_time(schedule, step->to.ts);
	if (step->from.state == STATE_RUNNING) {
		go_idle(schedule, step->from.cpu);
		schedule->cpu_streams[step->from.cpu].has_switch_out = true;
		schedule->cpu_streams[step->from.cpu].switch_out = *step;
		*ARRAY_PUSH(schedule->pending_cpus) = step->from.cpu;
	}
	if (step->to.state == STATE_RUNNING) {
		add_switch(schedule, step->to.cpu, &step->to);
	} else if (step->to.flags & CHANGE_WOKEN) {
		if (step->from.state == STATE_RUNNING)
			go_idle(schedule, step->from.cpu);
		add_wake(schedule, &step->to);
	}
}

int perfetto_write_schedule(struct store *store, const struct task_names *names, FILE *stream,
			    struct error *err)
{
	const struct focus *focus = focus_of(store);
	AUTO(mem)
	struct cpu_stream *cpu_streams = mem_new(focus->cpu_limit + 1, sizeof(*cpu_streams));
	AUTO(mem) int16_t *last_cpus = mem_new(focus->utid_limit, sizeof(*last_cpus));
	struct schedule schedule = {
		.names = names, .stream = stream, .cpu_streams = cpu_streams, .last_cpus = last_cpus
	};
	AUTO(walk) struct walk *walk = NULL;
	const struct step *steps;
	int rc = walk_open(store, focus_window(focus), &walk, err);

	while (walk && !ferror(stream) && (rc = walk_next(walk, &steps, err)) > 0) {
		EACH_STEP(step, steps, rc) {
			if (step->to.state == STATE_RUNNING)
				last_cpus[step->to.utid] = step->to.cpu;
			if (step->to.utid &&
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
	buffer_cleanup(&schedule.packet);
	return MIN(rc, 0);
}
