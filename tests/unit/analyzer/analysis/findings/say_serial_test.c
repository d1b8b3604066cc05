#include "tests/unit/analyzer/analysis/diagnosed.h"

static void expect_advice(const char *script, const char *pattern)
{
	AUTO(store) struct store *store = simulated_load(script);
	AUTO(mem)
	char *sql = mem_printf("SELECT kind, suggestion GLOB '%s' FROM finding WHERE rank = 1",
			       pattern);

	ASSERT_ROWS(store, sql, "serial|1");
}

static void only_a_job_that_began_late_could_start_earlier(void)
{
	expect_advice("cpus 2\nsh: spawn cc; spawn as; join; spawn ld; join\n"
		      "cc: work 100ms\nas: work 100ms\nld: work 300ms\n",
		      "*start it earlier*");
	expect_advice("cpus 2\nsh: spawn cc; spawn ld; join\ncc: work 100ms\nld: work 400ms\n",
		      "Split its work*");
}

static void a_main_thread_whose_worker_waits_may_have_the_larger_share(void)
{
	expect_advice("cpus 2\napp: thread worker; work 300ms; send q; join\n"
		      "[worker] app: work 100ms; receive q\n",
		      "*even the shares out*");
	expect_advice("cpus 2\napp: thread worker; work 100ms; join; work 300ms\n"
		      "[worker] app: work 100ms\n",
		      "Split its work*");
}

static void one_of_two_that_keeps_waking_the_other_in_vain_may_hold_a_lock(void)
{
	expect_advice("cpus 2\napp: thread x; thread y; join\n"
		      "[x] app: repeat 60; work 8ms; send q; end\n"
		      "[y] app: repeat 60; receive q; work 5us; end\n",
		      "If it holds a lock*");
}

static void forked_workers_that_run_in_turn_may_get_one_task_at_a_time(void)
{
	expect_advice("cpus 2\npython: spawn one; spawn two; thread handler; join\n"
		      "handler: repeat 20; send 1; receive r; work 50us; send 2; receive r; work "
		      "50us; end\n"
		      "[one] python: repeat 20; receive 1; work 10ms; send r; end\n"
		      "[two] python: repeat 20; receive 2; work 10ms; send r; end\n",
		      "*ubmit all the tasks*");
}

static void a_worker_that_outlasts_its_creator_s_share_is_told_to_even_them(void)
{
	AUTO(store)
	struct store *store =
		simulated_load("app: thread worker; work 250ms; join\n[worker] app: work 750ms\n");

	ASSERT_ROWS(store, "SELECT suggestion GLOB '*even the shares out*' FROM finding", "1");
}

static void a_runtime_s_start_is_not_to_be_split(void)
{
	static const char script[] = "cpus 2\n%s: work 60ms; thread w; thread w; join; work 10ms\n"
				     "[w] worker: work 400ms\n";
	AUTO(mem) char *python = mem_printf(script, "python3 pool.py");
	AUTO(mem) char *native = mem_printf(script, "nodectl");

	expect_advice(python, "*own start and exit*");
	expect_advice(native, "Split its work*");
}

static void a_python_function_is_named_with_its_file(void)
{
	AUTO(store)
	struct store *store =
		simulated_load("python3: stack [jit]!py::load:/srv/app.py; work 300ms\n");

	ASSERT_ROWS(store, "SELECT text GLOB '* in load (app.py)*' FROM finding", "1");
}

SUITE("say_serial", TEST(a_runtime_s_start_is_not_to_be_split),
      TEST(a_python_function_is_named_with_its_file),
      TEST(a_worker_that_outlasts_its_creator_s_share_is_told_to_even_them),
      TEST(only_a_job_that_began_late_could_start_earlier),
      TEST(a_main_thread_whose_worker_waits_may_have_the_larger_share),
      TEST(one_of_two_that_keeps_waking_the_other_in_vain_may_hold_a_lock),
      TEST(forked_workers_that_run_in_turn_may_get_one_task_at_a_time));
