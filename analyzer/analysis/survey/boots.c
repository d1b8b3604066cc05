/*
 * Finds when each JVM had started up. One thread does that, and starts the JVM's own threads as it
 * goes; the program's first line comes after the last of them.
 */
#include "analyzer/analysis/survey/internal.h"

void boots_find(struct survey *survey)
{
	const struct focus *focus = survey->focus;
	struct thread_facts *threads = survey->threads;
	AUTO(mem) int64_t *booted_ts = mem_new(focus->upid_limit, sizeof(*booted_ts));

	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++)
		for (uint32_t at = threads[utid].is_vm_thread ? utid : 0; at;
		     at = threads[at].next_sibling)
			if (threads[at].keeps_house)
				booted_ts[focus->threads[utid].upid] = threads[at].start_ts;
	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++)
		threads[utid].booted_ts = booted_ts[focus->threads[utid].upid];
}
