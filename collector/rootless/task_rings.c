#include "collector/rootless/task_rings.h"

#include <sys/resource.h>
#include <sys/syscall.h>

#include "collector/os/sysfile.h"
#include "common/base/clock.h"
#include "common/base/units.h"

/* A switch takes 48 bytes, so these hold 87,000 and 2,700 of them. */
#define MOST_DEFAULT_BYTES (4 << 20)
#define LEAST_DEFAULT_BYTES (128 << 10)
/* A ring takes up to this part of what may be locked. The rest is the sampler's. */
#define LOCKABLE_PARTS 3
/* The reader is woken when this part of a ring is full. */
#define WAKE_PARTS 8
/* The largest record, with the one that tells of a loss before it. */
#define MAX_RECORD_BYTES 96

static int open_event(int cpu, bool has_switches, size_t wake_bytes)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.size = sizeof(attr),
					.config = PERF_COUNT_SW_DUMMY,
					.sample_type = PERF_TRAILER_FIELDS,
					.sample_id_all = 1,
					.disabled = 1,
					.enable_on_exec = 1,
					.inherit = 1,
					.exclude_kernel = 1,
					.exclude_hv = 1,
					.context_switch = has_switches,
					.task = 1,
					.comm = 1,
					.comm_exec = 1,
					.use_clockid = 1,
					.clockid = CLOCK_MONOTONIC,
					.watermark = 1,
					.wakeup_watermark = wake_bytes };
	int fd = (int)syscall(SYS_perf_event_open, &attr, 0, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

int task_rings_probe(void)
{
	AUTO(fd) int fd = open_event(-1, true, 1);

	return MIN(fd, 0);
}

static int open_ring(struct perf_ring *ring, int cpu, bool has_switches, size_t size)
{
	AUTO(fd) int fd = open_event(cpu, has_switches, has_switches ? size / WAKE_PARTS : 1);

	if (fd < 0 || !perf_ring_map(ring, fd, cpu, size))
		return fd < 0 ? fd : -errno;
	fd_take(&fd);
	return 0;
}

static int open_rings(struct task_rings *rings, const struct cpulist *cpus, size_t size)
{
	for (int cpu = 0; cpu < MAX_CPUS; cpu++) {
		struct task_ring ring = { 0 };

		if (!cpulist_has(cpus, cpu))
			continue;

		int rc = open_ring(&ring.records, cpu, true, size);

		if (rc < 0)
			return rc;
		rc = open_ring(&ring.alerts, cpu, false, getpagesize());
		if (rc < 0) {
			perf_ring_cleanup(&ring.records);
			return rc;
		}
		*ARRAY_PUSH(rings->rings) = ring;
	}
	return 0;
}

/* Perf has an allowance for each CPU, and beyond that takes from RLIMIT_MEMLOCK. */
static int64_t default_bytes(unsigned cpus)
{
	AUTO(buffer) struct buffer text = { 0 };
	struct rlimit limit = { 0 };

	sysfile_read(&text, "/proc/sys/kernel/perf_event_mlock_kb");
	getrlimit(RLIMIT_MEMLOCK, &limit);

	int64_t lockable = strtoll(buffer_text(&text), NULL, 10) * 1024 +
			   (int64_t)(MIN(limit.rlim_cur, (rlim_t)INT32_MAX) / MAX(cpus, 1));

	return MAX(MIN(lockable / LOCKABLE_PARTS, MOST_DEFAULT_BYTES), LEAST_DEFAULT_BYTES);
}

int task_rings_open(struct task_rings *rings, int64_t bytes, struct error *err)
{
	struct cpulist cpus = sysfile_cpus("present");
	int64_t most = bytes ?: default_bytes(cpulist_count(&cpus)), size = getpagesize();

	while (size <= most / 2)
		size *= 2;

	int rc = open_rings(rings, &cpus, (size_t)size);

	if (rc == 0)
		return 0;
	if (rc != -EPERM && rc != -ENOMEM) {
		error_describe(err, false, "cannot open perf events: %s", strerror(-rc));
		return error_remedy(err, rc, "See \"percept doctor\".");
	}
	error_describe(err, false, "this user may not lock %s for each CPU's switches",
		       units_size(size).text);
	return error_remedy(err, rc, "Give a smaller --buffer-size, or raise \"ulimit -l\".");
}

void task_rings_cleanup(struct task_rings *rings)
{
	ARRAY_EACH(ring, rings->rings) {
		perf_ring_cleanup(&ring->records);
		perf_ring_cleanup(&ring->alerts);
	}
	free(rings->rings.items);
	free(rings->heap.items);
	*rings = (struct task_rings){ 0 };
}

void task_rings_list_fds(const struct task_rings *rings, pollfd_list *out)
{
	ARRAY_EACH(ring, rings->rings) {
		*ARRAY_PUSH(*out) = (struct pollfd){ ring->records.fd, POLLIN, 0 };
		*ARRAY_PUSH(*out) = (struct pollfd){ ring->alerts.fd, POLLIN, 0 };
	}
}

/* The room is given back only here, so a ring that has been full still is. */
static void release(struct task_ring *ring)
{
	uint64_t head = perf_ring_head(&ring->records);

	if (head - ring->records.control->data_tail + MAX_RECORD_BYTES > ring->records.size)
		ring->full_at = head;
	perf_ring_release(&ring->records);
}

/* False if the ring has no more for this round. A record of a loss has no time, and comes at once.
 */
static bool peek(struct task_ring *ring, int64_t round_ts)
{
	ring->next_end = ring->records.read_to;
	if (ring->next_end < ring->head) {
		ring->next =
			perf_ring_read(&ring->records, &ring->next_end, &ring->records.wrapped);
		if (ring->next.ts < round_ts)
			return true;
	}
	release(ring);
	return false;
}

static void sift_down(struct task_rings *rings, size_t at)
{
	struct task_ring **heap = rings->heap.items;

	for (size_t child; (child = 2 * at + 1) < rings->heap.count; at = child) {
		struct task_ring *moving = heap[at];

		child += child + 1 < rings->heap.count &&
			 heap[child + 1]->next.ts < heap[child]->next.ts;
		if (moving->next.ts <= heap[child]->next.ts)
			return;
		heap[at] = heap[child];
		heap[child] = moving;
	}
}

void task_rings_begin_round(struct task_rings *rings, int64_t ts)
{
	rings->round_ts = ts;
	rings->heap.count = 0;
	rings->has_given = false;
	ARRAY_EACH(ring, rings->rings) {
		ring->alerts.read_to = perf_ring_head(&ring->alerts);
		perf_ring_release(&ring->alerts);
		ring->head = perf_ring_head(&ring->records);
		if (peek(ring, ts))
			*ARRAY_PUSH(rings->heap) = ring;
	}
	for (size_t at = rings->heap.count / 2; at--;)
		sift_down(rings, at);
}

const struct task_ring *task_rings_next(struct task_rings *rings)
{
	struct task_ring **heap = rings->heap.items;

	if (rings->has_given) {
		heap[0]->records.read_to = heap[0]->next_end;
		if (!peek(heap[0], rings->round_ts))
			heap[0] = heap[--rings->heap.count];
		sift_down(rings, 0);
	}
	rings->has_given = rings->heap.count;
	return rings->has_given ? heap[0] : NULL;
}

bool task_ring_may_hide_loss(const struct task_ring *ring)
{
	return ring->full_at && ring->full_at == ring->records.read_to;
}
