#include "analyzer/analysis/blame/daemon_work.h"

#include "analyzer/analysis/daemons.h"

void daemon_work_begin(struct daemon_work *work, const struct survey *survey)
{
	const struct focus *focus = survey->focus;

	*work = (struct daemon_work){ focus->upid_limit,
				      mem_new_apart(focus->utid_limit, sizeof(*work->states)),
				      mem_new(focus->utid_limit, sizeof(*work->daemons)),
				      mem_new_apart(focus->upid_limit, sizeof(*work->running)),
				      mem_new_apart(focus->upid_limit, sizeof(*work->work_ns)) };
	daemons_list(survey, work->daemons);
}

void daemon_work_cleanup(struct daemon_work *work)
{
	free(work->states);
	free(work->daemons);
	free(work->running);
	free(work->work_ns);
}

void daemon_work_merge(struct daemon_work *into, const struct daemon_work *part)
{
	for (uint32_t upid = 0; upid < into->upid_limit; upid++)
		into->work_ns[upid] += part->work_ns[upid];
}

uint32_t daemon_work_most(const struct daemon_work *work, int64_t *work_ns)
{
	uint32_t most = 0;

	for (uint32_t upid = 1; upid < work->upid_limit; upid++)
		most = work->work_ns[upid] > work->work_ns[most] ? upid : most;
	*work_ns = work->work_ns[most];
	return most;
}
