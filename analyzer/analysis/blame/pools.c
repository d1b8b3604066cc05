/*
 * The blame of a service. Idle CPUs are no fault there, and neither is sleep. Each pool's time is
 * split by what it would be blamed on, and judged in each twentieth of the wall time:
 *
 * - A pool with almost no idle time is full, and its largest share names the kind.
 * - Before it is full, an obstruction counts once it takes as long as the work itself.
 *
 * The pool that was held back longest gets that stretch's charges, with one for each other process.
 */
#include "analyzer/analysis/blame/pass.h"

#define PERIOD_BUCKETS 10
/* A full pool is idle for less than this part of its threads' time. */
#define FULL_PARTS 20

struct pool_thread {
	struct change stretch;
	int64_t since_ts;
	struct wait_cursor cursor;
	uint8_t kind;
};

/* A weighted majority vote. */
struct vote {
	uint32_t id;
	int64_t lead_ns;
};

struct period {
	int64_t time[KIND_COUNT];
	struct vote starver, interrupt, request;
};

/* How a pool was held back in one period. */
struct hold {
	struct cause cause;
	uint32_t period;
	int64_t held_ns, running_ns;
	bool is_full, is_sure;
};

struct pool_state {
	struct period period;
	bool serves;	  /* work comes to it from elsewhere */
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
	ARRAY(struct hold) holds;
	int32_t disk_waits;
	int64_t stall_core_ns; /* idle since no thread of the scope has been active */
};

static void service_cleanup(struct service *service)
{
	free(service->threads);
	free(service->pools);
	free(service->last_runs);
	free(service->holds.items);
}

static void vote_for(struct vote *vote, uint32_t id, int64_t ns)
{
	vote->lead_ns += vote->id == id ? ns : -ns;
	if (vote->lead_ns < 0)
		*vote = (struct vote){ id, -vote->lead_ns };
}

/* Why a thread has been queued, by who holds its CPU or has just left it. */
static enum kind kind_of_queue(struct service *service, uint32_t utid, uint32_t *holder)
{
	struct blame_pass *pass = service->pass;
	const struct focus_thread *threads = pass->focus->threads;
	const struct change *stretch = &service->threads[utid].stretch;
	int cpu = pass->occupancy.queue_cpus[utid];

	*holder = cpu < 0 ? 0 : pass->occupancy.cpus[cpu].utid;
	if (cpu >= 0 && !*holder && service->last_runs[cpu].end_ts == pass->now)
		*holder = service->last_runs[cpu].utid;
	if (*holder == utid)
		*holder = 0;
	if (*holder &&
	    (!threads[*holder].selected ||
	     (service->survey->subject == SUBJECT_MACHINE &&
	      threads[*holder].upid != threads[utid].upid &&
	      service->survey->threads[*holder].role != service->survey->threads[utid].role)))
		return KIND_STARVED;
	if (pass->now - stretch->ts < (*holder ? BRIEF_QUEUE_NS : MAX_WAKE_LATENCY_NS))
		return KIND_OVERSUBSCRIBED;
	if (occupancy_is_throttled(&pass->occupancy, pass->now - 1))
		return KIND_THROTTLED;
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
	uint32_t holder = 0;

	thread->since_ts = service->pass->now;
	if (thread->stretch.state == STATE_NONE || !dur)
		return;
	if (state_is_queued(thread->stretch.state)) {
		kind = kind_of_queue(service, utid, &holder);
		service->pass->blame->pools[role].runnable_ns += dur;
	}
	period->time[kind] += dur;
	if (kind == KIND_STARVED)
		vote_for(&period->starver, holder, dur);
	else if (kind == KIND_DEVICE)
		vote_for(&period->interrupt, thread->stretch.context, dur);
	else if (kind == KIND_IO)
		vote_for(&period->request, thread->stretch.context, dur);
}

static struct hold judge(const struct period *period, bool serves, int64_t length_ns)
{
	static const uint8_t obstructions[] = { KIND_LOCK,    KIND_IO,	      KIND_DEVICE,
						KIND_STARVED, KIND_THROTTLED, KIND_PINNED };
	const int64_t *time = period->time;
	int64_t total_ns = 0, working_ns = time[KIND_SATURATED] + time[KIND_OVERSUBSCRIBED];
	unsigned worst = KIND_STARVED;

	for (unsigned kind = 0; kind < KIND_COUNT; kind++)
		total_ns += time[kind];
	for (size_t i = 0; i < LENGTH_OF(obstructions); i++)
		if ((serves || kind_is_queued(obstructions[i])) &&
		    time[obstructions[i]] > time[worst])
			worst = obstructions[i];

	struct hold hold = { .running_ns = time[KIND_SATURATED],
			     .is_full = total_ns >= length_ns &&
					(time[KIND_IDLE] + time[KIND_UNKNOWN]) * FULL_PARTS <
						total_ns };

	if (time[worst] && time[worst] >= (hold.is_full ? working_ns : time[KIND_SATURATED])) {
		hold.cause.kind = worst;
		hold.cause.other = worst == KIND_STARVED  ? period->starver.id
				   : worst == KIND_DEVICE ? period->interrupt.id
				   : worst == KIND_IO	  ? period->request.id
							  : 0;
		hold.held_ns = MIN(time[worst], length_ns);
		hold.is_sure = true;
	} else if (hold.is_full && serves) {
		hold.cause.kind = KIND_SATURATED;
		hold.held_ns = length_ns;
	}
	return hold;
}

static void end_period(struct service *service)
{
	struct blame_pass *pass = service->pass;
	uint32_t number = (pass->bucket - 1) / PERIOD_BUCKETS;
	int64_t length_ns =
		pass->now - buckets_start(&pass->blame->buckets, (size_t)number * PERIOD_BUCKETS);

	for (uint32_t utid = pass->focus->first_utid; utid < pass->focus->utid_limit; utid++)
		settle(service, utid);
	for (uint32_t role = 1; role <= service->survey->role_count; role++) {
		struct pool_state *state = &service->pools[role];
		struct pool *pool = &pass->blame->pools[role];
		struct hold hold = judge(&state->period, state->serves, length_ns);
		struct hold *last =
			state->last_hold ? &service->holds.items[state->last_hold - 1] : NULL;

		for (unsigned kind = 0; kind < KIND_COUNT; kind++)
			pool->time[kind] += state->period.time[kind];
		state->period = (struct period){ 0 };
		if (!hold.held_ns || service->survey->threads[pool->utid].is_kernel ||
		    pass->focus->threads[pool->utid].is_self)
			continue;
		/* One burst of requests can fill a pool for a period, but not for two in a row. */
		if (hold.is_full && last && last->is_full && last->period + 1 == number)
			hold.is_sure = last->is_sure = true;
		hold.cause.utid = pool->utid;
		hold.period = number;
		*ARRAY_PUSH(service->holds) = hold;
		state->last_hold = service->holds.count;
	}
}

static void pass_time(struct service *service, int64_t ts)
{
	struct blame_pass *pass = service->pass;

	while (pass->now < ts) {
		int64_t until = MIN(ts, pass->bucket_end_ts), dur = until - pass->now;
		struct cpu_shares shares = occupancy_shares(&pass->occupancy, pass->now);
		int64_t idle_ns = dur * blame_pass_enter(pass, shares, until);
		uint32_t bucket = pass->bucket;

		if (shares.used || pass->occupancy.queued)
			pass->blame->ledger[LEDGER_SERIAL] += idle_ns;
		else if (service->disk_waits)
			pass->blame->ledger[LEDGER_DISK] += idle_ns;
		else
			service->stall_core_ns += idle_ns;
		blame_pass_charge(pass, (struct cause){ .kind = KIND_IDLE }, until)->core_ns +=
			dur * (shares.idle + shares.outside);
		blame_pass_move_to(pass, until);
		if (unlikely(pass->bucket != bucket) &&
		    (pass->bucket % PERIOD_BUCKETS == 0 || until == pass->focus->wall_end_ts))
			end_period(service);
	}
}

/* While no thread is active, the ledger's idle CPUs go to whatever ends the stall. */
static void end_stall(struct service *service, const struct change *cause)
{
	/* A waker within the scope that was not seen running was in a gap. */
	bool is_ours =
		cause->source == WAKE_TASK && service->pass->focus->threads[cause->other].selected;

	service->pass->blame->ledger[is_ours ? LEDGER_UNKNOWN : ledger_entry_of(cause->source)] +=
		service->stall_core_ns;
	service->stall_core_ns = 0;
}

static enum kind kind_of_stretch(struct service *service, const struct change *stretch)
{
	if (stretch->state == STATE_RUNNING)
		return KIND_SATURATED;
	if (!state_is_blocked(stretch->state))
		return KIND_UNKNOWN;

	struct wait wait =
		survey_next_wait(service->survey, &service->threads[stretch->utid].cursor, stretch);

	if (survey_is_lock_wait(service->survey, stretch->utid, wait))
		return KIND_LOCK;
	if (wait.source == WAKE_DISK)
		return KIND_IO;
	return wait.source == WAKE_IRQ && stretch->state == STATE_BLOCKED ? KIND_DEVICE : KIND_IDLE;
}

static void take_thread_step(struct service *service, const struct step *step)
{
	const struct change *to = &step->to;
	struct pool_thread *thread = &service->threads[to->utid];

	settle(service, to->utid);
	if (to->state == STATE_MOVED)
		return;
	thread->stretch = *to;
	thread->kind = kind_of_stretch(service, to);
	service->disk_waits += change_is_io(to) - change_is_io(&step->from);
	if (!service->stall_core_ns)
		return;
	/* At a window's end, a wait that is cut still says what will end it. */
	if (state_is_active(to->state))
		end_stall(service, to);
	else if (to->state == STATE_NONE && step->from.source > WAKE_TASK)
		end_stall(service, &step->from);
}

FLATTEN static void take_steps(void *state, const struct step *steps, size_t count)
{
	struct service *service = state;
	struct blame_pass *pass = service->pass;

	EACH_STEP(step, steps, count) {
		pass_time(service, MIN(step->to.ts, pass->focus->wall_end_ts));
		if (pass->focus->threads[step->to.utid].selected)
			take_thread_step(service, step);
		if (step->from.state == STATE_RUNNING)
			service->last_runs[step->from.cpu] =
				(struct last_run){ step->to.utid, pass->now };
		occupancy_take(&pass->occupancy, step);
	}
}

static void find_pools(struct service *service)
{
	const struct survey *survey = service->survey;
	struct pool *pools = mem_new(survey->role_count + 1, sizeof(*pools));
	AUTO(mem) int64_t *exchanges = mem_new(survey->role_count + 1, sizeof(*exchanges));
	bool has_server = false;

	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		const struct thread_facts *thread = &survey->threads[utid];
		struct pool *pool = &pools[thread->role];

		if (!thread->role)
			continue;
		if (!pool->threads++ || thread->running_ns > survey->threads[pool->utid].running_ns)
			pool->utid = utid;
		/* Any thread is woken, and wakes another, a few times as it starts and ends. */
		exchanges[thread->role] += MAX(thread->requests + thread->wakes - 2, 0);
		service->pools[thread->role].serves = exchanges[thread->role] >= REPEATED_WAKES;
		has_server |= service->pools[thread->role].serves;
	}
	/* A pool that is full from the start never waits for a request. */
	for (uint32_t role = 1; role <= survey->role_count; role++)
		service->pools[role].serves |= survey->subject == SUBJECT_SERVICE &&
					       (!has_server || pools[role].threads > 1);
	service->pass->blame->pools = pools;
}

static int by_period_and_length(const void *left, const void *right)
{
	const struct hold *a = left, *b = right;

	return COMPARE(a->period, b->period)	 ?:
	       COMPARE(b->held_ns, a->held_ns)	 ?:
	       COMPARE(b->running_ns, a->running_ns) ?:
							COMPARE(a->cause.utid, b->cause.utid);
}

static int by_bucket(const void *left, const void *right)
{
	const struct charge *a = left, *b = right;

	return COMPARE(a->bucket, b->bucket) ?: memcmp(&a->cause, &b->cause, sizeof(a->cause));
}

static void charge_holds(struct service *service)
{
	const struct focus *focus = service->pass->focus;
	struct blame *blame = service->pass->blame;
	AUTO(mem) uint32_t *charged_periods = mem_new(focus->upid_limit, sizeof(*charged_periods));
	int64_t idle_ns[BLAME_BUCKETS] = { 0 };
	bool is_taken[BLAME_BUCKETS] = { 0 };
	size_t idle_count = blame->charges.count;

	ARRAY_EACH(charge, blame->charges)
		idle_ns[charge->bucket] += charge->cause.kind == KIND_IDLE ? charge->core_ns : 0;
	ARRAY_SORT(service->holds, by_period_and_length);
	ARRAY_EACH(hold, service->holds) {
		uint32_t upid = service->survey->subject == SUBJECT_MACHINE
					? focus->threads[hold->cause.utid].upid
					: 0;
		size_t first = (size_t)hold->period * PERIOD_BUCKETS,
		       end = MIN(first + PERIOD_BUCKETS, blame->buckets.count);
		int64_t length_ns =
			buckets_start(&blame->buckets, end) - buckets_start(&blame->buckets, first);

		if (!hold->is_sure || charged_periods[upid] == hold->period + 1)
			continue;
		charged_periods[upid] = hold->period + 1;
		for (size_t at = first; at < end; at++) {
			double part =
				(double)buckets_length(&blame->buckets, at) / (double)length_ns;
			double core_part = (double)hold->held_ns / (double)length_ns;
			int64_t core_ns =
				is_taken[at] ? 0 : (int64_t)(core_part * (double)idle_ns[at]);

			*ARRAY_PUSH(blame->charges) = (struct charge){
				hold->cause,
				at,
				.first_ts = buckets_start(&blame->buckets, at),
				.last_ts = buckets_start(&blame->buckets, at + 1),
				.core_ns = core_ns,
				.own_ns = (int64_t)(part * (double)hold->held_ns),
				.used_ns = (int64_t)(part * core_part * (double)hold->running_ns),
			};
			idle_ns[at] -= core_ns;
			is_taken[at] = true;
		}
	}
	for (size_t i = 0; i < idle_count; i++)
		if (blame->charges.items[i].cause.kind == KIND_IDLE)
			blame->charges.items[i].core_ns = idle_ns[blame->charges.items[i].bucket];
	ARRAY_SORT(blame->charges, by_bucket);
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
		pass, pass->survey, .threads = mem_new(focus->utid_limit, sizeof(*service.threads)),
		.pools = mem_new(pass->survey->role_count + 1, sizeof(*service.pools)),
		.last_runs = mem_new(focus->cpu_limit, sizeof(*service.last_runs))
	};

	find_pools(&service);

	int rc = walk_all(store, focus_window(focus), take_steps, &service, err);

	if (rc < 0)
		return rc;
	pass_time(&service, focus->wall_end_ts);
	end_stall(&service, &(struct change){ .source = WAKE_UNKNOWN });
	charge_holds(&service);
	*unknown_share = find_unknown_share(&service);
	return 0;
}
