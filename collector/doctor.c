#include "collector/doctor.h"

#include <sys/utsname.h>

#include "collector/os/kernel_release.h"
#include "collector/os/threads.h"
#include "collector/rootless/task_rings.h"
#include "collector/samples/perf_events.h"
#include "collector/tasks/connector.h"
#include "collector/tasks/id_probe.h"
#include "collector/tasks/throttle_watch.h"
#include "collector/tracefs/instance.h"
#include "collector/tracefs/profile.h"
#include "collector/tracefs/tracing.h"
#include "collector/tracefs/watchdog.h"

#define TRIAL_BUFFER_BYTES 65536

struct doctor {
	void (*report)(void *context, const struct doctor_check *check);
	void *context;
	struct instance *instance;
	bool can_record, is_rootless;
};

static void add_check(struct doctor *doctor, struct doctor_check check)
{
	doctor->can_record &= check.works || !check.is_needed;
	doctor->report(doctor->context, &check);
}

/* An older kernel may have what is needed as backports, so the other checks decide. */
static void check_kernel(struct doctor *doctor)
{
	struct utsname system;

	uname(&system);

	bool is_supported =
		kernel_release_is_at_least(system.release, OLDEST_LINUX_MAJOR, OLDEST_LINUX_MINOR);
	AUTO(mem)
	char *detail = mem_printf("Linux %s; the oldest supported is %d.%d", system.release,
				  OLDEST_LINUX_MAJOR, OLDEST_LINUX_MINOR);

	add_check(doctor, (struct doctor_check){ "kernel", is_supported, false, detail,
						 OLDEST_LINUX_REMEDY });
}

static const char *access_fix(const struct error *err)
{
	if (!geteuid() || tracing_is_locked_down())
		return err->remedy;
	return "Run percept with sudo. Or let a group record, until the next boot: "
	       "sudo groupadd -f tracing; sudo usermod -aG tracing $USER; "
	       "cd /sys/kernel; sudo mkdir tracing/instances/" GROUP_INSTANCE "; "
	       "sudo chgrp -R tracing tracing; sudo chmod g+rx tracing{,/instances}; "
	       "sudo chmod -R g+rwX tracing/instances/" GROUP_INSTANCE "; then log in again.";
}

static bool check_events(struct doctor *doctor, unsigned profile, struct buffer *missing)
{
	AUTO(buffer) struct buffer format = { 0 };
	bool has_needed = true;

	for (const struct profile_event *event = profile_events; event->name; event++) {
		if (!(event->profiles & profile) ||
		    (instance_read_format(doctor->instance, event->system, event->name, &format) &&
		     instance_set_event(doctor->instance, event->system, event->name, "enable",
					"0")))
			continue;
		buffer_printf(missing, "%s%s", missing->size ? ", " : "cannot record ",
			      event->name);
		has_needed &= event->unknown_without != NULL;
	}
	return has_needed;
}

static void check_profiles(struct doctor *doctor)
{
	static const struct {
		unsigned profile;
		const char *name, *gives, *option;
	} profiles[] = {
		{ PROFILE_PROCS, "procs", "switches, wake-ups, births and exits", "EVENT_TRACING" },
		{ PROFILE_IO, "io", "timer, disk and network waits", "BLOCK" },
		{ PROFILE_BLOCK, "block", "block requests", "BLOCK" },
		{ PROFILE_SCHEDULER, "scheduler", "CPU idle states", "CPU_IDLE" },
	};

	for (size_t i = 0; i < LENGTH_OF(profiles); i++) {
		AUTO(buffer) struct buffer missing = { 0 };
		AUTO(mem)
		char *fix = mem_printf("%sse a kernel built with CONFIG_%s.",
				       geteuid() ? "Run percept with sudo, or u" : "U",
				       profiles[i].option);
		bool has_needed = check_events(doctor, profiles[i].profile, &missing);

		add_check(doctor, (struct doctor_check){
					  profiles[i].name, !missing.size, !has_needed,
					  missing.size ? missing.data : profiles[i].gives, fix });
	}
}

static void check_stacks(struct doctor *doctor)
{
	AUTO(buffer) struct buffer text = { 0 };
	bool has_trigger = instance_takes_stacks(doctor->instance) &&
			   instance_set_event(doctor->instance, "sched", "sched_switch", "trigger",
					      "stacktrace:1");
	bool has_addresses = false;

	/* The first symbols may truly be at 0, so look at the last. */
	if (sysfile_read(&text, "/proc/kallsyms") && text.size > 1) {
		const char *last = memrchr(text.data, '\n', text.size - 1);

		has_addresses = strtoull(last ? last + 1 : text.data, NULL, 16) != 0;
	}
	add_check(doctor, (struct doctor_check){
				  "stacks", has_trigger && has_addresses, false,
				  "where in the kernel threads block",
				  has_trigger ? "Run percept with sudo: kernel addresses are "
						"hidden from this user."
					      : "Use Linux 5.17 or later, or an updated 5.10 or "
						"5.15, built with CONFIG_STACKTRACE." });
}

static void check_functions(struct doctor *doctor)
{
	AUTO(mem) char *path = mem_printf("%s/uprobe_events", tracing_folder());
	bool exists = access(path, F_OK) == 0, is_global = sysfile_pids_are_global();

	add_check(doctor,
		  (struct doctor_check){ "functions", is_global && access(path, W_OK) == 0, false,
					 "--func, through uprobes",
					 !exists ? "Use a kernel built with CONFIG_UPROBE_EVENTS."
					 : !is_global ? "Record from the host's pid namespace."
						      : "Run percept with sudo." });
}

static void check_code(struct doctor *doctor)
{
	int access = perf_events_probe();
	bool is_global = sysfile_pids_are_global();

	add_check(doctor, (struct doctor_check){
				  "code", access == 1 && is_global, false,
				  access == 0 ? "functions in system time and short waits; user "
						"time and long waits have them"
					      : "functions, locks and files, through perf events",
				  is_global ? perf_events_remedy(access < 0 ? access : -EACCES)
					    : "Record from the host's pid namespace (docker "
					      "run --pid=host)." });
	if (access == 1 && is_global && !doctor->is_rootless)
		add_check(doctor, (struct doctor_check){
					  "code_gate", gate_probe(), false,
					  "stacks at a low cost for each switch, through BPF",
					  "Record as root on Linux 5.18 or later, with no "
					  "nohz_full CPU, and in a container allow bpf()." });
}

static void check_processes(struct doctor *doctor)
{
	AUTO(connector) struct connector connector;
	bool is_global = sysfile_pids_are_global(),
	     has_connector = connector_open(&connector, false);

	add_check(doctor,
		  (struct doctor_check){
			  "pids", is_global, false, "cgroups, and tasks that never run",
			  "Record from the host's pid namespace (docker run --pid=host)." });
	add_check(doctor,
		  (struct doctor_check){
			  "arguments", is_global ? has_connector : id_probes_work(), false,
			  doctor->is_rootless ? "the exit statuses of a command's descendants"
			  : is_global	      ? "command lines, through the proc connector"
				      : "command lines, --pid and --cgroup, through perf events",
			  "Record as root in the host's pid and network namespaces (docker run "
			  "--pid=host --network=host), on a kernel with CONFIG_PROC_EVENTS." });
}

static void *try_priority(void *result)
{
	*(enum priority *)result = thread_raise_priority();
	return NULL;
}

static void check_priority(struct doctor *doctor)
{
	static const char *const details[] = {
		[PRIORITY_NORMAL] = "normal: events may be lost under heavy load",
		[PRIORITY_NICE] = "nice -20: real-time priority is refused",
		[PRIORITY_REAL_TIME] = "real-time, so that load cannot starve the collector",
	};
	enum priority priority = PRIORITY_NORMAL;
	pthread_t thread;

	if (thread_start(&thread, "percept-trial", try_priority, &priority, &(struct error){ 0 }) ==
	    0)
		pthread_join(thread, NULL);
	add_check(doctor, (struct doctor_check){
				  "priority", priority != PRIORITY_NORMAL, false, details[priority],
				  "Run percept with sudo, or allow this user \"rtprio 1\" in "
				  "/etc/security/limits.conf." });
}

static void check_cgroups(struct doctor *doctor)
{
	AUTO(throttle_watch) struct throttle_watch watch = { 0 };
	AUTO(note_buffer) struct note_buffer unused = { 0 };

	throttle_watch_follow(&watch, NULL, getpid(), &unused);
	add_check(doctor,
		  (struct doctor_check){
			  "throttling", watch.group != NULL, false,
			  watch.limited ? "CPU quotas; this shell is under one" : "CPU quotas",
			  "Mount the cgroup hierarchy: mount -t cgroup2 none /sys/fs/cgroup" });
}

static bool check_rootless(struct doctor *doctor)
{
	bool works = task_rings_probe() == 0;

	add_check(doctor, (struct doctor_check){
				  "rootless", works, false,
				  "\"percept run\" without tracefs: the command's own threads, but "
				  "no wakers, findings or other processes",
				  geteuid() ? "Set the sysctl kernel.perf_event_paranoid to 2 or "
					      "less, and in a container allow perf_event_open."
					    : perf_events_remedy(-EPERM) });
	return works;
}

enum doctor_reach doctor_examine(void (*report)(void *context, const struct doctor_check *check),
				 void *context)
{
	struct doctor doctor = { .report = report, .context = context, .can_record = true };
	AUTO(mem) char *name = tracing_new_name();
	struct watchdog watchdog = { 0 };
	struct error err = { 0 };
	int rc = tracing_check_access(&err);
	bool is_closed = rc < 0;

	if (rc == 0) {
		tracing_remove_orphans();
		rc = watchdog_start(&watchdog, name, &err);
	}
	if (rc == 0)
		rc = instance_new(name, TRIAL_BUFFER_BYTES, 0, &doctor.instance, &err);
	add_check(&doctor,
		  (struct doctor_check){ "tracefs", rc == 0, true,
					 rc == 0 ? tracing_folder() : err.text, access_fix(&err) });
	if (rc == 0) {
		check_profiles(&doctor);
		check_stacks(&doctor);
		check_functions(&doctor);
	}
	instance_free(doctor.instance);
	watchdog_wait(&watchdog);
	doctor.is_rootless = is_closed && check_rootless(&doctor);
	check_code(&doctor);
	check_processes(&doctor);
	check_priority(&doctor);
	check_cgroups(&doctor);
	check_kernel(&doctor);
	if (doctor.can_record)
		return DOCTOR_MACHINE;
	return doctor.is_rootless ? DOCTOR_OWN_COMMANDS : DOCTOR_NOTHING;
}
