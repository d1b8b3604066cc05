#include "analyzer/report/whatif_question.h"

/* A replay follows threads, and these change what they wait for, or what they run, with no event.
 */
void whatif_warn_of_unseen_turns(struct report *report, const struct survey *survey)
{
	bool spins_for_lock = false, has_carriers = false;

	ARRAY_EACH(edge, survey->spin_edges)
		spins_for_lock |= edge->is_for_lock && !survey->threads[edge->utid].is_carrier;
	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++)
		has_carriers |= survey->threads[utid].is_carrier;
	if (spins_for_lock)
		report_warn(report, "Threads spun for a lock, and samples do not show each turn. A "
				    "function under that lock may gain more than the bounds say, "
				    "and one outside it nothing.");
	if (has_carriers)
		report_warn(report,
			    "Go moves goroutines between threads unseen, so a function that runs "
			    "beside others may seem to be on the path, and gain less than this.");
}

static void warn_of_several_limits(struct report *report, const struct survey *survey, int64_t jobs)
{
	uint32_t least = UNLIMITED_SLOTS, most = 0;
	bool is_nested = false;

	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		const struct thread_facts *job = &survey->threads[utid],
					  *parent = &survey->threads[job->creator];

		if (job->launch != LAUNCH_SLOT)
			continue;
		least = MIN(least, job->slots);
		most = MAX(most, job->slots);
		is_nested |= parent->slot_holder &&
			     (!parent->jobserver || survey->threads[parent->jobserver].slot_holder);
	}
	if (is_nested)
		report_warn(report,
			    "--jobs sets every limit to %lld, and one runner is within another, so "
			    "they multiply. --fix changes only a finding's.",
			    (long long)jobs);
	else if (least < most)
		report_warn(report,
			    "--jobs sets every limit to %lld; they were from %u to %u. --fix "
			    "changes only a finding's.",
			    (long long)jobs, least, most);
}

/* The threads of one process, or its like children, that were busy and did most of the work. */
static void warn_of_fixed_pool(struct report *report, const struct survey *survey, int64_t cpus)
{
	AUTO(mem) struct {
		uint32_t count;
		int64_t work_ns;
	} *pools = mem_new(survey->focus->upid_limit, sizeof(*pools));
	int64_t work_ns = 0;

	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		const struct thread_facts *thread = &survey->threads[utid];

		work_ns += thread->running_ns;
		if (!thread->role || thread->launch != LAUNCH_PLAIN ||
		    2 * thread->running_ns < survey_life_ns(survey, thread))
			continue;
		pools[thread->family].count++;
		pools[thread->family].work_ns += thread->running_ns;
	}
	for (uint32_t upid = 0; cpus > survey->cpus && upid < survey->focus->upid_limit; upid++)
		if (pools[upid].count >= MAX(survey->cpus, 2) && pools[upid].count < cpus &&
		    2 * pools[upid].work_ns > work_ns)
			report_warn(report,
				    "This keeps the %u busy threads that were recorded. A program "
				    "that starts one for each CPU would gain more.",
				    pools[upid].count);
}

void whatif_warn_of_options(struct report *report, const struct question *question)
{
	const struct whatif_options *options = question->options;
	const struct graph *graph = &question->diagnosis.graph;

	for (size_t i = 0; i < options->speedup_count; i++) {
		const bool *matched = question->matches + (i + 1) * graph->utid_limit;
		bool has_work = false;

		for (uint32_t utid = 0; utid < graph->utid_limit; utid++)
			has_work |= matched[utid] && graph->threads[utid].work_ns > 0;
		if (!has_work)
			report_warn(report,
				    "--speedup %s changes nothing: no such thread ran as a part of "
				    "this replay. Add it with --select, or use --all.",
				    options->speedups[i].who);
	}
	if (options->jobs && !graph->has_slots)
		report_warn(report,
			    "--jobs changes nothing: no process was seen to run jobs from a "
			    "limited number of slots. If some ran one at a time, or a pool of "
			    "threads is too small, "
			    "--fix prices the cure.");
	else if (options->jobs && !graph->most_slots)
		report_warn(report,
			    "No job was seen to wait for a slot, so more slots change nothing. "
			    "A pool or a rule that keeps jobs apart looks like a chain of "
			    "dependencies: --fix prices its removal.");
	if (!options->fix_count)
		warn_of_fixed_pool(report, &question->diagnosis.survey, options->cpus);
	if (options->jobs)
		warn_of_several_limits(report, &question->diagnosis.survey, options->jobs);
	if (question->diagnosis.survey.assumes_slots)
		report_warn(report, "No job slots were seen, so --jobs takes the processes that a "
				    "loop ran one at a time for independent jobs.");
	if (!options->jobs && !options->fix_count && options->cpus > graph->most_slots &&
	    graph->most_slots)
		report_warn(report,
			    "This keeps the recorded limit of %u job%s at once. To lift it, add "
			    "--jobs %lld.",
			    graph->most_slots, graph->most_slots > 1 ? "s" : "",
			    (long long)options->cpus);
}
