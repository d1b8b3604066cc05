#include "analyzer/analysis/findings/groups.h"

#include "analyzer/analysis/daemons.h"
#include "analyzer/analysis/findings/culprits.h"
#include "common/base/idmap.h"

/* A finding's times leave out buckets that have less than this part of its heaviest one. */
#define EDGE_PARTS 10
/* Groups take turns if all but this part of each lies within the time that both span. */
#define TURN_PARTS 3

/* Charges with one key have one cure. */
static uint64_t key_of(const struct diagnosis *diagnosis, const struct charge *charge)
{
	const struct thread_facts *threads = diagnosis->survey.threads;
	const struct cause *cause = &charge->cause;

	if (cause->kind == KIND_STALL)
		return (uint64_t)threads[cause->utid].role * STALL_CAUSES + cause->other;
	if (diagnosis->survey.subject != SUBJECT_JOB)
		return cause->kind == KIND_OVERSUBSCRIBED ? 0 : threads[cause->utid].role;
	if (cause->kind == KIND_DEVICE)
		return cause->other;
	if (cause->kind == KIND_EXTERNAL && cause->other)
		return (uint64_t)diagnosis->survey.focus
			       ->threads[daemons_find_root(&diagnosis->survey, cause->other)]
			       .upid
		       << 32;
	if (cause->kind == KIND_STRAGGLER ||
	    (cause->kind == KIND_SERIAL && !charge_ran_alone(charge)))
		return threads[cause->utid].team;
	return kind_is_queued(cause->kind) ? 0 : threads[cause_culprit(cause)].role;
}

double groups_split_gain_ns(const struct finding *finding)
{
	double own_ns = (double)finding->own_ns, core_ns = (double)finding->core_ns;

	return core_ns * MIN(own_ns / (own_ns + core_ns), 0.5);
}

/* A cure gains at most the path's own time; and if the path was running, the idle CPU time. */
static bool may_be_worth_it(const struct diagnosis *diagnosis, const struct finding *finding)
{
	int64_t least_ns = diagnosis_least_cost_ns(diagnosis);
	bool needs_cpus =
		diagnosis->survey.subject == SUBJECT_JOB && kind_is_running(finding->kind);

	/* A stall that a client notices counts, however long the recording. */
	if (finding->kind == KIND_STALL)
		return finding->own_ns > 0;
	if (finding->own_ns < least_ns || (needs_cpus && finding->core_ns < least_ns))
		return false;
	return !needs_cpus || finding->kind != KIND_SERIAL ||
	       groups_split_gain_ns(finding) >= (double)least_ns;
}

static void add_charge(struct finding *finding, struct charge *charge)
{
	*ARRAY_PUSH(finding->charges) = charge;
	finding->own_ns += charge->own_ns;
	finding->core_ns += charge->core_ns + charge->spin_ns;
}

static int64_t own_time_within(const struct finding *group, int64_t start_ts, int64_t end_ts)
{
	int64_t own_ns = 0;

	ARRAY_EACH(charge, group->charges)
		if ((*charge)->first_ts >= start_ts && (*charge)->last_ts <= end_ts)
			own_ns += (*charge)->own_ns;
	return own_ns;
}

static bool take_turns(const struct finding *a, const struct finding *b)
{
	int64_t start_ts = MAX(a->start_ts, b->start_ts), end_ts = MIN(a->end_ts, b->end_ts);

	return a->own_ns - own_time_within(a, start_ts, end_ts) < a->own_ns / TURN_PARTS &&
	       b->own_ns - own_time_within(b, start_ts, end_ts) < b->own_ns / TURN_PARTS;
}

/* Serial steps that keep taking turns, as the tools of a script's loop do, have one cure. */
static bool join_loop(const struct diagnosis *diagnosis, struct finding *group, finding_list *out)
{
	ARRAY_EACH(loop, *out) {
		if (loop->kind != KIND_SERIAL || !take_turns(loop, group))
			continue;
		ARRAY_EACH(charge, group->charges)
			add_charge(loop, *charge);
		groups_describe(diagnosis, loop);
		return true;
	}
	return false;
}

static void keep_if_worth_it(const struct diagnosis *diagnosis, struct finding *finding,
			     finding_list *out)
{
	if (may_be_worth_it(diagnosis, finding)) {
		groups_describe(diagnosis, finding);
		if (finding->kind != KIND_SERIAL || !join_loop(diagnosis, finding, out)) {
			*ARRAY_PUSH(*out) = *finding;
			return;
		}
	}
	finding_cleanup(finding);
}

bool groups_is_in_full_pool(const struct diagnosis *diagnosis, uint32_t utid)
{
	const struct survey *survey = &diagnosis->survey;
	const struct thread_facts *thread = &survey->threads[utid];

	return diagnosis->blame.team_peaks[thread->team] >= MAX(survey->cpus, 2) &&
	       (thread->is_main ? survey->threads[thread->creator].only_leads
				: !thread->has_driver);
}

/* A compiler's short steps, such as its assembler, belong with the long ones of the same job. */
static void join_parts_of_jobs(const struct diagnosis *diagnosis, finding_list *groups)
{
	const struct thread_facts *threads = diagnosis->survey.threads;
	AUTO(idmap) struct idmap owners = { 0 }; /* by job_upid: a group's number, from 1 */

	ARRAY_EACH(group, *groups)
		if (may_be_worth_it(diagnosis, group))
			ARRAY_EACH(charge, group->charges)
				if (threads[(*charge)->cause.utid].has_driver)
					idmap_put(&owners, threads[(*charge)->cause.utid].job_upid,
						  group - groups->items + 1);
	ARRAY_EACH(group, *groups) {
		struct finding left = { .kind = group->kind };

		if (may_be_worth_it(diagnosis, group))
			continue;
		ARRAY_EACH(charge, group->charges) {
			uint32_t number =
				idmap_get(&owners, threads[(*charge)->cause.utid].job_upid);

			add_charge(number ? &groups->items[number - 1] : &left, *charge);
		}
		finding_cleanup(group);
		*group = left;
	}
}

/* A main thread's work before it starts a small pool has another cure than the pool has. */
static void part_lone_work(const struct diagnosis *diagnosis, finding_list *groups, size_t number)
{
	const struct thread_facts *threads = diagnosis->survey.threads;
	struct finding lone = { .kind = KIND_SERIAL }, shared = lone;

	ARRAY_EACH(one, groups->items[number].charges) {
		const struct thread_facts *thread = &threads[(*one)->cause.utid];

		add_charge(thread->is_main && thread->first_child && charge_ran_alone(*one)
				   ? &lone
				   : &shared,
			   *one);
	}
	if (may_be_worth_it(diagnosis, &lone) && may_be_worth_it(diagnosis, &shared))
		groups_describe(diagnosis, &shared);
	if (!shared.pool) {
		finding_cleanup(&lone);
		finding_cleanup(&shared);
		return;
	}
	finding_cleanup(&groups->items[number]);
	groups->items[number] = shared;
	*ARRAY_PUSH(*groups) = lone;
}

void groups_find(struct diagnosis *diagnosis, enum kind kind, finding_list *out)
{
	AUTO(array) finding_list groups = { 0 };
	AUTO(idmap) struct idmap numbers = { 0 };
	struct finding rest = { .kind = kind };

	ARRAY_EACH(charge, diagnosis->blame.charges) {
		/* What percept itself takes is the cost of recording, and no fault of the program.
		 */
		if (charge->cause.kind != kind ||
		    (kind == KIND_STARVED &&
		     diagnosis->survey.focus->threads[charge->cause.other].is_self))
			continue;

		uint64_t key = key_of(diagnosis, charge);
		uint32_t number = idmap_get(&numbers, key);

		if (!number) {
			ARRAY_PUSH(groups)->kind = kind;
			idmap_put(&numbers, key, number = groups.count);
		}
		add_charge(&groups.items[number - 1], charge);
	}
	if (kind == KIND_SERIAL && diagnosis->survey.subject == SUBJECT_JOB) {
		join_parts_of_jobs(diagnosis, &groups);
		for (size_t number = groups.count; number--;)
			part_lone_work(diagnosis, &groups, number);
	}
	ARRAY_EACH(group, groups) {
		if (diagnosis->survey.subject == SUBJECT_JOB && !may_be_worth_it(diagnosis, group))
			ARRAY_EACH(charge, group->charges)
				if (kind != KIND_SERIAL ||
				    !groups_is_in_full_pool(diagnosis, (*charge)->cause.utid))
					add_charge(&rest, *charge);
		keep_if_worth_it(diagnosis, group, out);
	}
	keep_if_worth_it(diagnosis, &rest, out);
}

/* A symptom counts toward a finding's times only where it joins on to the finding's own kind. */
static void drop_far_symptoms(const struct finding *finding, double *weights, double least)
{
	size_t first = BLAME_BUCKETS, end = 0;

	ARRAY_EACH(charge, finding->charges) {
		if ((*charge)->cause.kind == finding->kind && weights[(*charge)->bucket] >= least) {
			first = MIN(first, (*charge)->bucket);
			end = MAX(end, (*charge)->bucket + 1);
		}
	}
	if (!end)
		return;
	while (first && weights[first - 1] >= least)
		first--;
	while (end < BLAME_BUCKETS && weights[end] >= least)
		end++;
	for (size_t bucket = 0; bucket < BLAME_BUCKETS; bucket++)
		weights[bucket] = bucket >= first && bucket < end ? weights[bucket] : 0;
}

/* A job's exit may be serial as its start is. So little, so far away, does not stretch its times.
 */
static void drop_far_ends(double *weights, double least)
{
	double total = 0, before = 0;
	size_t first = BLAME_BUCKETS, last = 0;

	for (size_t bucket = 0; bucket < BLAME_BUCKETS; bucket++) {
		if (weights[bucket] < least)
			continue;
		total += weights[bucket];
		first = MIN(first, bucket);
		last = bucket;
	}
	for (size_t bucket = first, previous = first; bucket <= last; bucket++) {
		if (weights[bucket] < least)
			continue;
		if (bucket > previous + 1 && 2 * (bucket - previous) > last - first &&
		    MIN(before, total - before) * EDGE_PARTS < total) {
			bool is_start = before < total - before;

			memset(&weights[is_start ? 0 : bucket], 0,
			       (is_start ? bucket : BLAME_BUCKETS - bucket) * sizeof(*weights));
			return;
		}
		before += weights[bucket];
		previous = bucket;
	}
}

/* A few trifles beside one long wait would make its mean a length that no wait had. */
static bool is_one_wait(const struct thread_facts *waiter, const struct finding *finding)
{
	int64_t ns = MIN(waiter->longest_wait_ts + waiter->longest_wait_ns, finding->end_ts) -
		     MAX(waiter->longest_wait_ts, finding->start_ts);

	return finding->waits && llabs(ns - finding->kind_ns) * SHARE_PARTS <= finding->kind_ns;
}

void groups_describe(const struct diagnosis *diagnosis, struct finding *finding)
{
	double weights[BLAME_BUCKETS] = { 0 }, heaviest = 0;

	finding->core_ns = finding->own_ns = finding->kind_ns = finding->used_ns = finding->waits =
		0;
	ARRAY_EACH(charge, finding->charges) {
		finding->core_ns += (*charge)->core_ns + (*charge)->spin_ns;
		finding->own_ns += (*charge)->own_ns;
		if ((*charge)->cause.kind == finding->kind) {
			finding->kind_ns += (*charge)->own_ns;
			finding->used_ns += (*charge)->used_ns;
			finding->waits += (*charge)->waits;
		}
		weights[(*charge)->bucket] += diagnosis_weight(diagnosis, *charge);
		heaviest = MAX(heaviest, weights[(*charge)->bucket]);
	}
	drop_far_symptoms(finding, weights, heaviest / EDGE_PARTS);
	if (diagnosis->survey.subject == SUBJECT_JOB)
		drop_far_ends(weights, heaviest / EDGE_PARTS);
	finding->start_ts = INT64_MAX;
	finding->end_ts = INT64_MIN;
	ARRAY_EACH(charge, finding->charges) {
		if (weights[(*charge)->bucket] * EDGE_PARTS < heaviest &&
		    finding->kind != KIND_STALL)
			continue;
		finding->start_ts = MIN(finding->start_ts, (*charge)->first_ts);
		finding->end_ts = MAX(finding->end_ts, (*charge)->last_ts);
	}
	culprits_find(diagnosis, finding);
	if (finding->kind != KIND_STALL &&
	    is_one_wait(&diagnosis->survey.threads[finding->cause.utid], finding))
		finding->waits = 1;
}
