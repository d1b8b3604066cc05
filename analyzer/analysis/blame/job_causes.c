#include "analyzer/analysis/blame/job_causes.h"

#include "analyzer/analysis/daemons.h"

uint32_t job_causes_find_outsider(struct job_pass *job)
{
	const struct occupancy *occupancy = &job->pass->occupancy;

	/* The search goes on where it left off, but no shard knows where the one before it did. */
	if (job->outsider_bucket != job->pass->bucket)
		job->outsider_cpu = 0;
	job->outsider_bucket = job->pass->bucket;
	for (unsigned tried = 0; tried < occupancy->focus->cpu_limit; tried++) {
		const struct cpu_state *cpu = &occupancy->cpus[job->outsider_cpu];

		if (cpu->use == USE_OUTSIDE &&
		    (occupancy->contested ? cpu->queued : cpu->is_usable))
			return cpu->utid;
		job->outsider_cpu = (job->outsider_cpu + 1) % occupancy->focus->cpu_limit;
	}
	return 0;
}

/* The next job that the thread or its nearest ancestor holds back for want of a slot, or 0. */
static uint32_t find_held_job(const struct job_pass *job, uint32_t utid)
{
	const struct thread_facts *facts = job->survey->threads;

	for (; utid; utid = facts[facts[utid].slot_holder].creator)
		if (facts[job->threads[utid].next_child].launch == LAUNCH_SLOT)
			return job->threads[utid].next_child;
	return 0;
}

/* Whether its creator waits for it, or for another of its own processes, as for a pipeline. For a
 * thread, any wait will do. */
static bool is_awaited(const struct job_pass *job, uint32_t utid)
{
	const struct thread_facts *facts = job->survey->threads;
	const struct path_thread *creator = &job->threads[facts[utid].creator];

	return state_is_blocked(creator->stretch.state) &&
	       (!facts[utid].is_main ||
		(!creator->waits_for_lock &&
		 thread_descends_from(facts, creator->wait.other, facts[utid].creator)));
}

/*
 * The thread, or an ancestor that waits for it as flock(1) does, whose like wait their turn; or 0.
 * Of several, the outermost holds most back.
 */
static uint32_t find_lock_holder(const struct job_pass *job, uint32_t utid)
{
	const struct thread_facts *facts = job->survey->threads;
	uint32_t holder = 0;

	for (unsigned depth = 0; job->lock_waiters && depth < MAX_DESCENT; depth++) {
		uint32_t waiters = job->teams[facts[utid].team].lock_waiters;

		if (waiters && (job->threads[utid].is_locker || facts[utid].held_polled_lock))
			holder = utid;
		if ((holder == utid && waiters == job->lock_waiters) || !is_awaited(job, utid))
			break;
		utid = facts[utid].creator;
	}
	return holder;
}

/*
 * A server may keep the lock, with a thread for each client. The thread that let this client go on
 * now waits for it, and for each of that one's like that waits its turn, a like client is not at
 * work.
 */
static bool holds_through_broker(const struct job_pass *job, uint32_t utid)
{
	const struct thread_facts *facts = job->survey->threads;
	uint32_t broker = job->threads[utid].wait.other, team = facts[utid].team;
	uint32_t waiters = job->teams[facts[broker].team].like_waiters;

	if (!waiters || facts[broker].team == team || job->threads[broker].wait.other != utid ||
	    !state_is_blocked(job->threads[broker].stretch.state) ||
	    job->teams[team].at_work + waiters > job->pass->blame->team_peaks[team])
		return false;
	job->pass->blame->team_has_broker[team] = true;
	return true;
}

/* A parent with a slot for each CPU leaves none idle by its limit. */
static struct cause cause_of_limit(const struct survey *survey, uint32_t utid, uint32_t held)
{
	uint32_t parent = survey->threads[held].creator;

	if (survey->threads[held].slots >= survey->cpus)
		return (struct cause){ KIND_SERIAL, utid, 0 };
	return (struct cause){ KIND_JOB_LIMIT, utid, survey->threads[parent].jobserver ?: parent };
}

/* The last jobs hold none back, but with more slots they would have run beside the others. */
static bool is_late_for_slot(const struct survey *survey, uint32_t utid, int64_t ts)
{
	const struct thread_facts *last = &survey->threads[utid];

	return last->slots < survey->cpus && !last->inputs.count &&
	       ts - last->start_ts <= last->usual_ns;
}

/* A job whose want of a slot keeps the thread's company small, or 0. */
static uint32_t find_limited_job(const struct job_pass *job, uint32_t utid, int64_t ts)
{
	uint32_t own = job->survey->threads[utid].slot_holder;

	return find_held_job(job, utid) ?: own && is_late_for_slot(job->survey, own, ts) ? own : 0;
}

static bool is_feeding(const struct thread_facts *facts, int64_t ts)
{
	return facts->is_stage && ts >= facts->feed_start_ts && ts <= facts->feed_end_ts;
}

/* Whether the thread was last seen in a function that others run too, or is no main thread. */
static bool does_a_share(const struct survey *survey, uint32_t utid, int64_t ts)
{
	size_t count;
	const struct sample *samples = samples_between(survey->samples, utid, 0, ts, &count);
	const struct frame *user =
		count ? samples_stack(survey->samples, samples[count - 1].stack_id)->user : NULL;

	return !survey->threads[utid].is_main ||
	       (user && survey->shared_functions[user->function_id]);
}

static bool is_straggling(const struct job_pass *job, uint32_t utid, int64_t ts)
{
	uint32_t number = job->survey->threads[utid].team;
	const struct team *team = &job->teams[number];
	const struct round *round = &job->threads[utid].round;
	uint32_t peak = job->pass->blame->team_peaks[number];

	if (unlikely(job->survey->threads[utid].only_leads | job->survey->threads[utid].is_carrier))
		return false;
	/* Samples are too far apart to show the rounds of a team that spins. */
	if (unlikely(team->spinners))
		return does_a_share(job->survey, utid, ts);
	if (unlikely(job->survey->threads[utid].code_peer) && !does_a_share(job->survey, utid, ts))
		return false;
	round = team->round.start_ts > round->start_ts ? &team->round : round;

	int64_t done_ns = team->done_ns - round->done_ns;

	/* A parent that slept through its children's work had no share of it. */
	if (unlikely(job->survey->threads[utid].forks_like) &&
	    2 * job->threads[utid].blocked_ns * (peak - 1) >= done_ns)
		return false;
	return team->at_work < peak && done_ns * SHARE_PARTS >= (ts - round->start_ts) * (peak - 1);
}

static struct cause cause_of_running(const struct job_pass *job, uint32_t utid,
				     const struct cpu_shares *shares, int64_t ts)
{
	const struct thread_facts *facts = &job->survey->threads[utid];
	const struct thread_facts *next_child =
		&job->survey->threads[job->threads[utid].next_child];
	uint32_t holder, held;

	if (unlikely(facts->stopper))
		return (struct cause){ KIND_PAUSE, utid, facts->stopper };
	if (!shares->idle && !shares->outside && !job->spinners.running)
		return (struct cause){ KIND_BUSY, utid, 0 };
	if ((holder = find_lock_holder(job, utid)))
		return (struct cause){ KIND_LOCK, holder, holder == utid ? 0 : utid };
	if (holds_through_broker(job, utid))
		return (struct cause){ KIND_LOCK, utid, 0 };
	if (unlikely(job->spinners.threads[utid].is_spinning))
		return (struct cause){ job->pass->occupancy.queued ? KIND_SPINNING : KIND_BUSY,
				       utid, 0 };
	if (unlikely(facts->slot_holder || facts->first_child) &&
	    (held = find_limited_job(job, utid, ts)))
		return cause_of_limit(job->survey, utid, held);
	if (unlikely(facts->narrow_pool))
		return (struct cause){ KIND_JOB_LIMIT, utid, facts->narrow_pool };
	if (unlikely(facts->storm_parent))
		return (struct cause){ KIND_FORK_STORM, utid, facts->storm_parent };
	if (unlikely(next_child->storm_parent) && next_child->start_ts - ts < BRIEF_PROCESS_NS)
		return (struct cause){ KIND_FORK_STORM, utid, utid };
	/* More copies of a stage do not help once most of them have no more to do. */
	if (is_feeding(facts, ts) &&
	    !(job->teams[facts->team].ended + job->teams[facts->team].resting >=
		      job->teams[facts->team].at_work &&
	      is_straggling(job, utid, ts)))
		return (struct cause){ KIND_PIPELINE, utid, 0 };
	return (struct cause){ is_straggling(job, utid, ts) ? KIND_STRAGGLER : KIND_SERIAL, utid,
			       0 };
}

static struct cause cause_of_queued(struct job_pass *job, uint32_t utid,
				    const struct cpu_shares *shares, int64_t ts)
{
	const struct occupancy *occupancy = &job->pass->occupancy;
	int number = occupancy->queue_cpus[utid];
	unsigned use = number < 0 ? USE_UNKNOWN : occupancy->cpus[number].use;
	int64_t queued_ns = ts - job->threads[utid].stretch.ts;

	if (occupancy_is_held(occupancy, utid))
		return (struct cause){ KIND_THROTTLED, utid, 0 };
	if (use == USE_OUTSIDE)
		return (struct cause){ KIND_STARVED, utid, occupancy->cpus[number].utid };
	if (job->survey->threads[utid].stopper ||
	    queued_ns < (use == USE_SCOPE ? BRIEF_QUEUE_NS : MAX_WAKE_LATENCY_NS))
		return cause_of_running(job, utid, shares, ts);
	if (use == USE_IDLE && number == job->threads[utid].stretch.cpu &&
	    queue_shows_throttling(&job->threads[utid].stretch, queued_ns))
		return (struct cause){ KIND_THROTTLED, utid, 0 };
	if (use != USE_SCOPE && shares->idle + shares->unknown)
		return (struct cause){ KIND_UNKNOWN, utid, 0 };
	if (shares->idle)
		return (struct cause){ KIND_PINNED, utid, 0 };
	if (job->spinners.running + job->spinners.queued)
		return (struct cause){ KIND_SPINNING, utid, 0 };
	if (shares->starved)
		return (struct cause){ KIND_STARVED, utid, job_causes_find_outsider(job) };
	if (occupancy->uses[false][USE_IDLE])
		return (struct cause){ KIND_PINNED, utid, 1 };
	return (struct cause){ KIND_OVERSUBSCRIBED, utid, 0 };
}

static struct cause cause_of_blocked(const struct job_pass *job, uint32_t utid, int64_t ts)
{
	const struct path_thread *thread = &job->threads[utid];
	const struct thread_facts *facts = &job->survey->threads[utid];
	/* The path leaves a wait where a thread ended it, so what is left of one is the timer's. */
	unsigned source = thread->wait.other ? thread->stretch.source : thread->wait.source;

	switch (source) {
	case WAKE_DISK:
		return (struct cause){ KIND_IO, utid, thread->stretch.context };
	case WAKE_NETWORK:
		return (struct cause){ KIND_EXTERNAL, utid, 0 };
	case WAKE_IRQ:
		return (struct cause){ KIND_DEVICE, utid, thread->stretch.context };
	case WAKE_TIMER:
		if (facts->is_inner_stage && is_feeding(facts, ts))
			return (struct cause){ KIND_PIPELINE, utid, 1 };
		return (struct cause){ KIND_SLEEP, utid, 0 };
	default:
		return (struct cause){ KIND_UNKNOWN, utid, 0 };
	}
}

/*
 * CPUs that a daemon fills for the job are in use. A process that it starts for a runner's job is
 * that job's work; but its own threads may be unable to serve more at once.
 */
static struct cause cause_of_outsider(const struct job_pass *job, const struct hop *hop,
				      const struct cpu_shares *shares, int64_t ts)
{
	bool is_at_work =
		job->daemons.daemons[hop->utid] && state_is_active(job->daemons.states[hop->utid]);

	if (is_at_work && shares->used + daemon_work_running(&job->daemons, hop->utid) >=
				  job->pass->occupancy.usable)
		return (struct cause){ KIND_BUSY, hop->waiter, 0 };
	if (!is_at_work || !job->survey->threads[hop->waiter].slot_holder ||
	    !daemons_started_for(job->survey, hop->utid, hop->waiter))
		return (struct cause){ KIND_EXTERNAL, hop->waiter, hop->utid };

	uint32_t held = find_limited_job(job, hop->waiter, ts);

	return held ? cause_of_limit(job->survey, hop->waiter, held)
		    : (struct cause){ KIND_SERIAL, hop->waiter, 0 };
}

static struct cause cause_of_path(struct job_pass *job, const struct cpu_shares *shares, int64_t ts)
{
	const struct hop *hop = &job->hops.current;
	unsigned state = job->threads[hop->utid].stretch.state;

	if (unlikely(ts <= job->survey->first_ts || ts > job->survey->last_ts))
		return (struct cause){ KIND_IDLE, 0, 0 };
	if (state == STATE_RUNNING)
		return cause_of_running(job, hop->utid, shares, ts);
	if (state_is_queued(state))
		return cause_of_queued(job, hop->utid, shares, ts);
	if (state_is_blocked(state))
		return cause_of_blocked(job, hop->utid, ts);
	if (hop->waiter && hop->utid)
		return cause_of_outsider(job, hop, shares, ts);
	return (struct cause){ KIND_UNKNOWN, 0, 0 };
}

FLATTEN void job_causes_of_path(struct job_pass *job, const struct cpu_shares *shares, int64_t ts,
				struct cause *out)
{
	*out = cause_of_path(job, shares, ts);
}
