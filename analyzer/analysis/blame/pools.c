/*
 * The blame of a service. Idle CPUs are no fault there, and neither is a wait for work. Each pool's
 * time is split by what it would be blamed on, and holds.c judges it in each period.
 */
#include "analyzer/analysis/blame/delays.h"
#include "analyzer/analysis/blame/goroutines.h"
#include "analyzer/analysis/blame/pass.h"
#include "analyzer/analysis/blame/pool_list.h"
#include "analyzer/analysis/blame/pool_waits.h"
#include "analyzer/analysis/blame/pool_width.h"
#include "analyzer/analysis/blame/rhythm.h"
#include "analyzer/analysis/blame/stalls.h"
#include "analyzer/analysis/survey/spinners.h"

struct pool_thread {
	struct change stretch;
	int64_t since_ts, active_ns; /* the second within this period */
	int64_t woken_ts;
	struct wait_cursor cursor;
	uint8_t kind;
	struct sleep_verdict sleep;
	int64_t round_ns;   /* if a timer ended its last wait: that, and the work before it */
	bool is_after_disk; /* its last wait was for that */
	int64_t work_ns;    /* since its last wait */
};

struct pool_state {
	struct period period;
	size_t last_hold; /* from 1 */
};

struct last_run {
	uint32_t utid;
	int64_t end_ts;
};

struct service {
	struct blame_pass *pass;
	const struct survey *survey;
	struct pool_thread *threads;
	struct pool_state *pools;
	struct last_run *last_runs; /* by CPU */
	hold_list holds;
	struct rhythm *rhythm;
	struct pool_waits waits;
	struct goroutines *goroutines; /* or NULL */
	struct spinners spinners;
	int64_t used_ns, outside_ns; /* the ledger's, at the period's start */
	int32_t alive, disk_waits;
	int64_t lull_core_ns; /* idle since no thread of the scope has been active */
};

static void service_cleanup(struct service *service)
{
	free(service->threads);
	free(service->pools);
	free(service->last_runs);
	free(service->holds.items);
	rhythm_free(service->rhythm);
	pool_waits_cleanup(&service->waits);
	goroutines_free(service->goroutines);
	spinners_cleanup(&service->spinners);
}

/* Why a thread has been queued, by who holds its CPU or has just left it. */
static enum kind kind_of_queue(struct service *service, uint32_t utid, uint32_t *holder)
{
	struct blame_pass *pass = service->pass;
	const struct pool_thread *thread = &service->threads[utid];
	const struct change *stretch = &thread->stretch;
	int cpu = pass->occupancy.queue_cpus[utid];

	*holder = cpu < 0 ? 0 : pass->occupancy.cpus[cpu].utid;
	if (cpu >= 0 && !*holder && service->last_runs[cpu].end_ts == pass->now)
		*holder = service->last_runs[cpu].utid;
	if (*holder == utid)
		*holder = 0;
	if (2 * throttling_held_ns(&pass->occupancy.throttling, utid, thread->since_ts, pass->now) >
	    pass->now - thread->since_ts)
		return KIND_THROTTLED;
	if (delays_is_other_work(service->survey, *holder, utid))
		return KIND_STARVED;
	if (pass->now - stretch->ts < (*holder ? BRIEF_QUEUE_NS : MAX_WAKE_LATENCY_NS))
		return KIND_OVERSUBSCRIBED;
	if (!*holder)
		return cpu >= 0 && cpu == stretch->cpu &&
				       pass->occupancy.cpus[cpu].use == USE_IDLE &&
				       queue_shows_throttling(stretch, pass->now - stretch->ts)
			       ? KIND_THROTTLED
			       : KIND_UNKNOWN;
	/* Its own CPU may be between two threads, and so count as idle. */
	return pass->occupancy.uses[true][USE_IDLE] > !pass->occupancy.cpus[cpu].utid
		       ? KIND_PINNED
		       : KIND_OVERSUBSCRIBED;
}

/* Counts the thread's time up to now. */
static void settle(struct service *service, uint32_t utid)
{
	struct pool_thread *thread = &service->threads[utid];
	uint32_t role = service->survey->threads[utid].role;
	struct period *period = &service->pools[role].period;
	int64_t dur = service->pass->now - thread->since_ts;
	unsigned kind = thread->kind;
	const struct spinner_state *spinner = &service->spinners.threads[utid];
	uint32_t holder = 0;

	if (unlikely(service->waits.sites) && kind == KIND_IDLE &&
	    pool_waits_is_seen_at_lock(&service->waits, &thread->stretch, thread->woken_ts,
				       service->pass->now))
		kind = thread->kind = KIND_LOCK;
	if (dur && state_is_queued(thread->stretch.state) && !spinner->is_spinning) {
		kind = kind_of_queue(service, utid, &holder);
		service->pass->blame->pools[role].runnable_ns += dur;
	}
	thread->since_ts = service->pass->now;
	if (thread->stretch.state == STATE_NONE || !dur)
		return;
	if (unlikely(spinner->is_spinning)) {
		kind = spinner->is_for_lock ? KIND_LOCK : KIND_IDLE;
	} else if (state_is_active(thread->stretch.state)) {
		thread->active_ns += dur;
	}
	/* A thread that a pause has stopped keeps its locks, and that is no fault of the lock. */
	if (unlikely(service->survey->pauses.count) && kind == KIND_LOCK) {
		int64_t paused_ns = survey_paused_ns(service->survey, utid, thread->since_ts - dur,
						     thread->since_ts);

		period->time[KIND_PAUSE] += paused_ns;
		dur -= paused_ns;
	}
	if (unlikely(thread->sleep.use)) {
		int64_t beyond_ns = MIN(MAX(thread->since_ts - thread->sleep.until_ts, 0), dur);

		period->time[KIND_IDLE] += beyond_ns;
		dur -= beyond_ns;
		service->pass->blame->pools[role].doubtful_ns += kind == KIND_IDLE ? dur : 0;
	}
	period->time[kind] += dur;
	thread->work_ns += kind == KIND_SATURATED ? dur : 0;
	if (thread->is_after_disk && !thread->work_ns && kind == KIND_OVERSUBSCRIBED && !holder)
		period->wake_ns += dur;
	if (kind == KIND_STARVED && thread->round_ns &&
	    dur > MAX(thread->round_ns, MAX_WAKE_LATENCY_NS))
		period->missed_ns += dur;
	if (kind == KIND_STARVED)
		vote_for(&period->starver, holder, dur);
	else if (kind == KIND_DEVICE)
		vote_for(&period->interrupt, thread->stretch.context, dur);
	else if (kind == KIND_IO)
		vote_for(&period->request, thread->stretch.context, dur);
}

static struct period_frame close_frame(struct service *service)
{
	struct blame_pass *pass = service->pass;
	const int64_t *ledger = pass->blame->ledger;
	struct period_frame frame = { .number = (pass->bucket - 1) / PERIOD_BUCKETS };

	frame.length_ns = pass->now - buckets_start(&pass->blame->buckets,
						    (size_t)frame.number * PERIOD_BUCKETS);

	double whole_ns = (double)frame.length_ns * service->survey->cpus;

	frame.used_share = (double)(ledger[LEDGER_USED] - service->used_ns) / whole_ns;
	frame.outside_share = (double)(ledger[LEDGER_OUTSIDE] - service->outside_ns) / whole_ns;
	frame.idle_core_ns =
		(int64_t)(whole_ns * MAX(1 - frame.used_share - frame.outside_share, 0));
	service->used_ns = ledger[LEDGER_USED];
	service->outside_ns = ledger[LEDGER_OUTSIDE];
	return frame;
}

/* One burst of requests can fill a pool for a period, and one hiccup can obstruct it. */
static bool repeats(const struct hold *hold, const struct hold *last)
{
	if (hold->cause.kind == KIND_SATURATED || hold->cause.kind == KIND_STRAGGLER)
		return last->period + 1 == hold->period;
	return last->cause.kind == hold->cause.kind || last->period + 1 == hold->period;
}

static void rank_thread(struct period *period, uint32_t utid, int64_t active_ns)
{
	period->runner_up_ns = MAX(period->runner_up_ns, MIN(active_ns, period->hottest_ns));
	if (active_ns > period->hottest_ns) {
		period->hottest = utid;
		period->hottest_ns = active_ns;
	}
}

static void end_period(struct service *service)
{
	struct blame_pass *pass = service->pass;
	struct period_frame frame = close_frame(service);

	for (uint32_t utid = pass->focus->first_utid; utid < pass->focus->utid_limit; utid++) {
		settle(service, utid);
		rank_thread(&service->pools[service->survey->threads[utid].role].period, utid,
			    service->threads[utid].active_ns);
		service->threads[utid].active_ns = 0;
	}
	for (uint32_t role = 1; role <= service->survey->role_count; role++)
		frame.most_running_ns = MAX(frame.most_running_ns,
					    service->pools[role].period.time[KIND_SATURATED]);
	for (uint32_t role = 1; service->goroutines && role <= service->survey->role_count; role++)
		goroutines_close(service->goroutines, role, pass->now,
				 &service->pools[role].period);
	for (uint32_t role = 1; role <= service->survey->role_count; role++) {
		struct pool_state *state = &service->pools[role];
		struct pool *pool = &pass->blame->pools[role];

		pool_width_add_idle(pool, &frame, &state->period);

		struct hold hold = holds_judge(&state->period, pool, &frame);
		struct hold *last =
			state->last_hold ? &service->holds.items[state->last_hold - 1] : NULL;

		for (unsigned kind = 0; kind < KIND_COUNT; kind++)
			pool->time[kind] += state->period.time[kind];
		pool->disk_work_ns += state->period.request_ns + state->period.wake_ns;
		state->period = (struct period){ 0 };
		if (!hold.held_ns || service->survey->threads[pool->utid].is_kernel ||
		    service->survey->threads[pool->utid].keeps_house ||
		    service->survey->threads[pool->utid].stopper ||
		    pass->focus->threads[pool->utid].is_self)
			continue;
		if (last && repeats(&hold, last))
			hold.is_repeated = last->is_repeated = true;
		*ARRAY_PUSH(service->holds) = hold;
		state->last_hold = service->holds.count;
	}
}

static void pass_time(struct service *service, int64_t ts)
{
	struct blame_pass *pass = service->pass;

	while (pass->now < ts) {
		int64_t until = MIN(ts, pass->bucket_end_ts), dur = until - pass->now;
		struct cpu_shares shares = occupancy_shares(&pass->occupancy, pass->now, until);
		int64_t idle_ns = dur * blame_pass_enter(pass, shares, until);
		uint32_t bucket = pass->bucket;

		pass->blame->barred_core_ns += dur * pass->occupancy.uses[false][USE_IDLE];
		if (shares.used || pass->occupancy.queued || !service->alive)
			pass->blame->ledger[LEDGER_SERIAL] += idle_ns;
		else if (service->disk_waits)
			pass->blame->ledger[LEDGER_DISK] += idle_ns;
		else
			service->lull_core_ns += idle_ns;
		blame_pass_charge(pass, (struct cause){ .kind = KIND_IDLE }, until)->core_ns +=
			dur * (shares.idle + shares.outside);
		blame_pass_move_to(pass, until);
		if (unlikely(pass->bucket != bucket) &&
		    (pass->bucket % PERIOD_BUCKETS == 0 || until == pass->focus->wall_end_ts))
			end_period(service);
	}
}

/* While no thread is active, the ledger's idle CPUs go to whatever ends the lull. */
static void end_lull(struct service *service, const struct change *cause)
{
	/* A waker within the scope that was not seen running was in a gap. */
	bool is_ours =
		cause->source == WAKE_TASK && service->pass->focus->threads[cause->other].selected;
	bool is_told = cause->source != WAKE_IRQ || service->survey->tells_timers || cause->context;
	enum ledger_entry entry =
		is_ours || !is_told ? LEDGER_UNKNOWN : ledger_entry_of(cause->source);

	service->pass->blame->ledger[entry] += service->lull_core_ns;
	if (entry == LEDGER_UNKNOWN)
		service->pass->unknown_core_ns += service->lull_core_ns;
	service->lull_core_ns = 0;
}

static void begin_wait(struct service *service, uint32_t utid)
{
	struct pool_thread *thread = &service->threads[utid];

	if (thread->kind == KIND_IO && thread->is_after_disk && thread->work_ns <= MAX_REQUEST_NS)
		service->pools[service->survey->threads[utid].role].period.request_ns +=
			thread->work_ns;
	thread->is_after_disk = thread->kind == KIND_IO;
	thread->round_ns = thread->work_ns;
	thread->work_ns = 0;
}

static void take_thread_step(struct service *service, const struct step *step)
{
	const struct change *to = &step->to;
	struct pool_thread *thread = &service->threads[to->utid];

	settle(service, to->utid);
	if (to->state == STATE_MOVED)
		return;
	if (service->pass->code.threads && state_is_blocked(step->from.state))
		code_pass_charge_wait(&service->pass->code, step,
				      (struct sample_charge){ (double)step_duration(step),
							      .kind = thread->kind });
	if (state_is_blocked(step->from.state)) {
		thread->round_ns = step->from.source == WAKE_TIMER
					   ? thread->round_ns + step_duration(step)
					   : 0;
		thread->woken_ts = to->ts;
	}
	thread->stretch = *to;
	thread->sleep.use = SLEEP_IDLE;
	thread->kind =
		state_is_blocked(to->state)
			? pool_waits_judge(&service->waits, to, &thread->cursor, &thread->sleep)
		: to->state == STATE_RUNNING ? KIND_SATURATED
					     : KIND_UNKNOWN;
	if (state_is_blocked(to->state))
		begin_wait(service, to->utid);
	service->alive += (to->state != STATE_NONE) - (step->from.state != STATE_NONE);
	service->disk_waits += change_is_io(to) - change_is_io(&step->from);
	if (!service->lull_core_ns)
		return;
	/* At a window's end, a wait that is cut still says what will end it. */
	if (state_is_active(to->state))
		end_lull(service, to);
	else if (to->state == STATE_NONE && step->from.source > WAKE_TASK)
		end_lull(service, &step->from);
}

/* A thread that spins is obstructed if that is for a lock, and idle otherwise. */
static void take_spin_edges(struct service *service, int64_t ts)
{
	while (spinners_have_edge(&service->spinners, ts)) {
		pass_time(service, service->spinners.next->ts);
		settle(service, service->spinners.next->utid);
		spinners_take_edge(&service->spinners);
	}
}

/* Since its last wait. */
static int64_t work_ns_of(const struct service *service, uint32_t utid)
{
	const struct pool_thread *thread = &service->threads[utid];

	return thread->work_ns +
	       (thread->kind == KIND_SATURATED ? service->pass->now - thread->since_ts : 0);
}

FLATTEN static void take_slice(void *state, const struct step *steps, size_t count)
{
	struct service *service = state;
	struct blame_pass *pass = service->pass;

	EACH_STEP(step, steps, count) {
		int64_t ts = MIN(step->to.ts, pass->focus->wall_end_ts);

		take_spin_edges(service, ts);
		pass_time(service, ts);
		if (state_is_blocked(step->from.state))
			pool_waits_take_end(&service->waits, step,
					    work_ns_of(service, step->from.other));
		if (pass->focus->threads[step->to.utid].selected)
			take_thread_step(service, step);

		enum kind kind = service->threads[step->to.utid].kind;

		rhythm_take_step(service->rhythm, step,
				 kind == KIND_IDLE || kind == KIND_SLEEP || kind == KIND_EXTERNAL);
		if (unlikely(service->goroutines))
			goroutines_take_step(service->goroutines, step, pass->now);
		if (step->to.flags & CHANGE_WOKEN)
			request_sleeps_take_wake(service->waits.sleeps, step);
		if (step->from.state == STATE_RUNNING)
			service->last_runs[step->from.cpu] =
				(struct last_run){ step->to.utid, pass->now };
		occupancy_take(&pass->occupancy, step);
	}
}

static void prefetch(const void *state, uint32_t utid)
{
	const struct service *service = state;

	survey_prefetch(service->survey, utid);
	PREFETCH(&service->threads[utid]);
}

static void prefetch_pool(const void *state, uint32_t utid)
{
	const struct service *service = state;
	const struct thread_facts *facts = &service->survey->threads[utid];
	uint32_t role = facts->role, mark = service->threads[utid].cursor.waits / 4;

	if (mark < facts->marks.count)
		__builtin_prefetch(&facts->marks.items[mark]);
	PREFETCH(&service->pools[role].period);
	__builtin_prefetch(&service->pass->blame->pools[role]);
	__builtin_prefetch(&service->pass->blame->pools[role].runnable_ns);
	rhythm_prefetch(service->rhythm, utid);
}

static void take_steps(void *state, const struct step *steps, size_t count)
{
	static const struct lookahead pass = { take_slice, prefetch, prefetch_pool };
	const struct service *service = state;

	lookahead_take(&pass, state, service->pass->focus->utid_limit, steps, count);
}

/* Of the time of pools that did anything: a thread that never stirs holds nothing back. */
static double find_unknown_share(const struct service *service)
{
	double unknown_ns = 0, total_ns = 0;

	for (uint32_t role = 1; role <= service->survey->role_count; role++) {
		const int64_t *time = service->pass->blame->pools[role].time;

		for (unsigned kind = 0; kind < KIND_COUNT && time[KIND_SATURATED]; kind++) {
			total_ns += (double)time[kind];
			unknown_ns += kind == KIND_UNKNOWN ? (double)time[kind] : 0;
		}
	}
	return unknown_ns / MAX(total_ns, 1);
}

int pools_blame(struct blame_pass *pass, struct store *store, double *unknown_share,
		struct error *err)
{
	const struct focus *focus = pass->focus;
	AUTO(service)
	struct service service = {
		pass,
		pass->survey,
		.threads = mem_new(focus->utid_limit, sizeof(*service.threads)),
		.pools = mem_new(pass->survey->role_count + 1, sizeof(*service.pools)),
		.spinners = spinners_begin(pass->survey),
		.rhythm = rhythm_new(pass->survey),
		.last_runs = mem_new(focus->cpu_limit, sizeof(*service.last_runs))
	};

	pool_list_find(pass->survey, pass->blame);
	service.waits = pool_waits_begin(pass->survey, pass->blame->pools);
	service.goroutines = goroutines_new(pass->survey, pass->blame);

	struct delays *delays = delays_start(pass->survey, store);
	int rc = walk_all(store, focus_window(focus), take_steps, &service, err);
	int delays_rc = delays_finish(delays, pass->blame->pools, err);

	if (rc < 0 || delays_rc < 0)
		return delays_rc ?: rc;
	pass_time(&service, focus->wall_end_ts);
	/* A service that is still asleep at the end has had no more work. */
	pass->blame->ledger[LEDGER_SERIAL] += service.lull_core_ns;
	rc = rhythm_finish(service.rhythm, pass->blame, err) ?: stalls_explain(pass, store, err);
	stalls_charge(pass->blame, pass->survey, &service.holds);
	holds_charge(&service.holds, pass->survey, pass->blame);
	*unknown_share = find_unknown_share(&service);
	return rc;
}
