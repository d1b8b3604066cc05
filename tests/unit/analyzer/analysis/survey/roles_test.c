#include "tests/unit/analyzer/analysis/diagnosed.h"

static void namesakes_are_alike_whatever_their_numbers(void)
{
	DIAGNOSE(run, "main: thread io-1; thread io-22; thread gc-1; join\nio-1: work 5ms\nio-22: "
		      "work 5ms\ngc-1: work 5ms\n");

	ASSERT_INT(run.threads[2].role, run.threads[3].role);
	CU_ASSERT_NOT_EQUAL(run.threads[2].role, run.threads[4].role);
	CU_ASSERT_NOT_EQUAL(run.threads[2].role, run.threads[1].role);
}

static void of_unnamed_threads_the_one_that_sets_the_pace_is_a_stage(void)
{
	DIAGNOSE(run, "cpus 4\nmain: thread a; thread b; thread c; join\n"
		      "[a] main: repeat 50; work 1ms; send 1; end\n"
		      "[b] main: repeat 50; receive 1; work 5ms; send 2; end\n"
		      "[c] main: repeat 50; receive 2; work 1ms; end\n");

	CU_ASSERT_NOT_EQUAL(run.threads[3].role, run.threads[2].role);
	CU_ASSERT(run.threads[3].is_inner_stage);
	CU_ASSERT(!run.threads[2].is_stage);
}

static void threads_that_take_turns_are_alike_whatever_their_names(void)
{
	DIAGNOSE(run, "main: thread red; thread blue; join\n"
		      "red: repeat 50; lock; work 1ms; unlock; work 10us; end\n"
		      "blue: repeat 50; lock; work 1ms; unlock; work 10us; end\n");

	ASSERT_INT(run.threads[2].role, run.threads[3].role);
}

static void a_main_thread_that_takes_a_share_joins_its_workers_team(void)
{
	DIAGNOSE(run,
		 "cpus 4\nmain: repeat 3; thread w; end; repeat 30; work 2ms~30%; barrier b 4; "
		 "end; join\n"
		 "w: repeat 30; work 2ms~30%; barrier b 4; end\n");

	ASSERT_INT(run.threads[1].team, run.threads[2].role);
	CU_ASSERT_NOT_EQUAL(run.threads[1].role, run.threads[2].role);
}

static void a_first_stage_that_greets_a_third_process_is_no_inner_stage(void)
{
	DIAGNOSE(run,
		 "cpus 4\nsh: spawn sender; spawn greeter; spawn receiver; join\n"
		 "sender: sleep 1ms; send hello; repeat 30; sleep 20ms; work 1ms; send data; end\n"
		 "greeter: work 100us; receive hello; work 1ms\n"
		 "receiver: repeat 30; receive data; work 1ms; end\n");

	CU_ASSERT(run.threads[2].is_stage);
	CU_ASSERT(!run.threads[2].is_inner_stage);
}

/* Each holder wakes the next in vain as it takes the lock again. Three turns of 150 ms could
 * overlap. */
static void the_first_holder_of_an_unfair_lock_is_one_of_those_that_take_turns(void)
{
	DIAGNOSE(run,
		 "cpus 4\nmain: thread a; thread b; thread c; join\n"
		 "[a] main: repeat 50; work 3ms; send 1; end\n"
		 "[b] main: repeat 50; receive 1; work 1us; end; repeat 50; work 3ms; send 2; end\n"
		 "[c] main: repeat 50; receive 2; work 1us; end; work 150ms\n");

	ASSERT_INT(run.threads[2].role, run.threads[3].role);
	ASSERT_INT(run.diagnosis.findings.count, 1);
	ASSERT_INT((finding_of(&run, KIND_LOCK)->cost_ns + NS_PER_MS / 2) / NS_PER_MS, 300);
}

/* With even shares, the 1,200 ms of the two would end after 600. */
static void a_worker_that_wakes_its_runtime_s_helper_as_it_starts_is_no_stage(void)
{
	DIAGNOSE(run,
		 "cpus 4\nnode: background helper; thread long; thread short; join; exit_group\n"
		 "[helper] node: forever; receive tasks; work 100us; end\n"
		 "[long] node: repeat 30; work 1ms; send tasks; end; work 970ms; send tasks\n"
		 "[short] node: work 200ms\n");

	ASSERT_INT(run.threads[3].role, run.threads[4].role);
	ASSERT_INT(run.diagnosis.findings.count, 1);
	ASSERT_INT(finding_of(&run, KIND_STRAGGLER)->cause.utid, 3);
}

/* The holder does 60 of the 63 tasks. Without the lock, four CPUs would do all in 315 ms. */
static void threads_that_an_unfair_lock_shuts_out_would_share_the_work(void)
{
	DIAGNOSE(run, "cpus 4\nmain: thread a; thread b; thread c; thread d; join\n"
		      "[a] main: repeat 20; work 20ms; send b; work 20ms; send c; work 20ms; send "
		      "d; end; send b\n"
		      "[b] main: repeat 21; receive b; work 100us; end; work 18ms; send c\n"
		      "[c] main: repeat 21; receive c; work 100us; end; work 18ms; send d\n"
		      "[d] main: repeat 21; receive d; work 100us; end; work 18ms\n");

	ASSERT_INT(run.diagnosis.findings.count, 1);
	CU_ASSERT_DOUBLE_EQUAL(finding_of(&run, KIND_LOCK)->cost_ns, 940e6, 20e6);
}

/* The hypervisor may stretch any round. Even shares of the 405 ms would save about 100. */
static void one_long_round_does_not_make_a_barrier_an_unfair_lock(void)
{
	DIAGNOSE(run, "cpus 2\nmain: thread a; thread b; join\n"
		      "[a] worker-0: repeat 50; work 1ms; barrier b 2; end; work 5ms; barrier b 2; "
		      "repeat 49; work 1ms; barrier b 2; end\n"
		      "[b] worker-1: repeat 100; work 3ms; barrier b 2; end\n");

	ASSERT_INT(run.diagnosis.findings.count, 1);
	CU_ASSERT_DOUBLE_EQUAL(finding_of(&run, KIND_STRAGGLER)->cost_ns, 100e6, 5e6);
}

static void a_thread_that_waits_for_each_task_that_it_hands_out_holds_no_lock(void)
{
	AUTO(store)
	struct store *store =
		simulated_load("cpus 4\nmain: thread pool-1; thread pool-2; repeat 20; send 1; "
			       "receive r; work 50us; send 2; receive r; work 50us; end; join\n"
			       "pool-1: repeat 20; receive 1; work 10ms; send r; end\npool-2: "
			       "repeat 20; receive 2; work 10ms; send r; end\n");

	ASSERT_ROWS(store, "SELECT kind, suggestion GLOB 'Submit all*' FROM finding", "serial|1");
}

/* A runtime takes a while to start, which says nothing about the turns that follow. */
static void nor_does_one_that_had_much_to_set_up(void)
{
	AUTO(store)
	struct store *store = simulated_load(
		"cpus 4\nmain: work 100ms; thread pool-1; thread pool-2; repeat 20; send 1; "
		"receive r; work 50us; send 2; receive r; work 50us; end; join\n"
		"pool-1: repeat 20; receive 1; work 10ms; send r; end\npool-2: "
		"repeat 20; receive 2; work 10ms; send r; end\n");

	ASSERT_ROWS(store, "SELECT kind, suggestion GLOB 'Submit all*' FROM finding WHERE rank = 1",
		    "serial|1");
}

static void a_lone_worker_that_reports_to_its_creator_may_be_a_pool_of_one(void)
{
	AUTO(store)
	struct store *store =
		simulated_load("cpus 4\nmain: thread worker; repeat 30; receive r; work 20us; end; "
			       "join\nworker: repeat 30; work 10ms; send r; end\n");

	ASSERT_ROWS(store, "SELECT suggestion GLOB '*only thread*' FROM finding", "1");
}

/* The second gets 2 of 28 turns of 36 ms. Without the lock, each would do 14 of them at once. */
static void a_named_thread_with_a_few_turns_is_shut_out_too(void)
{
	DIAGNOSE(run, "main: thread first; join; thread x; thread y; join\n"
		      "[first] pool-1: work 600ms\n"
		      "[x] pool-2: receive back; repeat 26; work 36ms; send q; end\n"
		      "[y] pool-3: work 36ms; send back; repeat 26; receive q; work 20us; end; "
		      "work 36ms\n");

	ASSERT_INT(run.diagnosis.findings.count, 2);
	CU_ASSERT_DOUBLE_EQUAL(finding_of(&run, KIND_LOCK)->cost_ns, 504e6, 25e6);
	CU_ASSERT_DOUBLE_EQUAL(finding_of(&run, KIND_SERIAL)->cost_ns, 300e6, 25e6);
}

static void a_later_pool_s_threads_are_no_part_of_a_stage(void)
{
	AUTO(store)
	struct store *store = simulated_load(
		"cpus 4\nmain: thread lone; thread sink; join; repeat 4; thread later; end; join\n"
		"[lone] pool-1: repeat 30; work 10ms; send r; end\n"
		"sink: repeat 30; receive r; work 2ms; end\n[later] pool-2: work 50ms\n");

	ASSERT_ROWS(store, "SELECT kind, text GLOB '\"pool-1*' FROM finding",
		    "pipeline_bottleneck|1");
}

/* Each keeps the lock for a spell, and wakes the other in vain. They would share 400 ms of work. */
static void threads_that_swap_an_unfair_lock_would_share_the_work(void)
{
	DIAGNOSE(run, "main: thread x; thread y; join\n"
		      "[x] pool-1: repeat 160; work 2ms; send p; end; repeat 40; receive q; work "
		      "20us; end\n"
		      "[y] pool-2: repeat 160; receive p; work 20us; end; repeat 40; work 2ms; "
		      "send q; end\n");

	CU_ASSERT_DOUBLE_EQUAL(finding_of(&run, KIND_LOCK)->cost_ns, 200e6, 10e6);
}

/* The producer waits in each round, as at a barrier; but at the end, for three rounds. */
static void a_main_thread_that_feeds_a_slower_namesake_is_a_stage(void)
{
	AUTO(store)
	struct store *store =
		simulated_load("cpus 2\napp: thread w; repeat 100; work 1ms; send q; end; join\n"
			       "[w] app: repeat 100; receive q; work 3ms; end\n");

	ASSERT_ROWS(store, "SELECT kind FROM finding", "pipeline_bottleneck");
}

/* Each item comes in two parts. A server that waits while its client works is no stage. */
static void a_stage_may_wait_briefly_for_each_item(void)
{
	static const char script[] =
		"cpus 2\nsh: spawn producer; spawn consumer; join\n"
		"producer: repeat 50; %s; end\n"
		"consumer: repeat 50; send ask; receive item; work 10ms; end\n";
	AUTO(mem) char *ahead = mem_printf(script, "work 2ms; receive ask; work 50us; send item");
	AUTO(mem) char *in_turn = mem_printf(script, "receive ask; work 2ms; send item");
	AUTO(store) struct store *stage = simulated_load(ahead);
	AUTO(store) struct store *server = simulated_load(in_turn);

	ASSERT_ROWS(stage, "SELECT kind FROM finding WHERE rank = 1", "pipeline_bottleneck");
	ASSERT_ROWS(server, "SELECT kind FROM finding WHERE rank = 1", "serial");
}

/* Ten rounds of 7 ms and 90 of 3 take 340 ms. Even shares of the 460 ms would take 230. */
static void a_barrier_whose_faster_thread_is_often_held_up_is_no_lock(void)
{
	DIAGNOSE(run, "cpus 2\nmain: thread a; thread b; join\n"
		      "[a] worker-0: repeat 10; work 7ms; barrier b 2; repeat 9; work 1ms; barrier "
		      "b 2; end; end\n"
		      "[b] worker-1: repeat 100; work 3ms; barrier b 2; end\n");

	ASSERT_INT(run.diagnosis.findings.count, 1);
	CU_ASSERT_DOUBLE_EQUAL(finding_of(&run, KIND_STRAGGLER)->cost_ns, 110e6, 5e6);
}

SUITE("roles", TEST(a_barrier_whose_faster_thread_is_often_held_up_is_no_lock),
      TEST(a_stage_may_wait_briefly_for_each_item),
      TEST(a_main_thread_that_feeds_a_slower_namesake_is_a_stage),
      TEST(one_long_round_does_not_make_a_barrier_an_unfair_lock),
      TEST(threads_that_swap_an_unfair_lock_would_share_the_work),
      TEST(a_later_pool_s_threads_are_no_part_of_a_stage),
      TEST(a_named_thread_with_a_few_turns_is_shut_out_too),
      TEST(nor_does_one_that_had_much_to_set_up),
      TEST(threads_that_an_unfair_lock_shuts_out_would_share_the_work),
      TEST(a_thread_that_waits_for_each_task_that_it_hands_out_holds_no_lock),
      TEST(a_lone_worker_that_reports_to_its_creator_may_be_a_pool_of_one),
      TEST(the_first_holder_of_an_unfair_lock_is_one_of_those_that_take_turns),
      TEST(a_worker_that_wakes_its_runtime_s_helper_as_it_starts_is_no_stage),
      TEST(a_first_stage_that_greets_a_third_process_is_no_inner_stage),
      TEST(namesakes_are_alike_whatever_their_numbers),
      TEST(of_unnamed_threads_the_one_that_sets_the_pace_is_a_stage),
      TEST(threads_that_take_turns_are_alike_whatever_their_names),
      TEST(a_main_thread_that_takes_a_share_joins_its_workers_team));
