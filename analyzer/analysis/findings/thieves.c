/*
 * A job loses what is taken from its critical path, and while its CPUs are full, a CPU's share of
 * what is taken from its other threads. That is the most that a cure can gain; a replay in which
 * each thread's work is shorter by what was taken from it says how much it does. A pool is held
 * back by the mean loss of the threads that it had at work.
 */
#include "analyzer/analysis/findings/thieves.h"

#include "analyzer/analysis/findings/theft_account.h"

/* The scope fills the CPUs from this share of them. */
#define FULL_SHARE 0.9
/* A finding's times leave out buckets that have less than this part of its heaviest one. */
#define EDGE_PARTS 10
/* A replay cannot take work that shrinks to nothing. */
#define LEAST_WORK_SHARE 0.001

/* A finding that is being made. */
struct claim {
	const struct theft_account *account;
	enum theft_group group;
	uint32_t pool; /* in a service, the role that it is about */
	double *by_thief;
};

static void claim_cleanup(struct claim *claim)
{
	free(claim->by_thief);
}

static double share_of(double part, double whole)
{
	return whole > 0 ? MIN(part / whole, 1) : 0;
}

/* How much wall time each nanosecond costs that is taken from the cell's work, or from its waits.
 */
static double weight_of(const struct theft_account *account, const struct theft_cell *cell,
			bool is_wait)
{
	const struct survey *survey = account->survey;
	double length_ns = (double)buckets_length(&account->blame->buckets, cell->bucket);

	if (survey->subject != SUBJECT_JOB)
		return share_of(length_ns, cell->running_ns + cell->stalled_ns);
	if (is_wait)
		return share_of(cell->path_waiting_ns, cell->stalled_ns);

	double on_path = share_of(cell->path_running_ns, cell->running_ns);
	bool is_full = (double)account->blame->used_ns[cell->bucket] >=
		       FULL_SHARE * survey->cpus * length_ns;

	return on_path + (is_full ? (1 - on_path) / survey->cpus : 0);
}

static double loss_of(const struct claim *claim, const struct theft_cell *cell)
{
	if (claim->pool && cell->victim != claim->pool)
		return 0;
	return cell->work_ns[claim->group] * weight_of(claim->account, cell, false) +
	       cell->wait_ns[claim->group] * weight_of(claim->account, cell, true);
}

static uint32_t find_worst_victim(const struct claim *claim)
{
	const struct survey *survey = claim->account->survey;
	uint32_t limit = MAX(survey->focus->utid_limit, survey->role_count + 1), worst = 0;
	AUTO(mem) double *losses = mem_new(limit, sizeof(*losses));

	ARRAY_EACH(cell, claim->account->cells)
		if ((losses[cell->victim] += loss_of(claim, cell)) > losses[worst])
			worst = cell->victim;
	return worst;
}

static uint32_t find_worst_thread(const struct claim *claim, uint32_t victim)
{
	const struct theft_account *account = claim->account;
	uint32_t worst = 0;
	double most_ns = -1;

	for (uint32_t utid = 1; utid < account->survey->focus->utid_limit; utid++) {
		const struct robbed_thread *thread = &account->threads[utid];
		double stolen_ns = thread->stolen_ns[claim->group] +
				   (claim->group == GROUP_MEMORY ? thread->fault_ns : 0);

		if (theft_victim_of(account->survey, utid) == victim && stolen_ns > most_ns) {
			worst = utid;
			most_ns = stolen_ns;
		}
	}
	return worst;
}

static void measure(const struct claim *claim, struct finding *finding)
{
	const struct buckets *buckets = &claim->account->blame->buckets;
	double losses[BLAME_BUCKETS] = { 0 }, total_ns = 0, heaviest = 0;

	ARRAY_EACH(cell, claim->account->cells)
		losses[cell->bucket] += loss_of(claim, cell);
	for (size_t bucket = 0; bucket < buckets->count; bucket++) {
		losses[bucket] = MIN(losses[bucket], (double)buckets_length(buckets, bucket));
		total_ns += losses[bucket];
		heaviest = MAX(heaviest, losses[bucket]);
	}
	finding->cost_ns = finding->own_ns = finding->kind_ns = (int64_t)(total_ns + 0.5);
	finding->start_ts = INT64_MAX;
	for (size_t bucket = 0; bucket < buckets->count; bucket++) {
		if (losses[bucket] * EDGE_PARTS < heaviest)
			continue;
		finding->start_ts = MIN(finding->start_ts, buckets_start(buckets, bucket));
		finding->end_ts = buckets_start(buckets, bucket + 1);
	}
}

static void prescribe(const struct claim *claim, struct cure *cure)
{
	const struct theft_account *account = claim->account;
	uint32_t limit = account->survey->focus->utid_limit;

	cure->stolen_shares = mem_new(limit, sizeof(*cure->stolen_shares));
	cure->members = mem_new(limit, sizeof(*cure->members));
	cure->delays = 1 << WAKE_DISK;
	ARRAY_EACH(cell, account->cells)
		cure->stolen_shares[cell->victim] += cell->work_ns[claim->group];
	for (uint32_t utid = 0; utid < limit; utid++) {
		const struct robbed_thread *thread = &account->threads[utid];

		cure->stolen_shares[utid] =
			MIN(share_of(cure->stolen_shares[utid],
				     (double)account->survey->threads[utid].running_ns),
			    1 - LEAST_WORK_SHARE);
		cure->members[utid] =
			claim->group == GROUP_MEMORY && 2 * thread->fault_ns > thread->disk_ns;
	}
}

static int price(struct diagnosis *diagnosis, struct finding *finding, struct store *store,
		 struct error *err)
{
	struct graph *graph = &diagnosis->graph;
	struct scenario scenario = { diagnosis->survey.cpus, .keeps_losses = true };
	int rc = diagnosis_build_graph(diagnosis, store, err);

	if (rc < 0)
		return rc;
	finding->gain_ns = replay_play(graph, &scenario).wall_ns;
	scenario.cures[0] = &finding->cure;
	finding->gain_ns -= replay_play(graph, &scenario).wall_ns;
	finding->cost_ns = MIN((int64_t)(finding->gain_ns + 0.5), finding->own_ns);
	return spill_check(graph->spill, err);
}

static void weigh_theft(void *state, const struct theft *theft)
{
	struct claim *claim = state;
	const struct theft_account *account = claim->account;
	const struct buckets *buckets = &account->blame->buckets;
	uint32_t victim = theft_victim_of(account->survey, theft->utid);
	int64_t from_ts = MAX(theft->end_ts - theft->dur, buckets->start_ts);
	int64_t dur = MIN(theft->end_ts, buckets->end_ts) - from_ts;

	if (dur <= 0 || theft_group_of(account, theft) != claim->group ||
	    (claim->pool && victim != claim->pool))
		return;

	const struct theft_cell *cell =
		theft_account_find(account, victim, (from_ts - buckets->start_ts) / buckets->width);

	if (cell)
		claim->by_thief[theft->thief + 1] +=
			(double)dur *
			MAX(weight_of(account, cell, false), weight_of(account, cell, true));
}

static int find_worst_thief(struct claim *claim, struct finding *finding, struct store *store,
			    struct error *err)
{
	const struct theft_account *account = claim->account;
	double *by_thief = claim->by_thief = mem_new(account->thieves.count + 1, sizeof(double));
	double total_ns = 0;
	uint32_t worst = 0;
	int rc = thefts_read(store, focus_window(account->survey->focus), THEFTS_OF_TIME,
			     weigh_theft, claim, err);

	ARRAY_EACH(cell, account->cells)
		if (claim->group == GROUP_MEMORY && (!claim->pool || cell->victim == claim->pool))
			by_thief[0] += cell->fault_ns * weight_of(account, cell, true);
	for (uint32_t number = 0; number <= account->thieves.count; number++) {
		total_ns += by_thief[number];
		worst = by_thief[number] > by_thief[worst] ? number : worst;
	}
	finding->cause.other = worst;
	finding->culprit_ns =
		(int64_t)((double)finding->kind_ns * share_of(by_thief[worst], total_ns));
	return rc;
}

/* How much of another finding's time was really this thief's. */
static double time_stolen_within(const struct claim *claim, const struct finding *finding)
{
	const struct theft_account *account = claim->account;
	bool is_job = account->survey->subject == SUBJECT_JOB;
	double stolen_ns = 0;

	ARRAY_EACH(each, finding->charges) {
		const struct charge *charge = *each;
		enum kind kind = charge->cause.kind;
		uint32_t victim =
			theft_victim_of(account->survey, is_job ? theft_path_thread(&charge->cause)
								: charge->cause.utid);
		const struct theft_cell *cell = theft_account_find(account, victim, charge->bucket);

		if (!cell || (claim->pool && victim != claim->pool) || kind_is_queued(kind) ||
		    kind == KIND_EXTERNAL)
			continue;
		if (!is_job)
			stolen_ns += MIN(loss_of(claim, cell), (double)charge->own_ns);
		else if (theft_may_hide_in_wait(kind))
			stolen_ns += (double)charge->own_ns *
				     share_of(cell->wait_ns[claim->group],
					      MAX(cell->stalled_ns, cell->path_waiting_ns));
		else
			stolen_ns += (double)charge->own_ns *
				     share_of(cell->work_ns[claim->group], cell->running_ns);
	}
	return stolen_ns;
}

/* `stolen_ns` has an item for each of the first `count` findings. */
static int try_group(struct diagnosis *diagnosis, struct claim *claim, double *stolen_ns,
		     size_t count, struct store *store, struct error *err)
{
	bool is_job = diagnosis->survey.subject == SUBJECT_JOB;
	/* One step of the counter may be only a rounding. */
	int64_t least_ns = diagnosis_least_cost_ns(diagnosis) +
			   (claim->group == GROUP_STEAL ? STEAL_STEP_NS : 0);
	uint32_t victim = find_worst_victim(claim);
	AUTO(finding) struct finding finding = { .kind = KIND_INTERRUPTED + claim->group };
	int rc = 0;

	if (!victim)
		return 0;
	claim->pool = is_job ? 0 : victim;
	measure(claim, &finding);
	if (is_job && finding.cost_ns >= least_ns) {
		prescribe(claim, &finding.cure);
		rc = price(diagnosis, &finding, store, err);
	}
	if (rc < 0 || finding.cost_ns < least_ns)
		return rc;
	finding.cause = (struct cause){ finding.kind, find_worst_thread(claim, victim), 0 };
	finding.culprits = 1;
	rc = find_worst_thief(claim, &finding, store, err);
	for (size_t i = 0; i < count; i++)
		stolen_ns[i] += time_stolen_within(claim, &diagnosis->findings.items[i]);
	*ARRAY_PUSH(diagnosis->findings) = finding;
	finding = (struct finding){ 0 };
	return rc;
}

/* What is left of a finding may be too little to list. */
static void deduct(struct diagnosis *diagnosis, const double *stolen_ns, size_t count)
{
	finding_list *findings = &diagnosis->findings;
	size_t kept = 0;

	for (size_t i = 0; i < findings->count; i++) {
		struct finding *finding = &findings->items[i];
		double share = i < count ? share_of(stolen_ns[i], (double)finding->own_ns) : 0;

		finding->cost_ns -= (int64_t)(share * (double)finding->cost_ns + 0.5);
		if (share == 0 || finding->cost_ns >= diagnosis_least_cost_ns(diagnosis)) {
			findings->items[kept++] = *finding;
			continue;
		}
		ARRAY_EACH(charge, finding->charges)
			(*charge)->finding = 0;
		finding_cleanup(finding);
	}
	findings->count = kept;
}

int thieves_list(struct diagnosis *diagnosis, struct store *store, struct error *err)
{
	size_t count = diagnosis->findings.count;
	AUTO(theft_account) struct theft_account account = { 0 };
	AUTO(mem) double *stolen_ns = mem_new(count + 1, sizeof(*stolen_ns));
	int rc = theft_account_fill(&account, &diagnosis->survey, &diagnosis->blame,
				    diagnosis_least_cost_ns(diagnosis), store, err);

	for (int group = 0; group < THEFT_GROUPS && account.cells.count && rc == 0; group++) {
		AUTO(claim) struct claim claim = { .account = &account, .group = group };

		rc = try_group(diagnosis, &claim, stolen_ns, count, store, err);
	}
	deduct(diagnosis, stolen_ns, count);
	return rc;
}
