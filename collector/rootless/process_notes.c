#include "collector/rootless/process_notes.h"

#include <stdio.h>
#include <sys/stat.h>

#include "collector/os/threads.h"
#include "common/base/clock.h"
#include "common/tracefile/facts.h"

/* A longer command line is cut off here. */
#define MAX_ARGV_BYTES ((size_t)128 << 10)
/* Perf reports an exec before the new program has its arguments. They come within this time. */
#define MAX_EXEC_NS NS_PER_S
/* PF_EXITING, among the flags in /proc/PID/stat. */
#define FLAG_EXITING 4

bool process_notes_can_use_proc(void)
{
	char link[16] = "";

	return readlink("/proc/self", link, sizeof(link) - 1) > 0 &&
	       strtol(link, NULL, 10) == getpid();
}

void process_notes_init(struct process_notes *processes, bool wants_arguments,
			struct note_buffer *notes)
{
	*processes = (struct process_notes){ .notes = notes,
					     .wants_arguments = wants_arguments &&
								process_notes_can_use_proc(),
					     .connector.fork_exit_fd = -1 };
	if (sysfile_pids_are_global())
		connector_open(&processes->connector, false);
}

void process_notes_cleanup(struct process_notes *processes)
{
	connector_cleanup(&processes->connector);
	free(processes->exits.items);
	free(processes->programs.items);
	idmap_cleanup(&processes->awaited);
	buffer_cleanup(&processes->text);
}

/* Perf hears of an exit first, so the round will have the record of each of these. */
void process_notes_begin_round(struct process_notes *processes)
{
	struct process_event event;

	processes->exits.count = 0;
	while (connector_next(processes->connector.fork_exit_fd, &event)) {
		if (event.kind == PROCESS_EXIT)
			*ARRAY_PUSH(processes->exits) = event;
		/* A status was lost, and must not be taken from the next thread with that tid. */
		else if (event.kind == PROCESS_EVENTS_LOST)
			idmap_cleanup(&processes->awaited);
	}
}

/* False if they are not there yet. */
static bool note_arguments(struct process_notes *processes, const struct new_program *program)
{
	struct buffer *text = &processes->text;

	if (!sysfile_read(text, "/proc/%d/cmdline", program->pid))
		return true;

	/* The process may have gone on to another exec, to which they then belong. */
	int64_t ts = clock_now_ns();

	if (!text->size)
		return ts - program->exec_ts > MAX_EXEC_NS;
	note_buffer_arguments(processes->notes, ts, program->pid, program->pid,
			      (struct slice){ text->data, MIN(text->size, MAX_ARGV_BYTES) });
	return true;
}

bool process_notes_end_round(struct process_notes *processes)
{
	size_t kept = 0;

	ARRAY_EACH(event, processes->exits) {
		if (!idmap_get(&processes->awaited, event->tid))
			continue;
		idmap_remove(&processes->awaited, event->tid);
		note_buffer_pair(processes->notes, NOTE_EXIT_STATUS, event->ts, event->tid,
				 event->status);
	}
	ARRAY_EACH(program, processes->programs)
		if (!note_arguments(processes, program))
			processes->programs.items[kept++] = *program;
	processes->programs.count = kept;
	return kept;
}

static void forget_program(struct process_notes *processes, pid_t pid)
{
	for (size_t i = processes->programs.count; i--;)
		if (processes->programs.items[i].pid == pid)
			processes->programs.items[i] =
				processes->programs.items[--processes->programs.count];
}

static void note_affinity(struct process_notes *processes, pid_t pid)
{
	struct cpulist allowed = thread_affinity(pid);

	buffer_truncate(&processes->text, 0);
	cpulist_format(&allowed, &processes->text);
	if (processes->text.size)
		note_buffer_fact(processes->notes, FACT_AFFINITY, "%s", processes->text.data);
}

void process_notes_exec(struct process_notes *processes, pid_t pid, int64_t ts)
{
	if (!processes->command_pid) {
		processes->command_pid = pid;
		note_affinity(processes, getpid());
	} else if (pid == processes->command_pid) {
		/* taskset and the like set limits and then exec the real command. */
		note_affinity(processes, pid);
	}
	forget_program(processes, pid);
	if (processes->wants_arguments)
		*ARRAY_PUSH(processes->programs) = (struct new_program){ pid, ts };
}

void process_notes_warn_of_privilege(struct process_notes *processes, const char *program)
{
	if (!processes->has_warned_of_privilege)
		note_buffer_warn(
			processes->notes,
			"The kernel hides %s from this user, as it gains privilege or cannot be "
			"read. It seems to end at once, and what it starts is missing. Run percept "
			"with sudo.",
			program);
	processes->has_warned_of_privilege = true;
}

/* Perf also reports an exit when it lets go of a process that execs a set-user-ID program. */
static void check_for_privilege(struct process_notes *processes, pid_t pid)
{
	AUTO(mem) char *path = mem_printf("/proc/%d/stat", pid);
	struct stat status;
	char flags[16];

	if (stat(path, &status) < 0 || status.st_uid == geteuid() ||
	    !sysfile_read(&processes->text, "%s", path))
		return;

	char *name = strchr(buffer_text(&processes->text), '(');
	char *end = name ? strrchr(name, ')') : NULL;

	if (!end || sscanf(end, ") %*s %*s %*s %*s %*s %*s %15s", flags) != 1 ||
	    (strtoul(flags, NULL, 10) & FLAG_EXITING))
		return;

	AUTO(mem) char *program = mem_printf("pid %d", pid);

	process_notes_warn_of_privilege(processes, program);
}

void process_notes_exit(struct process_notes *processes, pid_t pid, pid_t tid)
{
	if (processes->connector.fork_exit_fd >= 0)
		idmap_put(&processes->awaited, tid, 1);
	if (pid != tid)
		return;
	forget_program(processes, pid);
	if (!processes->has_warned_of_privilege && process_notes_can_use_proc())
		check_for_privilege(processes, pid);
}
