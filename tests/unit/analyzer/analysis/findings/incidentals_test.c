/*
 * Plain faults beside what real programs also have: side threads, loggers, collectors, dispatchers.
 * A true gain is the simulator's wall time, less that of the cured script.
 */
#include "tests/support/simulator.h"
#include "tests/unit/analyzer/analysis/diagnosed.h"

static double wall_of(const char *script)
{
	AUTO(array) simulated_list accounts = { 0 };

	return (double)simulate(script, NULL, NULL, &accounts);
}

/* `format` has a %s for the fault, or for its cure. */
static void expect_top(const char *format, const char *fault, const char *cure, enum kind kind)
{
	AUTO(mem) char *sick = mem_printf(format, fault);
	AUTO(mem) char *cured = mem_printf(format, cure);
	double gain_ns = wall_of(sick) - wall_of(cured);
	DIAGNOSE(run, sick);

	CU_ASSERT_FATAL(run.diagnosis.findings.count > 0);
	ASSERT_TEXT(kind_name(run.diagnosis.findings.items->kind), kind_name(kind));
	CU_ASSERT_DOUBLE_EQUAL((double)run.diagnosis.findings.items->cost_ns, gain_ns,
			       0.15 * gain_ns);
}

#define AT_LOCK "lock p; work 20us; unlock p"
#define SIDE(wait, hold) "side: forever; " wait "; lock p; work " hold "; unlock p; end\n"
#define SERIAL_APP \
	"cpus 8\napp: background side; repeat 400; work %s; " AT_LOCK "; end; exit_group\n"

static void serial_work_is_found_whatever_wakes_the_side_thread(void)
{
	expect_top(SERIAL_APP SIDE("net 40ms~30%%", "500us"), "2ms", "250us", KIND_SERIAL);
	expect_top(SERIAL_APP SIDE("disk 40ms~30%%", "3ms"), "2ms", "250us", KIND_SERIAL);
	expect_top(SERIAL_APP SIDE("sleep 10ms; work 30ms~30%%", "500us"), "2ms", "250us",
		   KIND_SERIAL);
}

static void a_loop_of_sleeps_that_meets_a_lock_did_not_time_out(void)
{
	expect_top("cpus 8\napp: background side; repeat 50; work 400us; %s" AT_LOCK
		   "; end; exit_group\n" SIDE("sleep 20ms", "1ms"),
		   "sleep 10ms; ", "", KIND_SLEEP);
}

#define PIECES "; work 5ms~20%%; "
#define STRAGGLERS(step)                                                                        \
	"cpus 8\napp: background side; repeat 7; thread w; end; thread big; join; exit_group\n" \
	"[w] worker-{}: repeat 20" PIECES step "; end\n[big] worker-{}: repeat %s" PIECES step  \
	"; end\n"

static void a_straggler_is_one_beside_a_logger_or_a_lock(void)
{
	expect_top("queue log 1000\n" STRAGGLERS(
			   "send log") "side: forever; receive log; work 50us; end\n",
		   "100", "30", KIND_STRAGGLER);
	expect_top(STRAGGLERS(AT_LOCK) SIDE("sleep 20ms", "1ms"), "100", "30", KIND_STRAGGLER);
}

static void a_lock_in_a_pool_between_a_feeder_and_a_collector_is_no_pause(void)
{
	expect_top("cpus 8\napp: repeat 8; thread worker; end; thread collect; repeat 200; work "
		   "50us; send q; end; join\n"
		   "worker-{}: share s 200; receive q; work 1ms; %s; send r; end\ncollect: repeat "
		   "200; receive r; work 50us; end\n",
		   "lock L; work 4ms~40%; unlock L", "work 4ms~40%", KIND_LOCK);
}

static void a_dispatcher_does_not_wait_for_the_jobs_that_it_has_started(void)
{
	expect_top(
		"cpus 8\napp: repeat 32; %swork 200us; spawn job; end; join\njob: work 15ms~20%%\n",
		"net 20ms~20%; ", "", KIND_EXTERNAL);
}

static void a_runner_s_helper_takes_no_job_slot(void)
{
	expect_top("cpus 8\nmake %s; spawn cc; end; slots 2; send stop; join\nmon: receive "
		   "stop\ncc: work 50ms~40%%\n",
		   "-j2: spawn mon; repeat 48; slots 3", "-j8: spawn mon; repeat 48; slots 9",
		   KIND_JOB_LIMIT);
}

static void a_server_in_the_background_gives_a_script_no_job_slots(void)
{
	expect_top("cpus 16\nbash ci.sh: spawn Xvfb; spawn migrate; slots 2; spawn pytest; slots "
		   "2; spawn report; slots 2; send k; join\n"
		   "Xvfb: receive k\nmigrate: work 100ms\npytest: work %s\nreport: work 100ms\n",
		   "2s", "125ms", KIND_SERIAL);
}

static void a_runner_that_waits_for_a_pipe_does_not_wait_for_its_jobs(void)
{
	expect_top("cpus 16\nqueue q 99\nsh: spawn find; spawn xargs; join\nfind: repeat 40; %s; "
		   "send q; end\n"
		   "xargs -P16: repeat 40; receive q; slots 16; spawn cc; end; join\ncc: work "
		   "100ms~30%%\n",
		   "disk 40ms", "work 1us", KIND_IO);
}

/* A sub-make begins in its own slot, and each job frees one as it ends. */
static void sub_makes_share_the_limit_of_the_make_above(void)
{
	expect_top("cpus 16\nqueue t 16\nmake %s; send t; end; spawn sub; spawn sub; join\n"
		   "[sub] make -C d{}: spawn own; repeat 24; receive t; spawn cc; end; send done; "
		   "join\n"
		   "[own] cc -c own{}.c: work 200ms; send t\n[cc] cc -c f{}.c: work 100ms~50%%; "
		   "send t\n",
		   "-j4: repeat 2", "-j16: repeat 14", KIND_JOB_LIMIT);
}

/* The progress thread's ticks wake a logger, yet the end waits for neither. */
static void a_progress_thread_that_is_stopped_and_joined_bounds_nothing(void)
{
	DIAGNOSE(run, "cpus 8\napp: background logger; thread progress; work 2050ms; send stop; "
		      "join; exit_group\n"
		      "progress: repeat 8; sleep 250ms; work 1ms; send log; end; receive "
		      "stop\nlogger: forever; receive log; work 1ms; end\n");

	CU_ASSERT_DOUBLE_EQUAL((double)finding_of(&run, KIND_SERIAL)->cost_ns, 2050e6 * 7 / 8,
			       20e6);
}

/* Here the work comes with the ticks, so the stop can come no sooner than they do. */
static void ticks_that_the_stop_depends_on_take_their_time(void)
{
	DIAGNOSE(run,
		 "cpus 8\napp: thread clock; repeat 8; receive go; work 5ms; end; send stop; join\n"
		 "clock: repeat 8; sleep 250ms; send go; end; receive stop\n");

	CU_ASSERT_DOUBLE_EQUAL(run.diagnosis.baseline_ns, 2005e6, 1e6);
}

SUITE("incidentals", TEST(a_progress_thread_that_is_stopped_and_joined_bounds_nothing),
      TEST(ticks_that_the_stop_depends_on_take_their_time),
      TEST(a_server_in_the_background_gives_a_script_no_job_slots),
      TEST(a_runner_that_waits_for_a_pipe_does_not_wait_for_its_jobs),
      TEST(sub_makes_share_the_limit_of_the_make_above),
      TEST(serial_work_is_found_whatever_wakes_the_side_thread),
      TEST(a_loop_of_sleeps_that_meets_a_lock_did_not_time_out),
      TEST(a_straggler_is_one_beside_a_logger_or_a_lock),
      TEST(a_lock_in_a_pool_between_a_feeder_and_a_collector_is_no_pause),
      TEST(a_dispatcher_does_not_wait_for_the_jobs_that_it_has_started),
      TEST(a_runner_s_helper_takes_no_job_slot));
