#include <math.h>

#include "tests/unit/analyzer/analysis/diagnosed.h"

static int64_t play_ms(struct diagnosed *run, struct scenario scenario)
{
	struct diagnosis *diagnosis = &run->diagnosis;
	struct error err;

	if (!diagnosis->graph.threads)
		ASSERT_INT(graph_build(&diagnosis->graph, &diagnosis->survey, run->store, &err), 0);
	return (int64_t)(replay_play(&diagnosis->graph, &scenario).wall_ns / NS_PER_MS + 0.5);
}

static void split_work_gets_the_cpus_that_are_left_over(void)
{
	DIAGNOSE(
		run,
		"cpus 4\nsh: spawn long; spawn short; join\nlong: work 700ms\nshort: work 100ms\n");
	struct cure split = { .members = (bool[]){ 0, 0, 1, 0 }, .width = 4 };

	ASSERT_INT(play_ms(&run, (struct scenario){ .cpus = 1 }), 800);
	/* 300 ms of it on three CPUs, and then 400 ms on four. */
	ASSERT_INT(play_ms(&run, (struct scenario){ 4, .cures = { &split } }), 200);
	split.width = 2;
	ASSERT_INT(play_ms(&run, (struct scenario){ 4, .cures = { &split } }), 350);
}

static void a_replay_ends_with_the_command_and_not_with_its_bystanders(void)
{
	DIAGNOSE(run, "app: background busy; work 10ms; disk 90ms; exit_group\nbusy: work 1h\n");
	struct cure no_disk = { .members = (bool[]){ 0, 1, 0 }, .delays = 1 << WAKE_DISK };
	struct cure first = { .members = no_disk.members, .goes_first = true };

	ASSERT_INT(play_ms(&run, (struct scenario){ 2, .cures = { &no_disk } }), 10);
	ASSERT_INT(play_ms(&run, (struct scenario){ .cpus = 1 }), 110);
	ASSERT_INT(play_ms(&run, (struct scenario){ 1, .cures = { &first } }), 100);
}

static void with_its_losses_a_replay_takes_as_long_as_the_run_did(void)
{
	static const char *const settings[] = { "quota 50ms 100ms\n", "outside hog: work 1h\n",
						"" };

	for (size_t i = 0; i < LENGTH_OF(settings); i++) {
		AUTO(mem)
		char *script = mem_printf("app: %sthread w; thread w; join\nw: work 1s\n%s",
					  *settings[i] ? "" : "pin 0; ", settings[i]);
		DIAGNOSE(run, script);
		int64_t wall_ms = focus_wall_ns(focus_of(run.store)) / NS_PER_MS;

		CU_ASSERT(wall_ms > 1400);
		CU_ASSERT(llabs(play_ms(&run, (struct scenario){ 2, .keeps_losses = true }) -
				wall_ms) < wall_ms / 100);
		ASSERT_INT(play_ms(&run, (struct scenario){ .cpus = 2 }), 1000);
	}
}

static void too_few_slots_for_a_pipeline_do_not_stop_the_replay(void)
{
	DIAGNOSE(run, "cpus 4\nmake -j3: spawn a; spawn b; spawn c; join\n"
		      "a: receive 1; work 10ms\nb: work 20ms; send 1\nc: work 5ms\n");

	/* a holds the one slot while it waits for b, and c follows both. */
	ASSERT_INT(play_ms(&run, (struct scenario){ 4, .slots = 1 }), 35);
}

static void waking_an_idle_cpu_takes_time_unless_there_is_one_cpu_or_no_end_of_them(void)
{
	AUTO(graph)
	struct graph graph = { mem_new(2, sizeof(*graph.threads)), 2,
			       .spill = spill_new(GRAPH_BUDGET_BYTES, 1) };
	const struct operation operations[] = { { 100, 5, OPERATION_LOSS, LOSS_LATENCY, .ns = 15 },
						{ 0, 0, OPERATION_LOSS, LOSS_OUTSIDE, .ns = 3 },
						{ 0, 0, OPERATION_END, 0, .ns = 0 } };

	graph.threads[1].is_root = graph.threads[1].is_awaited = true;
	for (size_t i = 0; i < LENGTH_OF(operations); i++)
		*(struct operation *)spill_append(graph.spill, &graph.threads[1].operations) =
			operations[i];
	ASSERT_INT(replay_play(&graph, &(struct scenario){ .cpus = 2 }).wall_ns, 120);
	ASSERT_INT(replay_play(&graph, &(struct scenario){ .cpus = 1 }).wall_ns, 100);
	ASSERT_INT(replay_play(&graph, &(struct scenario){ .cpus = INFINITY }).wall_ns, 100);
}

/* Thread 1 works for 100 ns and wakes thread 2, whose 10 ns of work had to wait 50 ns for a CPU. */
static void a_wake_up_is_late_only_after_a_sleep_and_on_an_idle_cpu(void)
{
	AUTO(graph)
	struct graph graph = { mem_new(3, sizeof(*graph.threads)), 3,
			       .spill = spill_new(GRAPH_BUDGET_BYTES, 3) };
	struct cure split = { .members = (bool[]){ 0, 1, 0 }, .width = 2 };

	graph.threads[1].is_root = graph.threads[2].is_root = graph.threads[2].is_awaited = true;
	graph_append(
		&graph, 1,
		(struct operation){ .kind = OPERATION_SIGNAL, WAIT_PLAIN, .utid = 2, .number = 1 },
		100);
	graph_append(&graph, 1, (struct operation){ .kind = OPERATION_END }, 0);
	graph_append(
		&graph, 2,
		(struct operation){ .kind = OPERATION_WAIT, WAIT_PLAIN, .utid = 1, .number = 1 },
		20);
	graph_append(&graph, 2, (struct operation){ .latency_ns = 50, OPERATION_END }, 10);
	ASSERT_INT(replay_play(&graph, &(struct scenario){ .cpus = 2 }).wall_ns, 160);
	/* From 20 ns on, the split work has both CPUs. */
	ASSERT_INT(replay_play(&graph, &(struct scenario){ 2, .cures = { &split } }).wall_ns, 70);
	/* The signal comes at 10 ns, before the wait. */
	ASSERT_INT(replay_play(&graph, &(struct scenario){ 2, .speedups = (double[]){ 1, 10, 1 } })
			   .wall_ns,
		   30);
}

static void a_piece_of_work_may_be_longer_than_an_operation_holds(void)
{
	DIAGNOSE(run, "app: work 1h\n");

	ASSERT_INT(play_ms(&run, (struct scenario){ .cpus = 2 }), 3600000);
	ASSERT_INT(play_ms(&run, (struct scenario){ 2, .speedups = (double[]){ 1, 4 } }), 900000);
}

/* Each works on for 30 us after it has woken the other, which takes as long to get the CPU. */
static void a_quick_exchange_takes_as_long_as_it_did(void)
{
	DIAGNOSE(run, "[a] app: pin 0; spawn b; repeat 2000; work 20us; send 1; work 30us; receive "
		      "2; end; join\n"
		      "[b] app: repeat 2000; receive 1; work 20us; send 2; work 30us; end\n");

	CU_ASSERT(llabs(play_ms(&run, (struct scenario){ 2, .keeps_losses = true }) - 200) <= 1);
}

SUITE("replay", TEST(a_wake_up_is_late_only_after_a_sleep_and_on_an_idle_cpu),
      TEST(a_piece_of_work_may_be_longer_than_an_operation_holds),
      TEST(a_quick_exchange_takes_as_long_as_it_did),
      TEST(waking_an_idle_cpu_takes_time_unless_there_is_one_cpu_or_no_end_of_them),
      TEST(split_work_gets_the_cpus_that_are_left_over),
      TEST(a_replay_ends_with_the_command_and_not_with_its_bystanders),
      TEST(with_its_losses_a_replay_takes_as_long_as_the_run_did),
      TEST(too_few_slots_for_a_pipeline_do_not_stop_the_replay));
