/*
 * A piece is a thread's work between two waits or wake-ups. A long piece has enough samples to say
 * how much of it the function had. A short one has none or one, so it takes the share of all the
 * pieces like it: those of its role, of about its length, between the same kinds of operation.
 *
 *	WAIT lock, work 0.1 ms, SIGNAL      like pieces: 90% of their samples are in rehash()
 *	SIGNAL, work 2 ms, WAIT lock        like pieces: none are
 *
 * So a function that runs under a lock shortens the lock's hold, and not the work outside it.
 * Delays are shortened in the same way, by their blocked samples.
 */
#include "analyzer/analysis/replay/faster.h"

#include <fnmatch.h>
#include <math.h>

#include "common/base/function_name.h"
#include "common/base/idmap.h"

/* A piece with this many samples goes by its own. */
#define OWN_SAMPLES 4

/* Of some samples: how many, and the sum of the parts of their time that would be left. */
struct tally {
	double count, left;
};

struct piece {
	ARRAY(struct operation) operations; /* the last one ends it */
	struct operation before;
	double saved_share; /* of the delay before it, and so of the wake-up from that */
	int64_t work_ns;
	struct tally running, blocked;
};

struct changer {
	const struct graph *graph;
	const struct survey *survey;
	double *left; /* by samples_index() */
	struct idmap numbers;
	ARRAY(struct tally) classes;
	struct piece piece;
	struct graph *out; /* NULL while the classes are being counted */
};

static void changer_cleanup(struct changer *changer)
{
	free(changer->left);
	idmap_cleanup(&changer->numbers);
	free(changer->classes.items);
	free(changer->piece.operations.items);
}

static bool has_function(const struct stack *stack, const char *name, uint8_t *verdicts)
{
	enum {
		UNTRIED,
		MATCHES,
		DIFFERS
	};

	for (uint32_t depth = 0; depth < stack->count; depth++) {
		const char *function = stack->frames[depth]->function;
		uint8_t *verdict = &verdicts[stack->frames[depth]->function_id];

		if (*verdict == UNTRIED)
			*verdict = function_name_matches(function, name) ||
						   fnmatch(name, function, 0) == 0
					   ? MATCHES
					   : DIFFERS;
		if (*verdict == MATCHES)
			return true;
	}
	return false;
}

static size_t apply_speedup(struct changer *changer, const struct speedup *function)
{
	const struct samples *samples = changer->survey->samples;
	AUTO(mem) uint8_t *verdicts = mem_new(samples_function_limit(samples), 1);
	size_t found = 0, count;

	for (uint32_t utid = 0; utid < changer->graph->utid_limit; utid++) {
		const struct sample *first = samples_of(samples, utid, &count);

		for (size_t i = 0; i < count; i++) {
			if (!has_function(samples_stack(samples, first[i].stack_id), function->who,
					  verdicts))
				continue;
			changer->left[samples_index(samples, &first[i])] /= function->factor;
			found++;
		}
	}
	return found;
}

static struct tally *class_of(struct changer *changer, uint64_t key)
{
	uint32_t number = idmap_get(&changer->numbers, key);

	if (!number) {
		(void)ARRAY_PUSH(changer->classes);
		idmap_put(&changer->numbers, key, number = changer->classes.count);
	}
	return &changer->classes.items[number - 1];
}

/*
 * Counts the samples for the class of `sort` and `ns`, or else yields the part of such a time that
 * is left. A class without samples takes after those of any length, and then after its role.
 */
static double scale_of(struct changer *changer, uint32_t utid, unsigned sort, int64_t ns,
		       struct tally own, bool is_delay)
{
	uint64_t role = (uint64_t)changer->survey->threads[utid].role << 32 | (uint64_t)is_delay
										      << 31;
	uint64_t length = 64 - __builtin_clzll(ns | 1);
	const uint64_t keys[] = { role | (sort + 1) << 8 | length, role | (sort + 1) << 8, role };

	if (own.count >= (is_delay ? 1 : OWN_SAMPLES) && (changer->out || !is_delay))
		return own.left / own.count;
	/* A timer's sleep says nothing of a wait for the disk. */
	for (size_t i = 0; i < LENGTH_OF(keys) - is_delay && (changer->out || own.count); i++) {
		struct tally *class = class_of(changer, keys[i]);

		if (!changer->out)
			*class = (struct tally){ class->count + own.count, class->left + own.left };
		else if (class->count)
			return class->left / class->count;
	}
	return 1;
}

static unsigned sort_of(const struct operation *operation)
{
	return operation->kind << 4 | operation->detail;
}

static void end_piece(struct changer *changer, uint32_t utid)
{
	struct piece *piece = &changer->piece;
	struct operation *last = &piece->operations.items[piece->operations.count - 1];
	bool is_delay = last->kind == OPERATION_DELAY || last->kind == OPERATION_SERVED;
	double scale = scale_of(changer, utid, sort_of(&piece->before) << 8 | sort_of(last),
				piece->work_ns, piece->running, false);
	double delay_scale =
		is_delay ? scale_of(changer, utid, sort_of(last), last->ns, piece->blocked, true)
			 : 1;

	/* Spinning that no one partner explains stands for the work of its like, between samples.
	 */
	if (last->kind == OPERATION_DELAY && last->detail == DELAY_SPIN && changer->out)
		delay_scale = scale_of(changer, utid, sort_of(last), 0, (struct tally){ 0 }, false);
	if (is_delay)
		last->ns = llround((double)last->ns * delay_scale);
	for (size_t i = 0; changer->out && i < piece->operations.count; i++) {
		struct operation operation = piece->operations.items[i];
		double latency_ns = operation.latency_ns * (1 - piece->saved_share);

		operation.latency_ns = (uint32_t)MIN(latency_ns, (1 << LATENCY_BITS) - 1);
		/* Time lost to other work goes with the work that it interrupted. */
		if (operation.kind == OPERATION_WORK ||
		    (operation.kind == OPERATION_LOSS && operation.detail != LOSS_LATENCY))
			operation.ns = llround((double)operation.ns * scale);
		changer->out->threads[utid].work_ns +=
			operation.kind == OPERATION_WORK ? operation.ns : 0;
		graph_append(changer->out, utid, operation, llround(operation.work_ns * scale));
	}
	/* A daemon's work and the delay after it are one wait. */
	*piece = (struct piece){ piece->operations, *last, 1 - delay_scale,
				 .blocked = last->kind == OPERATION_SERVED ? piece->blocked
									   : (struct tally){ 0 } };
	piece->operations.count = 0;
}

static void take_operation(struct changer *changer, uint32_t utid,
			   const struct operation *operation)
{
	const struct samples *samples = changer->survey->samples;
	struct piece *piece = &changer->piece;

	*ARRAY_PUSH(piece->operations) = *operation;
	piece->work_ns += operation->kind == OPERATION_WORK ? operation->ns : operation->work_ns;
	if (operation->kind == OPERATION_SAMPLE) {
		const struct sample *sample =
			samples_of(samples, utid, &(size_t){ 0 }) + operation->number;
		struct tally *tally = sample->is_blocked ? &piece->blocked : &piece->running;

		if (survey_sample_spins(changer->survey, sample))
			return;
		tally->count++;
		tally->left += changer->left[samples_index(samples, sample)];
	} else if (operation->kind != OPERATION_LOSS && operation->kind != OPERATION_BUCKET &&
		   operation->kind != OPERATION_WORK) {
		end_piece(changer, utid);
	}
}

static void take_threads(struct changer *changer)
{
	const struct graph *graph = changer->graph;
	AUTO(mem) void *buffer = NULL;

	for (uint32_t utid = 0; utid < graph->utid_limit; utid++) {
		const struct spill_list *list = &graph->threads[utid].operations;

		for (size_t block = 0, count; block < spill_block_count(list); block++) {
			const struct operation *operations =
				spill_read(graph->spill, list, block, &buffer, &count);

			for (size_t i = 0; i < count; i++)
				take_operation(changer, utid, &operations[i]);
		}
	}
}

void faster_build(struct graph *out, const struct graph *graph, const struct survey *survey,
		  const struct speedup *functions, size_t function_count, size_t *counts)
{
	AUTO(changer)
	struct changer changer = {
		graph, survey, .left = mem_new(samples_count(survey->samples), sizeof(double))
	};

	for (size_t i = 0; i < samples_count(survey->samples); i++)
		changer.left[i] = 1;
	for (size_t i = 0; i < function_count; i++)
		counts[i] = apply_speedup(&changer, &functions[i]);
	take_threads(&changer);
	*out = *graph;
	out->original = graph;
	out->spill = spill_new(GRAPH_BUDGET_BYTES, graph->utid_limit);
	out->threads = mem_copy(graph->threads, graph->utid_limit * sizeof(*graph->threads));
	for (uint32_t utid = 0; utid < graph->utid_limit; utid++) {
		out->threads[utid].operations = (struct spill_list){ 0 };
		out->threads[utid].work_ns = 0;
	}
	changer.out = out;
	take_threads(&changer);
}
