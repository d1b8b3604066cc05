/*
 * The blame of a job: unused CPUs are charged to what the critical path is doing. On 4 CPUs:
 *
 *	path     cc a.c    the disk   ld
 *	running  4         1          1        a bystander runs during the disk's wait
 *	charge   nothing   3 io_bound 3 serial
 *
 * There is one exception. While the path runs, CPUs that other work or a quota keeps from queued
 * threads are charged to that, since those threads fall behind and will be the path later.
 */
#include "analyzer/analysis/blame/job_causes.h"

/* A thread has run out of work if one wait for more takes this part of its life. */
#define REST_PARTS 10
/* A wait is a hitch if it is shorter than this part of the round so far. */
#define HITCH_PARTS 100

/* All that the pass has about one thread. */
struct member {
	const struct thread_facts *facts;
	struct path_thread *thread;
	struct team *team;
};

void job_pass_begin(struct job_pass *job, struct blame_pass *pass)
{
	*job = (struct job_pass){
		pass, pass->survey, .spinners = spinners_begin(pass->survey),
		.threads = mem_new_apart(pass->focus->utid_limit, sizeof(*job->threads)),
		.teams = mem_new_apart(pass->survey->role_count + 1, sizeof(*job->teams))
	};
	daemon_work_begin(&job->daemons, pass->survey);
}

void job_pass_cleanup(struct job_pass *job)
{
	hops_cleanup(&job->hops);
	spinners_cleanup(&job->spinners);
	free(job->threads);
	free(job->teams);
	daemon_work_cleanup(&job->daemons);
}

static enum ledger_entry entry_of(struct cause cause)
{
	switch (cause.kind) {
	case KIND_PIPELINE:
		return cause.other ? LEDGER_TIMER : LEDGER_SERIAL;
	case KIND_IO:
		return LEDGER_DISK;
	case KIND_SLEEP:
		return LEDGER_TIMER;
	case KIND_EXTERNAL:
		return cause.other ? LEDGER_OUTSIDE_PROCESS : LEDGER_NETWORK;
	case KIND_DEVICE:
		return LEDGER_DEVICE;
	case KIND_UNKNOWN:
		return LEDGER_UNKNOWN;
	default:
		return LEDGER_SERIAL;
	}
}

static struct charge *charge(struct job_pass *job, struct cause cause, int64_t ts, int32_t cpus,
			     int64_t own_ns, struct cpu_shares shares)
{
	struct charge *charge = blame_pass_charge(job->pass, cause, ts);

	charge->core_ns += cpus * (ts - job->pass->now);
	charge->own_ns += own_ns;
	charge->used_ns += own_ns * (shares.used - MIN(job->spinners.running, shares.used));
	charge->outside_ns += own_ns * shares.outside;
	return charge;
}

/*
 * While the path runs, CPUs that spinning keeps from threads with work are charged to that, as
 * other work's are. Yields how many CPUs spin besides, and takes that part from *own_ns.
 */
static int32_t charge_spinning(struct job_pass *job, int64_t ts, int32_t unused, int64_t *own_ns,
			       struct cpu_shares shares)
{
	int32_t spinning = job->spinners.running;
	int32_t denied = MIN(spinning, job->pass->occupancy.queued - job->spinners.queued - unused);

	if (denied <= 0)
		return spinning;

	int64_t part_ns = *own_ns * denied / (unused + spinning);

	charge(job, (struct cause){ KIND_SPINNING, job->last_queued, 0 }, ts, 0, part_ns, shares);
	*own_ns -= part_ns;
	return spinning - denied;
}

/* Work counts by the CPUs that were unused beside it, and a wait by its time on the path. */
static void charge_code(struct job_pass *job, const struct charge *last, int32_t unused, int64_t ts)
{
	struct blame_pass *pass = job->pass;
	struct path_thread *thread = &job->threads[last->cause.utid];
	/* A child works under its parent's lock, and spinners and brokers leave no handoff. */
	bool may_lack_lock = last->cause.kind == KIND_LOCK && !last->cause.other &&
			     job->lock_waiters && !job->spinners.running;
	struct sample_charge charge = { unused, last - pass->blame->charges.items, last->cause.kind,
					may_lack_lock };

	job->last_charge = charge.charge;
	if (state_is_blocked(thread->stretch.state) && last->cause.kind != KIND_LOCK) {
		charge.weight = thread->wait_charge.weight + (double)(ts - pass->now);
		thread->wait_charge = charge;
	} else if (kind_is_running(last->cause.kind)) {
		code_pass_charge_work(&pass->code, job->hops.current.utid, pass->now, ts, charge);
	}
}

/* A wait for a lock counts if the path's thread ended it: other locks hold nothing up. */
static void charge_wait_code(struct job_pass *job, const struct step *step)
{
	struct path_thread *thread = &job->threads[step->to.utid];
	const struct thread_facts *facts = &job->survey->threads[step->to.utid];
	const struct blame *blame = job->pass->blame;

	if ((thread->waits_for_lock || facts->is_lock_helper) && blame->charges.count) {
		const struct cause *cause = &blame->charges.items[job->last_charge].cause;

		if (cause->kind == KIND_LOCK &&
		    cause->utid == (facts->is_lock_helper ? facts->lock_giver : thread->wait.other))
			thread->wait_charge =
				(struct sample_charge){ (double)step_duration(step),
							job->last_charge, KIND_LOCK, false };
	}
	code_pass_charge_wait(&job->pass->code, step, thread->wait_charge);
	thread->wait_charge.weight = 0;
}

/*
 * Takes the steps of a thread that waits for a lock. Whoever lets go of a lock wakes a waiter. So
 * the waker has held it for as long as this one slept, and no other was on its way to take it.
 */
static void follow_handoff(struct job_pass *job, struct team *team, const struct step *step)
{
	bool was_queued = state_is_queued(step->from.state);

	if (!was_queued && !team->handovers)
		code_pass_confirm_hold(&job->pass->code, job->threads[step->to.utid].wait.other,
				       MAX(step->from.ts, team->handed_ts));
	team->handovers += state_is_queued(step->to.state) - was_queued;
	team->handed_ts = step->to.ts;
}

/* Timeouts that were taken up again count as one. */
static void count_wait(struct job_pass *job, uint32_t utid, struct charge *charge)
{
	const struct change *stretch = &job->threads[utid].stretch;
	const struct long_wait *whole = survey_find_timeouts(job->survey, utid, stretch->ts);
	int64_t ts = whole ? whole->start_ts : stretch->ts;

	if (ts == job->counted_wait_ts)
		return;
	if (!job->first_wait_ts) {
		job->first_wait_ts = ts;
		job->first_wait_charge = charge - job->pass->blame->charges.items;
	}
	job->counted_wait_ts = ts;
	charge->waits++;
}

static void charge_shares(struct job_pass *job, struct cause cause, struct cpu_shares shares,
			  int64_t ts)
{
	struct blame_pass *pass = job->pass;
	int64_t dur = ts - pass->now, own_ns = dur;
	int32_t unused = shares.idle + shares.outside, denied = shares.starved + shares.throttled;

	pass->blame->ledger[entry_of(cause)] += dur * blame_pass_enter(pass, shares, ts);
	if (unlikely(denied) && kind_is_running(cause.kind)) {
		struct cause denier =
			shares.starved > shares.throttled
				? (struct cause){ KIND_STARVED, job->last_queued,
						  job_causes_find_outsider(job) }
				: (struct cause){ KIND_THROTTLED, pass->occupancy.last_held, 0 };
		int64_t part_ns = (int64_t)((double)dur * denied / unused);

		charge(job, denier, ts, denied, part_ns, shares);
		unused -= denied;
		own_ns -= part_ns;
	}

	int32_t spinning = unlikely(job->spinners.running) && kind_is_running(cause.kind)
				   ? charge_spinning(job, ts, unused, &own_ns, shares)
				   : 0;
	struct charge *last = charge(job, cause, ts, unused, own_ns, shares);
	const struct change *stretch = &job->threads[cause.utid].stretch;

	last->spin_ns += spinning * dur;
	if (pass->code.threads)
		charge_code(job, last, unused + spinning, ts);
	if (unlikely(stretch->state > STATE_PREEMPTED))
		count_wait(job, cause.utid, last);
	if (unlikely(job->hops.current.waiter) &&
	    job->daemons.states[job->hops.current.utid] == STATE_RUNNING)
		last->served_ns += dur;
	if (unlikely(cause.kind == KIND_UNKNOWN))
		job->unknown_ns += dur;
}

static void charge_until(struct job_pass *job, int64_t ts)
{
	struct cpu_shares shares = occupancy_shares(&job->pass->occupancy, job->pass->now, ts);
	struct cause cause;

	job_causes_of_path(job, &shares, ts, &cause);
	if (unlikely(job->hops.current.waiter))
		job->pass->blame->served_ns[job->pass->bucket] += daemon_work_count(
			&job->daemons, job->hops.current.utid, ts - job->pass->now);
	/* The same either way, but most of the work falls away where the compiler sees zeroes. */
	if (likely(shares.used + shares.idle == job->pass->occupancy.usable && !shares.throttled))
		charge_shares(job, cause,
			      (struct cpu_shares){ .used = shares.used, .idle = shares.idle }, ts);
	else
		charge_shares(job, cause, shares, ts);
}

void job_pass_time(struct job_pass *job, int64_t ts)
{
	struct blame_pass *pass = job->pass;

	while (pass->now < ts) {
		while (job->hops.next_ts <= pass->now)
			hops_advance(&job->hops);

		int64_t until = MIN(MIN(ts, job->hops.next_ts), pass->bucket_end_ts);

		charge_until(job, until);
		blame_pass_move_to(pass, until);
	}
}

static void count_together(struct team *team, int64_t ts)
{
	if (team->at_work > team->delegating + 1)
		team->together_ns += ts - team->counted_ts;
	team->counted_ts = ts;
}

/*
 * A thread is at work from when it is given some until it waits for more, or ends. That work is a
 * share of its team's only as far as another worked beside it: a subshell's is not.
 */
static void set_at_work(struct job_pass *job, struct member member, bool is_at_work, int64_t ts)
{
	struct path_thread *thread = member.thread;
	struct team *team = member.team;

	if (thread->is_at_work == is_at_work || unlikely(member.facts->is_minor))
		return;
	thread->is_at_work = is_at_work;
	count_together(team, ts);
	if (is_at_work) {
		uint32_t *peak = &job->pass->blame->team_peaks[member.facts->team];

		team->at_work++;
		*peak = MAX(*peak, team->at_work);
		thread->work_ns = thread->blocked_ns = 0;
		thread->together_ns = team->together_ns;
	} else {
		team->at_work--;
		team->done_ns += MIN(MIN(thread->work_ns, ts - team->round.start_ts),
				     team->together_ns - thread->together_ns);
	}
}

static void count_locker(struct job_pass *job, uint32_t utid)
{
	if (job->threads[utid].is_locker)
		return;
	job->pass->blame->team_lockers[job->survey->threads[utid].team]++;
	job->threads[utid].is_locker = true;
}

/* A process that it started, or that one of those did; or an unlike thread of its own. */
static bool is_helper_of(const struct thread_facts *threads, uint32_t helper, uint32_t utid)
{
	return threads[helper].is_main ? thread_descends_from(threads, helper, utid)
				       : threads[helper].creator == utid &&
						 threads[helper].team != threads[utid].team;
}

/* Whether the thread's longest wait says that it has run out of work. */
static bool is_rest(const struct survey *survey, const struct thread_facts *thread,
		    const struct thread_facts *helper)
{
	int64_t ns = thread->longest_wait_ns;

	/* A helper that did next to nothing only passed on word from elsewhere. */
	return ns * REST_PARTS >= survey_life_ns(survey, thread) &&
	       (!helper ||
		(!helper->is_main && !helper->first_child &&
		 (helper->running_ns + helper->prompt_waits.total_ns) * REST_PARTS < ns));
}

static void begin_wait(struct job_pass *job, struct member member, const struct change *stretch)
{
	const struct survey *survey = job->survey;
	uint32_t utid = stretch->utid;
	struct path_thread *thread = member.thread;
	struct wait wait = survey_next_wait(survey, &thread->cursor, stretch);
	const struct thread_facts *facts = member.facts, *other = &survey->threads[wait.other];
	struct team *team = member.team;

	thread->wait = wait;
	if (other->role == facts->role) {
		thread->waits_for_lock = survey_is_lock_wait(survey, utid, wait);
		thread->waits_for_like = other->handoffs >= REPEATED_WAKES &&
					 !(wait.marks & WAIT_BARRIER) && !other->is_carrier;
		team->like_waiters += thread->waits_for_like;
	}
	if (unlikely(other->is_lock_helper) && other->creator == utid)
		thread->waits_for_lock = true;
	/* It has not finished its share while it waits for a lock, a device or a helper. */
	if (thread->waits_for_lock) {
		team->lock_waiters++;
		job->lock_waiters++;
		count_locker(job, utid);
		count_locker(job, other->is_lock_helper ? other->lock_giver : wait.other);
		return;
	}
	if (!wait.other || survey_begins_collision(facts, stretch->ts))
		return;

	bool is_helped = wait.other > utid && is_helper_of(survey->threads, wait.other, utid);

	thread->is_resting = unlikely(stretch->ts == facts->longest_wait_ts) &&
			     is_rest(survey, facts, is_helped ? other : NULL);
	team->resting += thread->is_resting;
	if (!is_helped || thread->is_resting) {
		set_at_work(job, member, false, stretch->ts);
	} else if (other->team == facts->team && thread->is_at_work) {
		count_together(team, stretch->ts);
		thread->is_delegating = true;
		team->delegating++;
	}
}

/* A barrier begins a round. So does more work, unless the wait for it was only a hitch. */
static void end_wait(struct member member, const struct step *step)
{
	struct path_thread *thread = member.thread;
	struct team *team = member.team;
	struct round round = { step->to.ts, team->done_ns };

	thread->blocked_ns += step_duration(step);
	team->like_waiters -= thread->waits_for_like;
	thread->waits_for_like = false;
	if (unlikely(thread->is_delegating | thread->is_resting)) {
		count_together(team, step->to.ts);
		team->delegating -= thread->is_delegating;
		team->resting -= thread->is_resting;
		thread->is_delegating = thread->is_resting = false;
	}
	if (unlikely(member.facts->is_minor))
		return;
	if (thread->wait.marks & WAIT_BARRIER ||
	    (!thread->is_at_work &&
	     step_duration(step) * HITCH_PARTS >= step->from.ts - thread->round.start_ts))
		team->round = thread->round = round;
}

/* A lock is still being handed over while the thread that got it waits for a CPU. */
static void follow_lock_wait(struct job_pass *job, struct member member, const struct step *step)
{
	if (job->pass->code.threads)
		follow_handoff(job, member.team, step);
	if (state_is_queued(step->to.state))
		return;
	member.thread->waits_for_lock = false;
	member.team->lock_waiters--;
	job->lock_waiters--;
}

static void take_thread_step(struct job_pass *job, const struct step *step)
{
	const struct change *to = &step->to;
	const struct thread_facts *facts = &job->survey->threads[to->utid];
	struct path_thread *thread = &job->threads[to->utid];
	struct team *team = &job->teams[facts->team];
	const struct member member = { facts, thread, team };
	const unsigned state = to->state;

	if (step->from.state == STATE_RUNNING) {
		thread->work_ns += step_duration(step);
	} else if (state_is_blocked(step->from.state)) {
		if (job->pass->code.threads)
			charge_wait_code(job, step);
		end_wait(member, step);
	} else if (unlikely(step->from.state == STATE_NONE)) {
		team->ended = 0;
		thread->round = (struct round){ to->ts, team->done_ns };
		thread->next_child = facts->first_child;
		job->threads[facts->creator].next_child = facts->next_sibling;
	}
	if (thread->waits_for_lock)
		follow_lock_wait(job, member, step);
	thread->stretch = *to;
	if (state_is_active(state)) {
		job->last_queued = state == STATE_RUNNING ? job->last_queued : to->utid;
		set_at_work(job, member, true, to->ts);
	} else if (state_is_blocked(state)) {
		begin_wait(job, member, to);
	} else if (state == STATE_NONE) {
		team->ended++;
		set_at_work(job, member, false, to->ts);
	}
}

static void take_spin_edge(struct job_pass *job)
{
	const struct spin_edge *edge = spinners_take_edge(&job->spinners);
	struct team *team = &job->teams[job->survey->threads[edge->utid].team];
	int by = (edge->kind == SPIN_BEGINS) - (edge->kind == SPIN_ENDS);

	if (!edge->is_for_lock) {
		team->spinners += by;
		return;
	}
	team->lock_waiters += by;
	job->lock_waiters += by;
	count_locker(job, edge->utid);
}

static void take_spins(struct job_pass *job, const struct step *step, int64_t ts)
{
	while (spinners_have_edge(&job->spinners, ts)) {
		job_pass_time(job, job->spinners.next->ts);
		take_spin_edge(job);
	}
	job_pass_time(job, ts);
	spinners_take_step(&job->spinners, step);
}

FLATTEN static void take_slice(void *state, const struct step *steps, size_t count)
{
	struct job_pass *job = state;
	struct blame_pass *pass = job->pass;
	const int64_t wall_end_ts = pass->focus->wall_end_ts;

	EACH_STEP(step, steps, count) {
		int64_t ts = MIN(step->to.ts, wall_end_ts);

		if (unlikely(job->spinners.has_any))
			take_spins(job, step, ts);
		if (pass->now < ts)
			job_pass_time(job, ts);

		bool is_selected = occupancy_take(&pass->occupancy, step);

		if (step->to.state == STATE_MOVED)
			continue;
		if (is_selected)
			take_thread_step(job, step);
		else
			daemon_work_take_step(&job->daemons, step);
	}
}

static void prefetch(const void *state, uint32_t utid)
{
	const struct job_pass *job = state;

	survey_prefetch(job->survey, utid);
	PREFETCH(&job->threads[utid]);
}

void job_take_steps(void *state, const struct step *steps, size_t count)
{
	static const struct lookahead pass = { take_slice, prefetch, NULL };
	const struct job_pass *job = state;

	lookahead_take(&pass, state, job->pass->focus->utid_limit, steps, count);
}
