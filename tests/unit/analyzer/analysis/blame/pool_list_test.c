#include "tests/unit/analyzer/analysis/diagnosed.h"

#define SERVICE "cpus 8\nattach 2s\nqueue q 4096\nqueue o 4096\nrequests q 1500us\n"
#define FINDINGS "SELECT kind, t.name FROM finding JOIN thread t USING (utid) ORDER BY 1"

/* Requests of 2 ms come each 1.5 ms. */
static void a_loop_that_never_waits_is_saturated_beside_an_admin_thread(void)
{
	DIAGNOSE(run, SERVICE "requests o 50ms\nsrv: thread worker; thread admin; join\n"
			      "worker: forever; receive q; work 2ms~30%; end\nadmin: forever; "
			      "receive o; work 50us; end\n");

	ASSERT_ROWS(run.store, FINDINGS, "saturated|worker");
}

static void busy_background_threads_hide_no_fault_of_those_that_serve(void)
{
	DIAGNOSE(run,
		 SERVICE "srv: repeat 8; thread worker; end; thread compact; thread compact; join\n"
			 "worker: forever; receive q; work 300us; disk 6ms~30%; work 200us; end\n"
			 "compact: forever; work 8ms~30%; disk 1ms; end\n");

	ASSERT_ROWS(run.store, FINDINGS, "io_bound|worker saturated|compact");
	ASSERT_ROWS(run.store, "SELECT kind FROM finding WHERE suggestion LIKE '%background%'",
		    "saturated");
}

static void a_logger_and_flushers_that_keep_up_hold_nothing_back(void)
{
	DIAGNOSE(run, SERVICE "srv: repeat 8; thread worker; end; thread logger; thread flusher; "
			      "thread flusher; join\n"
			      "worker: forever; receive q; work 2ms~30%; send o; end\n"
			      "logger: forever; receive o; work 10us; disk 200us; end\n"
			      "flusher: forever; sleep 20ms; work 200us; disk 8ms~30%; end\n");

	ASSERT_INT(run.diagnosis.findings.count, 0);
}

static void a_thread_for_each_request_is_a_pool_of_those_alive_at_once(void)
{
	AUTO(store)
	struct store *store = simulated_load("attach 1s\nserver: forever; slots 3; thread handler; "
					     "end\nhandler: disk 10ms; work 50us\n");

	ASSERT_ROWS(store, "SELECT kind, text GLOB 'the pool of up to [34] *' FROM finding",
		    "io_bound|1");
}

SUITE("pool_list", TEST(a_thread_for_each_request_is_a_pool_of_those_alive_at_once),
      TEST(a_loop_that_never_waits_is_saturated_beside_an_admin_thread),
      TEST(busy_background_threads_hide_no_fault_of_those_that_serve),
      TEST(a_logger_and_flushers_that_keep_up_hold_nothing_back));
