#include "collector/tasks/id_probe.h"

#include <linux/perf_event.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "collector/os/sysfile.h"
#include "collector/tracefs/tracing.h"

/* A thread's first sample is all that is needed, but execs may come faster than they are read. */
#define THREAD_PAGES 1
#define DESCENDANT_PAGES 8

/* The start of a sample, up to the field that every tracepoint has for the current task. */
struct sample_head {
	struct perf_event_header header;
	int32_t pid, tid;
	uint32_t raw_size;
	uint32_t common_type_and_flags;
	int32_t common_pid;
};

int64_t id_probe_tracepoint(const char *name)
{
	AUTO(buffer) struct buffer text = { 0 };

	return tracing_folder() &&
			       sysfile_read(&text, "%s/events/sched/%s/id", tracing_folder(), name)
		       ? strtoll(buffer_text(&text), NULL, 10)
		       : -1;
}

static int open_event(int64_t tracepoint, pid_t tid, int cpu, bool is_inherited)
{
	struct perf_event_attr attributes = {
		.type = PERF_TYPE_TRACEPOINT,
		.size = sizeof(attributes),
		.config = (uint64_t)tracepoint,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_RAW,
		.inherit = is_inherited,
		.wakeup_events = is_inherited,
	};

	return (int)syscall(SYS_perf_event_open, &attributes, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

bool id_probes_work(void)
{
	AUTO(buffer) struct buffer status = { 0 };
	AUTO(mem) char *only_pid = mem_printf("\nNSpid:\t%d\n", getpid());

	if (!sysfile_read(&status, "/proc/self/status") || !strstr(buffer_text(&status), only_pid))
		return false;

	AUTO(fd) int fd = open_event(id_probe_tracepoint("sched_switch"), 0, -1, false);

	return fd >= 0;
}

static bool map_ring(struct id_probe *probe, int fd, size_t pages)
{
	void *map = fd < 0 ? MAP_FAILED
			   : mmap(NULL, (pages + 1) * (size_t)getpagesize(), PROT_READ | PROT_WRITE,
				  MAP_SHARED, fd, 0);

	if (map == MAP_FAILED) {
		fd_cleanup(&fd);
		return false;
	}
	*probe = (struct id_probe){ fd, map };
	return true;
}

bool id_probe_open_thread(struct id_probe *probe, int64_t tracepoint, pid_t tid)
{
	return map_ring(probe, open_event(tracepoint, tid, -1, false), THREAD_PAGES);
}

bool id_probe_open_descendants(struct id_probe *probe, int64_t tracepoint, int cpu)
{
	return map_ring(probe, open_event(tracepoint, 0, cpu, true), DESCENDANT_PAGES);
}

void id_probe_close(struct id_probe *probe)
{
	munmap(probe->control, probe->control->data_offset + probe->control->data_size);
	close(probe->fd);
}

bool id_probe_next(struct id_probe *probe, struct id_sample *out)
{
	struct perf_event_mmap_page *control = probe->control;
	const char *ring = (const char *)control + control->data_offset;

	while (control->data_tail != __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE)) {
		struct sample_head sample;

		/* A record may wrap around the ring's end. */
		for (size_t i = 0; i < sizeof(sample); i++)
			((char *)&sample)[i] = ring[(control->data_tail + i) % control->data_size];
		__atomic_store_n(&control->data_tail, control->data_tail + sample.header.size,
				 __ATOMIC_RELEASE);
		if (sample.header.type == PERF_RECORD_SAMPLE) {
			*out = (struct id_sample){ sample.pid, sample.common_pid };
			return true;
		}
	}
	return false;
}

bool id_probe_has_ended(const struct id_probe *probe)
{
	struct pollfd event = { probe->fd, POLLIN, 0 };

	return poll(&event, 1, 0) > 0 && event.revents & POLLHUP;
}
