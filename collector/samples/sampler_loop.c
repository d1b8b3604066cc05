#include "collector/samples/sampler_loop.h"

#include "collector/os/threads.h"
#include "collector/os/wakeup_fd.h"
#include "collector/samples/attach.h"
#include "collector/samples/rounds.h"
#include "collector/samples/sleepers.h"
#include "common/base/clock.h"

/* While threads only run, or only sleep, there are no descriptors or files to look at. */
#define QUIET_ROUNDS 4
#define MAX_ROUND_NS (80 * NS_PER_MS)
#define PACE_NS (100 * NS_PER_MS)
/* The unwinder is also woken for this much; and it is asked for a record this often. */
#define BATCH_BYTES (1 << 20)
#define FLUSH_NS (500 * NS_PER_MS)
/* At the end, an unwinder that has taken nothing and said nothing for this long is given up. */
#define STALL_TIMEOUT_MS 20000

void sampler_loop_attach(struct sampler *sampler, const pid_list *pids, struct note_buffer *notes)
{
	int64_t refused = 0;
	int rc = pids->count ? attach_processes(&sampler->sampling, pids, &refused) : 0;

	if (rc == 0 || sampler->has_warned_of_refusal)
		return;
	sampler->has_warned_of_refusal = true;
	note_buffer_warn(notes,
			 "Perf events were refused for %s of the threads (%s), so their "
			 "functions, locks and files are unknown. %s",
			 units_count(refused).text, strerror(-rc), perf_events_remedy(rc));
}

static void attach_admitted(struct sampler *sampler)
{
	AUTO(array) pid_list pids;

	{
		LOCKED(sampler);

		pids = sampler->admitted;
		sampler->admitted = (pid_list){ 0 };
	}
	sampler_loop_attach(sampler, &pids, &sampler->notes);
}

static void renew_cpus(struct sampler *sampler)
{
	int rc = perf_events_renew(&sampler->sampling.perf);

	if (rc < 0)
		note_buffer_warn(&sampler->notes,
				 "After a CPU came online, perf events were refused (%s), so later "
				 "functions, locks and files are unknown. %s",
				 strerror(-rc), perf_events_remedy(rc));
	rounds_doubt_everything(&sampler->sampling);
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

	if (sampling->may_lack_threads && sampling->perf.gate.words)
		attach_find_threads(sampling);
	sampling->may_lack_threads = false;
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
		sampler->batch_ts =
			sampling->round_ts + rates_now(&sampling->perf.schedule)->batch_ns;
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

/* Rounds at a fixed period could keep in step with a loop, and miss each of its waits. */
static int64_t next_round_ts(const struct sampling *sampling, bool is_active)
{
	int64_t round_ns = rates_now(&sampling->perf.schedule)->round_ns;
	uint64_t chance = hash_bytes(&sampling->round_ts, sizeof(sampling->round_ts));

	if (!is_active)
		return sampling->round_ts + MIN(QUIET_ROUNDS * round_ns, MAX_ROUND_NS);
	return sampling->round_ts + round_ns / 2 + (int64_t)(chance % (uint64_t)round_ns);
}

static void sample_until_stopped(struct sampler *sampler)
{
	struct sampling *sampling = &sampler->sampling;

	*ARRAY_PUSH(sampler->polled) = (struct pollfd){ sampling->link.socket, POLLIN, 0 };
	*ARRAY_PUSH(sampler->polled) = (struct pollfd){ sampler->wakeup_fd, POLLIN, 0 };
	ARRAY_EACH(ring, sampling->perf.rings)
		*ARRAY_PUSH(sampler->polled) = (struct pollfd){ ring->fd, POLLIN, 0 };
	while (!sampler->wants_stop && !sampling->link.is_broken) {
		uint64_t flush_request = sampler->flushes_wanted;

		attach_admitted(sampler);
		if (atomic_exchange(&sampler->has_new_cpus, false) && sampling->perf.is_on_cpus)
			renew_cpus(sampler);
		if (atomic_exchange(&sampler->wants_segment, false)) {
			ask_for_record(sampler, true);
			sleepers_renew(sampling);
		}

		/* A command that is about to start will map its files. */
		bool is_active = rounds_run(sampling) || !sampler->batch_ts;

		is_active |= sleepers_sample(sampling);
		if (sampling->perf.gate.words &&
		    sampling->round_ts - sampling->perf.paced_ts >= PACE_NS)
			perf_events_pace(&sampling->perf, sampling->round_ts);
		send_if_due(sampler, flush_request);
		wait_for_round(sampler, next_round_ts(sampling, is_active));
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

void *sampler_loop_run(void *argument)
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
