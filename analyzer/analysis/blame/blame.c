#include "analyzer/analysis/blame/pass.h"
#include "analyzer/store/query.h"

static int count_online_cpus(struct blame *blame, const struct focus *focus, struct store *store,
			     struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open_for(store, focus->recording_id,
				"SELECT count(*) FROM cpu WHERE recording_id = :recording_id",
				&query, err);

	if (rc == 0)
		rc = query_next(query, err);
	if (rc > 0)
		blame->online_cpus = query_integer(query, 0);
	return MIN(rc, 0);
}

int blame_find(struct blame *blame, const struct survey *survey, struct store *store,
	       struct error *err)
{
	AUTO(blame_pass) struct blame_pass pass = { 0 };
	int rc = blame_pass_begin(&pass, blame, survey, store, err);

	if (rc == 0)
		rc = count_online_cpus(blame, survey->focus, store, err);
	if (rc < 0)
		return rc;
	if (survey->focus->lacks_wakers)
		return unexplained_blame(&pass, store, &blame->unknown_share, err);
	rc = survey->subject == SUBJECT_JOB ? job_blame(&pass, store, &blame->unknown_share, err)
					    : pools_blame(&pass, store, &blame->unknown_share, err);

	double whole_ns = (double)pass.occupancy.usable * (double)focus_wall_ns(survey->focus);

	blame->unknown_share =
		MAX(blame->unknown_share, (double)pass.unknown_core_ns / MAX(whole_ns, 1));
	return rc;
}

void blame_cleanup(struct blame *blame)
{
	free(blame->charges.items);
	free(blame->team_peaks);
	free(blame->team_lockers);
	free(blame->team_has_broker);
	free(blame->sample_charges);
	for (uint32_t role = 0; role < blame->pool_limit; role++)
		free(blame->pools[role].starvers.items);
	free(blame->pools);
	free(blame->stalls.items);
}
