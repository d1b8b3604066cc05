/* Much of the work was starting processes that did next to nothing. */
#include "analyzer/analysis/findings/detectors.h"

#define BRIEF_NS (5 * NS_PER_MS)
#define LEAST_COUNT 100
#define LEAST_PER_SECOND 100
#define LEAST_CPU_SHARE 0.35

static bool is_brief(const struct evidence *evidence, const struct thread_stats *one)
{
	return one->is_main && one->is_new && one->end_ts < evidence->focus->wall_end_ts &&
	       one->running_ns < BRIEF_NS && one->parent_upid < evidence->focus->upid_limit;
}

void detect_fork_storm(struct evidence *evidence)
{
	AUTO(mem) int64_t *children = mem_new(evidence->focus->upid_limit, sizeof(*children));
	struct thread_stats *parent = NULL, *example = NULL;
	double count = 0, running_ns = 0;
	int64_t lead = 0;

	ARRAY_EACH(one, evidence->stats) {
		if (!is_brief(evidence, one))
			continue;
		count++;
		running_ns += (double)one->running_ns;
		children[one->parent_upid]++;
		/* A majority vote for the commonest program. */
		example = lead ? example : one;
		lead += strcmp(example->program, one->program) == 0 ? 1 : -1;
	}
	if (!example || count < LEAST_COUNT ||
	    count < LEAST_PER_SECOND * evidence->wall_ns / NS_PER_S ||
	    running_ns < LEAST_CPU_SHARE * evidence->running_ns ||
	    running_ns < 2 * NOTABLE_SHARE * evidence->wall_ns)
		return;
	ARRAY_EACH(one, evidence->stats) {
		if (one->is_main && (!parent || children[one->upid] > children[parent->upid]))
			parent = one;
		one->is_claimed |= is_brief(evidence, one) || children[one->upid] >= LEAST_COUNT;
	}
	if (!parent)
		return;
	evidence->is_queueing_explained = true;
	evidence_conclude(
		evidence, parent,
		(struct finding){
			.kind = "fork_storm",
			.cost_ns = evidence->wall_ns * (running_ns + (double)parent->running_ns) /
				   evidence->running_ns,
			.text = mem_printf("%s short processes, such as \"%s\", used %.0f%% of the "
					   "CPU time at %s each; %s started %s of them",
					   units_count((int64_t)count).text, example->program,
					   100 * running_ns / evidence->running_ns,
					   units_duration((int64_t)(running_ns / count)).text,
					   parent->title, units_count(children[parent->upid]).text),
			.suggestion = "Do more in each process: batch the arguments (xargs), use "
				      "shell built-ins, or keep a worker alive.",
			.evidence = mem_string("percept processes FILE --by program"),
		});
}
