#include "analyzer/analysis/findings/cures.h"

#include "analyzer/analysis/findings/narrow_pool.h"
#include "analyzer/analysis/findings/whole_jobs.h"

/* A cure leaves alone a bucket in which its finding has less than this part of the time. */
#define TRACE_PARTS 100

bool cures_can_widen(enum kind kind)
{
	return !kind_is_queued(kind) && kind != KIND_STRAGGLER && kind != KIND_PAUSE;
}

static size_t bucket_of(const struct buckets *buckets, int64_t ts)
{
	return (MAX(MIN(ts, buckets->end_ts - 1), buckets->start_ts) - buckets->start_ts) /
	       buckets->width;
}

static uint32_t like_of(const struct finding *finding, const struct thread_facts *thread)
{
	return finding->kind == KIND_STRAGGLER ? thread->team : thread->role;
}

/* A JVM's start cannot be split, though those of several jobs can overlap. */
static bool is_boot(const struct survey *survey, const struct finding *finding,
		    const struct charge *charge)
{
	return finding->kind == KIND_SERIAL && finding->lone_jobs <= 1 &&
	       charge->first_ts < survey->threads[charge->cause.utid].booted_ts &&
	       charge->last_ts - survey->threads[charge->cause.utid].booted_ts <
		       (charge->last_ts - charge->first_ts) / 2;
}

static void add_like_threads(const struct diagnosis *diagnosis, struct finding *finding)
{
	const struct survey *survey = &diagnosis->survey;
	const struct buckets *buckets = &diagnosis->blame.buckets;
	AUTO(mem) bool *has_role = mem_new(survey->role_count + 1, sizeof(*has_role));
	size_t charged_before[BLAME_BUCKETS + 1] = { 0 };
	int64_t own_ns[BLAME_BUCKETS] = { 0 };

	ARRAY_EACH(one, finding->charges) {
		const struct cause *cause = &(*one)->cause;
		bool is_parents = cause->kind == KIND_JOB_LIMIT || cause->kind == KIND_FORK_STORM;

		has_role[like_of(finding, &survey->threads[cause->utid])] |=
			cause->kind != KIND_JOB_LIMIT;
		has_role[is_parents ? survey->threads[cause->other].role : 0] = true;
		if (is_boot(survey, finding, *one))
			finding->boot_ns += (*one)->own_ns;
		else if (diagnosis_weight(diagnosis, *one) > 0)
			own_ns[(*one)->bucket] += (*one)->own_ns;
	}
	for (size_t bucket = 0; bucket < BLAME_BUCKETS; bucket++) {
		bool is_spared = own_ns[bucket] * TRACE_PARTS < buckets->width;

		finding->cure.spared_buckets[bucket] = is_spared;
		charged_before[bucket + 1] = charged_before[bucket] + !is_spared;
	}
	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		const struct thread_facts *thread = &survey->threads[utid];

		finding->cure.members[utid] =
			thread->role &&
			(has_role[like_of(finding, thread)] ||
			 narrow_pool_has(survey, finding, utid) ||
			 (finding->is_widened && !thread->was_killed)) &&
			(thread->is_in_poll ||
			 charged_before[bucket_of(buckets, thread->end_ts) + 1] >
				 charged_before[bucket_of(buckets, thread->start_ts)]);
		if (thread->is_lock_helper && finding->kind == KIND_LOCK)
			finding->cure.members[utid] = finding->cure.members[thread->creator];
	}
}

/* A thread that ran alone for longer than all of the finding did not just run beside it. */
static void drop_greater_causes(const struct diagnosis *diagnosis, struct finding *finding)
{
	uint32_t limit = diagnosis->survey.focus->utid_limit;
	AUTO(mem) int64_t *alone_ns = mem_new(limit, sizeof(*alone_ns));

	ARRAY_EACH(charge, diagnosis->blame.charges)
		alone_ns[charge->cause.utid] +=
			charge->cause.kind == KIND_SERIAL ? charge->own_ns : 0;
	for (uint32_t utid = 0; utid < limit; utid++)
		finding->cure.members[utid] &= alone_ns[utid] <= finding->own_ns;
}

/* Even shares do nothing for a step that one thread takes alone between the rounds. */
static void drop_serial_threads(const struct diagnosis *diagnosis, struct finding *finding)
{
	uint32_t limit = diagnosis->survey.focus->utid_limit;
	AUTO(mem) int64_t *lead_ns = mem_new(limit, sizeof(*lead_ns));

	ARRAY_EACH(charge, diagnosis->blame.charges)
		if (!finding->cure.spared_buckets[charge->bucket])
			lead_ns[charge->cause.utid] +=
				charge->own_ns * ((charge->cause.kind == KIND_SERIAL) -
						  (charge->cause.kind == KIND_STRAGGLER));
	for (uint32_t utid = 0; utid < limit; utid++)
		finding->cure.members[utid] &= lead_ns[utid] < diagnosis_least_cost_ns(diagnosis);
}

/* A parent is at work beside the children that it has just forked, but takes no share. */
static uint32_t count_sharers(const struct diagnosis *diagnosis, uint32_t team)
{
	const struct survey *survey = &diagnosis->survey;
	uint32_t workers = 0;

	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++)
		workers += survey->threads[utid].team == team && !survey->threads[utid].only_leads;
	return MIN(diagnosis->blame.team_peaks[team], MAX(workers, 2));
}

/* One that waits with the team at its barrier has a share too, however unlike theirs. Or 0. */
static uint32_t main_at_barrier(const struct survey *survey, uint32_t team)
{
	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		const struct thread_facts *thread = &survey->threads[utid];

		if (thread->team != team && thread->barrier_waits > 1 &&
		    survey->threads[thread->barrier_peer].team == team &&
		    thread->running_ns >
			    survey->threads[thread->barrier_peer].running_ns / SHARE_PARTS)
			return utid;
	}
	return 0;
}

static bool is_mostly_barred(const struct finding *finding)
{
	int64_t barred_ns = 0;

	ARRAY_EACH(charge, finding->charges)
		barred_ns += (*charge)->cause.other ? (*charge)->own_ns : 0;
	return 2 * barred_ns > finding->own_ns;
}

/* What a thread for each CPU would get, beside the other work that ran at the time. */
static double fair_width(const struct finding *finding, double cpus)
{
	double outside_ns = 0;

	ARRAY_EACH(charge, finding->charges)
		outside_ns += (double)MAX((*charge)->outside_ns - (*charge)->served_ns, 0);
	return cpus * cpus / (cpus + outside_ns / (double)finding->own_ns);
}

void cures_prescribe(const struct diagnosis *diagnosis, struct finding *finding)
{
	const struct survey *survey = &diagnosis->survey;
	uint32_t cpus = survey->cpus, team = survey->threads[finding->cause.utid].team;
	struct cure *cure = &finding->cure;
	uint32_t main_utid;

	finding->boot_ns = 0;
	free(cure->members);
	*cure = (struct cure){ .members = mem_new(survey->focus->utid_limit, sizeof(bool)) };
	if (!kind_is_queued(finding->kind))
		add_like_threads(diagnosis, finding);
	if (finding->is_widened && finding->kind == KIND_SERIAL)
		drop_greater_causes(diagnosis, finding);
	switch (finding->kind) {
	case KIND_PIPELINE:
		cure->delays = finding->waits ? 1 << WAKE_TIMER : 0;
		cure->width = fair_width(finding, cpus);
		cure->fills_cpus = true;
		break;
	case KIND_STRAGGLER:
		main_utid = main_at_barrier(survey, team);
		cure->members[main_utid] = main_utid;
		drop_serial_threads(diagnosis, finding);
		cure->delays = 1 << DELAY_SPIN;
		cure->width = count_sharers(diagnosis, team) + cure->members[main_utid];
		break;
	case KIND_LOCK:
		/* A broker's waits are no handoffs, but without them each client has a CPU. */
		cure->width = diagnosis->blame.team_has_broker[team]
				      ? diagnosis->blame.team_peaks[team]
				      : finding->sharers;
		cure->skips_locks = cure->skips_latency = true;
		cure->delays = 1 << DELAY_SPIN;
		break;
	case KIND_PAUSE:
		cure->skips_work = true;
		for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++)
			cure->members[utid] = survey->threads[utid].stopper;
		break;
	case KIND_JOB_LIMIT:
		cure->slots = cpus;
		break;
	case KIND_IO:
		cure->delays = 1 << WAKE_DISK;
		cure->skips_latency = true;
		break;
	case KIND_SLEEP:
		cure->delays = 1 << WAKE_TIMER;
		break;
	case KIND_EXTERNAL:
		cure->delays = 1 << WAKE_NETWORK | (finding->cause.other ? 1 << WAKE_TASK : 0);
		break;
	case KIND_DEVICE:
		cure->delays = 1 << WAKE_IRQ;
		break;
	case KIND_STARVED:
		cure->losses = 1 << LOSS_OUTSIDE;
		break;
	case KIND_THROTTLED:
		cure->losses = 1 << LOSS_QUOTA;
		break;
	case KIND_SPINNING:
		/* Where threads queue for CPUs, samples are too rare to show who spun for whom. */
		cure->losses = 1 << LOSS_SPINNING;
		cure->skips_spins = true;
		cure->delays = 1 << DELAY_SPIN;
		for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++)
			cure->members[utid] = survey->threads[utid].spin_ns;
		break;
	case KIND_PINNED:
		cure->losses = 1 << LOSS_PINNING;
		if (is_mostly_barred(finding))
			cure->added_cpus = MAX(diagnosis->blame.online_cpus, cpus) - cpus;
		break;
	case KIND_OVERSUBSCRIBED:
		cure->goes_first = true;
		/* The path would be slower without a runtime's compiler and collector. */
		for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++)
			cure->members[utid] = survey->threads[utid].keeps_house;
		ARRAY_EACH(charge, finding->charges)
			cure->members[(*charge)->cause.utid] = true;
		break;
	default:
		cure->skips_latency = finding->kind == KIND_FORK_STORM;
		ARRAY_EACH(charge, finding->charges)
			cure->splits_served |= (*charge)->served_ns > 0;
		cure->width = fair_width(finding, cpus);
		whole_jobs_limit_cure(survey, finding);
		cure->fills_cpus = true;
	}
}

struct cure cures_start_sooner(const struct diagnosis *diagnosis, const struct finding *finding)
{
	const struct thread_facts *threads = diagnosis->survey.threads;
	uint32_t job = threads[finding->cause.utid].slot_holder, first = 0;
	int64_t first_end_ts = 0;

	if (threads[job].launch != LAUNCH_SLOT || threads[job].inputs.count)
		return (struct cure){ 0 };
	/* A job that had a slot, and still started after others had ended, began a new batch. */
	for (uint32_t at = threads[threads[job].creator].first_child; at != job;
	     at = threads[at].next_sibling) {
		if (threads[at].launch == LAUNCH_INPUTS &&
		    (!first || first_end_ts <= threads[at].start_ts)) {
			first = at;
			first_end_ts = STILL_ALIVE;
		}
		first_end_ts = MIN(first_end_ts, threads[at].end_ts);
	}
	return (struct cure){ .early_job = first ? job : 0, .first_job = first };
}
