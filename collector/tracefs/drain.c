/*
 * A thread sleeps until one of its CPUs' buffers is a quarter full, or until drain_wake(). It then
 * reads one round: all of its CPUs, up to the present. No page is held in memory between rounds, so
 * when a round ends, every event from before its start is in the journal.
 */
#include "collector/tracefs/drain.h"

#include <poll.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/param.h>

#include "collector/os/sysfile.h"
#include "collector/os/wakeup_fd.h"
#include "common/base/clock.h"

#define BATCH_BYTES (256 << 10)
/* A page's header is a time and then a word with the length of its data, below two flags. */
#define PAGE_LENGTH_AT 8
#define PAGE_LENGTH_MASK 0x3fffffff
/* The most that a CPU writes, and the longest rest: see rest_if_woken_early(). */
#define PEAK_BYTES_PER_MS (24 << 10)
#define MAX_REST_MS 50

struct cpu_reader {
	atomic_bool is_wanted;
	int fd; /* -1 while it is closed */
	bool is_behind;
	unsigned short_pages; /* in a row */
	int64_t round_bytes;
};

struct drain_thread {
	struct drain *drain;
	struct movable_thread thread;
	unsigned first_cpu; /* it reads this CPU, and every drain->thread_count-th after it */
	int wakeup_fd;
	_Atomic int64_t reached_ts;
	struct tracefile_packer *packer;
	char *batch;
};

struct drain {
	const struct instance *instance;
	enum tracefile_instance kind;
	struct journal *journal;
	int wakeup_fd;
	atomic_bool is_stopping;
	unsigned cpu_count, thread_count, started;
	struct cpu_reader *readers;
	struct drain_thread *threads;
};

#define EACH_CPU(cpu, self) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */     \
	for (unsigned cpu = (self)->first_cpu; (cpu) < (self)->drain->cpu_count; \
	     (cpu) += (self)->drain->thread_count)

static void open_reader(struct drain *drain, unsigned cpu)
{
	struct cpu_reader *reader = &drain->readers[cpu];

	if (reader->fd < 0 && reader->is_wanted)
		reader->fd = instance_open_cpu(drain->instance, cpu);
}

/*
 * Reading on until nothing is left would chase a busy CPU a few events at a time. One short page
 * may be the rest of a page that was read in part; a second means that the writer is on it.
 */
static bool has_caught_up(struct cpu_reader *reader, const char *page, size_t page_size)
{
	unsigned long length;

	memcpy(&length, page + PAGE_LENGTH_AT, sizeof(length));
	reader->short_pages =
		(length & PAGE_LENGTH_MASK) < page_size / 2 ? reader->short_pages + 1 : 0;
	return reader->short_pages > 2;
}

static void read_batch(struct drain_thread *self, unsigned cpu)
{
	const struct drain *drain = self->drain;
	struct cpu_reader *reader = &drain->readers[cpu];
	size_t page_size = drain->instance->header.page_size, size = 0;
	struct piece piece = { .kind = PIECE_PAGES, .instance = drain->kind, .cpu = cpu };
	struct error err;

	while (reader->is_behind && size < BATCH_BYTES) {
		char *page = self->batch + size;
		ssize_t got = read(reader->fd, page, page_size);

		/* A CPU that has never been online has no buffer. */
		if (got < 0 && errno != EAGAIN)
			close(fd_take(&reader->fd));
		reader->is_behind =
			got > 0 && (drain->is_stopping || !has_caught_up(reader, page, page_size));
		size += got > 0 ? page_size : 0;
	}
	reader->round_bytes += (int64_t)size;
	/*
	 * Once a buffer's worth is read, all that was there at the round's start is accounted for.
	 */
	if (reader->round_bytes > drain->instance->buffer_bytes + BATCH_BYTES &&
	    !drain->is_stopping)
		reader->is_behind = false;
	if (!size)
		return;
	if (tracefile_pack(self->packer, (struct slice){ self->batch, size }, &piece.bytes, &err) <
	    0)
		journal_fail(drain->journal, &err);
	else
		journal_add(drain->journal, &piece);
}

/*
 * A real-time thread wakes on the CPU where it last ran. If that CPU is much busier than another,
 * the thread moves, so that it does not delay the tasks that it records.
 */
static void leave_busy_cpu(struct drain_thread *self)
{
	const struct cpu_reader *readers = self->drain->readers;
	unsigned here = sched_getcpu(), quietest = here;

	if (here >= self->drain->cpu_count || here % self->drain->thread_count != self->first_cpu)
		return;
	EACH_CPU(cpu, self)
	if (readers[cpu].fd >= 0 && readers[cpu].round_bytes < readers[quietest].round_bytes)
		quietest = cpu;
	if (readers[here].round_bytes < BATCH_BYTES + 4 * readers[quietest].round_bytes)
		return;
	thread_move(&self->thread, -1);
}

static void read_round(struct drain_thread *self)
{
	struct drain *drain = self->drain;
	int64_t began_ts = clock_now_ns();

	EACH_CPU(cpu, self)
	{
		struct cpu_reader *reader = &drain->readers[cpu];

		open_reader(drain, cpu);
		reader->is_behind = reader->fd >= 0;
		reader->short_pages = reader->round_bytes = 0;
	}
	for (bool is_behind = true; is_behind;) {
		is_behind = false;
		EACH_CPU(cpu, self)
		{
			read_batch(self, cpu);
			is_behind |= drain->readers[cpu].is_behind;
		}
	}
	self->reached_ts = began_ts;
	wakeup_fd_signal(drain->wakeup_fd);
}

/*
 * Before Linux 6.1 and its backports, poll ignores buffer_percent and returns at any event, so the
 * events of this thread's own sleep would wake it again. After a poll that found little, it rests
 * for as long as a buffer would take to fill to the mark.
 */
static void rest_if_woken_early(struct drain_thread *self)
{
	const struct instance *instance = self->drain->instance;
	int64_t most_bytes = 0, rest_ms = instance->wake_bytes / PEAK_BYTES_PER_MS;

	EACH_CPU(cpu, self)
	most_bytes = MAX(most_bytes, self->drain->readers[cpu].round_bytes);
	if (most_bytes < instance->wake_bytes / 2)
		poll(&(struct pollfd){ self->wakeup_fd, POLLIN, 0 }, 1,
		     (int)MIN(MAX(rest_ms, 1), MAX_REST_MS));
}

static void *run(void *argument)
{
	struct drain_thread *self = argument;
	struct drain *drain = self->drain;
	AUTO(mem) struct pollfd *fds = mem_new(drain->cpu_count + 1, sizeof(*fds));

	thread_raise_priority();
	thread_pin(pthread_self(), -1);
	for (bool was_asked = true;;) {
		bool is_last = drain->is_stopping;
		size_t count = 0;

		read_round(self);
		if (is_last)
			return NULL;
		leave_busy_cpu(self);
		if (!was_asked)
			rest_if_woken_early(self);
		fds[count++] = (struct pollfd){ .fd = self->wakeup_fd, .events = POLLIN };
		EACH_CPU(cpu, self)
		if (drain->readers[cpu].fd >= 0)
			fds[count++] = (struct pollfd){ drain->readers[cpu].fd, POLLIN, 0 };
		poll(fds, count, -1);
		was_asked = wakeup_fd_wait(self->wakeup_fd, 0);
	}
}

int drain_start(const struct instance *instance, enum tracefile_instance kind,
		struct journal *journal, int wakeup_fd, struct drain **out, struct error *err)
{
	AUTO(drain) struct drain *drain = mem_new(1, sizeof(*drain));
	struct cpulist online = sysfile_cpus("online");

	drain->instance = instance;
	drain->kind = kind;
	drain->journal = journal;
	drain->wakeup_fd = wakeup_fd;
	drain->cpu_count = instance->header.cpu_count;
	drain->thread_count = howmany(cpulist_count(&online), DRAIN_CPUS_PER_THREAD);
	drain->readers = mem_new(drain->cpu_count, sizeof(*drain->readers));
	for (unsigned cpu = 0; cpu < drain->cpu_count; cpu++)
		drain->readers[cpu].fd = -1;
	drain->threads = mem_new(drain->thread_count, sizeof(*drain->threads));
	drain_wake(drain, &online);
	for (unsigned cpu = 0; cpu < drain->cpu_count; cpu++) {
		open_reader(drain, cpu);
		if (cpulist_has(&online, cpu) && drain->readers[cpu].fd < 0)
			return error_errno(err, "cannot read the events of CPU %u", cpu);
	}
	while (drain->started < drain->thread_count) {
		struct drain_thread *self = &drain->threads[drain->started];

		self->drain = drain;
		self->first_cpu = drain->started;
		self->wakeup_fd = wakeup_fd_new();
		self->packer = tracefile_packer_new();
		self->batch = mem_new(1, BATCH_BYTES + instance->header.page_size);

		int rc = self->wakeup_fd < 0
				 ? error_errno(err, "cannot start a reader")
				 : thread_start(&self->thread.id, "percept-drain", run, self, err);

		if (rc < 0)
			return rc;
		drain->started++;
	}
	*out = MOVE(drain);
	return 0;
}

void drain_free(struct drain *drain)
{
	if (!drain)
		return;

	/* A CPU may have been online between two checks, so every possible CPU is read. */
	struct cpulist possible = sysfile_cpus("possible");

	drain_wake(drain, &possible);
	drain->is_stopping = true;
	drain_wake(drain, &possible);
	for (unsigned i = 0; i < drain->thread_count && drain->threads[i].drain; i++) {
		struct drain_thread *self = &drain->threads[i];

		if (i < drain->started)
			thread_join(&self->thread);
		fd_cleanup(&self->wakeup_fd);
		tracefile_packer_free(self->packer);
		free(self->batch);
	}
	for (unsigned cpu = 0; cpu < drain->cpu_count; cpu++)
		fd_cleanup(&drain->readers[cpu].fd);
	free(drain->readers);
	free(drain->threads);
	free(drain);
}

void drain_wake(struct drain *drain, const struct cpulist *online)
{
	for (unsigned cpu = 0; cpu < drain->cpu_count; cpu++)
		if (cpulist_has(online, cpu))
			drain->readers[cpu].is_wanted = true;
	for (unsigned i = 0; i < drain->started; i++)
		wakeup_fd_signal(drain->threads[i].wakeup_fd);
}

void drain_rescue_threads(struct drain *drain)
{
	for (unsigned i = 0; i < drain->started; i++)
		thread_rescue(&drain->threads[i].thread);
}

int64_t drain_reached_ts(const struct drain *drain)
{
	int64_t ts = INT64_MAX;

	for (unsigned i = 0; i < drain->started; i++) {
		int64_t reached_ts = drain->threads[i].reached_ts;

		ts = MIN(ts, reached_ts);
	}
	return ts;
}
