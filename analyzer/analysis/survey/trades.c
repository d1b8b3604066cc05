/*
 * In a service, namesakes may do unlike work: every process of PostgreSQL is "postgres", and Node's
 * two pools of threads are both "node". Stacks tell them apart. Threads are alike if they began in
 * the same function. Processes that were forked all began in main(), so they are alike if they have
 * waited in one same stack.
 */
#include "analyzer/analysis/survey/internal.h"
#include "common/base/idmap.h"

/* The outermost function beyond the module that starts every thread, or NULL. */
static const struct frame *entry_of(const struct stack *stack)
{
	if (stack->is_cut || !stack->count)
		return NULL;

	const char *starter = stack->frames[stack->count - 1]->module;

	for (uint32_t depth = stack->count; starter && depth--;) {
		const char *module = stack->frames[depth]->module;

		if (module && strcmp(module, starter) != 0)
			return stack->frames[depth];
	}
	return NULL;
}

static uint32_t root_of(uint32_t *likes, uint32_t utid)
{
	while (likes[utid] != utid)
		utid = likes[utid] = likes[likes[utid]];
	return utid;
}

/* Joins the thread to each namesake that has shown one of its marks. Yields whether it has any. */
static bool join_likes(struct survey *survey, uint32_t utid, struct idmap *owners, uint32_t *likes)
{
	struct thread_facts *thread = &survey->threads[utid];
	size_t count;
	const struct sample *samples = samples_of(survey->samples, utid, &count);
	bool has_mark = false;

	for (size_t i = 0; i < count; i++) {
		const struct frame *entry =
			thread->is_main
				? NULL
				: entry_of(samples_stack(survey->samples, samples[i].stack_id));
		uint32_t mark =
			entry ? entry->function_id
			      : (thread->is_main && samples[i].is_blocked) * samples[i].stack_id;
		uint64_t key = (uint64_t)thread->name_id << 32 | mark;

		if (!mark)
			continue;
		if (!idmap_get(owners, key))
			idmap_put(owners, key, utid);
		likes[root_of(likes, utid)] = root_of(likes, idmap_get(owners, key));
		thread->entry = entry ? entry->function : NULL;
		has_mark = true;
	}
	return has_mark;
}

void trades_find(struct survey *survey)
{
	if (survey->subject == SUBJECT_JOB || !samples_count(survey->samples))
		return;

	uint32_t limit = survey->focus->utid_limit;
	struct thread_facts *threads = survey->threads;
	AUTO(mem) uint32_t *likes = mem_new(limit, sizeof(*likes));
	AUTO(mem) uint32_t *busiest = mem_new(survey->name_count + 1, sizeof(*busiest));
	AUTO(mem) bool *are_unlike = mem_new(survey->name_count + 1, sizeof(*are_unlike));
	AUTO(idmap) struct idmap owners = { 0 };

	for (uint32_t utid = 0; utid < limit; utid++) {
		uint32_t *its_busiest = &busiest[threads[utid].name_id];

		likes[utid] = utid;
		if (threads[utid].has_own_name || threads[utid].is_carrier ||
		    !join_likes(survey, utid, &owners, likes))
			likes[utid] = 0;
		else if (!*its_busiest ||
			 threads[utid].running_ns > threads[*its_busiest].running_ns)
			*its_busiest = utid;
	}
	/* One that shows no mark has hardly waited, so it is most like the busiest. */
	for (uint32_t utid = 0; utid < limit; utid++)
		threads[utid].trade =
			root_of(likes, likes[utid] ? utid : busiest[threads[utid].name_id]);
	for (uint32_t utid = 0; utid < limit; utid++)
		are_unlike[threads[utid].name_id] |=
			threads[utid].trade != threads[busiest[threads[utid].name_id]].trade;
	for (uint32_t utid = 0; utid < limit; utid++)
		threads[utid].entry =
			are_unlike[threads[utid].name_id] ? threads[utid].entry : NULL;
}
