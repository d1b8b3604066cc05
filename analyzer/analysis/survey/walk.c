/* The survey's walk over the timeline, which takes each thread's waits and wake-ups. */
#include "analyzer/analysis/survey/carriers.h"
#include "analyzer/analysis/survey/polls.h"

/* A thread that works for less than this part of its time is a helper, and no stage. */
#define HELPER_PARTS 100
/* One that was woken in vain works for less than this part of its next wait. */
#define VAIN_PARTS 10
/* A wait that lasts for this part of a thread's life so far ends its start-up. */
#define START_UP_PARTS 10
/* From telling its parent to its last switch, an exiting process works for at most this. */
#define MAX_LAST_WORK_NS NS_PER_MS
/* A process's exit may take longer, if it is large or the machine slow: this part of its CPU time.
 */
#define EXIT_PARTS 10
/* A hypervisor may take the CPU for this long in the midst of it. */
#define STOLEN_NS (10 * NS_PER_MS)

/* All that the walk has about one thread of the focus. */
struct member {
	struct thread_facts *thread;
	struct survey_thread *progress;
	struct peers *peers;
	struct idle_clock *process;
};

static void add_busy(struct idle_clock *clock, int by, int64_t ts)
{
	clock->idle_ns = idle_at(clock, ts);
	clock->since_ts = ts;
	clock->busy += by;
}

static void end_sleep_run(struct survey *survey, uint32_t utid)
{
	if (unlikely(survey->walk->threads[utid].run.pieces))
		sleep_run_end(&survey->walk->threads[utid].run, survey, utid);
}

static void offer_release(struct survey *survey, uint32_t utid, uint32_t polled_utid, int64_t ts,
			  bool waits_for_it)
{
	if (unlikely(survey->walk->threads[utid].run.pieces))
		polls_offer_release(survey, utid, polled_utid, ts, waits_for_it);
}

static void begin_wait(struct survey *survey, struct member member, const struct change *wait)
{
	struct thread_facts *thread = member.thread;
	struct survey_thread *progress = member.progress;
	struct sleep_run *run = &progress->run;

	progress->work_ns = thread->running_ns - progress->run_at_wake;
	progress->longest_work_ns = MAX(progress->longest_work_ns, progress->work_ns);
	progress->peers_idle_ns = idle_at(&member.peers->clock, wait->ts);
	progress->process_idle_ns = idle_at(member.process, wait->ts);
	progress->run.is_asleep = wait->source == WAKE_TIMER;
	survey->walk->wakers.threads[wait->utid].burst_size = 0;
	progress->waits++;
	thread->done_ts = 0;
	if (unlikely(wait->ts - progress->busy_ts >= MIN_HOLD_NS) && thread->is_main &&
	    !progress->is_busy && wait->source != WAKE_TIMER)
		member.peers->last_rested =
			(struct finisher){ wait->utid, progress->busy_ts, wait->ts,
					   progress->peers_idle_ns, !member.peers->clock.busy };
	if (unlikely(run->pieces) && !sleep_run_admit(run, wait, progress->work_ns))
		end_sleep_run(survey, wait->utid);
	/* A thread that merely goes back to sleep has done nothing that a sleeper could poll for.
	 */
	if (wait->other && wait->other != wait->utid &&
	    (!run->pieces || state_is_active(survey->walk->threads[wait->other].state)))
		offer_release(survey, wait->other, wait->utid, wait->ts, true);
}

/* Whether the wait was for work: a helper has next to none, and an errand needs none. */
static bool is_fed(const struct survey_thread *progress, int64_t work_ns, int64_t ts,
		   int64_t waited_ns)
{
	const struct errand *errand = &progress->collider.errand;

	return work_ns * HELPER_PARTS >= waited_ns &&
	       !(unlikely(errand->sleep_ns) && errand_includes_wait(errand, ts, waited_ns));
}

/* Takes a wait of a thread that may not have started up yet. Its children's work is its own. */
static void note_start_up(struct survey *survey, struct member member, const struct change *wait,
			  int64_t since_ts, int64_t waited_ns)
{
	struct thread_facts *thread = member.thread;
	int64_t age_ns = since_ts - thread->start_ts;

	if (wait->state != STATE_SLEEPING ||
	    (survey->threads[wait->other].is_main &&
	     thread_descends_from(survey->threads, wait->other, wait->utid))) {
		member.progress->starting_ns += waited_ns;
	} else if (2 * (thread->blocked_ns - waited_ns - member.progress->starting_ns) > age_ns) {
		member.progress->has_started = true;
	} else if (waited_ns * START_UP_PARTS >= age_ns ||
		   survey->threads[wait->other].start_ts > since_ts) {
		member.progress->has_started = true;
		thread->ready_ts = since_ts;
		thread->first_client = wait->other;
	}
}

static void end_wait(struct survey *survey, struct member member, const struct step *step)
{
	const struct change *wait = &step->from;
	struct thread_facts *thread = member.thread;
	struct survey_thread *progress = member.progress;
	struct sleep_run *run = &progress->run;
	int64_t ts = step->to.ts, waited_ns = step_duration(step);

	if (unlikely(wait->source == WAKE_TIMER || progress->ticks.longest_ns) && !thread->is_main)
		ticks_take_wait(&progress->ticks, survey, step);
	thread->blocked_ns += waited_ns;
	if (unlikely(waited_ns > thread->longest_wait_ns)) {
		thread->longest_wait_ts = wait->ts;
		thread->longest_wait_ns = waited_ns;
		thread->longest_waker = wait->other;
		thread->is_longest_wait_timed = wait->source == WAKE_TIMER;
	}
	if (wait->source == WAKE_TASK && !survey->focus->threads[wait->other].selected)
		survey->outsider_ns += waited_ns;
	survey->guessed_ns += unlikely(change_has_guessed_waker(wait)) ? waited_ns : 0;
	progress->work_squares += (double)progress->work_ns * (double)progress->work_ns;
	progress->run_at_wake = thread->running_ns;
	progress->run.is_asleep = false;
	if (wait->source == WAKE_TIMER && wait->state == STATE_SLEEPING) {
		progress->timer_ts = wait->ts;
		cadence_take_sleep(&progress->cadence, ts, waited_ns);
		carriers_take_sleep(&thread->naps, progress->waits, waited_ns);
		sleep_run_add_piece(run, step, progress->peers_idle_ns);
		polls_take_timeout(survey, step);
		if (survey->may_be_job)
			watchdog_take_sleep(&progress->watchdog, thread, step);
		return;
	}

	if (unlikely(progress->timed.timeout_ns) && wait->other)
		timed_locks_take_wake(survey, step);

	bool is_peer = survey->walk->threads[wait->other].peers_id == progress->peers_id;
	/* However long the last piece is: the reply to a call came no later for the sleeps. */
	bool is_call = unlikely(run->pieces) && progress->callee && wait->other &&
		       survey->focus->threads[wait->other].upid == progress->callee;
	bool is_last_piece =
		unlikely(run->pieces) &&
		(is_call ||
		 sleep_run_ends_with(run, step, &survey->walk->threads[wait->other].collider.errand,
				     polls_peers_timeout(survey, step)));

	progress->callee = 0;
	waited_ns = is_last_piece ? ts - run->start_ts : waited_ns;

	bool were_peers_idle = peers_were_idle(
		idle_at(&member.peers->clock, ts) -
			(is_last_piece ? run->peers_idle_ns : progress->peers_idle_ns),
		waited_ns);

	if (is_last_piece) {
		*ARRAY_PUSH(thread->long_waits) =
			(struct long_wait){ run->start_ts,
					    ts,
					    wait->other,
					    run->pieces,
					    were_peers_idle ? WAIT_PEERS_IDLE : 0,
					    wait->source,
					    .is_call = is_call,
					    .last_piece_ns = step_duration(step) };
		if (!were_peers_idle && is_peer)
			timed_lock_learn(&member.peers->lock, run->last_ns);
		*run = (struct sleep_run){ 0 };
	} else if (unlikely(wait->source > WAKE_TIMER) && !wait->other) {
		thread->prompt_waits.count++;
		thread->prompt_waits.total_ns += waited_ns;
	}
	end_sleep_run(survey, wait->utid);
	if (unlikely(progress->watchdog.longest_ns))
		watchdog_take_wait(&progress->watchdog, survey, step, &survey->walk->watched);
	thread->vain_wakes += is_peer && progress->work_ns * VAIN_PARTS < waited_ns;
	if (were_peers_idle && is_peer)
		wakes_mark_wait(thread, progress->waits - 1, WAIT_PEERS_IDLE);

	bool is_for_child = survey->threads[wait->other].is_main &&
			    survey->threads[wait->other].creator == wait->utid;
	int64_t work_ns = progress->work_ns + (is_for_child ? 0 : progress->delegated_ns);

	progress->delegated_ns = is_for_child && !thread->is_main ? waited_ns : 0;
	progress->has_word = survey->focus->threads[wait->other].upid ==
				     survey->focus->threads[wait->utid].upid ||
			     (progress->has_word && !is_for_child);
	if (wait->other) {
		thread->usual_waker =
			progress->asker == wait->other ? wait->other : thread->usual_waker;
		progress->asker = wait->other;
	}
	if (unlikely(!progress->has_started))
		note_start_up(survey, member, wait, ts - waited_ns, waited_ns);
	thread->last_waker = wait->other;
	thread->last_woken_ts = ts;
	thread->requests += wait->other || wait->source == WAKE_NETWORK;
	thread->outside_requests += wait->other ? !survey->focus->threads[wait->other].selected &&
							  !survey->threads[wait->other].is_kernel
						: wait->source == WAKE_NETWORK;
	if (!(step->to.flags & CHANGE_WOKEN) || wait->other == wait->utid ||
	    !survey->focus->threads[wait->other].selected)
		return;
	wakes_take(&survey->walk->wakers, survey, wait->other,
		   &(struct wake){
			   wait->utid, progress->waits - 1, waited_ns,
			   running_at(survey, wait->other, ts),
			   is_fed(progress, work_ns, ts, waited_ns) && !thread->keeps_house,
			   peers_were_idle(idle_at(member.process, ts) - progress->process_idle_ns,
					   step_duration(step)) },
		   ts);
}

/* Half of its CPU time at most: vfork() wakes the parent too, as the work begins. */
static int64_t longest_exit_ns(const struct thread_facts *thread)
{
	int64_t ns = MAX(thread->running_ns / EXIT_PARTS, MIN(thread->running_ns / 2, STOLEN_NS));

	return MAX(MAX_LAST_WORK_NS, thread->is_main ? ns : 0);
}

static void end_thread(struct survey *survey, uint32_t utid, int64_t ts)
{
	struct thread_facts *thread = &survey->threads[utid];

	end_sleep_run(survey, utid);
	ticks_end_thread(&survey->walk->threads[utid].ticks, thread);
	thread->creator_slept =
		thread->done_ts &&
		thread->running_ns - survey->walk->wakers.threads[utid].run_at_telling <=
			longest_exit_ns(thread);
	if (!thread->creator_slept) {
		thread->done_ts = ts;
		thread->creator_slept =
			survey->walk->threads[thread->creator].state == STATE_SLEEPING;
	}
	offer_release(survey, thread->creator, utid, ts, false);
	if (!thread->is_main)
		polls_take_late_end(survey, utid, ts);
	if (thread->is_main && thread->end_ts == ts)
		polls_take_process_end(survey, utid, ts);
}

static void set_busy(struct member member, bool is_busy, int64_t ts)
{
	if (member.progress->is_busy == is_busy)
		return;
	member.progress->is_busy = is_busy;
	member.progress->busy_ts = is_busy ? ts : member.progress->busy_ts;
	add_busy(&member.peers->clock, is_busy ? 1 : -1, ts);
	add_busy(member.process, is_busy ? 1 : -1, ts);
}

/* For the disk, or for a child, which it may poll for. */
static bool is_busy_wait(const struct survey *survey, const struct change *wait)
{
	const struct thread_facts *other = &survey->threads[wait->other];

	if (unlikely(wait->source == WAKE_TIMER) && survey->may_be_job &&
	    survey->threads[wait->utid].is_main && survey->walk->threads[wait->utid].live_processes)
		return true;
	return wait->state == STATE_BLOCKED ||
	       (other->creator == wait->utid && other->is_main && wait->state == STATE_SLEEPING);
}

static void take_focus_step(struct survey *survey, struct thread_facts *thread,
			    const struct step *step)
{
	const struct change *from = &step->from, *to = &step->to;
	const unsigned state = to->state;
	struct survey_thread *progress = &survey->walk->threads[to->utid];
	struct peers *peers = &survey->walk->peers[progress->peers_id];
	const struct member member = { thread, progress, peers, progress->process };

	progress->state = state;
	progress->running_ts = to->ts;
	if (from->state == STATE_RUNNING) {
		thread->running_ns += step_duration(step);
		if (likely(state != STATE_RUNNING))
			timed_lock_count_running(&peers->lock, to->utid, -1);
	} else if (state == STATE_RUNNING) {
		thread->resumed_ts = from->flags & CHANGE_WOKEN ? to->ts : thread->resumed_ts;
		timed_lock_count_running(&peers->lock, to->utid, 1);
	}
	if (state_is_blocked(from->state))
		end_wait(survey, member, step);
	if (state_is_active(state))
		set_busy(member, true, to->ts);
	else
		set_busy(member, is_busy_wait(survey, to), to->ts);
	if (unlikely(peers->lock.timeout_ns))
		timed_lock_take_step(&peers->lock, step, progress->run.pieces,
				     thread->running_ns - progress->run_at_wake,
				     &progress->timed.idle_since_ts);
	if (state_is_blocked(state))
		begin_wait(survey, member, to);
	else if (unlikely(state == STATE_NONE) && !(to->flags & CHANGE_CUT))
		end_thread(survey, to->utid, to->ts);
}

static void take_wake(struct survey *survey, const struct step *step)
{
	const struct change *wait = &step->from;
	struct survey_thread *own = &survey->walk->threads[wait->utid],
			     *waker = &survey->walk->threads[wait->other];

	if (survey->may_be_job &&
	    unlikely(!survey->focus->threads[wait->other].selected ||
		     own->collider.errand.sleep_ns || waker->collider.errand.sleep_ns))
		collisions_take_wait(&own->collider, survey, step, &waker->collider.errand);
}

static void take_step(struct survey *survey, const struct step *step)
{
	const struct change *from = &step->from, *to = &step->to;
	struct thread_facts *thread = &survey->threads[to->utid];
	int64_t wall_end_ts = survey->focus->wall_end_ts;

	if (unlikely(from->state == STATE_NONE)) {
		thread->start_ts = to->ts;
		thread->end_ts = STILL_ALIVE;
		thread->creator = to->flags & CHANGE_BIRTH && to->other < to->utid ? to->other : 0;
		thread->was_handed_out = survey->walk->threads[thread->creator].has_word;
		survey->walk->threads[thread->creator].has_word = false;
		survey->walk->threads[thread->creator].watchdog.longest_ns = 0;
		survey->walk->threads[thread->creator].live_processes += thread->is_main;
		thread->creator_timer_ts = survey->walk->threads[thread->creator].timer_ts;
	} else if (likely(to->ts < wall_end_ts)) {
		if (state_is_active(from->state))
			thread->last_active_ts = to->ts;
	} else if (from->ts < wall_end_ts) {
		thread->last = *from;
		if (state_is_active(from->state))
			thread->last_active_ts = wall_end_ts;
	}
	if (to->state == STATE_SLEEPING) {
		thread->last_sleep_ts = to->ts;
	} else if (unlikely(to->state == STATE_NONE)) {
		if (to->ts < wall_end_ts)
			thread->last = *to;
		if (!(to->flags & CHANGE_CUT)) {
			thread->end_ts = to->ts;
			thread->end_order = ++survey->walk->deaths;
			survey->walk->threads[thread->creator].live_processes -= thread->is_main;
		}
	}
	if (to->flags & CHANGE_WOKEN && to->other) {
		survey->threads[to->other].wakes++;
		survey->threads[to->other].wakes_focus |= survey->focus->threads[to->utid].selected;
		if (unlikely(survey->walk->threads[to->other].run.pieces))
			polls_take_first_request(survey, step);
		end_sleep_run(survey, to->other);
		if (likely(survey->focus->threads[to->utid].selected))
			survey->walk->threads[to->other].watchdog.longest_ns = 0;
		else if (!thread->is_kernel)
			survey->walk->threads[to->other].callee =
				survey->focus->threads[to->utid].upid;
	}
	if (survey->focus->threads[to->utid].selected)
		take_focus_step(survey, thread, step);
	if (state_is_blocked(from->state))
		take_wake(survey, step);
}

FLATTEN static void take_slice(void *state, const struct step *steps, size_t count)
{
	struct survey *survey = state;

	survey->steps += (int64_t)count;
	EACH_STEP(step, steps, count)
		if (step->to.utid && step->to.state != STATE_MOVED)
			take_step(survey, step);
}

static void prefetch(const void *state, uint32_t utid)
{
	const struct survey *survey = state;

	prefetch_bytes(&survey->threads[utid], offsetof(struct thread_facts, was_killed));
	PREFETCH(&survey->walk->threads[utid]);
	PREFETCH(&survey->walk->wakers.threads[utid]);
}

void survey_take_steps(void *state, const struct step *steps, size_t count)
{
	static const struct lookahead pass = { take_slice, prefetch, NULL };
	const struct survey *survey = state;

	lookahead_take(&pass, state, survey->focus->utid_limit, steps, count);
}
