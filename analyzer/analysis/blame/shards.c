/*
 * Shares the blame of a long job among the threads that have nothing else to do, by time. A later
 * shard needs the state in which it begins. Finding that takes less than half as long as charging,
 * and needs no path, so it is done while the path is followed:
 *
 *	thread 1  follow the path    | charge the first half
 *	thread 2  pass the first half| charge the second
 *
 * Shards end at the edges of buckets, so their charges are those of a single pass.
 */
#include "analyzer/analysis/blame/job_causes.h"
#include "common/base/workers.h"

/* With more, passing the earlier ones would take longer than charging. */
#define MAX_SHARDS 4

struct shard {
	struct job_pass job;
	struct blame_pass pass; /* the first shard has the caller's instead, */
	struct blame blame;	/* and its blame */
	struct code_log log;
	struct store *store;
	struct walk *walk;
	size_t first_bucket, end_bucket;
	int64_t end_ts; /* the steps at that time are its own */
	int rc;
	struct error err;
};

static size_t count_shards(const struct blame_pass *pass)
{
	/* Quotas carry state of their own from one charge to the next. */
	if (pass->survey->steps < LONG_STEPS || pass->occupancy.limits)
		return 1;
	return MAX(MIN(MIN(1 + workers_spare(), MAX_SHARDS), pass->blame->buckets.count), 1);
}

static void prepare(void *argument)
{
	struct shard *shard = argument;
	struct job_pass *job = &shard->job;

	if (shard->rc == 0)
		shard->rc = walk_open(shard->store, focus_window(job->pass->focus), &shard->walk,
				      &shard->err);
	if (shard->rc < 0)
		return;
	if (!shard->first_bucket) {
		shard->rc = hops_find(&job->hops, job->survey, shard->store, &shard->err);
		return;
	}
	shard->log.edge_ts = job->pass->now;
	shard->rc = walk_until(shard->walk, job->pass->now + 1, job_take_steps, job, &shard->err);
	code_pass_begin_log(&job->pass->code, &shard->log);
}

static void charge(void *argument)
{
	struct shard *shard = argument;
	struct job_pass *job = &shard->job;

	shard->rc = walk_until(shard->walk, shard->end_ts + 1, job_take_steps, job, &shard->err);
	job_pass_time(job, MIN(shard->end_ts, job->pass->focus->wall_end_ts));
}

/* A wait's charge, from its parts before and after an edge. One for a lock is whole already. */
static struct sample_charge join(struct sample_charge before, struct sample_charge after)
{
	if (!after.weight)
		return before;
	after.weight += after.kind == KIND_LOCK ? 0 : before.weight;
	return after;
}

/* Call it before the shard's charges are added to the others. */
static void merge_samples(struct job_pass *into, const struct shard *shard)
{
	uint32_t first_charge = into->pass->blame->charges.count;

	ARRAY_EACH(entry, shard->log.entries) {
		struct sample_charge charge = entry->charge;

		charge.charge += first_charge;
		if (entry->waiter)
			charge = join(into->threads[entry->waiter].wait_charge, charge);
		if (charge.weight || !entry->waiter)
			code_pass_take_entry(&into->pass->code, entry->sample, charge);
	}
	for (uint32_t utid = 0; utid < into->pass->focus->utid_limit; utid++) {
		const struct path_thread *thread = &shard->job.threads[utid];
		struct sample_charge *open = &into->threads[utid].wait_charge,
				     own = thread->wait_charge;

		own.charge += first_charge;
		*open = thread->stretch.ts < shard->log.edge_ts ? join(*open, own) : own;
	}
}

static void merge(struct job_pass *into, const struct shard *shard)
{
	struct blame *blame = into->pass->blame;
	const struct blame *part = &shard->blame;
	const struct job_pass *job = &shard->job;
	size_t teams_bytes = (job->survey->role_count + 1) * sizeof(*blame->team_peaks);

	if (into->pass->code.threads)
		merge_samples(into, shard);
	/* A wait that spans the edge was counted on both sides. */
	if (job->first_wait_ts && job->first_wait_ts == into->counted_wait_ts)
		part->charges.items[job->first_wait_charge].waits--;
	into->counted_wait_ts = job->counted_wait_ts ?: into->counted_wait_ts;
	ARRAY_EACH(one, part->charges)
		*ARRAY_PUSH(blame->charges) = *one;
	for (size_t bucket = shard->first_bucket; bucket < shard->end_bucket; bucket++) {
		blame->used_ns[bucket] = part->used_ns[bucket];
		blame->served_ns[bucket] = part->served_ns[bucket];
		for (size_t entry = 0; entry < LEDGER_ENTRIES; entry++)
			blame->ledger_before[bucket][entry] =
				blame->ledger[entry] + part->ledger_before[bucket][entry];
	}
	for (size_t entry = 0; entry < LEDGER_ENTRIES; entry++)
		blame->ledger[entry] += part->ledger[entry];
	memcpy(blame->team_peaks, part->team_peaks, teams_bytes);
	memcpy(blame->team_lockers, part->team_lockers, teams_bytes);
	for (size_t team = 0; team <= job->survey->role_count; team++)
		blame->team_has_broker[team] |= part->team_has_broker[team];
	into->pass->unknown_core_ns += shard->pass.unknown_core_ns;
	into->unknown_ns += job->unknown_ns;
	daemon_work_merge(&into->daemons, &job->daemons);
}

static void begin_shard(struct shard *shard, struct blame_pass *first, size_t number, size_t count)
{
	const struct buckets *buckets = &first->blame->buckets;
	struct blame_pass *pass = number ? &shard->pass : first;

	shard->first_bucket = buckets->count * number / count;
	shard->end_bucket = buckets->count * (number + 1) / count;
	shard->end_ts =
		number + 1 < count ? buckets_start(buckets, shard->end_bucket) : INT64_MAX - 1;
	if (number) {
		shard->rc = blame_pass_begin(pass, &shard->blame, first->survey, shard->store,
					     &shard->err);
		blame_pass_skip_to(pass, shard->first_bucket);
	}
	job_pass_begin(&shard->job, pass);
}

static int first_failure(const struct shard *shards, size_t count, struct error *err)
{
	for (size_t i = 0; i < count; i++) {
		if (shards[i].rc < 0) {
			*err = shards[i].err;
			return shards[i].rc;
		}
	}
	return 0;
}

int job_blame(struct blame_pass *pass, struct store *store, double *unknown_share,
	      struct error *err)
{
	const struct survey *survey = pass->survey;
	size_t count = count_shards(pass);
	AUTO(mem) struct shard *shards = mem_new(count, sizeof(*shards));

	for (size_t i = 0; i < count; i++) {
		shards[i].store = store;
		begin_shard(&shards[i], pass, i, count);
	}
	workers_run_each(prepare, shards, count, sizeof(*shards));

	int rc = first_failure(shards, count, err);

	for (size_t i = 1; i < count && rc == 0; i++)
		hops_share(&shards[i].job.hops, &shards->job.hops);
	if (rc == 0) {
		workers_run_each(charge, shards, count, sizeof(*shards));
		rc = first_failure(shards, count, err) ?: spill_check(shards->job.hops.spill, err);
	}
	for (size_t i = 1; i < count && rc == 0; i++)
		merge(&shards->job, &shards[i]);
	pass->blame->daemon_upid = daemon_work_most(&shards->job.daemons, &pass->blame->daemon_ns);
	*unknown_share =
		(double)shards->job.unknown_ns / (double)MAX(survey->last_ts - survey->first_ts, 1);
	for (size_t i = 0; i < count; i++) {
		walk_free(shards[i].walk);
		code_log_cleanup(&shards[i].log);
		job_pass_cleanup(&shards[i].job);
		blame_pass_cleanup(&shards[i].pass);
		blame_cleanup(&shards[i].blame);
	}
	return rc;
}
