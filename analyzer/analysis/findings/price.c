/*
 * Blame only nominates a finding. Its cost is one replay against another: the job as it was, and
 * the job with that cause cured. That is at most the finding's own time on the path, so the costs
 * never add up to more than the wall time.
 */
#include "analyzer/analysis/findings/price.h"

#include "analyzer/analysis/findings/cures.h"
#include "analyzer/analysis/findings/groups.h"

struct pricer {
	struct diagnosis *diagnosis;
	struct store *store;
	struct error *err;
	struct scenario scenario;
	double baseline_ns;
};

static int prepare(struct pricer *pricer)
{
	struct diagnosis *diagnosis = pricer->diagnosis;

	if (diagnosis->graph.threads)
		return 0;

	int rc = graph_build(&diagnosis->graph, &diagnosis->survey, pricer->store, pricer->err);

	if (rc == 0)
		pricer->baseline_ns = replay_play(&diagnosis->graph, &pricer->scenario).wall_ns;
	return rc;
}

static double gain_of(const struct pricer *pricer, const struct cure *cure,
		      const struct cure *second)
{
	struct scenario scenario = pricer->scenario;

	scenario.cures[0] = cure;
	scenario.cures[1] = second;
	return pricer->baseline_ns - replay_play(&pricer->diagnosis->graph, &scenario).wall_ns;
}

static void set_cost(struct finding *finding)
{
	finding->cost_ns = MIN((int64_t)(finding->gain_ns + 0.5), finding->own_ns);
}

/* Where another chain is nearly as long, the cure pays only if it reaches that one too. */
static void price(const struct pricer *pricer, struct finding *finding)
{
	const struct diagnosis *diagnosis = pricer->diagnosis;

	cures_prescribe(diagnosis, finding);
	finding->gain_ns = gain_of(pricer, &finding->cure, NULL);
	set_cost(finding);
	if (finding->cost_ns >= diagnosis_least_cost_ns(diagnosis) ||
	    !cures_can_widen(finding->kind))
		return;
	finding->is_widened = true;
	cures_prescribe(diagnosis, finding);
	finding->gain_ns = gain_of(pricer, &finding->cure, NULL);
	set_cost(finding);
}

static int price_kind(struct pricer *pricer, enum kind kind)
{
	struct diagnosis *diagnosis = pricer->diagnosis;
	AUTO(finding_list) finding_list nominees = { 0 };

	groups_find(diagnosis, kind, &nominees);

	int rc = nominees.count ? prepare(pricer) : 0;

	if (rc < 0)
		return rc;
	ARRAY_EACH(finding, nominees) {
		price(pricer, finding);
		if (finding->cost_ns < diagnosis_least_cost_ns(diagnosis))
			continue;
		ARRAY_EACH(charge, finding->charges)
			(*charge)->finding = 1;
		*ARRAY_PUSH(diagnosis->findings) = *finding;
		*finding = (struct finding){ 0 };
	}
	return 0;
}

/* Gives the charges of a kind whose cure gains nothing to the next simplest explanation. */
static void demote(struct diagnosis *diagnosis, enum kind from, enum kind to)
{
	ARRAY_EACH(charge, diagnosis->blame.charges)
		if (!charge->finding && charge->cause.kind == from && !charge->waits)
			charge->cause = (struct cause){ to, charge->cause.utid, 0 };
}

/* These say how the work was spread, which is what any other cause leads to as well. */
static bool may_be_symptom(enum kind kind)
{
	return kind == KIND_SERIAL || kind == KIND_STRAGGLER || kind == KIND_PIPELINE ||
	       kind == KIND_OVERSUBSCRIBED;
}

/* Whether most of what curing `symptom` would gain is gained by curing `root` anyway. */
static bool explains(const struct pricer *pricer, const struct finding *root,
		     const struct finding *symptom)
{
	if (root == symptom || !root->cost_ns ||
	    (may_be_symptom(root->kind) && root->cost_ns < symptom->cost_ns))
		return false;
	return 2 * (gain_of(pricer, &root->cure, &symptom->cure) - root->gain_ns) <
	       (double)symptom->cost_ns;
}

static void absorb_symptoms(const struct pricer *pricer)
{
	finding_list *findings = &pricer->diagnosis->findings;
	size_t kept = 0;

	ARRAY_EACH(symptom, *findings) {
		ARRAY_EACH(root, *findings) {
			if (!may_be_symptom(symptom->kind) || !explains(pricer, root, symptom))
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

int price_findings(struct diagnosis *diagnosis, struct store *store, struct error *err)
{
	struct pricer pricer = {
		diagnosis, store, err,
		.scenario = { MAX(cpulist_count(&diagnosis->survey.focus->usable_cpus), 1),
			      .keeps_losses = true }
	};
	int rc = 0;

	/* Two threads at a barrier look like a lock; and any running path is at least serial. */
	for (enum kind kind = FINDING_KINDS; kind-- && rc == 0;) {
		rc = price_kind(&pricer, kind);
		if (kind_is_running(kind))
			demote(diagnosis, kind, kind == KIND_LOCK ? KIND_STRAGGLER : KIND_SERIAL);
	}
	if (rc < 0 || !diagnosis->graph.spill)
		return rc;
	absorb_symptoms(&pricer);
	return spill_check(diagnosis->graph.spill, err);
}
