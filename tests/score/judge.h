/* Holds percept's findings to the truth. */
#pragma once

#include "tests/score/answer.h"

enum figure {
	FIGURE_TOP,	/* cases with a cause whose top finding has the right kind and culprit */
	FIGURE_HEALTHY, /* healthy cases with no finding */
	FIGURE_COST,	/* jobs' causes that are listed, at a cost within 15% of the true gain */
	FIGURE_ORDER,	/* cases with several causes that list them all, in the right order */
	FIGURE_SUM,	/* cases whose findings sum to no more than the wall time */
	FIGURE_ONLY,	/* cases with a cause that have no finding but the true ones */
	FIGURE_COUNT,
};

struct tally {
	int right[FIGURE_COUNT], total[FIGURE_COUNT];
};

/* The figures of one case. */
struct tally judge(const struct trial *trial, const finding_list *findings);
