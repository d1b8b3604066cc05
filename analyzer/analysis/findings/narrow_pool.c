#include "analyzer/analysis/findings/narrow_pool.h"

#include <math.h>

/* A pool has this share of the CPUs in use, and a full one is at work for this share of the time.
 */
#define MOST_SHARE 0.75
/* A worker has at least this part of the culprit's CPU time. */
#define WORKER_PARTS 10

/* As in OpenMP, whose threads spin between the loops, and so show no rounds. */
static bool works_beside(const struct survey *survey, const struct thread_facts *leader,
			 const struct thread_facts *worker)
{
	return leader->is_main && !worker->is_main && !worker->has_own_name &&
	       !worker->has_own_work && 2 * worker->running_ns > leader->running_ns &&
	       2 * leader->running_ns > worker->running_ns &&
	       (double)leader->blocked_ns <
		       (1 - MOST_SHARE) * (double)survey_life_ns(survey, leader);
}

/* A main thread may well have one helper with other work, but hardly several that are alike. */
static void find_team(const struct survey *survey, struct finding *finding)
{
	const struct thread_facts *threads = survey->threads, *own = &threads[finding->cause.utid];
	uint32_t leader = own->is_main ? finding->cause.utid : own->creator;
	uint32_t team = own->is_main ? 0 : own->team, count = 0;

	for (uint32_t at = threads[leader].first_child; at; at = threads[at].next_sibling) {
		if (!works_beside(survey, &threads[leader], &threads[at]))
			continue;
		team = team ?: threads[at].team;
		count += threads[at].team == team;
	}
	finding->pool_main = count > 1 || (count && threads[leader].team == team) ? leader : 0;
	finding->pool_team = finding->pool_main ? team : own->team;
}

/* Workers that start each other, as TBB's do, have several roles. */
static bool are_namesakes(const struct survey *survey, uint32_t a, uint32_t b)
{
	return survey->focus->threads[a].upid == survey->focus->threads[b].upid &&
	       survey->threads[a].name_id == survey->threads[b].name_id &&
	       !survey->threads[a].has_own_work;
}

static bool is_member(const struct survey *survey, const struct finding *finding, uint32_t utid)
{
	const struct thread_facts *thread = &survey->threads[utid];

	return (thread->team == finding->pool_team || utid == finding->pool_main ||
		are_namesakes(survey, utid, finding->cause.utid)) &&
	       !thread->only_leads && thread->start_ts < finding->end_ts &&
	       thread->end_ts > finding->start_ts &&
	       thread->running_ns >= survey->threads[finding->cause.utid].running_ns / WORKER_PARTS;
}

void narrow_pool_find(const struct diagnosis *diagnosis, struct finding *finding)
{
	const struct survey *survey = &diagnosis->survey;
	double used = (double)finding->used_ns / (double)MAX(finding->kind_ns, 1), work_ns = 0;
	double alive = 0; /* on average */
	uint32_t count = 0;

	finding->pool = 0;
	if (finding->kind != KIND_SERIAL || finding->jobs > 1 || finding_ran_alone(finding))
		return;
	find_team(survey, finding);
	for (uint32_t utid = 1; utid < survey->focus->utid_limit; utid++) {
		const struct thread_facts *thread = &survey->threads[utid];

		if (!is_member(survey, finding, utid))
			continue;
		count++;
		work_ns += (double)thread->running_ns;
		alive += (double)(MIN(thread->end_ts, finding->end_ts) -
				  MAX(thread->start_ts, finding->start_ts)) /
			 (double)MAX(finding->end_ts - finding->start_ts, 1);
	}
	/* Some pools have new threads for each round. */
	count = MIN(count, MAX(diagnosis->blame.team_peaks[finding->pool_team], ceil(alive)));
	if (count >= MAX(2, MOST_SHARE * used) && work_ns >= MOST_SHARE * (double)finding->used_ns)
		finding->pool = count;
}

bool narrow_pool_has(const struct survey *survey, const struct finding *finding, uint32_t utid)
{
	return finding->pool && is_member(survey, finding, utid);
}

bool narrow_pool_is_full(const struct finding *finding)
{
	return (double)finding->used_ns >=
	       MOST_SHARE * (double)finding->pool * (double)finding->kind_ns;
}
