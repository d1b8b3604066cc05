#include "analyzer/analysis/findings/spinning.h"

/* It is listed from this part of the usable CPUs' time. */
#define LISTED_PARTS 10

int64_t spinning_total_ns(const struct survey *survey, uint32_t *threads)
{
	int64_t total_ns = 0;

	*threads = 0;
	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		const struct thread_facts *thread = &survey->threads[utid];

		total_ns += MIN(thread->sampled_spin_ns, thread->running_ns);
		*threads += thread->sampled_spin_ns > 0;
	}
	return total_ns;
}

/* Its culprit is the thread that spun most, and not one that was held up. */
static void describe(const struct survey *survey, struct finding *finding)
{
	uint32_t most = 0;

	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++)
		if (survey->threads[utid].sampled_spin_ns > survey->threads[most].sampled_spin_ns)
			most = utid;
	finding->cause = (struct cause){ KIND_SPINNING, most, 0 };
	finding->start_ts = survey->spin_edges.items->ts;
	finding->end_ts = survey->spin_edges.items[survey->spin_edges.count - 1].ts;
}

void spinning_list(struct diagnosis *diagnosis)
{
	const struct survey *survey = &diagnosis->survey;
	uint32_t threads;
	double total_ns = (double)spinning_total_ns(survey, &threads);

	if (!survey->spin_edges.count)
		return;
	ARRAY_EACH(finding, diagnosis->findings) {
		if (finding->kind == KIND_SPINNING) {
			describe(survey, finding);
			return;
		}
	}
	if (total_ns * LISTED_PARTS < (double)survey->cpus * (double)focus_wall_ns(survey->focus))
		return;

	struct finding *finding = ARRAY_PUSH(diagnosis->findings);

	finding->kind = KIND_SPINNING;
	finding->cure.losses = 1 << LOSS_SPINNING;
	describe(survey, finding);
}
