#include "collector/rootless/transcriber.h"

#include "collector/rootless/task_events.h"
#include "common/base/cursor.h"
#include "common/tracefile/layout.h"

void transcriber_cleanup(struct transcriber *transcriber)
{
	ARRAY_EACH(cpu, transcriber->cpus)
		buffer_cleanup(&cpu->writer.pages);
	free(transcriber->cpus.items);
	idmap_cleanup(&transcriber->exited);
}

static struct transcribed_cpu *cpu_at(struct transcriber *transcriber, int number)
{
	while (transcriber->cpus.count <= (size_t)number)
		(void)ARRAY_PUSH(transcriber->cpus);
	return &transcriber->cpus.items[number];
}

void transcriber_lose(struct transcriber *transcriber, int number, int64_t count)
{
	struct transcribed_cpu *cpu = cpu_at(transcriber, number);

	/* Of equal times, a note would come before the event. */
	note_buffer_pair(transcriber->processes->notes, NOTE_LOST, cpu->writer.last_ts + 1, number,
			 count);
	cpu->tid = 0;
	transcriber->lost += MAX(count, 0);
	/* The births of other threads with those tids may be among them. */
	idmap_cleanup(&transcriber->exited);
}

static void take_switch(struct transcribed_cpu *cpu, const struct perf_record *record)
{
	bool is_out = record->misc & PERF_RECORD_MISC_SWITCH_OUT;

	if (is_out)
		task_events_switch_out(&cpu->writer, record->ts, record->tid,
				       record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT
					       ? DEPARTURE_PREEMPTED
					       : DEPARTURE_BLOCKED);
	else
		task_events_switch_in(&cpu->writer, record->ts, record->tid);
	cpu->tid = is_out ? 0 : record->tid;
}

static void begin_command(struct transcriber *transcriber, struct transcribed_cpu *cpu,
			  const struct perf_record *record)
{
	task_events_fork(&cpu->writer, record->ts, 0, record->tid, false);
	note_buffer_pair(transcriber->processes->notes, NOTE_SCOPE, record->ts + 1, record->pid,
			 NOTE_ROLE_COMMAND);
	task_events_switch_in(&cpu->writer, record->ts, record->tid);
	cpu->tid = record->tid;
}

static void take_name(struct transcriber *transcriber, struct transcribed_cpu *cpu,
		      const struct perf_record *record)
{
	struct cursor in = cursor_of(record->body, HOST_IS_BIG_ENDIAN);

	cursor_u32(&in); /* the pid */

	int32_t named_tid = (int32_t)cursor_u32(&in);

	if (record->misc & PERF_RECORD_MISC_COMM_EXEC) {
		task_events_exec(&cpu->writer, record->ts, cpu->tid ?: record->tid, record->tid);
		cpu->tid = record->tid;
		process_notes_exec(transcriber->processes, record->pid, record->ts);
	}
	task_events_rename(&cpu->writer, record->ts, record->tid, named_tid, cursor_string(&in));
}

static void take_fork(struct transcriber *transcriber, struct transcribed_cpu *cpu,
		      const struct perf_record *record)
{
	struct task_ids child = perf_record_task(record);

	idmap_remove(&transcriber->exited, child.tid);
	task_events_fork(&cpu->writer, record->ts, record->tid, child.tid, child.tid != child.pid);
}

static void take_exit(struct transcriber *transcriber, struct transcribed_cpu *cpu,
		      const struct perf_record *record)
{
	task_events_exit(&cpu->writer, record->ts, record->tid);
	task_events_switch_out(&cpu->writer, record->ts, record->tid, DEPARTURE_DEAD);
	cpu->tid = 0;
	idmap_put(&transcriber->exited, record->tid, 1);
	process_notes_exit(transcriber->processes, record->pid, record->tid);
}

/*
 * A thread can still be switched out between the record of its exit and the end of its events. One
 * that is running under such a tid is another, which has taken it over in an exec.
 */
static bool is_after_exit(struct transcriber *transcriber, const struct transcribed_cpu *cpu,
			  const struct perf_record *record)
{
	if (!idmap_get(&transcriber->exited, record->tid))
		return false;
	if (!cpu->tid && record->type == PERF_RECORD_SWITCH)
		return true;
	idmap_remove(&transcriber->exited, record->tid);
	return false;
}

void transcriber_take(struct transcriber *transcriber, int number, const struct perf_record *record)
{
	struct transcribed_cpu *cpu = cpu_at(transcriber, number);

	if (record->type == PERF_RECORD_LOST) {
		transcriber_lose(transcriber, number, perf_record_lost(record));
		return;
	}
	if (record->tid <= 0 || is_after_exit(transcriber, cpu, record))
		return;
	if (!transcriber->events++)
		begin_command(transcriber, cpu, record);
	if (record->type == PERF_RECORD_SWITCH)
		take_switch(cpu, record);
	else if (record->type == PERF_RECORD_COMM)
		take_name(transcriber, cpu, record);
	else if (record->type == PERF_RECORD_FORK)
		take_fork(transcriber, cpu, record);
	else if (record->type == PERF_RECORD_EXIT)
		take_exit(transcriber, cpu, record);
}
