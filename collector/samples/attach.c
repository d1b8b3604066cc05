#include "collector/samples/attach.h"

#include <sys/resource.h>

#include "collector/samples/rounds.h"

/* A thread may start another before it has events to pass on, so a process is listed again. */
#define MAX_PASSES 8
/* Left for the rest of the collector, and for the files on their way to the unwinder. */
#define SPARE_DESCRIPTORS 768
#define EVENTS_PER_CPU 3

/* Until its first switch, a thread may be asleep. */
static void add_thread(struct sampling *sampling, pid_t pid, pid_t tid)
{
	struct sampled_thread *thread = sampled_tasks_add(&sampling->tasks, pid, tid);

	thread->needs_stack = thread->is_blocked = true;
}

static bool has_descriptors(const struct perf_events *perf)
{
	struct rlimit limit;

	return getrlimit(RLIMIT_NOFILE, &limit) < 0 ||
	       perf->events.count + 2 * EVENTS_PER_CPU * perf->rings.count + SPARE_DESCRIPTORS <
		       limit.rlim_cur;
}

static int attach_thread(struct perf_events *perf, pid_t tid)
{
	gate_admit(&perf->gate, tid);
	if (perf->gate.words)
		return 0;
	return has_descriptors(perf) ? perf_events_attach(perf, tid) : -EMFILE;
}

struct attachment {
	struct idmap tried;
	int first_refusal;
	int64_t refused;
};

/* Yields whether it found a new thread. */
static bool attach_threads(struct sampling *sampling, pid_t pid, struct attachment *attachment)
{
	AUTO(array) pid_list tids = { 0 };
	bool has_found = false;

	sysfile_list_ids(&tids, "/proc/%d/task", pid);
	/* The rings tell which of those have inherited events. */
	rounds_run(sampling);
	ARRAY_EACH(tid, tids) {
		if (sampled_tasks_thread(&sampling->tasks, *tid) ||
		    idmap_get(&attachment->tried, *tid))
			continue;

		int rc = attach_thread(&sampling->perf, *tid);

		idmap_put(&attachment->tried, *tid, 1);
		has_found |= rc == 0;
		if (rc == 0) {
			add_thread(sampling, pid, *tid);
			code_files_introduce(&sampling->files,
					     sampled_tasks_process(&sampling->tasks, pid), *tid);
		} else if (rc != -ESRCH && !attachment->refused++) {
			attachment->first_refusal = rc;
		}
	}
	return has_found;
}

int attach_processes(struct sampling *sampling, const pid_list *pids, int64_t *refused)
{
	struct attachment attachment = { 0 };

	perf_events_sweep(&sampling->perf);
	ARRAY_EACH(pid, *pids)
		for (unsigned pass = 0; pass < MAX_PASSES && !sampling_ignores(sampling, *pid) &&
					attach_threads(sampling, *pid, &attachment);
		     pass++)
			;
	idmap_cleanup(&attachment.tried);
	*refused = attachment.refused;
	return attachment.first_refusal;
}

void attach_find_threads(struct sampling *sampling)
{
	const struct gate *gate = &sampling->perf.gate;
	AUTO(array) pid_list pids = { 0 }, tids = { 0 };

	sysfile_list_ids(&pids, "/proc");
	ARRAY_EACH(pid, pids) {
		tids.count = 0;
		if (!sampling_ignores(sampling, *pid) && (!gate->words || gate_word(gate, *pid)))
			sysfile_list_ids(&tids, "/proc/%d/task", *pid);
		ARRAY_EACH(tid, tids)
			if (!sampled_tasks_thread(&sampling->tasks, *tid))
				add_thread(sampling, *pid, *tid);
	}
}

void attach_gate(struct perf_events *perf)
{
	if (!perf->gate.words || (perf->sees_kernel && gate_watch_switches(&perf->gate) &&
				  perf_events_attach(perf, PERF_EACH_CPU) == 0))
		return;
	gate_cleanup(&perf->gate);
	perf->is_on_cpus = false;
}
