/*
 * Finds the makes that share the job slots of a make above them. Such a one has no flag of its own,
 * and yet runs several jobs at once. One that never does may have lost the jobserver.
 */
#include "analyzer/analysis/survey/command_line.h"
#include "analyzer/analysis/survey/internal.h"

static bool runs_several_at_once(const struct thread_facts *threads, uint32_t utid)
{
	for (uint32_t at = threads[utid].first_child; at; at = threads[at].next_sibling)
		if (threads[at].is_main && threads[threads[at].next_sibling].is_main &&
		    threads[threads[at].next_sibling].start_ts < threads[at].done_ts)
			return true;
	return false;
}

/* Yields 1 for a runner with a jobserver, and sets *slots to what its flag states, or to 0. */
static int read_make(struct command_reader *reader, uint32_t utid, uint32_t *slots)
{
	AUTO(command_line) struct command_line line = { 0 };
	int rc = command_line_read(reader, utid, &line);
	const struct runner *runner = line.words ? runner_of(line.program, line.words) : NULL;
	bool is_make = runner && runner->has_jobserver;

	*slots = is_make ? runner_stated_slots(runner, line.words, 0) : 0;
	return rc < 0 ? rc : is_make;
}

int jobservers_find(struct survey *survey, struct command_reader *reader)
{
	struct thread_facts *threads = survey->threads;

	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		uint32_t slots = 0, top = utid;
		int rc = runs_several_at_once(threads, utid) ? read_make(reader, utid, &slots) : 0;

		if (rc > 0)
			while (rc >= 0 && !slots && (top = threads[top].creator))
				rc = read_make(reader, top, &slots);
		if (rc < 0)
			return rc;
		if (top != utid && survey->focus->threads[top].selected && slots > 1 &&
		    slots != UNLIMITED_SLOTS) {
			threads[utid].jobserver = threads[top].jobserver = top;
			threads[top].jobserver_slots = slots;
		}
	}
	return 0;
}

static uint32_t slots_owner(const struct thread_facts *facts, uint32_t utid)
{
	return facts[utid].jobserver ?: utid;
}

bool survey_has_slot_of(const struct survey *survey, uint32_t waker, uint32_t utid)
{
	const struct thread_facts *facts = survey->threads;
	uint32_t job = facts[waker].slot_holder;

	if (facts[utid].jobserver && facts[waker].jobserver == facts[utid].jobserver)
		return true;
	while (job && slots_owner(facts, facts[job].creator) != slots_owner(facts, utid))
		job = facts[facts[job].creator].slot_holder;
	return job;
}
