#include "collector/samples/sampler.h"

#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "collector/os/threads.h"
#include "collector/os/wakeup_fd.h"
#include "collector/samples/attach.h"
#include "collector/samples/rounds.h"
#include "collector/samples/sleepers.h"
#include "collector/samples/unwinder/unwinder.h"
#include "common/base/clock.h"
#include "common/tracefile/facts.h"

/* Descriptors and files are best looked at soon. While threads only run, or only sleep, there are
 * none. */
#define ACTIVE_ROUND_NS (10 * NS_PER_MS)
#define QUIET_ROUND_NS (40 * NS_PER_MS)
/* The unwinder is woken this often, or for this much; and it is asked for a record this often. */
#define BATCH_NS (100 * NS_PER_MS)
#define BATCH_BYTES (1 << 20)
#define FLUSH_NS (500 * NS_PER_MS)
/* At the end, an unwinder that has taken nothing and said nothing for this long is given up. */
#define STALL_TIMEOUT_MS 20000
#define SNAPSHOT_TIMEOUT_NS (5 * NS_PER_S)
#define SOCKET_BYTES (2 << 20)
#define NOBODY 65534

struct sampler {
	const struct scope_settings *scope;
	pid_t unwinder;
	pthread_t thread;
	bool has_thread;
	int wakeup_fd;	/* wakes the thread */
	int flushed_fd; /* signalled by the thread as it answers sampler_flush() */

	pthread_mutex_t lock; /* guards `admitted` */
	pid_list admitted;
	atomic_bool wants_stop, wants_segment, has_ended;
	_Atomic uint64_t flushes_wanted, flushes_served;

	/* The rest is the thread's. */
	struct sampling sampling;
	struct note_buffer notes;
	ARRAY(struct pollfd) polled;
	int64_t batch_ts, flush_ts;
	bool is_sending, has_unflushed, has_warned_of_refusal;
	uint64_t flush_request, flush_number; /* of sampler_flush(), and the link's for it */
	int64_t noted_lost, noted_lost_records, lost_in_rings;
};

const char *sampler_remedy(int refusal)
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

static void warn_of_refusal(struct note_buffer *notes, int refusal)
{
	note_buffer_warn(notes,
			 "Perf events are refused here (%s), so functions, locks and files are "
			 "unknown. %s",
			 strerror(-refusal), sampler_remedy(refusal));
}

/* The user whom all the processes belong to, or else root. */
static struct invoker owner_of(const pid_list *pids)
{
	AUTO(buffer) struct buffer status = { 0 };
	struct invoker owner = { 0 };

	ARRAY_EACH(pid, *pids) {
		sysfile_read(&status, "/proc/%d/status", *pid);

		int64_t uid = sysfile_number(buffer_text(&status), "Uid:");

		if (uid <= 0 || (owner.uid && owner.uid != uid))
			return (struct invoker){ 0 };
		owner.uid = (uid_t)uid;
		owner.gid = (gid_t)sysfile_number(buffer_text(&status), "Gid:");
	}
	return owner;
}

/* The workload's user; or nobody, if that is root or there are several. */
static struct unwinder_user choose_user(const struct scope_settings *scope,
					const struct invoker *invoker)
{
	struct unwinder_user chosen = { .user = *invoker };

	if (geteuid())
		return chosen;
	if (!scope->command)
		chosen.user = owner_of(&scope->pids);
	if (!chosen.user.uid) {
		chosen.user = (struct invoker){ .uid = NOBODY, .gid = NOBODY };
		chosen.may_read_all = scope->command;
	}
	chosen.user.is_behind_sudo = true;
	return chosen;
}

struct sampler *sampler_new(const struct scope_settings *scope, const struct invoker *invoker,
			    struct note_buffer *notes)
{
	const struct unwinder_user user = choose_user(scope, invoker);
	int rc = perf_events_probe(), socket;

	if (!sysfile_pids_are_global()) {
		note_buffer_warn(notes,
				 "In a pid namespace, stacks cannot be matched with threads, so "
				 "functions, locks and files are unknown. Record from the host "
				 "(docker run --pid=host).");
		return NULL;
	}
	if (rc < 0) {
		warn_of_refusal(notes, rc);
		return NULL;
	}

	pid_t unwinder = unwinder_start(&user, &socket);

	if (unwinder < 0) {
		note_buffer_warn(notes,
				 "The unwinder could not be started (%s), so functions, locks and "
				 "files are unknown. Record again.",
				 strerror(-unwinder));
		return NULL;
	}

	struct sampler *sampler = mem_new(1, sizeof(*sampler));

	if (setsockopt(socket, SOL_SOCKET, SO_SNDBUFFORCE, &(int){ SOCKET_BYTES }, sizeof(int)) < 0)
		setsockopt(socket, SOL_SOCKET, SO_SNDBUF, &(int){ SOCKET_BYTES }, sizeof(int));
	sampler->scope = scope;
	sampler->unwinder = sampler->sampling.own_pids[1] = unwinder;
	sampler->sampling.own_pids[0] = getpid();
	sampler->sampling.link.socket = socket;
	sampler->sampling.files.link = &sampler->sampling.link;
	sampler->wakeup_fd = wakeup_fd_new();
	sampler->flushed_fd = wakeup_fd_new();
	sampler->notes.warn = notes->warn;
	lock_init(&sampler->lock);
	return sampler;
}

pid_t sampler_unwinder(const struct sampler *sampler)
{
	return sampler ? sampler->unwinder : 0;
}

static void attach_members(struct sampler *sampler, const pid_list *pids, struct note_buffer *notes)
{
	int64_t refused = 0;
	int rc = pids->count ? attach_processes(&sampler->sampling, pids, &refused) : 0;

	if (rc == 0 || sampler->has_warned_of_refusal)
		return;
	sampler->has_warned_of_refusal = true;
	note_buffer_warn(notes,
			 "Perf events were refused for %s of the threads (%s), so their "
			 "functions, locks and files are unknown. %s",
			 units_count(refused).text, strerror(-rc), sampler_remedy(rc));
}

static void attach_admitted(struct sampler *sampler)
{
	AUTO(array) pid_list pids;

	{
		LOCKED(sampler);

		pids = sampler->admitted;
		sampler->admitted = (pid_list){ 0 };
	}
	attach_members(sampler, &pids, &sampler->notes);
}

/* Before Linux 6.0, the count includes the lost records that were no samples. */
static void note_losses(struct sampler *sampler, bool is_last)
{
	struct sampling *sampling = &sampler->sampling;

	if (is_last || sampling->lost_records != sampler->noted_lost_records) {
		int64_t counted = perf_events_lost(&sampling->perf);

		sampler->lost_in_rings = counted < 0 ? sampling->lost_records : counted;
		sampler->noted_lost_records = sampling->lost_records;
	}

	int64_t lost = sampler->lost_in_rings + sampling->dropped_samples;

	if (lost > sampler->noted_lost)
		note_buffer_add(&sampler->notes,
				&(struct note){ .kind = NOTE_SAMPLES_LOST,
						.value_count = 1,
						.ts = sampling->round_ts,
						.values = { lost - sampler->noted_lost } });
	sampler->noted_lost = lost;
	journal_add_notes(sampling->link.journal, &sampler->notes);
}

static void ask_for_record(struct sampler *sampler, bool wants_fresh)
{
	struct sampling *sampling = &sampler->sampling;

	ARRAY_EACH(process, sampling->tasks.processes)
		code_files_find_jit_map(&sampling->files, process, sampler->wants_stop);
	unwinder_link_tell(&sampling->link,
			   (struct message){ .kind = MESSAGE_FLUSH, .wants_fresh = wants_fresh });
	sampler->flush_ts = sampling->round_ts + FLUSH_NS;
	sampler->has_unflushed = false;
	sampler->is_sending = true;
	note_losses(sampler, false);
}

static void send_if_due(struct sampler *sampler, uint64_t flush_request)
{
	struct sampling *sampling = &sampler->sampling;
	size_t backlog = unwinder_link_backlog(&sampling->link);

	if (backlog && sampling->round_ts >= sampler->batch_ts) {
		code_files_end_batch(&sampling->files);
		sampler->batch_ts = sampling->round_ts + BATCH_NS;
		sampler->is_sending = sampler->has_unflushed = true;
	}
	if (flush_request != sampler->flush_request) {
		ask_for_record(sampler, false);
		sampler->flush_request = flush_request;
		sampler->flush_number = sampling->link.flushes_asked;
	} else if (sampler->has_unflushed && sampling->round_ts >= sampler->flush_ts) {
		ask_for_record(sampler, false);
	}
	sampler->is_sending |= backlog >= BATCH_BYTES;
}

/* Talks to the unwinder until `until_ts`, until a ring fills, or until another thread calls. */
static void wait_for_round(struct sampler *sampler, int64_t until_ts)
{
	struct unwinder_link *link = &sampler->sampling.link;
	struct pollfd *socket = &sampler->polled.items[0], *wakeup = &sampler->polled.items[1];
	int ready;

	do {
		if (sampler->is_sending)
			unwinder_link_send(link);
		sampler->is_sending &= unwinder_link_backlog(link) > 0;
		socket->events = POLLIN | (sampler->is_sending ? POLLOUT : 0);
		ready = poll(sampler->polled.items, sampler->polled.count,
			     clock_ms_until(until_ts));
		if (socket->revents & ~POLLOUT)
			unwinder_link_receive(link);
		if (sampler->flushes_served != sampler->flush_request &&
		    link->flushes_done >= sampler->flush_number) {
			sampler->flushes_served = sampler->flush_request;
			wakeup_fd_signal(sampler->flushed_fd);
		}
	} while (ready == 1 && socket->revents && !link->is_broken && clock_now_ns() < until_ts);
	if (wakeup->revents)
		wakeup_fd_wait(sampler->wakeup_fd, 0);
}

static void sample_until_stopped(struct sampler *sampler)
{
	struct sampling *sampling = &sampler->sampling;

	*ARRAY_PUSH(sampler->polled) = (struct pollfd){ sampling->link.socket, POLLIN, 0 };
	*ARRAY_PUSH(sampler->polled) = (struct pollfd){ sampler->wakeup_fd, POLLIN, 0 };
	ARRAY_EACH(ring, sampling->perf.rings)
		*ARRAY_PUSH(sampler->polled) = (struct pollfd){ ring->fd, POLLIN, 0 };
	for (bool is_first = true; !sampler->wants_stop && !sampling->link.is_broken;
	     is_first = false) {
		uint64_t flush_request = sampler->flushes_wanted;

		attach_admitted(sampler);
		if (atomic_exchange(&sampler->wants_segment, false)) {
			ask_for_record(sampler, true);
			sleepers_renew(sampling);
		}

		bool is_active = rounds_run(sampling) || is_first;

		is_active |= sleepers_sample(sampling);
		send_if_due(sampler, flush_request);
		wait_for_round(sampler,
			       sampling->round_ts + (is_active ? ACTIVE_ROUND_NS : QUIET_ROUND_NS));
	}
}

/* False if the unwinder has died or stalled. */
static bool wait_for_last_record(struct unwinder_link *link)
{
	while (!link->is_broken && link->flushes_done < link->flushes_asked) {
		unwinder_link_send(link);

		struct pollfd socket = { link->socket,
					 POLLIN | (unwinder_link_backlog(link) ? POLLOUT : 0), 0 };

		if (poll(&socket, 1, STALL_TIMEOUT_MS) == 0)
			return false;
		unwinder_link_receive(link);
	}
	return link->flushes_done == link->flushes_asked;
}

static void *run(void *argument)
{
	struct sampler *sampler = argument;
	struct sampling *sampling = &sampler->sampling;

	thread_pin(pthread_self(), -1);
	sample_until_stopped(sampler);
	rounds_run(sampling);
	ask_for_record(sampler, false);
	note_losses(sampler, true);
	perf_events_cleanup(&sampling->perf);
	if (!wait_for_last_record(&sampling->link)) {
		sampling->dropped_samples += sampling->link.flushing_samples;
		note_buffer_warn(
			&sampler->notes,
			"The unwinder %s, so later functions, locks and files are unknown. "
			"If that happens again, record with --profile -code.",
			sampling->link.is_broken ? "ended early" : "stalled");
		note_losses(sampler, false);
	}
	sampler->has_ended = true;
	wakeup_fd_signal(sampler->flushed_fd);
	return NULL;
}

static int attach_scope(struct sampler *sampler, struct scope *scope, struct note_buffer *notes)
{
	AUTO(array) pid_list members = { 0 };

	if (sampler->scope->command)
		return perf_events_attach(&sampler->sampling.perf, PERF_NEXT_EXEC);
	if (scope_is_whole_machine(sampler->scope))
		return attach_whole_machine(&sampler->sampling);
	scope_follow_admissions(scope);
	scope_list_members(scope, &members);
	attach_members(sampler, &members, notes);
	/* A child that was forked before its parent had events has inherited none. */
	scope_read_connector(scope);
	members.count = 0;
	scope_list_members(scope, &members);
	attach_members(sampler, &members, notes);
	return 0;
}

void sampler_start(struct sampler *sampler, struct scope *scope, struct journal *journal,
		   struct note_buffer *notes)
{
	if (!sampler)
		return;

	struct perf_events *perf = &sampler->sampling.perf;
	int rc = perf_events_open(perf);

	sampler->sampling.link.journal = journal;
	if (rc == 0)
		rc = attach_scope(sampler, scope, notes);
	if (rc == 0)
		rc = thread_start(&sampler->thread, "percept-sample", run, sampler,
				  &(struct error){ 0 });
	if (rc < 0) {
		warn_of_refusal(notes, rc);
		perf_events_cleanup(perf);
		return;
	}
	sampler->has_thread = true;
	note_buffer_fact(notes, FACT_SAMPLE_HZ, "%d", SAMPLE_HZ);
	if (!perf->sees_kernel)
		note_buffer_warn(notes,
				 "This user may not sample in the kernel, so system time and short "
				 "waits have no functions. %s",
				 sampler_remedy(-EACCES));
}

void sampler_admit(struct sampler *sampler, struct scope *scope)
{
	if (!sampler || !sampler->has_thread)
		return;

	LOCKED(sampler);

	scope_take_admitted(scope, &sampler->admitted);
	if (sampler->has_ended)
		sampler->admitted.count = 0;
	if (sampler->admitted.count)
		wakeup_fd_signal(sampler->wakeup_fd);
}

void sampler_begin_segment(struct sampler *sampler)
{
	if (!sampler)
		return;
	sampler->wants_segment = true;
	wakeup_fd_signal(sampler->wakeup_fd);
}

void sampler_flush(struct sampler *sampler)
{
	if (!sampler || !sampler->has_thread)
		return;

	uint64_t request = ++sampler->flushes_wanted;
	int64_t until_ts = clock_now_ns() + SNAPSHOT_TIMEOUT_NS;

	wakeup_fd_signal(sampler->wakeup_fd);
	while (sampler->flushes_served != request && !sampler->has_ended &&
	       wakeup_fd_wait(sampler->flushed_fd, clock_ms_until(until_ts)))
		;
}

void sampler_free(struct sampler *sampler)
{
	if (!sampler)
		return;
	sampler->wants_stop = true;
	wakeup_fd_signal(sampler->wakeup_fd);
	if (sampler->has_thread)
		pthread_join(sampler->thread, NULL);
	kill(sampler->unwinder, SIGKILL);
	sampling_cleanup(&sampler->sampling);
	while (waitpid(sampler->unwinder, NULL, 0) < 0 && errno == EINTR)
		;
	note_buffer_cleanup(&sampler->notes);
	free(sampler->polled.items);
	free(sampler->admitted.items);
	pthread_mutex_destroy(&sampler->lock);
	fd_cleanup(&sampler->wakeup_fd);
	fd_cleanup(&sampler->flushed_fd);
	free(sampler);
}
