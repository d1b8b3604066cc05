#include "analyzer/analysis/findings/diagnosis.h"

#include "analyzer/analysis/findings/groups.h"
#include "analyzer/analysis/findings/price.h"
#include "analyzer/analysis/findings/spinning.h"
#include "analyzer/analysis/findings/starvers.h"
#include "analyzer/analysis/findings/thieves.h"

/* Two runs of a program differ by a few hundredths, so a smaller gain could not be confirmed. */
#define LEAST_COST_PARTS 20
/* Starting any program takes a few milliseconds, which nobody needs to be told. */
#define LEAST_COST_NS (10 * NS_PER_MS)

int64_t diagnosis_least_cost_ns(const struct diagnosis *diagnosis)
{
	const struct survey *survey = &diagnosis->survey;
	int64_t end_ts =
		survey->subject == SUBJECT_JOB ? survey->last_ts : survey->focus->wall_end_ts;

	return MAX((end_ts - survey->first_ts) / LEAST_COST_PARTS, LEAST_COST_NS);
}

double diagnosis_weight(const struct diagnosis *diagnosis, const struct charge *charge)
{
	/* The path has to run somewhere: that is a fault only as far as CPUs are idle beside it. */
	if (diagnosis->survey.subject == SUBJECT_JOB && kind_is_running(charge->cause.kind))
		return (double)(charge->core_ns + charge->spin_ns) / diagnosis->survey.cpus;
	return (double)charge->own_ns;
}

const struct stall *stalls_longest(const struct diagnosis *diagnosis, const struct finding *finding)
{
	const struct thread_facts *threads = diagnosis->survey.threads;

	/* They are listed the longest first. */
	ARRAY_EACH(stall, diagnosis->blame.stalls)
		if (stall->is_charged && stall->cause == finding->cause.other &&
		    threads[stall->utid].role == threads[finding->cause.utid].role)
			return stall;
	abort();
}

static int costliest_first(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;

	return COMPARE(b->cost_ns, a->cost_ns) ?:
	       COMPARE(a->kind, b->kind)       ?:
						 COMPARE(a->cause.utid, b->cause.utid);
}

static int find_service_findings(struct diagnosis *diagnosis, struct store *store,
				 struct error *err)
{
	int rc = blame_find(&diagnosis->blame, &diagnosis->survey, store, err);

	for (enum kind kind = 0; kind < FINDING_KINDS && rc == 0; kind++)
		groups_find(diagnosis, kind, &diagnosis->findings);
	ARRAY_EACH(finding, diagnosis->findings) {
		finding->cost_ns = finding->own_ns;
		if (finding->kind == KIND_STARVED)
			finding->cause.other =
				starvers_find_worst(diagnosis, finding) ?: finding->cause.other;
		if (finding->kind == KIND_STALL)
			finding->cause.utid = stalls_longest(diagnosis, finding)->utid;
	}
	return rc;
}

int diagnosis_build_graph(struct diagnosis *diagnosis, struct store *store, struct error *err)
{
	pthread_mutex_lock(&diagnosis->graph_lock);
	if (!diagnosis->graph.threads)
		diagnosis->graph_rc = graph_build(&diagnosis->graph, &diagnosis->survey, store,
						  &diagnosis->graph_error);
	pthread_mutex_unlock(&diagnosis->graph_lock);
	if (diagnosis->graph_rc < 0)
		*err = diagnosis->graph_error;
	return diagnosis->graph_rc;
}

int diagnosis_find(struct diagnosis *diagnosis, struct store *store, struct error *err)
{
	if (diagnosis->survey.focus->lacks_wakers)
		return blame_find(&diagnosis->blame, &diagnosis->survey, store, err);

	finding_list *findings = &diagnosis->findings;
	int rc = diagnosis->survey.subject == SUBJECT_JOB
			 ? price_findings(diagnosis, store, err)
			 : find_service_findings(diagnosis, store, err);

	if (rc == 0)
		rc = thieves_list(diagnosis, store, err);
	if (rc == 0)
		spinning_list(diagnosis);
	ARRAY_SORT(*findings, costliest_first);
	while (findings->count > MAX_FINDINGS)
		finding_cleanup(&findings->items[--findings->count]);
	ARRAY_EACH(finding, *findings)
		ARRAY_EACH(charge, finding->charges)
			(*charge)->finding = finding - findings->items + 1;
	return rc;
}

int diagnosis_run(struct diagnosis *diagnosis, struct store *store, const struct focus *focus,
		  struct error *err)
{
	int rc = survey_run(&diagnosis->survey, store, focus, err);

	return rc < 0 ? rc : diagnosis_find(diagnosis, store, err);
}

void finding_cleanup(struct finding *finding)
{
	free(finding->cure.members);
	free(finding->cure.stolen_shares);
	free(finding->charges.items);
	*finding = (struct finding){ 0 };
}

void finding_list_cleanup(finding_list *findings)
{
	ARRAY_EACH(finding, *findings)
		finding_cleanup(finding);
	free(findings->items);
}

void diagnosis_cleanup(struct diagnosis *diagnosis)
{
	finding_list_cleanup(&diagnosis->findings);
	graph_cleanup(&diagnosis->graph);
	blame_cleanup(&diagnosis->blame);
	survey_cleanup(&diagnosis->survey);
}

static int begin_survey(void *state, struct store *store, const struct focus *focus,
			struct error *err)
{
	return survey_begin(&((struct diagnosis *)state)->survey, store, focus, err);
}

static void take_steps(void *state, const struct step *steps, size_t count)
{
	survey_take_steps(&((struct diagnosis *)state)->survey, steps, count);
}

static int finish_survey(void *state, struct store *store, const struct focus *focus UNUSED,
			 struct error *err)
{
	return survey_finish(&((struct diagnosis *)state)->survey, store, err);
}

static void cleanup(void *state)
{
	diagnosis_cleanup(state);
}

const struct derivation survey_basis = {
	.size = sizeof(struct diagnosis),
	.begin = begin_survey,
	.steps = take_steps,
	.step_cost = 20,
	.finish = finish_survey,
	.cleanup = cleanup,
};
