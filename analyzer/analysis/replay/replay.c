/*
 * The CPUs are shared fairly: with A active threads on N CPUs, each advances at min(1, N / A). As
 * all advance alike, one clock of "work done" serves for all, and a heap says who is done next.
 *
 * The members of a cure may advance at another rate, so they form a group with a clock of its own.
 * Those that go first take their CPUs before the rest. Those whose work is split get the CPUs that
 * are left over as well: 1 such thread beside 3 others on 8 CPUs advances at 5.
 */
#include "analyzer/analysis/replay/replay.h"

#include <math.h>

#include "analyzer/analysis/replay/job_slots.h"
#include "analyzer/analysis/replay/requests.h"

#define PREFETCH_OPERATIONS 16
/* Sleeping and waking take up to this much CPU time, which goes with the wait. A request to the
 * disk takes more. */
#define MAX_WAIT_WORK_NS (50 * NS_PER_US)
/* A replay is held against its limit after each so many steps. */
#define LIMIT_STEPS 1024
/* Up to two counts are exact in this base. More wrap around, as in any hash of 64 bits. */
#define COUNTS_BASE 0x100000001b3ULL

static bool has_next(struct replay *replay, uint32_t utid)
{
	struct player *player = &replay->players[utid];
	size_t count;

	if (!unlikely(player->next == player->end))
		return true;
	player->next = spill_read(replay->graph->spill, &replay->graph->threads[utid].operations,
				  player->block++, &player->buffer, &count);
	player->end = count ? player->next + count : player->next;
	return count;
}

/* Whether it is a wait that a cure takes away, or the signal for one. */
static bool is_skipped(const struct replay *replay, const struct player *player,
		       const struct operation *operation)
{
	if (!replay->skips_waits ||
	    (operation->kind != OPERATION_SIGNAL && operation->kind != OPERATION_WAIT))
		return false;
	if (operation->kind == OPERATION_SIGNAL)
		player = &replay->players[operation->utid];
	return player->skipped_waits >> operation->detail & 1;
}

/* A sync waits several times in a row, and most of its CPU time lies beside that burst. */
static void take_wait_work(struct replay *replay, struct player *player, double work_ns)
{
	double taken_ns = MIN(player->wait_work_ns, work_ns);

	replay->wait_work_ns += taken_ns;
	player->wait_work_ns =
		MIN(player->wait_work_ns - taken_ns, (MAX_BURST_PIECES - 1) * MAX_WAIT_WORK_NS);
}

/*
 * Begins the work before the thread's next operation. A loss takes up a CPU as work does. A
 * wake-up's latency is lost only if the thread has slept in this replay too, and an idle CPU has to
 * wake.
 */
static void start_work(struct replay *replay, uint32_t utid, bool has_slept)
{
	struct player *player = &replay->players[utid];
	unsigned losses = replay->kept_losses & ~player->skipped_losses;
	double work_ns = 0, lost_ns = 0;
	int64_t latency_ns = 0;

	for (;; player->next++) {
		if (!has_next(replay, utid))
			return;
		work_ns += (double)player->next->work_ns;
		latency_ns += player->next->latency_ns;
		if (likely(player->next->kind <= OPERATION_WAIT && !replay->skips_waits))
			break;
		if ((player->next->kind == OPERATION_BUCKET && !player->groups) ||
		    player->next->kind == OPERATION_SAMPLE)
			continue;
		if (is_skipped(replay, player, player->next)) {
			if (player->next->kind == OPERATION_WAIT &&
			    player->next->detail == WAIT_LOCK)
				player->wait_work_ns += MAX_WAIT_WORK_NS;
			continue;
		}
		if (player->next->kind == OPERATION_WORK)
			work_ns += (double)player->next->ns;
		else if (player->next->kind != OPERATION_LOSS)
			break;
		else if (losses >> player->next->detail & 1)
			lost_ns += (double)player->next->ns;
	}
	/* Other work takes less from faster work, but a CPU wakes no sooner for it. */
	lost_ns *= player->scale;
	replay->lost_ns += lost_ns;
	if (has_slept && !replay->is_full && losses >> LOSS_LATENCY & 1)
		lost_ns += (double)latency_ns;
	__builtin_prefetch(player->next + PREFETCH_OPERATIONS);
	if (unlikely(player->wait_work_ns > 0))
		take_wait_work(replay, player, work_ns * player->scale);
	if (unlikely(player->request_ns)) {
		double saved_ns = MIN(player->request_ns, work_ns);

		player->request_ns -= saved_ns;
		replay->request_ns += saved_ns;
		work_ns -= saved_ns;
	}
	work_ns *= player->scale;
	replay->work_ns += work_ns;
	player->chain_work_ns += work_ns;
	heap_push(&player->group->working,
		  (struct due){ player->group->done_ns + work_ns + lost_ns, utid });
}

/* A daemon's work takes up a CPU too, but few cures of the waiter's split it. */
static void start_served(struct replay *replay, uint32_t utid, double work_ns)
{
	struct player *player = &replay->players[utid];
	const struct cure *cure = player->group->cure;
	struct group *group = cure && cure->splits_served ? player->group : replay->groups;

	player->is_served = true;
	replay->served_ns += work_ns;
	player->chain_work_ns += work_ns;
	heap_push(&group->working, (struct due){ group->done_ns + work_ns, utid });
}

static void release(struct replay *replay, uint32_t utid, const struct player *by)
{
	replay->players[utid].chain_work_ns = by->chain_work_ns;
	start_work(replay, utid, true);
}

static void start_child(struct replay *replay, uint32_t utid, uint32_t child)
{
	if (!child || replay->players[child].parent)
		return;
	if (replay->graph->threads[child].takes_slot && !replay->graph->threads[child].is_deferred)
		job_slots_take(replay, utid);
	replay->players[child].parent = utid;
	release(replay, child, &replay->players[utid]);
}

/* Yields whether the parent goes straight on. If so, it has started the job, if there is one. */
static bool start_in_slot(struct replay *replay, uint32_t utid, uint32_t job, uint32_t slots)
{
	if (job_slots_await(replay, utid, job, slots))
		return false;
	start_child(replay, utid, job);
	return true;
}

static void free_slot(struct replay *replay, const struct player *job)
{
	uint32_t taker = job_slots_free(replay, job->parent);

	if (!taker)
		return;
	release(replay, taker, job);
	start_child(replay, taker, replay->players[taker].next_job);
}

/* A job whose last input has ended is in line for that one's slot. Yields whether it waits. */
static bool asks_for_slot(struct replay *replay, uint32_t utid)
{
	struct player *player = &replay->players[utid];

	return has_next(replay, utid) && player->next->kind == OPERATION_OWN_SLOT &&
	       job_slots_await_own(replay, utid, player->next++->number);
}

static void end_player(struct replay *replay, uint32_t utid)
{
	struct player *player = &replay->players[utid];

	player->has_ended = true;
	free(MOVE(player->buffer));
	for (uint32_t at = player->first_joiner; at; at = replay->players[at].next_joiner)
		if (!asks_for_slot(replay, at))
			release(replay, at, player);
	if (replay->graph->threads[utid].takes_slot)
		free_slot(replay, player);
	if (player->is_awaited) {
		replay->awaited--;
		replay->last_chain_work_ns = player->chain_work_ns;
	}
}

/* Its sleep ends at once, though the heap keeps the old end; and it sleeps no more. */
static void stop_ticks(struct replay *replay, uint32_t utid, const struct player *by)
{
	struct player *ticker = &replay->players[utid];

	ticker->is_stopped = true;
	if (ticker->is_in_tick)
		release(replay, utid, by);
}

/* A periodic thread that is behind does not sleep. Yields whether it goes on at once. */
static bool await_timer(struct replay *replay, uint32_t utid, double recorded_ns)
{
	struct player *player = &replay->players[utid];
	int64_t period_ns = replay->graph->threads[utid].period_ns;

	player->tick_end_ns = period_ns && player->tick_end_ns > 0
				      ? player->tick_end_ns + (double)period_ns
				      : replay->now_ns + recorded_ns;
	player->is_in_tick = player->tick_end_ns >= replay->now_ns;
	if (player->is_in_tick)
		heap_push(&replay->delayed, (struct due){ player->tick_end_ns, utid });
	return !player->is_in_tick;
}

/* Yields whether the delay that is due is still in force. */
static bool end_delay(struct player *player, double due_ns)
{
	if (!player->is_in_tick || due_ns != player->tick_end_ns)
		return true;
	player->is_in_tick = false;
	return !player->is_stopped;
}

static bool ends_polls(const struct replay *replay, uint32_t utid)
{
	uint32_t ready_signal = replay->graph->threads[utid].ready_signal;

	return replay->players[utid].has_ended ||
	       (ready_signal && replay->players[utid].signals >= ready_signal);
}

/* Does the thread's next operation. Yields whether it goes straight on. */
static bool perform(struct replay *replay, uint32_t utid)
{
	struct player *player = &replay->players[utid], *other;

	if (unlikely(player->is_served)) {
		player->is_served = false;
		return true;
	}

	const struct operation *operation = player->next++;

	if (operation->kind == OPERATION_SIGNAL) {
		other = &replay->players[operation->utid];
		player->signals = operation->number;
		if (other->awaited == utid && other->awaited_number == operation->number) {
			other->awaited = 0;
			release(replay, operation->utid, player);
		} else if (unlikely(operation->detail == SIGNAL_STOPS_TICKS)) {
			stop_ticks(replay, operation->utid, player);
		}
		return true;
	}
	if (likely(operation->kind == OPERATION_WAIT)) {
		if (replay->players[operation->utid].signals >= operation->number ||
		    player->skipped_waits >> operation->detail & 1)
			return true;
		player->awaited = operation->utid;
		player->awaited_number = operation->number;
		return false;
	}
	switch (operation->kind) {
	case OPERATION_FORK:
		start_child(replay, utid, operation->utid);
		return true;
	case OPERATION_JOIN:
		other = &replay->players[operation->utid];
		if (other->has_ended || player->skipped_waits >> operation->detail & 1)
			return true;
		player->next_joiner = other->first_joiner;
		other->first_joiner = utid;
		return false;
	case OPERATION_POLL:
		if (ends_polls(replay, operation->utid) ||
		    player->skipped_waits >> operation->detail & 1 ||
		    player->skipped_delays >> WAKE_TIMER & 1)
			return true;
		heap_push(&replay->delayed,
			  (struct due){ replay->now_ns + (double)operation->number * NS_PER_US,
					utid });
		return false;
	case OPERATION_SLOT:
		if (operation->utid == replay->first_job)
			start_child(replay, utid, replay->early_job);
		return replay->players[operation->utid].parent ||
		       start_in_slot(replay, utid, operation->utid, operation->number);
	case OPERATION_VACANCY:
		/* A job that was started early has its slot already. */
		return replay->early_job || start_in_slot(replay, utid, 0, operation->number);
	case OPERATION_OWN_SLOT:
		return !job_slots_await_own(replay, utid, operation->number);
	case OPERATION_DELAY:
		if (player->skipped_delays >> operation->detail & 1) {
			player->wait_work_ns += operation->detail == WAKE_DISK ? MAX_REQUEST_NS
						: operation->detail < DELAY_GUESSED
							? MAX_WAIT_WORK_NS
							: 0;
			player->request_ns +=
				operation->detail == WAKE_DISK ? replay->graph->request_ns : 0;
			return true;
		}
		if (operation->detail == WAKE_TIMER)
			return player->is_stopped ||
			       await_timer(replay, utid, (double)operation->ns);
		heap_push(&replay->delayed,
			  (struct due){ replay->now_ns + (double)operation->ns, utid });
		return false;
	case OPERATION_SERVED:
		if (player->skipped_delays >> operation->detail & 1)
			return true;
		start_served(replay, utid, (double)operation->ns);
		return false;
	case OPERATION_BUCKET:
		player_choose_group(replay, player, operation->number);
		return true;
	default:
		end_player(replay, utid);
		return false;
	}
}

static double share(double cpus, size_t threads)
{
	return cpus >= (double)threads ? 1 : cpus / (double)threads;
}

static void set_rates(const struct replay *replay, struct rates *rates)
{
	const struct group *groups = replay->groups;
	size_t first = 0, rest = 0;

	for (size_t i = 0; i < GROUPS; i++)
		*(groups[i].cure && groups[i].cure->goes_first ? &first : &rest) +=
			groups[i].working.count;

	double left = MAX(replay->cpus - (double)first, 0), spare = MAX(left - (double)rest, 0);
	double idle = spare;

	/* Split work soon spends a quota that it did not reach before. */
	if (replay->graph->quota_cpus && replay->kept_losses >> LOSS_QUOTA & 1)
		spare = MIN(spare, MAX(replay->graph->quota_cpus - (double)(first + rest), 0));
	for (size_t i = 0; i < GROUPS; i++) {
		const struct cure *cure = groups[i].cure;
		double count = (double)groups[i].working.count;

		rates->rate[i] =
			cure && cure->goes_first ? share(replay->cpus, first) : share(left, rest);
		if (cure && count && cure->width > count) {
			double extra = MIN(spare, cure->width - count);

			rates->rate[i] += extra / count;
			spare -= extra;
			idle -= extra;
		}
		rates->slowness[i] = 1 / rates->rate[i];
	}
	rates->is_full = idle < 0.5;
}

static const struct rates *rates_now(struct replay *replay, size_t group_count)
{
	uint64_t counts = 0;

	for (size_t i = 0; i < group_count; i++)
		counts = counts * COUNTS_BASE + replay->groups[i].working.count;

	struct rates *rates =
		&replay->rates[counts * 0x9e3779b97f4a7c15ULL >> (64 - CACHED_RATES_BITS)];

	if (unlikely(rates->counts != counts)) {
		rates->counts = counts;
		replay->most_working = MAX(replay->most_working, replay->groups->working.count);
		set_rates(replay, rates);
	}
	return rates;
}

/*
 * With fewer slots than it had, a parent may hold back a child that the others are waiting for. And
 * in a damaged timeline a signal may never come. Either way the rest of the work must still count.
 */
static bool break_deadlock(struct replay *replay)
{
	for (int is_signal = 0; is_signal < 2; is_signal++) {
		for (uint32_t utid = 0; utid < replay->graph->utid_limit; utid++) {
			struct player *player = &replay->players[utid];
			uint32_t *awaited = is_signal			? &player->awaited
					    : player->own_slots_awaited ? &player->own_slots_awaited
									: &player->slots_awaited;

			if (*awaited) {
				if (awaited == &player->own_slots_awaited)
					job_slots_take(replay, player->parent);
				*awaited = 0;
				start_work(replay, utid, true);
				return true;
			}
		}
	}
	return false;
}

static void pass_time(struct replay *replay, const struct rates *rates, size_t group_count,
		      double dur)
{
	replay->now_ns += dur;
	replay->is_full = rates->is_full;
	for (size_t i = 0; i < group_count; i++)
		replay->groups[i].done_ns += dur * rates->rate[i];
}

/* Moves on to the next thing that happens, and does it. Yields false if there is none. */
static bool advance(struct replay *replay, size_t group_count)
{
	const struct rates *rates = rates_now(replay, group_count);
	struct group *groups = replay->groups, *soonest = groups;
	due_heap *delayed = &replay->delayed;
	double dur = INFINITY;

	for (size_t i = 0; i < group_count; i++) {
		if (!groups[i].working.count)
			continue;

		double needed_ns =
			(groups[i].working.items->when - groups[i].done_ns) * rates->slowness[i];

		/* With no work left and no CPU either, it is not a number. */
		needed_ns = needed_ns > 0 ? needed_ns : 0;
		if (!i || needed_ns < dur) {
			dur = needed_ns;
			soonest = &groups[i];
		}
	}
	if (unlikely(delayed->count && delayed->items->when - replay->now_ns <= dur)) {
		double due = delayed->items->when;
		uint32_t utid = heap_pop(delayed);

		pass_time(replay, rates, group_count, due - replay->now_ns);
		if (end_delay(&replay->players[utid], due))
			start_work(replay, utid, true);
		return true;
	}
	if (unlikely(!soonest->working.count))
		return break_deadlock(replay);
	pass_time(replay, rates, group_count, dur);
	/* That is so but for rounding, and the next step need not wait for the sum. */
	soonest->done_ns = soonest->working.items->when;

	uint32_t utid = heap_pop(&soonest->working);

	if (perform(replay, utid))
		start_work(replay, utid, false);
	return true;
}

static void play_out(struct replay *replay, const _Atomic double *limit_ns, size_t group_count)
{
	for (unsigned steps = 1; replay->awaited && advance(replay, group_count); steps++) {
		if (likely(steps % LIMIT_STEPS) || !limit_ns || *limit_ns <= 0)
			continue;

		/* At best, the rest of the work keeps every CPU busy. */
		double soonest_ns =
			replay->now_ns + MAX(replay->needed_ns - replay->work_ns - replay->lost_ns,
					     0) / replay->cpus;

		if (soonest_ns > *limit_ns) {
			replay->now_ns = soonest_ns;
			return;
		}
	}
}

FLATTEN struct outcome replay_play(const struct graph *graph, const struct scenario *scenario)
{
	AUTO(mem) struct player *players = mem_new(graph->utid_limit, sizeof(*players));
	struct replay replay = { graph, players, .group_count = 1 };

	players_cast(&replay, scenario);
	for (uint32_t utid = 0; utid < graph->utid_limit; utid++) {
		if (graph->threads[utid].is_root)
			start_work(&replay, utid, true);
	}
	/* With a constant, the compiler drops the loops over the groups. */
	if (replay.group_count == 1)
		play_out(&replay, scenario->limit_ns, 1);
	else if (replay.group_count == 2)
		play_out(&replay, scenario->limit_ns, 2);
	else
		play_out(&replay, scenario->limit_ns, replay.group_count);
	for (uint32_t utid = 0; utid < graph->utid_limit; utid++)
		free(players[utid].buffer);
	for (size_t i = 0; i < GROUPS; i++)
		free(replay.groups[i].working.items);
	free(replay.delayed.items);
	/* No cure gets more work done than the quota pays for; the first period is paid at once. */
	if (graph->quota_cpus && replay.kept_losses >> LOSS_QUOTA & 1)
		replay.now_ns = MAX(replay.now_ns,
				    replay.work_ns / graph->quota_cpus - graph->quota_period_ns);
	return (struct outcome){ replay.now_ns,	      replay.last_chain_work_ns,
				 replay.wait_work_ns, replay.most_working,
				 replay.served_ns,    replay.request_ns };
}
