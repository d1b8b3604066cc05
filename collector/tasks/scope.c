#include "collector/tasks/scope.h"

#include <signal.h>
#include <sys/param.h>

#include "collector/os/threads.h"
#include "common/base/clock.h"
#include "common/tracefile/facts.h"

/* A longer command line is cut off here. */
#define MAX_ARGV_BYTES ((size_t)128 << 10)

static bool is_member(const struct scope *scope, pid_t pid)
{
	return idmap_get(&scope->members, pid);
}

/* --pid may be given a thread. */
static pid_t process_of(struct scope *scope, pid_t tid)
{
	return sysfile_read(&scope->text, "/proc/%d/status", tid)
		       ? (pid_t)sysfile_number(buffer_text(&scope->text), "Tgid:")
		       : -1;
}

static int check_namespace(struct scope *scope, struct error *err)
{
	const struct scope_settings *settings = scope->settings;
	bool has_members = settings->pids.count || settings->cgroup;

	if (scope->has_global_pids || (!has_members && settings->argv == ARGV_NONE))
		return 0;
	scope->is_bridged = id_probes_work();
	if (scope->is_bridged || !has_members)
		return 0;
	error_describe(err, false,
		       "in a pid namespace, matching a running process with its events needs perf "
		       "events and the namespace's own /proc");
	return error_remedy(err, -ENOTSUP,
			    "Allow perf_event_open (docker run --cap-add PERFMON), record from the "
			    "host (docker run --pid=host), or use \"percept run\".");
}

static void note_affinity(struct scope *scope, const struct cpulist *allowed)
{
	buffer_truncate(&scope->text, 0);
	cpulist_format(allowed, &scope->text);
	if (scope->text.size)
		note_buffer_fact(&scope->pending_notes, FACT_AFFINITY, "%s", scope->text.data);
}

static void add_cpus(struct cpulist *to, const struct cpulist *cpus)
{
	for (size_t i = 0; i < LENGTH_OF(cpus->words); i++)
		to->words[i] |= cpus->words[i];
}

static void add_affinities(struct cpulist *allowed, pid_t pid)
{
	AUTO(array) pid_list tids = { 0 };

	sysfile_list_ids(&tids, "/proc/%d/task", pid);
	ARRAY_EACH(tid, tids) {
		struct cpulist own = thread_affinity(*tid);

		add_cpus(allowed, &own);
	}
}

static void note_limits(struct scope *scope)
{
	const struct scope_settings *settings = scope->settings;

	if (scope->cgroup)
		scope->allowed = cgroup_read_cpuset(scope->cgroup);
	scope->has_cpuset = cpulist_count(&scope->allowed);
	if (settings->command) {
		struct cpulist own = thread_affinity(0);

		add_cpus(&scope->allowed, &own);
	}
	ARRAY_EACH(pid, settings->pids)
		add_affinities(&scope->allowed, *pid);
	note_affinity(scope, &scope->allowed);
	if (!scope_is_whole_machine(settings))
		note_buffer_fact(scope->notes, FACT_SCOPED, "1");
}

static exec_handler read_execs, read_bridged_execs;

static int listen_in_namespace(struct scope *scope, struct error *err)
{
	const struct scope_settings *settings = scope->settings;
	int fd = scope->is_bridged && settings->command && settings->argv != ARGV_NONE
			 ? pid_bridge_follow_execs(&scope->bridge)
			 : -1;

	scope->bridged_execs_fd = MAX(fd, 0);
	note_buffer_warn(scope->notes,
			 "Recorded in a pid namespace: pids are the host's, and cgroups and tasks "
			 "that never ran are unknown%s. Record from the host to get them.",
			 settings->argv == ARGV_OF_ALL ? ", as are the arguments of most processes"
			 : settings->argv == ARGV_OF_COMMAND && fd < 0 ? ", as are arguments"
								       : "");
	return exec_listeners_start(
		&(struct connector){ .exec_fds = { fd }, .exec_count = fd >= 0 },
		read_bridged_execs, scope, &scope->listeners, err);
}

int scope_init(struct scope *scope, const struct scope_settings *settings,
	       struct note_buffer *notes, struct error *err)
{
	*scope = (struct scope){ .settings = settings,
				 .notes = notes,
				 .has_global_pids = sysfile_pids_are_global(),
				 .connector.fork_exit_fd = -1,
				 .pending_notes.warn = notes->warn };
	lock_init(&scope->lock);

	int rc = check_namespace(scope, err);

	if (rc == 0 && settings->cgroup)
		rc = cgroup_locate(settings->cgroup, &scope->cgroup, err);
	if (rc < 0)
		return rc;
	ARRAY_EACH(tid, settings->pids) {
		pid_t pid = process_of(scope, *tid);

		if (pid <= 0) {
			error_describe(err, false, "there is no process %d", *tid);
			return error_remedy(err, -ESRCH, "Give --pid a running process.");
		}
		idmap_put(&scope->members, pid, 1);
	}
	note_limits(scope);
	if (!scope->has_global_pids)
		return listen_in_namespace(scope, err);
	connector_open(&scope->connector, settings->command || settings->argv != ARGV_NONE);
	if (!scope->connector.exec_count && settings->argv != ARGV_NONE)
		note_buffer_warn(
			notes,
			"The kernel's proc connector does not answer here, so the arguments of "
			"new processes are unknown. Record as root, in the host's network "
			"namespace, to get them.");
	return exec_listeners_start(&scope->connector, read_execs, scope, &scope->listeners, err);
}

void scope_cleanup(struct scope *scope)
{
	if (!scope->settings)
		return;
	exec_listeners_free(scope->listeners);
	connector_cleanup(&scope->connector);
	pid_bridge_cleanup(&scope->bridge);
	if (scope->bridged_execs_fd)
		close(scope->bridged_execs_fd);
	pthread_mutex_destroy(&scope->lock);
	note_buffer_cleanup(&scope->pending_notes);
	free(scope->cgroup);
	idmap_cleanup(&scope->members);
	free(scope->admitted.items);
	throttle_watch_cleanup(&scope->throttle);
	buffer_cleanup(&scope->text);
	*scope = (struct scope){ 0 };
}

/* Arguments are read only here. They are empty if the process has already exited. */
static struct slice read_arguments(struct scope *scope, pid_t pid)
{
	return sysfile_read(&scope->text, "/proc/%d/cmdline", pid)
		       ? (struct slice){ scope->text.data, MIN(scope->text.size, MAX_ARGV_BYTES) }
		       : slice_of(NULL);
}

/* `event_pid` is the process's pid in events. False if it has already exited. */
static bool note_arguments_as(struct scope *scope, pid_t pid, pid_t event_pid,
			      struct note_buffer *notes)
{
	int64_t ts = clock_now_ns();
	struct slice arguments = read_arguments(scope, pid);

	if (arguments.size)
		note_buffer_arguments(notes, ts, pid, event_pid, arguments);
	return arguments.size;
}

/* False if they were wanted, but the process has already exited. */
static bool note_arguments(struct scope *scope, pid_t pid, struct note_buffer *notes)
{
	enum argv_policy policy = scope->settings->argv;

	return policy == ARGV_NONE || (policy == ARGV_OF_COMMAND && !is_member(scope, pid)) ||
	       note_arguments_as(scope, pid, pid, notes);
}

static void bridge_member(struct scope *scope, pid_t pid)
{
	pid_bridge_add_member(&scope->bridge, pid,
			      scope->settings->argv == ARGV_OF_ALL ? read_arguments(scope, pid)
								   : slice_of(NULL),
			      &scope->pending_notes);
}

static void admit_cgroup(struct scope *scope, struct note_buffer *notes)
{
	AUTO(array) pid_list pids = { 0 };
	int64_t ts = clock_now_ns();
	unsigned cpus = cpulist_count(&scope->allowed);

	if (scope->cgroup)
		cgroup_list_members(scope->cgroup, &pids);
	ARRAY_EACH(pid, pids) {
		if (*pid <= 0 || *pid == getpid() || is_member(scope, *pid))
			continue;
		idmap_put(&scope->members, *pid, 1);
		if (scope->is_bridged)
			bridge_member(scope, *pid);
		else
			note_buffer_pair(notes, NOTE_SCOPE, ts, *pid, NOTE_ROLE_MEMBER);
		/* An ancestor's cpuset, or one in another hierarchy, shows in the affinities. */
		if (!scope->has_cpuset)
			add_affinities(&scope->allowed, *pid);
		if (scope->follows_admissions)
			*ARRAY_PUSH(scope->admitted) = *pid;
	}
	if (cpulist_count(&scope->allowed) != cpus)
		note_affinity(scope, &scope->allowed);
}

void scope_note_members(struct scope *scope, const struct task_scan *tasks,
			struct note_buffer *start_notes)
{
	LOCKED(scope);

	admit_cgroup(scope, start_notes);
	/* A parent's pid is nearly always the lower, so this takes two passes or so. */
	for (bool has_grown = scope->settings->pids.count; has_grown;) {
		has_grown = false;
		ARRAY_EACH(process, tasks->processes) {
			if (is_member(scope, process->pid) ||
			    !is_member(scope, process->parent_pid) || process->pid == getpid())
				continue;
			idmap_put(&scope->members, process->pid, 1);
			has_grown = true;
		}
	}
	ARRAY_EACH(process, tasks->processes) {
		pid_t pid = process->pid;

		if (scope->is_bridged) {
			if (is_member(scope, pid))
				bridge_member(scope, pid);
			continue;
		}
		if (is_member(scope, pid) || pid == getpid())
			note_buffer_pair(start_notes, NOTE_SCOPE, 0, pid,
					 pid == getpid()	     ? NOTE_ROLE_SELF
					 : pid == scope->command_pid ? NOTE_ROLE_COMMAND
								     : NOTE_ROLE_MEMBER);
		if (!process->is_kernel)
			note_arguments(scope, pid, start_notes);
	}
}

static void follow_cgroup(struct scope *scope)
{
	const struct scope_settings *settings = scope->settings;
	pid_t pid = settings->pids.count ? settings->pids.items[0]
		    : scope->command_pid ? scope->command_pid
					 : getpid();

	if (!scope_is_whole_machine(settings))
		throttle_watch_follow(&scope->throttle, scope->cgroup, pid, &scope->pending_notes);
}

static void handle_fork(struct scope *scope, const struct process_event *event)
{
	bool is_command =
		scope->settings->command && !scope->command_pid && event->parent_pid == getpid();

	if (is_command)
		scope->command_pid = event->pid;
	if (is_command || is_member(scope, event->parent_pid))
		idmap_put(&scope->members, event->pid, 1);
	else
		idmap_remove(&scope->members, event->pid);
}

/*
 * After forks and exits are lost, a member's pid may belong to a process outside the scope, whose
 * arguments must not be read. So the members are forgotten.
 */
static void handle_loss(struct scope *scope)
{
	if (scope->settings->command)
		idmap_cleanup(&scope->members);
	if (!scope->has_lost_events)
		note_buffer_warn(&scope->pending_notes,
				 "Processes came and went faster than the kernel could "
				 "tell, so some arguments and exit statuses are unknown.");
	scope->has_lost_events = true;
}

static void read_forks_and_exits(struct scope *scope)
{
	struct process_event event;

	while (connector_next(scope->connector.fork_exit_fd, &event)) {
		if (event.kind == PROCESS_EVENTS_LOST) {
			handle_loss(scope);
		} else if (event.kind == PROCESS_FORK && event.tid == event.pid) {
			handle_fork(scope, &event);
		} else if (event.kind == PROCESS_EXIT) {
			note_buffer_pair(&scope->pending_notes, NOTE_EXIT_STATUS, event.ts,
					 event.tid, event.status);
		}
	}
}

static bool read_execs(void *context, int socket)
{
	struct scope *scope = context;
	struct process_event event;
	bool is_in_time = true;
	LOCKED(scope);

	while (connector_next(socket, &event)) {
		read_forks_and_exits(scope);
		if (event.kind != PROCESS_EXEC)
			continue;
		is_in_time &= note_arguments(scope, event.pid, &scope->pending_notes);
		if (event.pid != scope->command_pid)
			continue;
		if (scope->settings->argv == ARGV_NONE)
			connector_keep_to_execs_of(&scope->connector, event.pid);

		/* taskset, cgexec and the like set limits and then exec the real command. */
		struct cpulist allowed = thread_affinity(event.pid);

		if (!scope->cgroup)
			note_affinity(scope, &allowed);
		follow_cgroup(scope);
	}
	return is_in_time;
}

/* Only the command and its descendants are reported. */
static bool read_bridged_execs(void *context, int fd UNUSED)
{
	struct scope *scope = context;
	LOCKED(scope);

	for (struct id_sample exec; pid_bridge_next_exec(&scope->bridge, &exec);)
		note_arguments_as(scope, exec.local_pid, exec.host_tid, &scope->pending_notes);
	return true;
}

void scope_read_connector(struct scope *scope)
{
	for (unsigned i = 0; i < scope->connector.exec_count; i++)
		read_execs(scope, scope->connector.exec_fds[i]);

	LOCKED(scope);

	read_forks_and_exits(scope);
	note_buffer_move(&scope->pending_notes, scope->notes);
}

void scope_sample(struct scope *scope)
{
	scope_read_connector(scope);

	LOCKED(scope);

	pid_bridge_note_members(&scope->bridge, &scope->pending_notes);
	admit_cgroup(scope, &scope->pending_notes);
	follow_cgroup(scope);
	throttle_watch_sample(&scope->throttle, &scope->pending_notes);
	note_buffer_move(&scope->pending_notes, scope->notes);
}

void scope_note_command(struct scope *scope, pid_t pid, int64_t ts)
{
	LOCKED(scope);

	if (!scope->has_global_pids)
		return;
	note_buffer_pair(scope->notes, NOTE_SCOPE, ts, pid, NOTE_ROLE_COMMAND);
	scope->command_pid = pid;
}

void scope_note_self(struct scope *scope, pid_t pid)
{
	if (pid > 0 && scope->has_global_pids && scope_is_whole_machine(scope->settings))
		note_buffer_pair(scope->notes, NOTE_SCOPE, clock_now_ns(), pid, NOTE_ROLE_SELF);
}

void scope_list_members(struct scope *scope, pid_list *out)
{
	AUTO(array) pid_list pids = { 0 };

	sysfile_list_ids(&pids, "/proc");

	LOCKED(scope);

	ARRAY_EACH(pid, pids)
		if (is_member(scope, *pid))
			*ARRAY_PUSH(*out) = *pid;
}

void scope_follow_admissions(struct scope *scope)
{
	LOCKED(scope);

	scope->follows_admissions = true;
}

void scope_take_admitted(struct scope *scope, pid_list *out)
{
	LOCKED(scope);

	ARRAY_EACH(pid, scope->admitted)
		*ARRAY_PUSH(*out) = *pid;
	scope->admitted.count = 0;
}
