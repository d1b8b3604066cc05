#include "tests/unit/analyzer/analysis/diagnosed.h"

static const struct graph *graph_of(struct diagnosed *run)
{
	struct diagnosis *diagnosis = &run->diagnosis;
	struct error err;

	if (!diagnosis->graph.threads)
		ASSERT_INT(graph_build(&diagnosis->graph, &diagnosis->survey, run->store, &err), 0);
	return &diagnosis->graph;
}

static void add_operation(struct buffer *text, const struct operation *operation)
{
	static const char *const names[] = {
		[OPERATION_SIGNAL] = "signal",	   [OPERATION_WAIT] = "wait",
		[OPERATION_FORK] = "fork",	   [OPERATION_JOIN] = "join",
		[OPERATION_SLOT] = "slot",	   [OPERATION_VACANCY] = "vacancy",
		[OPERATION_OWN_SLOT] = "own_slot", [OPERATION_LOSS] = "loss",
	};

	if (operation->work_ns)
		buffer_printf(text, "work %lld; ", (long long)(operation->work_ns / NS_PER_MS));
	if (operation->kind == OPERATION_END)
		buffer_add_text(text, "end");
	else if (operation->kind == OPERATION_SERVED)
		buffer_printf(text, "served %lld; ", (long long)(operation->ns / NS_PER_MS));
	else if (operation->kind == OPERATION_DELAY)
		buffer_printf(text, "%s %lld; ", wake_source_name(operation->detail),
			      (long long)(operation->ns / NS_PER_MS));
	else
		buffer_printf(text, "%s %u; ", names[operation->kind], operation->utid);
}

/* Work and delays are in milliseconds. The other operations name a utid. */
static void expect_operations(struct diagnosed *run, uint32_t utid, const char *expected)
{
	const struct graph *graph = graph_of(run);
	AUTO(buffer) struct buffer text = { 0 };
	AUTO(mem) void *block = NULL;
	size_t count;
	const struct operation *operations =
		spill_read(graph->spill, &graph->threads[utid].operations, 0, &block, &count);

	for (size_t i = 0, work_ns = 0; i < count; i++) {
		struct operation operation = operations[i];

		operation.work_ns = work_ns += operation.work_ns;
		if (operation.kind == OPERATION_BUCKET)
			continue;
		add_operation(&text, &operation);
		work_ns = 0;
	}
	ASSERT_TEXT(buffer_text(&text), expected);
}

static void work_is_cut_where_a_thread_forks_wakes_or_waits(void)
{
	/* The worker ends at 27 ms. That wakes nobody, but its creator may have joined it. */
	DIAGNOSE(run, "app: work 2ms; thread worker; work 1ms; receive 1; work 30ms\n"
		      "worker: work 9ms; sleep 5ms; work 1ms; send 1; work 10ms\n");

	expect_operations(&run, 1, "work 2; fork 2; work 1; wait 2; work 30; join 2; end");
	expect_operations(&run, 2, "work 9; timer 5; work 1; signal 1; work 10; end");
	CU_ASSERT(graph_of(&run)->threads[1].is_root && !graph_of(&run)->threads[2].is_root);
}

static void a_wait_for_an_outsider_is_its_work_and_a_delay(void)
{
	DIAGNOSE(run, "client: work 3ms; receive 1; disk 4ms; work 5ms\n"
		      "outside daemon: sleep 8ms; work 12ms; send 1\n");

	expect_operations(&run, 1, "work 3; served 12; task 5; disk 4; work 5; end");
	ASSERT_INT(spill_block_count(&graph_of(&run)->threads[2].operations), 0);
}

static void queueing_behind_the_scope_is_left_out_and_behind_other_work_is_a_loss(void)
{
	DIAGNOSE(own, "cpus 1\napp: thread w; thread w; join\nw: work 20ms\n");
	DIAGNOSE(other, "cpus 1\napp: work 20ms\noutside hog: work 1h\n");

	expect_operations(&own, 2, "work 20; end");
	/* The hog has a slice of 4 ms between each two of the app's five. */
	ASSERT_INT(graph_of(&other)->threads[1].work_ns, 20 * NS_PER_MS);
	ASSERT_INT(graph_of(&other)->threads[1].lost_ns[LOSS_OUTSIDE], 16 * NS_PER_MS);
}

static void a_replay_awaits_the_command_and_not_the_threads_that_it_kills(void)
{
	DIAGNOSE(run, "app: background busy; work 30ms; exit_group\nbusy: work 1h\n");

	CU_ASSERT(graph_of(&run)->threads[1].is_awaited);
	CU_ASSERT(!graph_of(&run)->threads[2].is_awaited);
}

SUITE("graph", TEST(work_is_cut_where_a_thread_forks_wakes_or_waits),
      TEST(a_wait_for_an_outsider_is_its_work_and_a_delay),
      TEST(queueing_behind_the_scope_is_left_out_and_behind_other_work_is_a_loss),
      TEST(a_replay_awaits_the_command_and_not_the_threads_that_it_kills));
