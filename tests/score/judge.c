#include "tests/score/judge.h"

/* Both for a cost against the true gain, and for two gains that may come in either order. */
#define TOLERANCE_PERCENT 15

static bool is_near(int64_t ns, int64_t true_ns)
{
	return llabs(ns - true_ns) * 100 <= true_ns * TOLERANCE_PERCENT;
}

/* The first finding that tells of the cause, or NULL. */
static const struct finding *find(const struct trial *trial, const struct cause *cause,
				  const finding_list *findings)
{
	ARRAY_EACH(finding, *findings)
		if (strcmp(finding->kind, cause->kind) == 0 &&
		    trial_is_culprit(trial, cause, finding->tid) &&
		    (!cause->interrupt || strstr(finding->text, cause->interrupt)))
			return finding;
	return NULL;
}

static void count(struct tally *tally, enum figure figure, bool is_right)
{
	tally->right[figure] += is_right;
	tally->total[figure]++;
}

static void judge_causes(struct tally *tally, const struct trial *trial,
			 const finding_list *findings)
{
	const struct cause *causes = trial->causes;
	const struct finding *found[MAX_CAUSES];
	bool is_top_right = false, is_in_order = true;
	size_t listed = 0;

	for (int i = 0; i < trial->cause_count; i++) {
		found[i] = find(trial, &causes[i], findings);
		if (!trial->is_service)
			count(tally, FIGURE_COST,
			      found[i] && is_near(found[i]->cost_ns, causes[i].gain_ns));
		if (!found[i]) {
			is_in_order = false;
			continue;
		}
		listed++;
		is_top_right |= found[i] == findings->items &&
				is_near(causes[i].gain_ns, causes[0].gain_ns);
		for (int greater = 0; greater < i && is_in_order; greater++)
			is_in_order = found[greater] < found[i] ||
				      is_near(causes[i].gain_ns, causes[greater].gain_ns);
	}
	count(tally, FIGURE_TOP, is_top_right);
	/* Only programs that spin have stacks, and that finding is true of them. */
	ARRAY_EACH(finding, *findings)
		listed += strcmp(finding->kind, "spinning") == 0 && !finding->cost_ns;
	count(tally, FIGURE_ONLY, listed == findings->count);
	if (trial->cause_count > 1)
		count(tally, FIGURE_ORDER, is_in_order);
}

struct tally judge(const struct trial *trial, const finding_list *findings)
{
	struct tally tally = { 0 };
	int64_t sum_ns = 0;

	ARRAY_EACH(finding, *findings)
		sum_ns += finding->cost_ns;
	count(&tally, FIGURE_SUM, sum_ns <= trial->wall_ns);
	if (trial->cause_count)
		judge_causes(&tally, trial, findings);
	else
		count(&tally, FIGURE_HEALTHY, !findings->count);
	return tally;
}
