/*
 * Inside a pid namespace, /proc has local ids and events have the host's. A perf event on a
 * tracepoint gives both for the task that hits it: the local ones in the sample's header, and the
 * host's in the tracepoint's own record.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct id_probe {
	int fd;
	struct perf_event_mmap_page *control; /* the ring follows this page */
};

struct id_sample {
	pid_t local_pid, host_tid;
};

/* Whether /proc is that of the caller's own pid namespace, and the kernel allows such events. */
bool id_probes_work(void);

/* The number of the tracepoint sched/NAME, or -1. */
int64_t id_probe_tracepoint(const char *name);
/* Samples one thread, on any CPU. False if it is gone, or the kernel refuses. */
bool id_probe_open_thread(struct id_probe *probe, int64_t tracepoint, pid_t tid);
/* Samples the caller's future descendants on one CPU. Each sample makes `fd` readable. */
bool id_probe_open_descendants(struct id_probe *probe, int64_t tracepoint, int cpu);
void id_probe_close(struct id_probe *probe);

/* False if no sample is waiting. */
bool id_probe_next(struct id_probe *probe, struct id_sample *out);
/* Whether its thread has ended. */
bool id_probe_has_ended(const struct id_probe *probe);
