/* Nothing ran, because the scope was waiting for a timer. */
#include "analyzer/analysis/findings/detectors.h"

#define LEAST_SHARE 0.2

static int64_t slept(const struct thread_stats *one)
{
	return one->waits[WAKE_TIMER].stall_ns;
}

void detect_sleep_polling(struct evidence *evidence)
{
	double total;
	const struct thread_stats *worst = evidence_most(evidence, slept, &total);
	struct blocked alike = { 0 };

	if (!worst || !evidence->is_scoped || total < LEAST_SHARE * evidence->wall_ns)
		return;
	/* A script starts a new process for each sleep. */
	ARRAY_EACH(one, evidence->stats)
		if (!one->is_claimed && strcmp(one->title, worst->title) == 0)
			blocked_add(&alike, &one->waits[WAKE_TIMER]);

	AUTO(mem)
	char *how =
		alike.count > 1
			? mem_printf("%s times, %s each on average", units_count(alike.count).text,
				     units_duration(alike.total_ns / alike.count).text)
			: mem_printf("once, for %s", units_duration(alike.total_ns).text);

	evidence_conclude(
		evidence, worst,
		(struct finding){
			.kind = "sleep_polling",
			.cost_ns = total,
			.text = mem_printf(
				"nothing ran for %s while waiting for a timer: %s slept %s",
				evidence_share(evidence, total).text, worst->title, how),
			.suggestion = "Wait for the event itself (a pipe, a condition variable, "
				      "inotify, wait), or shorten the sleep.",
			.evidence = mem_string("percept path FILE"),
		});
}
