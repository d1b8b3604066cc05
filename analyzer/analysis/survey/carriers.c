#include "analyzer/analysis/survey/carriers.h"

#define PARKING_FUNCTION "runtime.futexsleep"
#define PARKING_DEPTH 3
/* Under a light load, at most this part of the monitor's naps are long. */
#define LONG_NAP_PARTS 10
/* A process that is never idle lacks a thread on a CPU for under this part of the time. */
#define IDLE_PARTS 5
/* The main one, the monitor, and two that run goroutines. */
#define LEAST_THREADS 4

struct go_process {
	uint32_t first;	  /* its first thread after the main one */
	uint32_t nappers; /* its threads that nap as the monitor does */
	uint32_t threads;
	int64_t running_ns;
	bool has_parked, has_names;
};

static bool has_parked(const struct samples *samples, uint32_t utid)
{
	size_t count;
	const struct sample *first = samples_of(samples, utid, &count);

	for (size_t i = 0; i < count; i++) {
		const struct stack *stack = samples_stack(samples, first[i].stack_id);

		for (uint32_t depth = 0;
		     first[i].is_blocked && depth < MIN(stack->count, PARKING_DEPTH); depth++)
			if (strcmp(stack->frames[depth]->function, PARKING_FUNCTION) == 0)
				return true;
	}
	return false;
}

/* A service's monitor began long ago. */
static bool naps_like_monitor(const struct survey *survey, const struct thread_facts *thread)
{
	const struct naps *naps = &thread->naps;

	if (thread->is_main || thread->has_own_name)
		return false;
	if (survey->subject == SUBJECT_JOB)
		return naps->began_so && survey->threads[thread->creator].is_main;
	return naps->has_doubled ||
	       (thread->requests >= REPEATED_WAKES && 2 * naps->short_count >= thread->requests &&
		naps->long_count < naps->short_count / LONG_NAP_PARTS);
}

/*
 * While some goroutine always runs, the monitor is never roused, and only takes its longest naps.
 * A timer's thread does so too, so this counts only where there are no stacks to ask.
 */
static bool ticks_like_monitor(const struct survey *survey, const struct go_process *process)
{
	const struct thread_facts *first = &survey->threads[process->first];
	int64_t life_ns = survey_life_ns(survey, first);

	return survey->subject != SUBJECT_JOB && !samples_count(survey->samples) &&
	       process->threads >= LEAST_THREADS && !process->has_names &&
	       (life_ns - process->running_ns) * IDLE_PARTS < life_ns &&
	       (life_ns - first->naps.longest_count * LONGEST_NAP_NS) * IDLE_PARTS < life_ns;
}

static bool is_older(const struct thread_facts *a, const struct thread_facts *b)
{
	/* Ids wrap around, and those of one process begin at its own. */
	return a->creator && b->creator	  ? a->start_ts < b->start_ts
	       : a->creator || b->creator ? !a->creator
					  : a->tid_offset < b->tid_offset;
}

void carriers_find(struct survey *survey)
{
	const struct focus *focus = survey->focus;
	AUTO(mem) struct go_process *processes = mem_new(focus->upid_limit, sizeof(*processes));

	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++) {
		const struct thread_facts *thread = &survey->threads[utid];
		struct go_process *process = &processes[focus->threads[utid].upid];

		if (!thread->is_main &&
		    (!process->first || is_older(thread, &survey->threads[process->first])))
			process->first = utid;
		process->threads++;
		process->running_ns += thread->running_ns;
		process->has_names |= thread->has_own_name;
		process->nappers += naps_like_monitor(survey, thread);
		process->has_parked = process->has_parked || has_parked(survey->samples, utid);
	}
	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++) {
		struct thread_facts *thread = &survey->threads[utid];
		const struct go_process *process = &processes[focus->threads[utid].upid];
		bool has_monitor = (process->nappers == 1 &&
				    naps_like_monitor(survey, &survey->threads[process->first])) ||
				   ticks_like_monitor(survey, process);

		thread->is_carrier = (process->has_parked || has_monitor) && !thread->has_own_name;
		thread->is_monitor = thread->is_carrier && has_monitor && utid == process->first;
	}
}
