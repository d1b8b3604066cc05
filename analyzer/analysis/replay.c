/*
 * The CPUs are shared fairly: with A active threads on N CPUs, each advances at min(1, N / A). As
 * all advance alike, one clock of "work done" serves for all, and a heap says who is done next.
 */
#include "analyzer/analysis/replay.h"

#include <math.h>

#define MAX_CURVE_CPUS 1024

struct due {
	double when;
	uint32_t utid;
};

typedef ARRAY(struct due) due_heap;

struct player {
	size_t next;
	double chain_work_ns; /* the work on the longest chain that leads here */
};

struct replay {
	const struct graph *graph;
	const double *speedups;
	struct player *players;
	struct token {
		bool is_signalled;
		uint32_t waiter;
	} * tokens;
	due_heap working, delayed; /* by work done, and by time */
	double now_ns, done_ns, work_ns, last_chain_work_ns;
};

static void heap_push(due_heap *heap, struct due due)
{
	size_t at = heap->count;

	(void)ARRAY_PUSH(*heap);
	for (; at && heap->items[(at - 1) / 2].when > due.when; at = (at - 1) / 2)
		heap->items[at] = heap->items[(at - 1) / 2];
	heap->items[at] = due;
}

static uint32_t heap_pop(due_heap *heap)
{
	struct due *items = heap->items, last = items[--heap->count];
	uint32_t utid = items[0].utid;
	size_t at = 0;

	for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
		child += child + 1 < heap->count && items[child + 1].when < items[child].when;
		if (items[child].when >= last.when)
			break;
		items[at] = items[child];
	}
	items[at] = last;
	return utid;
}

static void start_work(struct replay *replay, uint32_t utid)
{
	const struct graph_thread *thread = &replay->graph->threads[utid];
	struct player *player = &replay->players[utid];

	if (player->next == thread->operations.count)
		return;

	double work_ns = (double)thread->operations.items[player->next].work_ns /
			 (replay->speedups ? replay->speedups[utid] : 1);

	replay->work_ns += work_ns;
	player->chain_work_ns += work_ns;
	heap_push(&replay->working, (struct due){ replay->done_ns + work_ns, utid });
}

static void perform(struct replay *replay, uint32_t utid)
{
	struct player *player = &replay->players[utid];
	const struct operation *operation =
		&replay->graph->threads[utid].operations.items[player->next++];
	struct token *token =
		operation->kind <= OPERATION_WAIT ? &replay->tokens[operation->value] : NULL;

	replay->last_chain_work_ns = player->chain_work_ns;
	if (!token) {
		if (operation->kind == OPERATION_DELAY)
			heap_push(&replay->delayed,
				  (struct due){ replay->now_ns + (double)operation->value, utid });
		return;
	}
	if (operation->kind == OPERATION_WAIT && !token->is_signalled) {
		token->waiter = utid;
		return;
	}
	token->is_signalled = true;
	if (token->waiter) {
		replay->players[token->waiter].chain_work_ns = player->chain_work_ns;
		start_work(replay, token->waiter);
	}
	start_work(replay, utid);
}

/* Yields the wall time. */
static double play(struct replay *replay, double cpus)
{
	const struct graph *graph = replay->graph;

	memset(replay->players, 0, graph->utid_limit * sizeof(*replay->players));
	memset(replay->tokens, 0, graph->tokens * sizeof(*replay->tokens));
	replay->now_ns = replay->done_ns = replay->work_ns = 0;
	for (uint32_t utid = 0; utid < graph->utid_limit; utid++)
		start_work(replay, utid);
	while (replay->working.count || replay->delayed.count) {
		double rate = fmin(1, cpus / (double)MAX(replay->working.count, 1));
		double finish_ns =
			replay->working.count
				? replay->now_ns +
					  fmax(replay->working.items[0].when - replay->done_ns, 0) /
						  rate
				: INFINITY;
		bool wakes = replay->delayed.count && replay->delayed.items[0].when <= finish_ns;
		double next_ns = wakes ? replay->delayed.items[0].when : finish_ns;

		replay->done_ns += (next_ns - replay->now_ns) * rate;
		replay->now_ns = next_ns;
		if (wakes)
			start_work(replay, heap_pop(&replay->delayed));
		else
			perform(replay, heap_pop(&replay->working));
	}
	return replay->now_ns;
}

void replay_predict(const struct graph *graph, const double *speedups,
		    struct prediction *predictions, size_t count)
{
	struct replay replay = { .graph = graph,
				 .speedups = speedups,
				 .players = mem_new(graph->utid_limit, sizeof(*replay.players)),
				 .tokens = mem_new(graph->tokens, sizeof(*replay.tokens)) };
	double span_ns = play(&replay, INFINITY), work_ns = replay.work_ns,
	       chain_ns = replay.last_chain_work_ns;

	for (struct prediction *one = predictions; one < predictions + count; one++) {
		double cpus = (double)one->cpus, estimate_ns = play(&replay, cpus);

		one->work_ns = llround(work_ns);
		one->span_ns = llround(span_ns);
		one->estimate_ns = llround(estimate_ns);
		one->lower_ns = llround(fmin(fmax(work_ns / cpus, span_ns), estimate_ns));
		one->upper_ns = llround(fmax(span_ns + (work_ns - chain_ns) / cpus, estimate_ns));
	}
	free(replay.players);
	free(replay.tokens);
	free(replay.working.items);
	free(replay.delayed.items);
}

size_t replay_plan_curve(int64_t usable, int64_t wanted, struct prediction *curve)
{
	int64_t most = MIN(MAX(16, 2 * MAX(usable, wanted)), MAX_CURVE_CPUS);
	size_t count = 0;

	for (int64_t cpus = 1; cpus <= MAX_CPUS; cpus++)
		if (cpus == usable || cpus == wanted || (cpus <= most && !(cpus & (cpus - 1))))
			curve[count++] = (struct prediction){ .cpus = cpus };
	return count;
}
