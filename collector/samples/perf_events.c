#include "collector/samples/perf_events.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "collector/os/sysfile.h"
#include "common/base/clock.h"

/* The kernel copies no more than the stack holds, but takes this much of the ring. */
#define RUNNING_STACK_BYTES (32 << 10)
/* An event loop such as libuv's has 12 KB of events on its stack. */
#define BLOCKED_STACK_BYTES (24 << 10)
/* For a thread that blocks more often, the kernel aims at this many stacks a second. */
#define BLOCKED_HZ 100
/*
 * The kernel thins a CPU's switches out, and offers the rest to the gate. It unwinds its own stack
 * for each, which takes 10 us from cold caches. It offers many until they have become frequent, so
 * that a brief burst is seen in full.
 */
#define MANY_OFFERS_HZ 16000
#define MAX_KERNEL_FRAMES 32

/* For each CPU. Rings are halved to fit in the total, and in what this user may lock. */
#define RING_BYTES (4 << 20)
#define LEAST_RING_BYTES (256 << 10)
#define ALL_RINGS_BYTES (256 << 20)

/* PERF_FORMAT_LOST, which older headers lack. */
#define FORMAT_LOST (1U << 4)

static struct perf_event_attr plain_event(void)
{
	return (struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
					 .size = sizeof(struct perf_event_attr),
					 .config = PERF_COUNT_SW_DUMMY,
					 .disabled = 1,
					 .exclude_kernel = 1,
					 .exclude_hv = 1,
					 .use_clockid = 1,
					 .clockid = CLOCK_MONOTONIC };
}

static int open_event(struct perf_event_attr attr, pid_t tid, int cpu)
{
	int fd = (int)syscall(SYS_perf_event_open, &attr, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

/*
 * For an event that counts nothing, and so may be a CPU's or our own. A CPU's is tried first: the
 * machine's first event of a thread waits for RCU, and adds to the cost of every switch.
 */
static int open_idle_event(struct perf_event_attr attr, int cpu)
{
	int fd = open_event(attr, -1, cpu < 0 ? sched_getcpu() : cpu);

	return fd < 0 ? open_event(attr, 0, cpu) : fd;
}

int perf_events_probe(void)
{
	struct perf_event_attr attr = plain_event();

	if (!perf_register_mask())
		return -ENOTSUP;
	attr.exclude_kernel = 0;

	AUTO(fd) int in_kernel = open_idle_event(attr, -1);
	AUTO(fd) int outside = in_kernel < 0 ? open_event(plain_event(), 0, -1) : -1;

	return in_kernel >= 0 ? 1 : MIN(outside, 0);
}

const char *perf_events_remedy(int refusal)
{
	if (refusal == -ENOTSUP)
		return "Stacks are taken on x86-64 and arm64 only.";
	if (refusal == -EMFILE)
		return "Raise the limit on open files: each thread takes three for each CPU.";
	if (refusal == -ENOSYS || refusal == -ENOENT || refusal == -EINVAL)
		return "Use a kernel built with CONFIG_PERF_EVENTS.";
	if (geteuid())
		return "Run percept with sudo, or set the sysctl kernel.perf_event_paranoid to 1.";
	return "In a container, allow perf_event_open: docker run --cap-add PERFMON.";
}

static void close_rings(struct perf_events *perf)
{
	ARRAY_EACH(ring, perf->rings)
		perf_ring_cleanup(ring);
	perf->rings.count = 0;
}

/* A ring belongs to an idle event of our own, as one of the workload's would end with its thread.
 */
static int open_rings(struct perf_events *perf, const struct cpulist *cpus, size_t size)
{
	struct perf_event_attr attr = plain_event();
	struct perf_ring ring;

	attr.watermark = 1;
	attr.wakeup_watermark = size / 4;
	for (int cpu = 0; cpu < MAX_CPUS; cpu++) {
		AUTO(fd) int fd = cpulist_has(cpus, cpu) ? open_idle_event(attr, cpu) : -ENODEV;

		if (fd == -ENODEV)
			continue;
		if (fd < 0 || !perf_ring_map(&ring, fd, cpu, size))
			return fd < 0 ? fd : -errno;
		fd_take(&fd);
		*ARRAY_PUSH(perf->rings) = ring;
	}
	return 0;
}

int perf_events_open(struct perf_events *perf)
{
	struct cpulist cpus = sysfile_cpus("present");
	struct perf_event_attr counting = plain_event();
	size_t size = RING_BYTES;
	int rc = perf_events_probe();

	if (rc < 0)
		return rc;
	counting.read_format = FORMAT_LOST;

	AUTO(fd) int trial = open_idle_event(counting, -1);

	perf->schedule.began_ts[0] = clock_now_ns();
	perf->sees_kernel = rc;
	perf->counts_lost = trial >= 0;
	while (size > LEAST_RING_BYTES && size * cpulist_count(&cpus) > ALL_RINGS_BYTES)
		size /= 2;
	for (rc = -ENOMEM; size >= LEAST_RING_BYTES && (rc == -EPERM || rc == -ENOMEM); size /= 2) {
		close_rings(perf);
		rc = open_rings(perf, &cpus, size);
	}
	return rc;
}

void perf_events_cleanup(struct perf_events *perf)
{
	ARRAY_EACH(event, perf->events)
		close(event->fd);
	close_rings(perf);
	gate_cleanup(&perf->gate);
	free(perf->rings.items);
	free(perf->events.items);
	idmap_cleanup(&perf->switch_events);
	*perf = (struct perf_events){ 0 };
}

int64_t perf_events_period_ns(const struct perf_events *perf, int64_t ts)
{
	return NS_PER_S / rates_at(&perf->schedule, ts)->clock_hz;
}

static struct perf_event_attr event_for(const struct perf_events *perf, enum event_role role,
					pid_t tid)
{
	struct perf_event_attr attr = plain_event();

	attr.inherit = tid != PERF_EACH_CPU;
	attr.enable_on_exec = tid == PERF_NEXT_EXEC;
	attr.read_format = perf->counts_lost ? FORMAT_LOST : 0;
	if (role == ROLE_CHANGES) {
		attr.sample_type = PERF_TRAILER_FIELDS;
		attr.sample_id_all = attr.task = 1;
		attr.context_switch = !perf->gate.words;
		attr.mmap = attr.mmap2 = attr.comm = attr.comm_exec = 1;
		return attr;
	}
	attr.sample_type = PERF_SAMPLE_FIELDS;
	attr.sample_regs_user = perf_register_mask();
	attr.exclude_kernel = attr.exclude_callchain_kernel = !perf->sees_kernel;
	attr.exclude_callchain_user = attr.exclude_idle = 1;
	attr.sample_max_stack = MAX_KERNEL_FRAMES;
	if (role == ROLE_CLOCK) {
		attr.config = PERF_COUNT_SW_CPU_CLOCK;
		attr.sample_period = perf_events_period_ns(perf, INT64_MAX);
		attr.sample_stack_user = RUNNING_STACK_BYTES;
	} else {
		attr.config = PERF_COUNT_SW_CONTEXT_SWITCHES;
		attr.freq = 1;
		attr.sample_freq =
			perf->gate.words ? rates_now(&perf->schedule)->offers_hz : BLOCKED_HZ;
		attr.sample_stack_user = BLOCKED_STACK_BYTES;
	}
	return attr;
}

static int add_event(struct perf_events *perf, enum event_role role, pid_t tid,
		     const struct perf_ring *ring)
{
	AUTO(fd) int fd = open_event(event_for(perf, role, tid), tid, ring->cpu);
	uint64_t id;

	/* This is a CPU that is offline. */
	if (fd == -ENODEV)
		return 0;
	if (fd < 0)
		return fd;
	if (perf->gate.words && role != ROLE_CHANGES &&
	    ioctl(fd, PERF_EVENT_IOC_SET_BPF,
		  role == ROLE_CLOCK ? perf->gate.for_clock : perf->gate.for_switches) < 0)
		return -errno;
	if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) < 0 ||
	    ioctl(fd, PERF_EVENT_IOC_ID, &id) < 0 ||
	    (tid != PERF_NEXT_EXEC && ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) < 0))
		return -errno;
	if (role == ROLE_SWITCHES)
		idmap_put(&perf->switch_events, id, 1);
	*ARRAY_PUSH(perf->events) =
		(struct perf_event){ fd_take(&fd), id, .cpu = ring->cpu, .role = role };
	return 0;
}

/* Yields the event's count of lost samples. */
static int64_t read_lost(const struct perf_event *event)
{
	uint64_t values[2] = { 0 }; /* the event's count, and then that */

	if (event->role != ROLE_CHANGES)
		(void)!read(event->fd, values, sizeof(values));
	return (int64_t)values[1];
}

static void close_event(struct perf_events *perf, const struct perf_event *event)
{
	perf->lost_by_closed_events += read_lost(event);
	/* A CPU's last samples may still be in its ring. */
	if (!perf->is_on_cpus)
		idmap_remove(&perf->switch_events, event->id);
	close(event->fd);
}

int perf_events_attach(struct perf_events *perf, pid_t tid)
{
	enum event_role last = perf->sees_kernel ? ROLE_SWITCHES : ROLE_CLOCK;
	size_t count = perf->events.count;
	int rc = 0;

	for (enum event_role role = ROLE_CHANGES; role <= last; role++)
		for (size_t i = 0; i < perf->rings.count && rc == 0; i++)
			rc = add_event(perf, role, tid, &perf->rings.items[i]);
	while (rc < 0 && perf->events.count > count)
		close_event(perf, &perf->events.items[--perf->events.count]);
	perf->is_on_cpus = tid == PERF_EACH_CPU;
	return rc;
}

int perf_events_renew(struct perf_events *perf)
{
	while (perf->events.count)
		close_event(perf, &perf->events.items[--perf->events.count]);
	return perf_events_attach(perf, PERF_EACH_CPU);
}

void perf_events_pace(struct perf_events *perf, int64_t ts)
{
	int64_t elapsed_ns = MAX(ts - perf->paced_ts, 1);
	bool slows = rates_advance(&perf->schedule, clock_now_ns(),
				   perf->clock_samples * NS_PER_S / elapsed_ns);
	int64_t few = rates_now(&perf->schedule)->offers_hz;

	perf->paced_ts = ts;
	perf->clock_samples = 0;
	ARRAY_EACH(event, perf->events) {
		if (event->role == ROLE_CLOCK && slows)
			ioctl(event->fd, PERF_EVENT_IOC_PERIOD,
			      &(uint64_t){ perf_events_period_ns(perf, INT64_MAX) });
		if (event->role != ROLE_SWITCHES)
			continue;

		int64_t offers = perf->gate.cpus[event->cpu].offers;
		int64_t hz = (offers - event->offers) * NS_PER_S / elapsed_ns;
		bool wants_many = hz < (event->offers_many ? 2 * few : few / 2);

		/* If kernel.perf_event_max_sample_rate forbids many, it stays at few. */
		if (wants_many != event->offers_many || slows)
			ioctl(event->fd, PERF_EVENT_IOC_PERIOD,
			      &(uint64_t){ wants_many ? MANY_OFFERS_HZ : few });
		event->offers_many = wants_many;
		event->offers = offers;
	}
}

void perf_events_sweep(struct perf_events *perf)
{
	size_t kept = 0;

	ARRAY_EACH(event, perf->events) {
		struct pollfd state = { event->fd, 0, 0 };

		if (poll(&state, 1, 0) > 0 && (state.revents & POLLHUP))
			close_event(perf, event);
		else
			perf->events.items[kept++] = *event;
	}
	perf->events.count = kept;
}

int64_t perf_events_lost(const struct perf_events *perf)
{
	int64_t lost = perf->lost_by_closed_events;

	if (!perf->counts_lost)
		return -1;
	ARRAY_EACH(event, perf->events)
		lost += read_lost(event);
	return lost;
}
