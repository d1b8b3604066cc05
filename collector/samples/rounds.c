/*
 * A round takes the records from before the moment that it begins. Whatever caused one of those,
 * on any CPU, was in its ring by then: a map is never found after a sample that falls in it.
 *
 * Switches outnumber all other records by far, and are not sorted. A thread's latest one is all
 * that matters, and that is known from the times.
 */
#include "collector/samples/rounds.h"

#include "collector/samples/call_site.h"
#include "common/base/clock.h"

static bool is_switch(const struct perf_record *record)
{
	return record->type == PERF_RECORD_SWITCH || record->type == PERF_RECORD_SWITCH_CPU_WIDE;
}

static bool is_block(const struct perf_record *record)
{
	return is_switch(record) && (record->misc & PERF_RECORD_MISC_SWITCH_OUT) &&
	       !(record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
}

static inline void note_switch(struct sampling *sampling, const struct perf_record *record,
			       bool has_stack)
{
	struct sampled_thread *thread = sampled_tasks_thread(&sampling->tasks, record->tid);

	if (unlikely(!thread || thread->pid != record->pid))
		thread = sampled_tasks_add(&sampling->tasks, record->pid, record->tid);
	if (!(record->misc & PERF_RECORD_MISC_SWITCH_OUT))
		thread->ran_ts = MAX(thread->ran_ts, record->ts);
	if (record->ts < thread->switch_ts)
		return;
	thread->switch_ts = record->ts;
	thread->is_blocked = is_block(record);
	thread->needs_stack = thread->is_blocked && !has_stack;
}

/* Takes the plain switches that come next. Yields whether any was a block. */
static FLATTEN bool take_switches(struct sampling *sampling, struct perf_ring *ring, uint64_t head)
{
	struct perf_switch next;
	bool has_block = false;

	for (uint64_t place = ring->read_to;
	     place < head && perf_ring_read_switch(ring, &place, &next) &&
	     next.ts < sampling->round_ts && next.tid > 0 && !sampling_ignores(sampling, next.pid);
	     ring->read_to = place) {
		const struct perf_record record = { .type = PERF_RECORD_SWITCH,
						    .misc = next.header.misc,
						    .pid = next.pid,
						    .tid = next.tid,
						    .ts = next.ts };

		note_switch(sampling, &record, false);
		has_block |= is_block(&record);
	}
	return has_block;
}

/* A switch's sample is followed by the switch itself, which tells a block from a preemption. */
static bool take_switch_sample(struct sampling *sampling, struct perf_ring *ring, uint64_t *place,
			       struct perf_record sample)
{
	uint64_t after = *place;
	struct perf_record next = perf_ring_read(ring, &after, &ring->peeked);

	if (next.tid != sample.tid || !is_block(&next))
		return false;
	*place = after;
	note_switch(sampling, &next, true);
	sample.is_blocked = true;
	*ARRAY_PUSH(sampling->records) = sample;
	return true;
}

static bool read_ring(struct sampling *sampling, struct perf_ring *ring)
{
	const struct gate *gate = &sampling->perf.gate;
	uint64_t head = perf_ring_head(ring);
	bool is_active = false;

	for (uint64_t place;; ring->read_to = place) {
		is_active |= take_switches(sampling, ring, head);
		place = ring->read_to;
		if (place >= head)
			break;

		struct perf_record record = perf_ring_read(ring, &place, &ring->wrapped);
		bool is_sample = record.type == PERF_RECORD_SAMPLE;
		bool is_at_switch =
			is_sample && idmap_get(&sampling->perf.switch_events, record.event_id);

		if (record.ts >= sampling->round_ts ||
		    (is_at_switch && place == head && !gate->words))
			break;
		if (record.type == PERF_RECORD_LOST)
			sampling->lost_records += perf_record_lost(&record);
		if (record.tid <= 0 || sampling_ignores(sampling, record.pid) ||
		    (gate->words && !gate_word(gate, record.tid)))
			continue;
		if (is_at_switch && gate->words) {
			record.is_blocked = is_active = true;
			*ARRAY_PUSH(sampling->records) = record;
		} else if (is_at_switch) {
			is_active |= take_switch_sample(sampling, ring, &place, record);
		} else if (is_switch(&record)) {
			note_switch(sampling, &record, false);
			is_active |= is_block(&record);
		} else {
			*ARRAY_PUSH(sampling->records) = record;
			is_active |= !is_sample;
		}
	}
	return is_active;
}

static void handle_sample(struct sampling *sampling, const struct perf_record *record)
{
	struct sample_message sample = { .ts = record->ts, .tid = record->tid };
	struct user_state state;

	if (!perf_record_user_state(record, &state))
		return;
	sampled_tasks_add(&sampling->tasks, record->pid, record->tid);

	struct blocked_call call = { .pid = record->pid,
				     .call = call_finder_find(&sampling->calls, record, &state),
				     .stack = { state.registers.values[REGISTER_SP],
						state.stack } };

	call_site_get_arguments(&state.registers, call.arguments);
	sample.registers = state.registers;
	sample.may_be_in_call = !call.call && call_finder_may_be_in_call(record, &state.registers);
	if (record->is_blocked) {
		sample.flags = SAMPLE_IS_BLOCKED;
	} else {
		sampling->perf.clock_samples++;
		sample.period_ns = perf_events_period_ns(&sampling->perf, record->ts);
		if ((record->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER)
			sample.flags = SAMPLE_IN_KERNEL;
	}
	sampling_send(sampling, &call, &sample);
}

static struct sampled_process *process_of(struct sampling *sampling, int32_t pid, int32_t tid)
{
	sampled_tasks_add(&sampling->tasks, pid, tid);
	return sampled_tasks_process(&sampling->tasks, pid);
}

static void handle_fork(struct sampling *sampling, const struct perf_record *record)
{
	struct task_ids ids = perf_record_task(record);
	struct sampled_process *child = process_of(sampling, ids.pid, ids.tid);
	const struct sampled_process *parent =
		sampled_tasks_process(&sampling->tasks, ids.parent_pid);

	if (ids.pid == ids.parent_pid)
		return;
	sampled_process_reset(child);
	child->parent_pid = ids.parent_pid;
	child->born_ts = record->ts;
	child->has_maps = parent && parent->has_maps;
	if (child->has_maps && parent->has_jit_code)
		code_files_expect_jit(&sampling->files, child, ids.tid);
	unwinder_link_tell(
		&sampling->link,
		(struct message){ .kind = child->has_maps ? MESSAGE_FORK : MESSAGE_FORGET,
				  .pid = ids.pid,
				  .parent_pid = ids.parent_pid });
}

/* A thread that execs takes its process's id, and its own is never seen to exit. */
static void handle_exec(struct sampling *sampling, const struct perf_record *record)
{
	struct sampled_process *process = process_of(sampling, record->pid, record->tid);

	code_files_find_jit_map(&sampling->files, process, true);
	sampled_process_reset(process);
	process->has_maps = process->is_in_exec = true;
	process->born_ts = record->ts;
	unwinder_link_tell(&sampling->link,
			   (struct message){ .kind = MESSAGE_FORGET, .pid = record->pid });
	for (size_t i = sampling->tasks.threads.count; process->threads > 1 && i--;) {
		const struct sampled_thread *thread = &sampling->tasks.threads.items[i];

		if (thread->pid == record->pid && thread->tid != record->tid &&
		    thread->switch_ts < record->ts)
			sampling_remove_thread(sampling, thread->tid);
	}
}

static void handle_map(struct sampling *sampling, const struct perf_record *record)
{
	struct code_map map = perf_record_map(record);
	struct sampled_process *process = process_of(sampling, record->pid, record->tid);

	process->is_in_exec = false;
	code_files_add_map(&sampling->files, process, record->tid, &map, record->ts);
}

/*
 * Perf also reports an exit within the exec of a program that is set-user-id or cannot be read.
 * That ends only a thread's own events.
 */
static void handle_exit(struct sampling *sampling, const struct perf_record *record)
{
	struct sampled_process *process = sampled_tasks_process(&sampling->tasks, record->pid);

	if (process && process->is_in_exec && sampling->perf.is_on_cpus)
		process->is_in_exec = false;
	else
		sampling_remove_thread(sampling, record->tid);
}

static void handle(struct sampling *sampling, const struct perf_record *record)
{
	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		handle_sample(sampling, record);
		break;
	case PERF_RECORD_MMAP2:
		handle_map(sampling, record);
		break;
	case PERF_RECORD_FORK:
		handle_fork(sampling, record);
		break;
	case PERF_RECORD_COMM:
		if (record->misc & PERF_RECORD_MISC_COMM_EXEC)
			handle_exec(sampling, record);
		break;
	case PERF_RECORD_EXIT:
		handle_exit(sampling, record);
		break;
	default:
		break;
	}
}

static int compare_records(const void *left, const void *right)
{
	const struct perf_record *a = left, *b = right;

	return COMPARE(a->ts, b->ts);
}

/* Takes each thread's latest switch from the gate. Yields whether any was a block. */
static bool take_gated_switches(struct sampling *sampling)
{
	bool has_block = false;

	for (size_t i = sampling->tasks.threads.count; i--;) {
		struct sampled_thread *thread = &sampling->tasks.threads.items[i];
		uint64_t word = gate_word(&sampling->perf.gate, thread->tid);

		if (gate_switch_ts(word) > thread->switch_ts) {
			thread->switch_ts = gate_switch_ts(word);
			has_block |= thread->is_blocked = word & GATE_BLOCKED;
			thread->needs_stack = thread->is_blocked && !(word & GATE_HAS_STACK);
		} else if (!word) {
			sampling_remove_thread(sampling, thread->tid);
		}
	}
	return has_block;
}

void rounds_doubt_everything(struct sampling *sampling)
{
	sampling->may_lack_threads = true;
	ARRAY_EACH(process, sampling->tasks.processes)
		process->has_maps = false;
	ARRAY_EACH(thread, sampling->tasks.threads) {
		thread->ran_ts = MAX(thread->ran_ts, sampling->round_ts);
		thread->needs_stack = thread->is_blocked = true;
	}
}

bool rounds_run(struct sampling *sampling)
{
	int64_t lost_before = sampling->lost_records;
	bool is_active = false;

	sampling->round_ts = clock_now_ns();
	sampling->records.count = 0;
	ARRAY_EACH(ring, sampling->perf.rings)
		is_active |= read_ring(sampling, ring);
	if (sampling->lost_records != lost_before)
		rounds_doubt_everything(sampling);
	ARRAY_SORT(sampling->records, compare_records);
	ARRAY_EACH(record, sampling->records)
		handle(sampling, record);
	ARRAY_EACH(ring, sampling->perf.rings)
		perf_ring_release(ring);
	return (sampling->perf.gate.words && take_gated_switches(sampling)) || is_active;
}
