/* The reports that draw conclusions. Each is in a file of its name. */
#pragma once

#include "analyzer/analysis/comparison.h"
#include "analyzer/analysis/gate.h"
#include "analyzer/analysis/replay/faster.h"
#include "analyzer/report/report.h"
#include "common/base/units.h"

struct whatif_options {
	int64_t cpus; /* 0: as many as were usable */
	const struct speedup *speedups;
	size_t speedup_count;
	int64_t jobs;	      /* 0: each parent has the job slots that it had */
	const int64_t *fixes; /* the ranks of the findings to cure, each once */
	size_t fix_count;
	const struct speedup *functions;
	size_t function_count;
};

int report_why(struct report *report, struct error *err);
int report_path(struct report *report, struct error *err);
int report_whatif(struct report *report, const struct whatif_options *options, struct error *err);

/* The rest need no store. */

/* Adds the comparison's tables. The first is the summary, which has a row for each metric. */
int report_add_diff(struct report *report, const struct comparison *comparison, struct error *err);
void report_print_diff(const struct report *report, const struct comparison *comparison);
/* Adds the table `gates`, and yields the worst verdict. */
enum verdict report_add_gates(struct report *report, const struct comparison *comparison,
			      const struct gate *gates, size_t count);
/* A metric's value for people; with `is_change`, signed. */
struct units_text report_metric_text(enum metric metric, double value, bool is_change);
