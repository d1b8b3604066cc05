/*
 * One method finds every kind of finding; docs/findings.md describes it. The survey says what each
 * thread and wait is, the blame charges unused CPUs to causes, groups.c gathers the charges by kind
 * and culprit, and price.c replays the job with each group's cause cured.
 */
#pragma once

#include <pthread.h>

#include "analyzer/analysis/blame/blame.h"
#include "analyzer/analysis/replay/replay.h"
#include "analyzer/derive/derivation.h"

/* A whole machine can have a finding for each process. Nobody reads more than these. */
#define MAX_FINDINGS 20

/* The charges of one kind with like culprits. */
struct finding {
	enum kind kind;
	struct cause cause; /* of its charges, the one with the most weight */
	int64_t cost_ns;    /* what a cure would gain; for a service, how long it was held back */
	int64_t start_ts, end_ts;
	int64_t core_ns, own_ns;	 /* as in struct charge; the first with spin_ns */
	int64_t kind_ns, used_ns, waits; /* likewise, without the symptoms that it has absorbed */
	int64_t culprit_ns;		 /* the own_ns of the culprit's charges */
	uint32_t culprits;		 /* how many threads or processes have a share */
	uint32_t jobs, parent; /* of serial work in several jobs: how many, and who ran them or 0 */
	uint32_t lone_jobs, breaks; /* those that ran alone, and the parallel phases between them */
	uint32_t pool; /* of serial work that like threads did side by side: how many; or 0 */
	uint32_t pool_team, pool_main; /* their team; a main thread that took a share, or 0 */
	uint32_t longest_job;	       /* the first thread of the one that ran alone longest */
	int64_t longest_job_ns;
	int64_t boot_ns;  /* of own_ns, a JVM's start, which the cure leaves alone */
	int64_t break_ns; /* the length of those phases */
	uint32_t sharers; /* of a lock: the threads among which its cure evens the work out, or 0 */
	bool is_widened;  /* the cure has to reach the threads that ran beside it too */
	struct cure cure;
	double gain_ns;	    /* of the cure, which may mend more than this finding */
	double excess_ns;   /* by how much the replay with nothing changed is too slow */
	int64_t request_ns; /* of that beyond own_ns, the work of asking the disk */
	int64_t overlap_ns; /* of a wait's gain, what counts for a job limit instead */
	uint32_t late_job;  /* one that waited for a slot, and that would gain this if it started
			       first */
	int64_t sooner_gain_ns;
	ARRAY(struct charge *) charges;
};

typedef ARRAY(struct finding) finding_list;

/* Whether its lone jobs are the steps between parallel phases, and no loop that could be one. */
static inline bool finding_is_around_parallel_work(const struct finding *finding)
{
	return finding->breaks &&
	       (2 * finding->breaks >= finding->lone_jobs || finding->break_ns > finding->kind_ns);
}

static inline bool finding_ran_alone(const struct finding *finding)
{
	return (double)finding->used_ns < ALONE_CPUS * (double)MAX(finding->kind_ns, 1);
}

struct diagnosis {
	struct survey survey;
	struct blame blame;
	struct graph graph;    /* built for any job that has a finding, and for some others */
	finding_list findings; /* the costliest first */
	double baseline_ns;    /* of a replay with nothing changed; 0 if no cure was tried */

	pthread_mutex_t graph_lock; /* zeroed, which is unlocked */
	int graph_rc;
	struct error graph_error;
};

/* Its state is a struct diagnosis, of which it makes the survey. */
extern const struct derivation survey_basis;

/* Builds the graph, unless that has been done. Several threads may ask at once. */
int diagnosis_build_graph(struct diagnosis *diagnosis, struct store *store, struct error *err);
/* Finds the blame and the findings of a diagnosis that has its survey. */
int diagnosis_find(struct diagnosis *diagnosis, struct store *store, struct error *err);
/* The whole of it, with a walk of its own. `diagnosis` is zeroed. */
int diagnosis_run(struct diagnosis *diagnosis, struct store *store, const struct focus *focus,
		  struct error *err);
void diagnosis_cleanup(struct diagnosis *diagnosis);

void finding_cleanup(struct finding *finding);
void finding_list_cleanup(finding_list *findings);

/* Of a finding of KIND_STALL. */
const struct stall *stalls_longest(const struct diagnosis *diagnosis,
				   const struct finding *finding);

/* The one threshold: a finding is shown if it costs this much. */
int64_t diagnosis_least_cost_ns(const struct diagnosis *diagnosis);
/* How much a charge counts toward where and when its finding is. */
double diagnosis_weight(const struct diagnosis *diagnosis, const struct charge *charge);
