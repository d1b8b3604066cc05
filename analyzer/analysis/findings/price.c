/*
 * Blame only nominates a finding. Its cost is one replay against another: the job as it was, and
 * the job with that cause cured. That is at most the finding's own time on the path, so the costs
 * never add up to more than the wall time.
 */
#include "analyzer/analysis/findings/price.h"

#include <math.h>
#include <stdatomic.h>

#include "analyzer/analysis/findings/balancer.h"
#include "analyzer/analysis/findings/cures.h"
#include "analyzer/analysis/findings/groups.h"
#include "analyzer/analysis/findings/regroup.h"
#include "analyzer/analysis/replay/trials.h"
#include "common/base/workers.h"

/* Each kind comes before those that it can be demoted to. */
static const enum kind pricing_order[] = {
	KIND_PAUSE,	 KIND_STARVED,	KIND_THROTTLED, KIND_PINNED,	     KIND_SPINNING,
	KIND_IO,	 KIND_EXTERNAL, KIND_DEVICE,	KIND_LOCK,	     KIND_JOB_LIMIT,
	KIND_FORK_STORM, KIND_PIPELINE, KIND_SLEEP,	KIND_OVERSUBSCRIBED, KIND_STRAGGLER,
	KIND_SERIAL,
};

/* One that waits for this part as often as another does so only by accident. */
#define RARE_PARTS 3

struct pricer {
	struct diagnosis *diagnosis;
	struct store *store;
	struct trials trials;
	bool has_room;
	atomic_bool has_replayed;
	struct pass {
		int rc;
		struct error err;
	} blame, graph;
};

static void pricer_cleanup(struct pricer *pricer)
{
	trials_cleanup(&pricer->trials);
}

/* The work that the end waits for has to be done, so no cure gains more than the rest of the time.
 */
static bool has_room_to_gain(const struct diagnosis *diagnosis, double cpus)
{
	const struct survey *survey = &diagnosis->survey;
	double needed_ns = 0;

	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		const struct thread_facts *thread = &survey->threads[utid];

		/* A runtime's carriers pass work among themselves unseen, and all but one are
		 * killed. */
		if (thread->end_ts <= survey->last_ts &&
		    (!thread->was_killed || thread->is_carrier))
			needed_ns += (double)(thread->running_ns - thread->spin_ns);
	}
	return (double)(survey->last_ts - survey->first_ts) - needed_ns / cpus >=
	       (double)diagnosis_least_cost_ns(diagnosis);
}

static void find_blame(void *argument)
{
	struct pricer *pricer = argument;

	pricer->blame.rc = blame_find(&pricer->diagnosis->blame, &pricer->diagnosis->survey,
				      pricer->store, &pricer->blame.err);
}

static void build_graph(void *argument)
{
	struct pricer *pricer = argument;

	pricer->graph.rc =
		diagnosis_build_graph(pricer->diagnosis, pricer->store, &pricer->graph.err);
}

/* The graph is built sooner than the blame is found, which leaves time for this. */
static void build_graph_and_baseline(void *argument)
{
	struct pricer *pricer = argument;

	build_graph(pricer);
	if (pricer->graph.rc < 0)
		return;
	if (replay_fits_beside_others(&pricer->diagnosis->graph))
		trials_expect(&pricer->trials, NULL, NULL);
	else
		trials_play(&pricer->trials, NULL, NULL);
}

static double baseline_of(struct pricer *pricer)
{
	pricer->has_replayed = true;
	return trials_play(&pricer->trials, NULL, NULL).wall_ns;
}

static double gain_of(struct pricer *pricer, const struct cure *cure, const struct cure *second)
{
	double wall_ns = trials_play(&pricer->trials, cure, second).wall_ns;

	return baseline_of(pricer) - wall_ns;
}

/*
 * Where threads steal work from each other, a fair replay leaves CPUs idle that the recording did
 * not, and split work fills those too. So as much of a gain as the replay is too slow counts only
 * as far as the recording had idle CPUs.
 */
static double sure_gain_of(const struct finding *finding)
{
	double own_ns = (double)(finding->own_ns - finding->boot_ns);

	/* A widened cure also splits other findings' work in the same buckets. */
	if (finding->is_widened && finding->kind == KIND_SERIAL)
		return MIN(finding->gain_ns, own_ns - own_ns / finding->cure.width);
	if (!finding->cure.width || finding->excess_ns <= 0)
		return finding->gain_ns;
	return MAX(finding->gain_ns - finding->excess_ns,
		   MIN(finding->gain_ns,
		       groups_split_gain_ns(finding) * own_ns / (double)finding->own_ns));
}

static void set_cost(struct finding *finding)
{
	finding->cost_ns =
		MIN((int64_t)(sure_gain_of(finding) + 0.5), finding->own_ns + finding->request_ns);
}

/* These kinds can be side effects of another finding. */
static bool may_be_symptom(enum kind kind)
{
	return kind == KIND_SERIAL || kind == KIND_STRAGGLER || kind == KIND_PIPELINE ||
	       kind == KIND_OVERSUBSCRIBED || kind == KIND_PINNED;
}

/* Making the requests, and waking from them. The blame has that time with the thread's work. */
static double overhead_of_requests(struct pricer *pricer, const struct cure *cure)
{
	const struct graph *graph = &pricer->diagnosis->graph;
	double ns = trials_play(&pricer->trials, cure, NULL).request_ns;

	for (uint32_t utid = 0; cure->delays >> WAKE_DISK & 1 && utid < graph->utid_limit; utid++)
		ns += cure->members[utid] ? (double)graph->threads[utid].lost_ns[LOSS_LATENCY] : 0;
	return ns;
}

static void try_cure(struct pricer *pricer, struct finding *finding)
{
	struct diagnosis *diagnosis = pricer->diagnosis;

	cures_prescribe(diagnosis, finding);
	/* No replay is needed where no gain at all would pass the threshold. */
	finding->gain_ns = INFINITY;
	if (sure_gain_of(finding) + 1 < (double)diagnosis_least_cost_ns(diagnosis))
		return;
	finding->gain_ns = gain_of(pricer, &finding->cure, NULL);
	finding->excess_ns = baseline_of(pricer) -
			     (double)(diagnosis->survey.last_ts - diagnosis->survey.first_ts);
	finding->request_ns = (int64_t)MIN(MAX(finding->gain_ns - (double)finding->own_ns, 0),
					   overhead_of_requests(pricer, &finding->cure));
	set_cost(finding);
}

static bool shuts_out(const struct survey *survey, const struct finding *finding)
{
	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++)
		if (finding->cure.members[utid] && survey->threads[utid].is_shut_out)
			return true;
	return false;
}

/*
 * Two threads at a lock wait in turn, or one is woken in vain. At a barrier, the one with more work
 * waits only in the rounds in which the other was held up.
 */
static bool is_uneven_pair(const struct survey *survey, const struct finding *finding)
{
	const struct thread_facts *slow = &survey->threads[finding->cause.utid], *fast = NULL;

	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		if (!finding->cure.members[utid] || utid == finding->cause.utid)
			continue;
		if (fast)
			return false;
		fast = &survey->threads[utid];
	}

	int64_t waits = fast ? fast->waited[SAME_NAME].count : 0;

	return waits >= REPEATED_WAKES && !fast->is_main && !fast->has_timed_lock &&
	       !fast->is_shut_out && 2 * fast->vain_wakes < waits &&
	       slow->waited[SAME_NAME].count * RARE_PARTS <= waits &&
	       slow->running_ns > fast->running_ns;
}

/* Where another chain is nearly as long, the cure pays only if it reaches that one too. */
static void price(struct pricer *pricer, struct finding *finding)
{
	try_cure(pricer, finding);
	if (finding->kind == KIND_LOCK && is_uneven_pair(&pricer->diagnosis->survey, finding)) {
		finding->cost_ns = 0;
		return;
	}
	if (finding->cost_ns < diagnosis_least_cost_ns(pricer->diagnosis) &&
	    cures_can_widen(finding->kind)) {
		finding->is_widened = true;
		try_cure(pricer, finding);
	}
	/* An unfair lock gives one thread most of a queue's work. Only a true lock has gained so
	 * far, or shuts threads out. */
	if (finding->kind == KIND_LOCK &&
	    (finding->cost_ns >= diagnosis_least_cost_ns(pricer->diagnosis) ||
	     shuts_out(&pricer->diagnosis->survey, finding)) &&
	    (finding->sharers =
		     survey_count_sharers(&pricer->diagnosis->survey, finding->cure.members)))
		try_cure(pricer, finding);
}

/* Yields false if there are nominees, and no graph to price them with. */
static bool nominate(struct pricer *pricer, enum kind kind, finding_list *nominees)
{
	/* Only a wider affinity brings more CPUs, and only a pause's cure takes work away. */
	if (pricer->has_room || kind == KIND_PINNED || kind == KIND_PAUSE)
		groups_find(pricer->diagnosis, kind, nominees);
	if (nominees->count)
		build_graph(pricer);
	return pricer->graph.rc == 0;
}

struct rehearsal {
	struct pricer *pricer;
	struct finding *finding;
};

static void rehearse(void *argument)
{
	struct rehearsal *rehearsal = argument;

	price(rehearsal->pricer, rehearsal->finding);
}

/* Kinds are priced in turn, but few nominees change meanwhile: so all can be replayed at once. */
static void rehearse_nominees(struct pricer *pricer)
{
	AUTO(finding_list) finding_list nominees = { 0 };
	AUTO(array) ARRAY(struct rehearsal) rehearsals = { 0 };

	for (size_t i = 0; i < LENGTH_OF(pricing_order); i++)
		if (!nominate(pricer, pricing_order[i], &nominees))
			return;
	if (!nominees.count || !replay_fits_beside_others(&pricer->diagnosis->graph))
		return;
	ARRAY_EACH(finding, nominees)
		*ARRAY_PUSH(rehearsals) = (struct rehearsal){ pricer, finding };
	trials_expect(&pricer->trials, NULL, NULL);
	workers_run_each(rehearse, rehearsals.items, rehearsals.count, sizeof(*rehearsals.items));
}

static void price_kind(struct pricer *pricer, enum kind kind)
{
	struct diagnosis *diagnosis = pricer->diagnosis;
	AUTO(finding_list) finding_list nominees = { 0 };

	if (!nominate(pricer, kind, &nominees))
		return;
	ARRAY_EACH(finding, nominees) {
		price(pricer, finding);
		if (finding->cost_ns < diagnosis_least_cost_ns(diagnosis))
			continue;
		ARRAY_EACH(charge, finding->charges)
			(*charge)->finding = 1;
		*ARRAY_PUSH(diagnosis->findings) = *finding;
		*finding = (struct finding){ 0 };
	}
}

/* Gives the charges of a kind whose cure gains nothing to the next simplest explanation. */
static void demote(struct diagnosis *diagnosis, enum kind kind)
{
	const struct survey *survey = &diagnosis->survey;
	AUTO(mem) int64_t *team_ns = mem_new(survey->role_count + 1, sizeof(*team_ns));

	for (uint32_t utid = 0; kind == KIND_LOCK && utid < survey->focus->utid_limit; utid++)
		team_ns[survey->threads[utid].team] += survey->threads[utid].running_ns;
	ARRAY_EACH(charge, diagnosis->blame.charges) {
		struct cause *cause = &charge->cause;

		if (charge->finding || cause->kind != kind ||
		    (kind == KIND_STRAGGLER && groups_is_in_full_pool(diagnosis, cause->utid)))
			continue;
		if (kind == KIND_LOCK && cause->other)
			cause->utid = cause->other;

		/* Two threads at a barrier look like a lock. But each of them has a share of the
		 * work. */
		const struct thread_facts *thread = &survey->threads[cause->utid];
		bool has_peers = (team_ns[thread->team] - thread->running_ns) * SHARE_PARTS >=
				 thread->running_ns;

		cause->kind = kind == KIND_LOCK && has_peers	      ? KIND_STRAGGLER
			      : kind == KIND_PIPELINE && cause->other ? KIND_SLEEP
								      : KIND_SERIAL;
		cause->other = 0;
	}
}

static bool may_explain(const struct finding *root, const struct finding *symptom)
{
	/* A widened cure mends the other findings of its kind too. */
	bool is_same_kind = root->kind == symptom->kind;

	/* Splitting work gains nothing while its threads cannot reach the idle CPUs. */
	if (symptom->kind == KIND_PINNED &&
	    (root->kind == KIND_SERIAL || root->kind == KIND_STRAGGLER))
		return false;
	if (root == symptom || !root->cost_ns || !symptom->cost_ns)
		return false;
	return (may_be_symptom(symptom->kind) || is_same_kind) &&
	       (root->cost_ns >= symptom->cost_ns || !(may_be_symptom(root->kind) || is_same_kind));
}

static void expect_pairs(struct pricer *pricer)
{
	ARRAY_EACH(symptom, pricer->diagnosis->findings)
		ARRAY_EACH(root, pricer->diagnosis->findings)
			if (may_explain(root, symptom))
				trials_expect(&pricer->trials, &root->cure, &symptom->cure);
}

/* Whether most of what curing `symptom` would gain is gained by curing `root` anyway. */
static bool explains(struct pricer *pricer, const struct finding *root,
		     const struct finding *symptom)
{
	return may_explain(root, symptom) &&
	       2 * (gain_of(pricer, &root->cure, &symptom->cure) - root->gain_ns) <
		       (double)symptom->cost_ns;
}

static void absorb_symptoms(struct pricer *pricer)
{
	finding_list *findings = &pricer->diagnosis->findings;
	size_t kept = 0;

	ARRAY_EACH(symptom, *findings) {
		ARRAY_EACH(root, *findings) {
			if (!explains(pricer, root, symptom))
				continue;
			ARRAY_EACH(charge, symptom->charges)
				*ARRAY_PUSH(root->charges) = *charge;
			groups_describe(pricer->diagnosis, root);
			set_cost(root);
			finding_cleanup(symptom);
			break;
		}
	}
	ARRAY_EACH(finding, *findings)
		if (finding->cost_ns)
			findings->items[kept++] = *finding;
	findings->count = kept;
}

/* The blame has the work of asking the disk with the thread's other work. It may count only once.
 */
static void deduct_requests(finding_list *findings)
{
	ARRAY_EACH(waits, *findings)
		ARRAY_EACH(work, *findings)
			if (waits->request_ns && kind_is_running(work->kind) &&
			    waits->cure.members[work->cause.utid])
				work->cost_ns = MIN(work->cost_ns,
						    MAX(work->own_ns - waits->request_ns, 0));
}

/* How much of the finding's time is the waits of jobs that a limit kept from overlapping. */
static int64_t limited_waits_ns(const struct survey *survey, const struct finding *waits,
				const struct finding *limit)
{
	int64_t ns = 0;

	ARRAY_EACH(charge, waits->charges)
		if (kind_is_blocked((*charge)->cause.kind) &&
		    survey->threads[(*charge)->cause.utid].slot_holder &&
		    (*charge)->last_ts >= limit->start_ts && (*charge)->first_ts <= limit->end_ts)
			ns += (*charge)->own_ns;
	return ns;
}

/* More slots overlap the jobs' waits too. That time may count only once: for the better cure. */
static void credit_overlap(struct diagnosis *diagnosis)
{
	ARRAY_EACH(limit, diagnosis->findings) {
		ARRAY_EACH(waits, diagnosis->findings) {
			if (limit->kind != KIND_JOB_LIMIT || !kind_is_blocked(waits->kind) ||
			    limit->gain_ns <= (double)waits->cost_ns)
				continue;

			int64_t taken_ns = MIN((int64_t)limit->gain_ns - limit->cost_ns,
					       limited_waits_ns(&diagnosis->survey, waits, limit));

			taken_ns = MAX(
				MIN(taken_ns, waits->cost_ns - diagnosis_least_cost_ns(diagnosis)),
				0);
			limit->cost_ns += taken_ns;
			waits->cost_ns -= taken_ns;
			waits->overlap_ns += taken_ns;
		}
	}
}

static void try_sooner_starts(struct pricer *pricer)
{
	ARRAY_EACH(finding, pricer->diagnosis->findings) {
		struct cure cure = cures_start_sooner(pricer->diagnosis, finding);

		if ((finding->kind != KIND_SERIAL && finding->kind != KIND_STRAGGLER) ||
		    !cure.early_job)
			continue;

		double gain_ns = gain_of(pricer, &cure, NULL);

		if (gain_ns >= (double)diagnosis_least_cost_ns(pricer->diagnosis)) {
			finding->late_job = cure.early_job;
			finding->sooner_gain_ns = (int64_t)gain_ns;
		}
	}
}

static int drop_balancer_lag(struct diagnosis *diagnosis, struct store *store, struct error *err)
{
	ARRAY_EACH(finding, diagnosis->findings) {
		int rc = finding->kind == KIND_PINNED
				 ? balancer_explains(diagnosis, finding, store, err)
				 : 0;

		if (rc < 0)
			return rc;
		if (!rc)
			continue;
		ARRAY_EACH(charge, finding->charges)
			(*charge)->finding = 0;
		finding_cleanup(finding);
	}
	return 0;
}

static int report_pass(const struct pass *pass, struct error *err)
{
	*err = pass->err;
	return pass->rc;
}

int price_findings(struct diagnosis *diagnosis, struct store *store, struct error *err)
{
	double cpus = diagnosis->survey.cpus;
	bool is_long = diagnosis->survey.steps >= LONG_STEPS && workers_count() > 1;
	AUTO(pricer)
	struct pricer pricer = { diagnosis,
				 store,
				 { &diagnosis->graph, .scenario = { cpus, .keeps_losses = true },
				   /* Costs are rounded. */
				   .least_gain_ns =
					   (double)diagnosis_least_cost_ns(diagnosis) - 1 },
				 .has_room = has_room_to_gain(diagnosis, cpus) };
	struct work_group work = { 0 };

	/* The graph will most likely be needed, and another thread builds it at no cost in time. */
	if (is_long && pricer.has_room)
		workers_add(&work, build_graph_and_baseline, &pricer);
	find_blame(&pricer);
	workers_wait(&work);
	if (pricer.blame.rc < 0)
		return report_pass(&pricer.blame, err);
	regroup_charges(diagnosis);
	if (is_long)
		rehearse_nominees(&pricer);
	for (size_t i = 0; i < LENGTH_OF(pricing_order); i++) {
		price_kind(&pricer, pricing_order[i]);
		if (kind_is_running(pricing_order[i]))
			demote(diagnosis, pricing_order[i]);
	}
	if (pricer.graph.rc < 0)
		return report_pass(&pricer.graph, err);

	int rc = drop_balancer_lag(diagnosis, store, err);

	if (rc < 0)
		return rc;
	if (is_long)
		expect_pairs(&pricer);
	absorb_symptoms(&pricer);
	deduct_requests(&diagnosis->findings);
	credit_overlap(diagnosis);
	try_sooner_starts(&pricer);
	if (!pricer.has_replayed)
		return 0;
	diagnosis->baseline_ns = baseline_of(&pricer);
	return spill_check(diagnosis->graph.spill, err);
}
