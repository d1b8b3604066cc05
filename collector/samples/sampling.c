#include "collector/samples/sampling.h"

#include <stdio.h>

#include "collector/samples/call_in_proc.h"

/* Samples are dropped, and counted, while this much waits for the unwinder. */
#define MAX_BACKLOG_BYTES (64 << 20)

void sampling_cleanup(struct sampling *sampling)
{
	perf_events_cleanup(&sampling->perf);
	sampled_tasks_cleanup(&sampling->tasks);
	unwinder_link_cleanup(&sampling->link);
	code_files_cleanup(&sampling->files);
	call_finder_cleanup(&sampling->calls);
	object_finder_cleanup(&sampling->objects);
	free(sampling->records.items);
	buffer_cleanup(&sampling->stack);
}

/* The records after this round's stay in the ring, for the next. */
static void peek_at_ring(struct sampling *sampling, struct perf_ring *ring)
{
	uint64_t head = perf_ring_head(ring);

	ring->peeked_to = MAX(ring->peeked_to, ring->read_to);
	while (ring->peeked_to < head) {
		struct perf_record record = perf_ring_read(ring, &ring->peeked_to, &ring->peeked);
		bool is_switch = record.type == PERF_RECORD_SWITCH ||
				 record.type == PERF_RECORD_SWITCH_CPU_WIDE;
		struct sampled_thread *thread =
			is_switch && !(record.misc & PERF_RECORD_MISC_SWITCH_OUT)
				? sampled_tasks_thread(&sampling->tasks, record.tid)
				: NULL;

		if (thread)
			thread->ran_ts = MAX(thread->ran_ts, record.ts);
	}
}

/* A ring that has no room for a sample may soon have none for a switch. */
static bool may_have_overflowed(const struct perf_ring *ring)
{
	return ring->peeked_to - ring->control->data_tail > ring->size - UINT16_MAX;
}

/* The gate sees only switches away. One that has had a CPU has made such a switch, or has it still.
 */
static bool has_passed_gate_since(const struct gate *gate, int32_t tid, int64_t ts, int call_fd)
{
	struct call_in_proc call;

	if (gate_switch_ts(gate_word(gate, tid)) > ts)
		return true;

	AUTO(fd) int opened = call_fd < 0 ? call_in_proc_open(tid, tid) : -1;

	return !call_in_proc_read(MAX(call_fd, opened), &call) ||
	       gate_switch_ts(gate_word(gate, tid)) > ts;
}

bool sampling_has_run_since(struct sampling *sampling, int32_t tid, int64_t ts, int call_fd)
{
	const struct sampled_thread *thread = sampled_tasks_thread(&sampling->tasks, tid);

	if (!thread || thread->ran_ts > ts)
		return true;
	if (sampling->perf.gate.words)
		return has_passed_gate_since(&sampling->perf.gate, tid, ts, call_fd);
	ARRAY_EACH(ring, sampling->perf.rings) {
		peek_at_ring(sampling, ring);
		if (may_have_overflowed(ring))
			return true;
	}
	return thread->ran_ts > ts;
}

void sampling_remove_thread(struct sampling *sampling, int32_t tid)
{
	const struct sampled_thread *thread = sampled_tasks_thread(&sampling->tasks, tid);
	struct sampled_process *process =
		thread ? sampled_tasks_process(&sampling->tasks, thread->pid) : NULL;

	if (process && process->threads == 1)
		code_files_find_jit_map(&sampling->files, process, true);

	/* Another thread takes the main one's tid if it execs. */
	if (!process || process->pid != tid)
		gate_dismiss(&sampling->perf.gate, tid);

	int32_t pid = sampled_tasks_remove(&sampling->tasks, tid);

	if (!pid)
		return;
	gate_dismiss(&sampling->perf.gate, pid);
	unwinder_link_tell(&sampling->link, (struct message){ .kind = MESSAGE_FORGET, .pid = pid });
}

static struct slice find_object(struct sampling *sampling, const struct blocked_call *call,
				struct sample_message *sample)
{
	const struct buffer *name = &sampling->objects.name;

	if (!object_finder_describe(&sampling->objects, &sampling->tasks, call, sample) &&
	    sampling_has_run_since(sampling, sample->tid, sample->ts, -1)) {
		sample->object_kind = SAMPLE_ON_NOTHING;
		return slice_of("");
	}
	sample->object_size = name->size ? name->size + 1 : 0;
	return (struct slice){ buffer_text(name), sample->object_size };
}

void sampling_send(struct sampling *sampling, const struct blocked_call *call,
		   const struct sample_message *sample)
{
	struct message message = { .kind = MESSAGE_SAMPLE, .pid = call->pid, .sample = *sample };
	struct sampled_process *process = sampled_tasks_process(&sampling->tasks, call->pid);
	struct slice object = slice_of("");

	if (unwinder_link_backlog(&sampling->link) > MAX_BACKLOG_BYTES) {
		sampling->dropped_samples++;
		return;
	}
	if (sample->flags & SAMPLE_IS_BLOCKED)
		sampling->wait_sample_ts = sampling->round_ts;
	if (process) {
		code_files_introduce(&sampling->files, process, sample->tid);
		code_files_find_jit_map(&sampling->files, process, false);
	}
	if (call->call)
		snprintf(message.sample.call, sizeof(message.sample.call), "%s", call->call->name);
	if (call->call && (sample->flags & SAMPLE_IS_BLOCKED))
		object = find_object(sampling, call, &message.sample);
	unwinder_link_add(&sampling->link, message, object, call->stack.bytes, -1);
}
