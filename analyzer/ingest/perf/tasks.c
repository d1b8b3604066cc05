#include "analyzer/ingest/perf/tasks.h"

#include "common/base/paths.h"
#include "common/base/text.h"
#include "common/tracefile/facts.h"

#define KTHREADD_PID 2

void perfdata_tasks_cleanup(struct perfdata_tasks *tasks)
{
	free(tasks->list.items);
	idmap_cleanup(&tasks->by_tid);
}

void perfdata_tasks_prepare(struct perfdata_tasks *tasks)
{
	tasks->has_exec_events = perfdata_header_tracepoint(tasks->header, "sched_process_exec");
	tasks->has_exit_events = perfdata_header_tracepoint(tasks->header, "sched_process_exit");
	ARRAY_EACH(attr, tasks->header->attrs.list)
		tasks->has_mappings |= attr->reports_mappings;
}

static int32_t take_id(const struct perfdata_tasks *tasks, struct cursor *in)
{
	return pid_space_translate(tasks->pids, (int32_t)cursor_u32(in));
}

static struct perfdata_task *find_or_add(struct perfdata_tasks *tasks, int32_t tid, int32_t pid)
{
	struct perfdata_task *task = perfdata_tasks_find(tasks, tid);

	if (task)
		return task;
	task = ARRAY_PUSH(tasks->list);
	*task = (struct perfdata_task){ .tid = tid, .pid = pid };
	idmap_put(&tasks->by_tid, (uint32_t)tid, tasks->list.count);
	return task;
}

void perfdata_tasks_notice(struct perfdata_tasks *tasks, const struct perfdata_record *record)
{
	if (record->tid > 0)
		find_or_add(tasks, record->tid, record->pid);
}

/* Whether the record tells of something that happened within the recording. */
static bool is_event(const struct perfdata_tasks *tasks, const struct perfdata_record *record)
{
	return record->ts && tasks->output->has_started;
}

static void add_scope(struct perfdata_tasks *tasks, int32_t pid, enum scope_role role)
{
	struct event *event = &perfdata_output_begin(tasks->output, EVENT_SCOPE, NULL)->event;

	event->scope.pid = pid;
	event->scope.role = role;
	perfdata_output_add(tasks->output);
}

/* The kernel names a task after the first 15 bytes of its program's name. */
static bool is_named_after(const char *name, struct slice path)
{
	struct slice program = path_file_name(path);

	program.size = MIN(program.size, PERF_NAME_BYTES - 1);
	return slice_equals(program, name);
}

/* Where the command begins among perf's arguments; 0 if that program is not there. */
static size_t find_command(const struct perfdata_header *header, const char *name)
{
	for (int needs_dashes = 1; needs_dashes >= 0; needs_dashes--)
		for (size_t i = 2; i < header->arguments.count; i++)
			if (is_named_after(name, slice_of(header->arguments.items[i])) &&
			    (!needs_dashes || strcmp(header->arguments.items[i - 1], "--") == 0))
				return i;
	return 0;
}

static void start_command(struct perfdata_tasks *tasks, const struct perfdata_task *task)
{
	const struct perfdata_header *header = tasks->header;
	struct perfdata_output *output = tasks->output;
	AUTO(buffer) struct buffer line = { 0 };
	size_t first = find_command(header, task->name);

	tasks->command_pid = 0;
	tasks->awaits_command = false;
	/* `perf sched record sleep 10` is the usual way to record the machine for a while. */
	if (!output->follows_tasks && (!first || strcmp(task->name, "sleep") == 0))
		return;
	reorder_buffer_add_fact(&output->events, FACT_SCOPED, slice_of("1"));
	tasks->has_command = true;
	add_scope(tasks, task->pid, SCOPE_COMMAND);
	if (!first)
		return;

	struct reorder_slot *slot = perfdata_output_begin(output, EVENT_ARGV, NULL);

	for (size_t i = first; i < header->arguments.count; i++) {
		const char *argument = header->arguments.items[i];

		buffer_add(&slot->bytes, argument, strlen(argument) + 1);
		buffer_add_text(&line, i > first ? " " : "");
		text_add_shell_word(&line, argument);
	}
	slot->event.argv.pid = task->pid;
	slot->event.argv.arguments = buffer_slice(&slot->bytes);
	perfdata_output_add(output);
	reorder_buffer_add_fact(&output->events, FACT_COMMAND, buffer_slice(&line));
}

static void end_exec(struct perfdata_tasks *tasks, struct perfdata_task *task)
{
	task->is_in_exec = false;
	if (tasks->command_pid && task->pid == pid_space_translate(tasks->pids, tasks->command_pid))
		start_command(tasks, task);
}

/* The first file that is mapped is the program, or else its interpreter or a link's target. */
static void add_exec(struct perfdata_tasks *tasks, struct perfdata_task *task,
		     const struct perfdata_record *record, struct slice mapped)
{
	struct reorder_slot *slot = perfdata_output_begin(tasks->output, EVENT_EXEC, record);

	slot->event.exec.tid = slot->event.exec.old_tid = task->tid;
	slot->event.exec.path = perfdata_output_keep(
		slot, is_named_after(task->name, mapped) ? mapped : slice_of(task->name));
	perfdata_output_add(tasks->output);
	end_exec(tasks, task);
}

static void add_named(struct perfdata_tasks *tasks, enum event_type type,
		      const struct perfdata_task *task, const struct perfdata_record *record)
{
	struct reorder_slot *slot = perfdata_output_begin(tasks->output, type, record);

	slot->event.named.tid = task->tid;
	slot->event.named.name = perfdata_output_keep(slot, slice_of(task->name));
	perfdata_output_add(tasks->output);
}

static void take_name(struct perfdata_tasks *tasks, const struct perfdata_record *record)
{
	struct cursor in = record->body, unchanged = in;
	int32_t pid = take_id(tasks, &in), tid = take_id(tasks, &in);
	struct slice name = slice_until_nul(cursor_rest(&in));
	bool is_exec = record->ts && (record->misc & PERF_RECORD_MISC_COMM_EXEC);

	/* The last name that perf makes up is its command's. Older versions call it "perf". */
	if (!record->ts && (slice_equals(name, "perf-exec") || slice_equals(name, "perf"))) {
		tasks->command_pid = (int32_t)cursor_u32(&unchanged);
		tasks->awaits_command |= slice_equals(name, "perf-exec");
		/* With -p, the command only says for how long to record. */
		if (tasks->output->follows_tasks && slice_equals(name, "perf-exec"))
			return;
	}
	if (tid <= 0 || in.overrun)
		return;

	struct perfdata_task *task = find_or_add(tasks, tid, pid);

	memset(task->name, 0, sizeof(task->name));
	memcpy(task->name, name.data, MIN(name.size, sizeof(task->name) - 1));
	if (is_exec && tasks->chains)
		perfdata_chains_reset(tasks->chains, pid, 0);
	/* A thread that execs takes the tid of its leader, which has exited. */
	task->has_exited &= !is_exec;
	if (!is_event(tasks, record))
		return;
	add_named(tasks, EVENT_RENAME, task, record);
	task->is_in_exec |= is_exec;
	if (is_exec && !tasks->has_exec_events && !tasks->has_mappings)
		add_exec(tasks, task, record, slice_of(""));
}

static void take_fork(struct perfdata_tasks *tasks, const struct perfdata_record *record)
{
	struct cursor in = record->body;
	int32_t pid = take_id(tasks, &in), parent_pid = take_id(tasks, &in);
	int32_t tid = take_id(tasks, &in), parent_tid = take_id(tasks, &in);

	if (tid <= 0 || (record->ts && tasks->output->follows_tasks && !record->attr->is_inherited))
		return;

	struct perfdata_task *task = find_or_add(tasks, tid, pid);
	const struct perfdata_task *parent = perfdata_tasks_find(tasks, parent_tid);

	task->parent_pid = tid == pid ? parent_pid : 0;
	if (!record->ts)
		return;

	struct perfdata_task child = { .tid = tid,
				       .pid = pid,
				       .parent_pid = task->parent_pid,
				       .is_introduced = is_event(tasks, record) };

	if (parent)
		memcpy(child.name, parent->name, sizeof(child.name));
	*task = child;
	if (tid == pid && tasks->chains)
		perfdata_chains_reset(tasks->chains, pid, parent_pid);
	if (!is_event(tasks, record))
		return;

	struct event *event = &perfdata_output_begin(tasks->output, EVENT_FORK, record)->event;

	event->fork.parent_tid = parent_tid;
	event->fork.child_tid = tid;
	event->fork.is_thread = pid > 0 ? tid != pid : EVENT_UNKNOWN;
	perfdata_output_add(tasks->output);
}

static void take_exit(struct perfdata_tasks *tasks, const struct perfdata_record *record)
{
	if (record->tid <= 0)
		return;

	struct perfdata_task *task = find_or_add(tasks, record->tid, record->pid);

	if (is_event(tasks, record) && !tasks->has_exit_events)
		add_named(tasks, EVENT_EXIT, task, record);
	task->has_exited = true;
	if (task->tid == task->pid && tasks->chains)
		perfdata_chains_reset(tasks->chains, task->pid, 0);
}

static void take_mapping(struct perfdata_tasks *tasks, const struct perfdata_record *record)
{
	struct cursor in = record->body;
	int32_t pid = take_id(tasks, &in);
	struct perfdata_task *task = perfdata_tasks_find(tasks, take_id(tasks, &in));
	unsigned mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct perfdata_mapping mapping;

	if (!perfdata_record_mapping(record, &mapping))
		return;
	if (tasks->chains && mode == PERF_RECORD_MISC_KERNEL)
		perfdata_chains_map_kernel(tasks->chains, &mapping);
	else if (tasks->chains && pid > 0)
		perfdata_chains_map(tasks->chains, pid, &mapping);
	if (task && task->is_in_exec && !tasks->has_exec_events && is_event(tasks, record))
		add_exec(tasks, task, record, mapping.path);
}

void perfdata_tasks_take(struct perfdata_tasks *tasks, const struct perfdata_record *record)
{
	if (record->type == PERF_RECORD_COMM)
		take_name(tasks, record);
	else if (record->type == PERF_RECORD_FORK)
		take_fork(tasks, record);
	else if (record->type == PERF_RECORD_EXIT)
		take_exit(tasks, record);
	else if (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2)
		take_mapping(tasks, record);
}

/* perf lists every thread of the machine, but not its state. Those that never act are left out. */
static void introduce(struct perfdata_tasks *tasks, int32_t tid)
{
	struct perfdata_task *task = perfdata_tasks_find(tasks, tid);

	if (!task || task->is_introduced)
		return;

	struct reorder_slot *slot = perfdata_output_begin(tasks->output, EVENT_TASK, NULL);
	struct event *event = &slot->event;

	task->is_introduced = true;
	event->task.tid = tid;
	event->task.pid = task->pid;
	event->task.parent_pid = task->parent_pid > 0 ? task->parent_pid : EVENT_UNKNOWN;
	event->task.cpu = EVENT_NO_CPU;
	event->task.priority = EVENT_NO_PRIORITY;
	event->task.is_kernel = task->pid == KTHREADD_PID || task->parent_pid == KTHREADD_PID;
	event->task.name = perfdata_output_keep(slot, slice_of(task->name));
	perfdata_output_add(tasks->output);
	if (tasks->output->follows_tasks && task->pid > 0 && !tasks->has_command)
		add_scope(tasks, task->pid, SCOPE_MEMBER);
}

void perfdata_tasks_annotate(struct perfdata_tasks *tasks, const struct event *event)
{
	if (event->type == EVENT_SWITCH) {
		if (event->sched_switch.prev_state < TASK_ZOMBIE)
			introduce(tasks, event->sched_switch.prev_tid);
		introduce(tasks, event->sched_switch.next_tid);
	} else if (event->type == EVENT_WAKING || event->type == EVENT_WAKEUP) {
		introduce(tasks, event->wake.tid);
	} else if (event->type == EVENT_EXEC && perfdata_tasks_find(tasks, event->exec.tid)) {
		end_exec(tasks, perfdata_tasks_find(tasks, event->exec.tid));
	}
}
