#include "tests/unit/analyzer/stories.h"

#define FINDINGS                                                                                 \
	"SELECT kind, name, (cost_ns + 500000) / 1000000 FROM finding JOIN thread USING (utid) " \
	"ORDER BY rank"

static void expect(const char *script, const char *findings)
{
	AUTO(store) struct store *store = simulated_load(script);

	ASSERT_ROWS(store, FINDINGS, findings);
}

static void the_threshold_is_a_twentieth_of_the_wall_time_and_ten_milliseconds(void)
{
	expect("cpus 1\napp: work 950ms; sleep 50ms\n", "sleep_polling|app|50");
	expect("cpus 1\napp: work 951ms; sleep 49ms\n", "");
	expect("cpus 1\napp: work 1ms; sleep 9ms\n", "");
}

static void small_steps_of_one_kind_are_priced_together(void)
{
	expect("cpus 1\nsh: work 920ms; spawn a; join; spawn b; join\na: disk 45ms\nb: disk 35ms\n",
	       "io_bound|a|80");
}

/* On two CPUs a split gains half of each step: 40 and 30 ms, where the threshold is 50. */
static void steps_are_small_by_what_their_split_gains(void)
{
	expect("cpus 2\nsh: spawn a; join; spawn w; spawn w; join; spawn b; join\n"
	       "a: work 80ms\nw: work 860ms\nb: work 60ms\n",
	       "serial|sh|70");
}

static void a_cure_is_widened_to_a_chain_that_is_as_long(void)
{
	expect("cpus 8\nsh: spawn a; spawn b; join\na: work 400ms\nb: work 399ms\n",
	       "serial|a|300");
}

static void a_lock_whose_cure_gains_nothing_leaves_too_few_threads(void)
{
	AUTO(store)
	struct store *store =
		simulated_load("cpus 16\napp: repeat 4; thread w; end; join\n"
			       "w: repeat 200; work 1ms~50%; lock; work 50us; unlock; end\n");

	ASSERT_ROWS(store, "SELECT kind FROM finding", "serial");
}

/* Even shares gain 10 x (40 - 17.5) ms, and a split of the main thread's step 10 x 15 ms. */
static void even_shares_leave_a_serial_step_between_the_rounds(void)
{
	expect("cpus 4\napp: thread w; thread w; thread slow; "
	       "repeat 10; work 20ms; barrier b 4; work 10ms; barrier b 4; end; join\n"
	       "[w] w: repeat 10; barrier b 4; work 10ms; barrier b 4; end\n"
	       "[slow] w: repeat 10; barrier b 4; work 40ms; barrier b 4; end\n",
	       "straggler|w|225 serial|app|150");
}

/* The first threads use 4 CPUs for 100 ms; only the second four, of the same name, are uneven. */
static void a_cure_leaves_the_other_phases_of_like_threads_alone(void)
{
	expect("cpus 4\napp: repeat 4; thread reader; end; join; "
	       "repeat 3; thread w; end; thread slow; join\n"
	       "[reader] w: repeat 20; disk 20ms; work 5ms; end\n"
	       "[w] w: work 100ms\n[slow] w: work 300ms\n",
	       "io_bound|w|400 straggler|w|150");
}

static void splitting_a_job_s_work_does_not_split_a_daemon_s(void)
{
	expect("cpus 8\napp: repeat 40; work 4ms; send ask; receive reply; end\n"
	       "outside daemon: forever; receive ask; work 20ms; send reply; end\n",
	       "external_wait|daemon|800 serial|app|140");
}

static void sleeps_before_a_loop_of_device_waits_are_no_timeouts(void)
{
	expect("cpus 1\napp: repeat 50; sleep 4ms; end; repeat 50; device gpu 3ms; end\n",
	       "sleep_polling|app|200 device_wait|app|150");
}

/* The ticker's last sleep begins at 1,005 ms, within the main thread's last. */
static void sleeps_are_no_polls_for_a_ticker_that_is_then_killed(void)
{
	expect("cpus 2\napp: background ticker; repeat 101; sleep 10ms; end; exit_group\n"
	       "ticker: forever; sleep 201ms; end\n",
	       "sleep_polling|app|1010");
}

/* The second writer sleeps from 1 ms to 201 ms, and the first ends at 200 ms. */
static void a_process_that_retries_until_its_like_has_ended_waited_for_a_lock(void)
{
	expect("cpus 2\nsh: spawn first; spawn second; join\n[first] db: work 200ms\n"
	       "[second] db: work 1ms; repeat 20; sleep 10ms; end; work 200ms\n",
	       "lock_contention|db|200");
	expect("cpus 1\nsh: spawn first; spawn second; join\n[first] db: sleep 200ms\n"
	       "[second] db: work 1ms; repeat 20; sleep 10ms; end; work 200ms\n",
	       "sleep_polling|db|200");
}

/* Each sync is five waits of 200 us, with 50 us of work between two: 1.2 ms, a hundred times. */
static void a_cure_for_the_disk_takes_the_work_of_the_requests_with_it(void)
{
	expect("cpus 1\napp: repeat 100; work 1ms; disk 200us; repeat 4; work 50us; disk 200us; "
	       "end; end\n",
	       "io_bound|app|120");
	/* Of the 120 ms of work, 16 CPUs would save 112; but 20 are the requests'. */
	expect("cpus 16\napp: repeat 100; work 1ms; disk 200us; repeat 4; work 50us; disk 200us; "
	       "end; end\n",
	       "io_bound|app|120 serial|app|100");
}

/* The waits take 1000 x 200 us, and their requests 20 ms of the 80 ms of work. */
static void a_cure_for_reads_leaves_the_work_that_the_program_does_on_each(void)
{
	expect("cpus 1\napp: repeat 1000; work 80us; disk 200us; end\n", "io_bound|app|220");
	/* Where the pieces are short and all alike, a quarter of each is left: 200 + 16 x 3/4. */
	expect("cpus 1\napp: repeat 1000; disk 200us; work 16us; end\n", "io_bound|app|212");
	/* Here each round of 60 us has four requests of 10 us, and 20 us of its own. */
	expect("cpus 1\napp: repeat 1000; work 20us; repeat 4; work 10us; disk 50us; end; end\n",
	       "io_bound|app|240");
}

/* Each of 100 waits takes 1 ms, and the idle CPU then takes 300 us to run the thread. */
static void a_cure_for_the_disk_takes_the_wake_ups_with_it(void)
{
	AUTO(buffer) struct buffer story = { 0 };

	buffer_add_text(&story, "{'type':'fact','key':'scoped','value':'1'}\n"
				"{'type':'fact','key':'await_start','value':'1'}\n"
				"{'ts':1000,'type':'task','tid':10,'pid':10,'name':'app','state':'"
				"R','last_cpu':0}\n"
				"{'type':'scope','pid':10}\n{'type':'other','cpu':0,'tid':10}\n"
				"{'type':'start'}\n");
	for (int round = 0; round < 100; round++)
		buffer_add_text(
			&story,
			"{'ts':'+1ms','type':'switch','prev_tid':10,'prev_state':'D','next_tid':0}"
			"\n"
			"{'ts':'+1ms','type':'softirq_enter','vector':4,'context':'softirq'}\n"
			"{'type':'waking','target_tid':10,'target_cpu':0,'context':'softirq'}\n"
			"{'type':'softirq_exit','vector':4,'context':'softirq'}\n"
			"{'ts':'+300us','type':'switch','next_tid':10}\n");
	buffer_add_text(
		&story,
		"{'ts':'+1ms','type':'exit'}\n{'type':'switch','prev_state':'Z','next_tid':0}\n");

	AUTO(store) struct store *store = story_load(story.data, SELECTING("app"));

	ASSERT_ROWS(store, FINDINGS, "io_bound|app|130");
}

/* The child's main thread ends during one sleep, just before the 40th try, and its other thread in
 * the next. */
static void a_poll_for_a_process_lasts_until_its_last_thread_has_ended(void)
{
	expect("cpus 2\nrunner: spawn app; poll 10ms\n"
	       "app: background idle; work 400350us; exit_group\nidle: receive never\n",
	       "serial|app|200");
}

static void a_parent_that_goes_on_after_its_like_children_is_no_straggler(void)
{
	expect("cpus 2\npython: spawn w; spawn w; join; work 100ms\n[w] python: work 300ms\n",
	       "serial|python|50");
}

SUITE("price", TEST(a_parent_that_goes_on_after_its_like_children_is_no_straggler),
      TEST(a_process_that_retries_until_its_like_has_ended_waited_for_a_lock),
      TEST(a_cure_for_reads_leaves_the_work_that_the_program_does_on_each),
      TEST(a_cure_for_the_disk_takes_the_wake_ups_with_it),
      TEST(a_poll_for_a_process_lasts_until_its_last_thread_has_ended),
      TEST(a_cure_for_the_disk_takes_the_work_of_the_requests_with_it),
      TEST(sleeps_are_no_polls_for_a_ticker_that_is_then_killed),
      TEST(even_shares_leave_a_serial_step_between_the_rounds),
      TEST(a_cure_leaves_the_other_phases_of_like_threads_alone),
      TEST(splitting_a_job_s_work_does_not_split_a_daemon_s),
      TEST(sleeps_before_a_loop_of_device_waits_are_no_timeouts),
      TEST(the_threshold_is_a_twentieth_of_the_wall_time_and_ten_milliseconds),
      TEST(small_steps_of_one_kind_are_priced_together),
      TEST(steps_are_small_by_what_their_split_gains),
      TEST(a_cure_is_widened_to_a_chain_that_is_as_long),
      TEST(a_lock_whose_cure_gains_nothing_leaves_too_few_threads));
