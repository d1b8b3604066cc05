#include "analyzer/analysis/survey/polls.h"

void polls_offer_release(struct survey *survey, uint32_t utid, uint32_t polled_utid, int64_t ts,
			 bool waits_for_it)
{
	struct survey_thread *poller = &survey->walk->threads[utid];

	if (state_is_active(poller->state) &&
	    !sleep_run_is_retry(&poller->run, running_at(survey, utid, ts) - poller->run_at_wake)) {
		sleep_run_end(&poller->run, survey, utid);
		return;
	}
	if (poller->run.one_sleep_suffices && state_is_active(poller->state))
		return;
	sleep_run_offer_release(&poller->run, polled_utid, ts, peers_idle_at(survey, utid, ts));
	/* The poller is awake and the other waits for it, as at a mutex. Then one sleep is a poll.
	 */
	poller->run.one_sleep_suffices = waits_for_it && state_is_active(poller->state);
}

void polls_take_late_end(struct survey *survey, uint32_t utid, int64_t ts)
{
	uint32_t main_utid = utid;

	while (main_utid && !survey->threads[main_utid].is_main)
		main_utid = survey->threads[main_utid].creator;

	const struct thread_facts *leader = &survey->threads[main_utid];
	const struct sleep_run *run = &survey->walk->threads[leader->creator].run;

	/* Within the same sleep, the main thread's end stands for the process's. */
	if (run->pieces && run->polled_utid && leader->end_ts != STILL_ALIVE &&
	    survey->focus->threads[run->polled_utid].upid == survey->focus->threads[utid].upid &&
	    run->release_piece != run->pieces + run->is_asleep)
		polls_offer_release(survey, leader->creator, utid, ts, false);
}

/* A thread that has timed out, and is about to sleep again, is not. */
static bool is_at_work(const struct survey *survey, uint32_t utid, int64_t ts)
{
	const struct survey_thread *progress = &survey->walk->threads[utid];

	return state_is_active(progress->state) &&
	       !(progress->run.pieces &&
		 sleep_run_is_brief(&progress->run,
				    running_at(survey, utid, ts) - progress->run_at_wake));
}

/* The sleep that ends in this step may have been a wait for the like thread that worked through it.
 */
static void offer_lock_holder(struct survey *survey, const struct step *step)
{
	uint32_t utid = step->to.utid;
	struct survey_thread *threads = survey->walk->threads;
	const struct timed_lock *lock = &peers_of(survey, utid)->lock;
	uint32_t candidates[TIMED_LOCK_CANDIDATES], holder = 0;
	int64_t ts = step->to.ts;
	const struct sleep_run *run = &threads[utid].run;
	/* One that has just tried in vain is still waiting, however late its next timer comes. */
	bool is_still_waiting =
		lock->is_proved && run->is_for_lock && run->release_piece + 1 == run->pieces;

	if (!is_still_waiting &&
	    !timed_lock_explains(lock, step, threads[utid].timed.idle_since_ts))
		return;
	timed_lock_list_candidates(lock, candidates);
	for (size_t i = 0; !holder && i < LENGTH_OF(candidates); i++)
		if (candidates[i] != utid && is_at_work(survey, candidates[i], ts))
			holder = candidates[i];
	if (!holder && timed_lock_is_changing_hands(lock, step)) {
		holder = lock->last_holder;
		ts = lock->released_ts;
	}
	if (!holder)
		return;
	sleep_run_offer_release(&threads[utid].run, holder, ts,
				peers_idle_at(survey, utid, step->to.ts));
	threads[utid].run.one_sleep_suffices = threads[utid].run.is_for_lock = true;
}

/*
 * A process that finds a file locked may try again and again, as SQLite does. If a like process
 * worked all that time, and the first try after it has finished succeeds, that one held the lock.
 */
static void offer_finished_holder(struct survey *survey, uint32_t utid, int64_t sleep_ts,
				  const struct finisher *holder)
{
	struct sleep_run *run = &survey->walk->threads[utid].run;
	/* It may have had the lock from another, while all of its like waited. */
	bool has_held = holder->start_ts < run->start_ts ||
			(holder->was_last && holder->end_ts - holder->start_ts > run->longest_ns);

	/* One that polls for its own child waits for no lock. */
	if (!holder->utid || holder->end_ts <= sleep_ts || !has_held ||
	    survey->walk->threads[utid].live_processes ||
	    (survey->threads[run->polled_utid].creator == utid &&
	     survey->threads[run->polled_utid].end_ts > sleep_ts) ||
	    peers_were_idle(holder->idle_ns - run->peers_idle_ns, holder->end_ts - run->start_ts))
		return;
	sleep_run_offer_release(run, holder->utid, holder->end_ts, holder->idle_ns);
	run->is_for_holder = true;
}

void polls_take_timeout(struct survey *survey, const struct step *step)
{
	struct survey_thread *progress = &survey->walk->threads[step->to.utid];
	struct peers *peers = peers_of(survey, step->to.utid);

	offer_lock_holder(survey, step);
	if (survey->may_be_job && survey->threads[step->to.utid].is_main &&
	    !survey->walk->threads[peers->last_rested.utid].is_busy)
		offer_finished_holder(survey, step->to.utid, step->from.ts, &peers->last_rested);
	offer_finished_holder(survey, step->to.utid, step->from.ts, &peers->last_ended);
	peers->last_poller = step->to.utid;
	progress->timed.timeout_ns = step_duration(step);
	progress->timed.run_at_timeout = progress->run_at_wake;
}

void polls_take_process_end(struct survey *survey, uint32_t utid, int64_t ts)
{
	struct peers *peers = peers_of(survey, utid);
	struct survey_thread *poller = &survey->walk->threads[peers->last_poller];

	peers->last_ended = (struct finisher){ utid, survey->threads[utid].start_ts, ts,
					       peers_idle_at(survey, utid, ts), false };
	/* It let go of the lock before it exited, so the try that succeeds may have just begun. */
	if (!poller->run.pieces || !state_is_active(poller->state) ||
	    is_at_work(survey, peers->last_poller, ts))
		return;
	offer_finished_holder(survey, peers->last_poller, poller->timer_ts, &peers->last_ended);
	poller->run.one_sleep_suffices |= poller->run.polled_utid == utid && poller->run.pieces > 1;
}

void polls_take_first_request(struct survey *survey, const struct step *step)
{
	uint32_t server = step->to.utid, client = step->to.other;
	const struct survey_thread *woken = &survey->walk->threads[server];
	struct survey_thread *poller = &survey->walk->threads[client];
	int64_t ready_ts = woken->run.pieces ? woken->run.start_ts : step->from.ts;

	if (!survey->may_be_job || !survey->focus->threads[server].selected || woken->has_started ||
	    step->from.state != STATE_SLEEPING || poller->run.pieces < 2 ||
	    survey->focus->threads[server].upid == survey->focus->threads[client].upid ||
	    ready_ts <= poller->timer_ts || ready_ts > poller->timer_ts + poller->run.last_ns ||
	    running_at(survey, client, step->to.ts) - poller->run_at_wake > poller->run.last_ns)
		return;
	sleep_run_offer_release(&poller->run, server, ready_ts,
				peers_idle_at(survey, client, step->to.ts));
	poller->run.is_for_start = true;
}

int64_t polls_peers_timeout(const struct survey *survey, const struct step *step)
{
	const struct change *wait = &step->from;
	const struct sleep_run *run = &survey->walk->threads[wait->utid].run;
	int64_t idle_ns = peers_idle_at(survey, wait->utid, step->to.ts) - run->peers_idle_ns;

	if (peers_of(survey, wait->other) != peers_of(survey, wait->utid) ||
	    peers_were_idle(idle_ns, step->to.ts - run->start_ts))
		return NO_PEER;
	return survey->walk->threads[wait->other].timed.timeout_ns;
}
