#include "analyzer/analysis/blame/place.h"

#include <fnmatch.h>

#include "common/base/idmap.h"

/* C++'s futures, Rust's channels, and Python's futures and queues. */
#define RESULT_WAITS                                                                           \
	"@(std::?(shared_)future<*|std::__atomic_futex_unsigned*|std::sync::mp[sm]c::*|py::@(" \
	"Future.result|Queue.get):*)"

/* With a smaller share, a function is one among many, and naming it would mislead. */
#define LEAST_FUNCTION_SHARE 0.2
/* An object or a caller is named if it has most of the weight. */
#define LEAST_OBJECT_SHARE 0.5
#define LEAST_CALLER_SHARE 0.5

/* The witnesses that share a key. */
struct faction {
	struct witness heaviest;
	double weight;
	uint64_t key;
};

/* Each yields 0 for a witness that has no such thing. */
static uint64_t object_key(const struct witness *witness)
{
	return witness->sample->object_id;
}

static uint64_t unnamed_jit_key(const struct witness *witness)
{
	const struct stack *stack = witness->stack;

	/* V8's interpreter has one frame for every function that it runs. */
	for (uint32_t depth = 0; depth < stack->count && stack->frames[depth] != stack->user;
	     depth++)
		if (strcmp(stack->frames[depth]->function, "Builtins_InterpreterEntryTrampoline") ==
		    0)
			return true;
	return stack->user && strcmp(stack->user->function, "[jit]") == 0;
}

/* Code that a JIT compiler has not named is no one function. */
static uint64_t function_key(const struct witness *witness)
{
	const struct frame *user = witness->stack->user;

	return user && !unnamed_jit_key(witness) ? user->function_id : 0;
}

const struct frame *place_caller_in(const struct stack *stack)
{
	for (uint32_t depth = 0; stack->user && depth < stack->count; depth++)
		if (!stack->frames[depth]->is_runtime &&
		    stack->frames[depth]->function_id != stack->user->function_id)
			return stack->frames[depth];
	return NULL;
}

static uint64_t caller_key(const struct witness *witness)
{
	const struct frame *caller = place_caller_in(witness->stack);

	return caller ? caller->function_id : 0;
}

static bool are_mostly_in_kernel(const witness_list *witnesses)
{
	double lead = 0;

	ARRAY_EACH(witness, *witnesses)
		lead += witness->sample->in_kernel ? witness->weight : -witness->weight;
	return lead > 0;
}

static uint64_t line_key(const struct witness *witness)
{
	return (uint64_t)(uint32_t)witness->stack->user->line + 1;
}

/*
 * Finds the heaviest key. If that has `least_share` of the weight, drops the other witnesses, and
 * yields the heaviest that is left, with the key's share as its weight. Otherwise yields zeroes.
 */
static struct witness elect(witness_list *witnesses, uint64_t (*key_of)(const struct witness *),
			    double least_share)
{
	AUTO(array) ARRAY(struct faction) factions = { 0 };
	AUTO(idmap) struct idmap numbers = { 0 };
	struct faction best = { 0 };
	double total = 0;
	size_t kept = 0;

	ARRAY_EACH(witness, *witnesses) {
		uint64_t key = key_of(witness);
		uint32_t number = idmap_get(&numbers, key);
		struct faction *faction = number && factions.items ? &factions.items[number - 1]
								   : ARRAY_PUSH(factions);

		idmap_put(&numbers, key, faction - factions.items + 1);
		faction->key = key;
		total += witness->weight;
		faction->weight += witness->weight;
		if (witness->weight > faction->heaviest.weight)
			faction->heaviest = *witness;
		if (key && faction->weight > best.weight)
			best = *faction;
	}
	if (!best.key || best.weight < least_share * total)
		return (struct witness){ 0 };
	ARRAY_EACH(witness, *witnesses)
		if (key_of(witness) == best.key)
			witnesses->items[kept++] = *witness;
	witnesses->count = kept;
	best.heaviest.weight = best.weight / total;
	return best.heaviest;
}

static bool is_for_result(const struct stack *stack)
{
	for (uint32_t depth = 0; depth < stack->count && stack->frames[depth] != stack->user;
	     depth++)
		if (fnmatch(RESULT_WAITS, stack->frames[depth]->function, FNM_EXTMATCH) == 0)
			return true;
	return false;
}

/* The other side waits for work meanwhile, and may do so for longer. */
static bool are_for_results(const witness_list *witnesses)
{
	double total = 0, found = 0;

	ARRAY_EACH(witness, *witnesses) {
		total += witness->weight;
		found += witness->sample->is_blocked && is_for_result(witness->stack)
				 ? witness->weight
				 : 0;
	}
	return found > LEAST_FUNCTION_SHARE * total;
}

struct place place_of(const struct samples *samples, witness_list *witnesses)
{
	struct place place = { .is_for_result = are_for_results(witnesses) };
	struct witness heaviest = elect(witnesses, object_key, LEAST_OBJECT_SHARE);

	if (heaviest.sample && samples_object(samples, heaviest.sample->object_id)->name) {
		place.object = samples_object(samples, heaviest.sample->object_id);
		place.call = heaviest.sample->call;
	}
	heaviest = elect(witnesses, function_key, LEAST_FUNCTION_SHARE);
	place.share = heaviest.weight;
	if (heaviest.sample) {
		AUTO(array)
		witness_list all = { mem_copy(witnesses->items,
					      witnesses->count * sizeof(*witnesses->items)),
				     witnesses->count, witnesses->count };
		struct witness called = elect(&all, caller_key, LEAST_CALLER_SHARE);

		place.is_in_kernel = are_mostly_in_kernel(witnesses);
		place.caller = called.sample ? place_caller_in(called.stack) : NULL;
		heaviest = elect(witnesses, line_key, 0);
	}
	if (heaviest.sample) {
		place.frame = heaviest.stack->user;
		place.leaf = heaviest.stack->leaf;
		place.call = heaviest.sample->call;
		place.stack_id = heaviest.sample->stack_id;
	} else if (witnesses->count) {
		place.is_unnamed_jit = elect(witnesses, unnamed_jit_key, LEAST_CALLER_SHARE).sample;
		place.stack_id = witnesses->items->sample->stack_id;
		place.leaf = witnesses->items->stack->leaf;
	}
	return place;
}
