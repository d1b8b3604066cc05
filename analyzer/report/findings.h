/* The parts of a diagnosis that the summary and `why` both print. */
#pragma once

#include "analyzer/report/report.h"

/* The results of the queries of these names in schema/reports/. */
struct diagnosis_tables {
	struct table *verdict, *findings, *phases, *concurrency;
};

/*
 * Prints at most `most` findings; `in_full`, with the suggestion and the evidence. Where there is
 * none, says whether that means healthy, or that the recording cannot tell.
 */
void findings_print(const struct report *report, const struct diagnosis_tables *tables, size_t most,
		    bool in_full);
/* Prints the threads that ran and that wanted to, over time, with the phases beneath. */
void findings_print_chart(const struct report *report, const struct diagnosis_tables *tables);
/* Whether the findings are a job's, so that `whatif --fix` can replay them. */
bool findings_can_be_replayed(const struct diagnosis_tables *tables);
