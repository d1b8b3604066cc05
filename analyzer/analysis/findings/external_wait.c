/* Nothing ran, because the scope was waiting for the network or for a process beyond it. */
#include "analyzer/analysis/findings/detectors.h"

#define LEAST_SHARE 0.2

static int64_t stalled(const struct thread_stats *one)
{
	return one->outside_stall_ns;
}

int detect_external_wait(struct evidence *evidence, struct error *err)
{
	double total;
	const struct thread_stats *worst = evidence_most(evidence, stalled, &total);
	AUTO(query) struct query *waker = NULL;

	if (!worst || !evidence->is_scoped || total < LEAST_SHARE * evidence->wall_ns)
		return 0;

	int rc = query_open(evidence->store, "SELECT upid, label FROM thread WHERE utid = :utid",
			    &waker, err);

	if (rc < 0)
		return rc;
	query_bind_integer(waker, ":utid", worst->outside_waker);
	rc = query_next(waker, err);
	if (rc < 0)
		return rc;

	AUTO(mem)
	char *what = rc ? mem_printf("\"%s\", which is beyond the scope", query_text(waker, 1))
			: mem_string("the network");

	evidence_conclude(evidence, rc ? NULL : worst,
			  (struct finding){
				  .kind = "external_wait",
				  .cost_ns = total,
				  .upid = rc ? query_integer(waker, 0) : 0,
				  .utid = worst->outside_waker,
				  .text = mem_printf("nothing ran for %s while %s waited for %s",
						     evidence_share(evidence, total).text,
						     worst->title, what),
				  .suggestion = "The time is spent elsewhere: look there, or have "
						"more requests under way at once. A server that is "
						"waiting for work is simply idle.",
				  .evidence = mem_string("percept path FILE"),
			  });
	return 0;
}
