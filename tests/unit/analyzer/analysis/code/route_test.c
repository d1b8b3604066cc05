/* Each script is made so that its critical path is known without following it. */
#include "common/base/units.h"
#include "tests/unit/analyzer/sampled.h"

static void the_hottest_function_can_be_off_the_path(void)
{
	SAMPLED(run, "cpus 4\napp: stack main; thread hot; thread hot; thread cool; join\n"
		     "hot: stack hash; work 900ms\n"
		     "cool: stack parse; work 600ms; stack save; disk 400ms\n");

	ASSERT_ROWS(run.store,
		    "SELECT function, running_ns / 1000000, blocked_ns / 1000000, critical_ns / "
		    "1000000 "
		    "FROM function_summary WHERE NOT is_runtime ORDER BY 1",
		    "hash|1800|0|0 main|0|1000|0 parse|600|0|600 save|0|400|400");
}

/* The lock is always held, so the path is its holders', and changes threads 25 times a sample. */
static void a_path_that_changes_threads_between_samples_is_shared_fairly(void)
{
	for (int seed = 1; seed <= 3; seed++) {
		AUTO(mem)
		char *script = mem_printf(
			"cpus 8\nseed %d\napp: repeat 8; thread w; end; join\n"
			"w: repeat 1000; stack outside; work 600us~50%%; stack insert; lock; "
			"work 150us~50%%; stack evict; work 50us~50%%; unlock; end\n",
			seed);
		SAMPLED(run, script);

		ASSERT_SAMPLED(sampled_ns(&run, "insert", "critical_ns"),
			       sampled_truth(&run, "insert")->running_ns);
		ASSERT_SAMPLED(sampled_ns(&run, "evict", "critical_ns"),
			       sampled_truth(&run, "evict")->running_ns);
		ASSERT_SAMPLED(sampled_ns(&run, "outside", "running_ns"),
			       sampled_truth(&run, "outside")->running_ns);
		CU_ASSERT(sampled_ns(&run, "outside", "critical_ns") < 30 * NS_PER_MS);
		CU_ASSERT(sampled_truth(&run, "insert")->blocked_ns > NS_PER_S);
		ASSERT_ROWS(run.store,
			    "SELECT sum(critical_ns) FROM stack_sample WHERE state = 'blocked'",
			    "0");
	}
}

static void the_waiter_is_critical_while_the_path_is_beyond_the_scope(void)
{
	SAMPLED(run, "app: repeat 5; stack query; send q; receive a; end\n"
		     "outside db: forever; receive q; work 30ms; disk 10ms; send a; end\n");

	ASSERT_INT(sampled_ns(&run, "query", "critical_ns"), 200 * NS_PER_MS);
}

static void the_wait_for_a_cpu_is_no_functions(void)
{
	SAMPLED(run, "cpus 1\napp: stack f; work 100ms\noutside hog: work 1s\n");

	ASSERT_ROWS(run.store,
		    "SELECT critical_ns - critical_queued_ns, critical_queued_ns > 90e6, "
		    "critical_unnamed_ns FROM code_summary",
		    "100000000|1|0");
	ASSERT_INT(sampled_ns(&run, "f", "critical_ns"), 100 * NS_PER_MS);
}

static void a_service_has_no_critical_time(void)
{
	SAMPLED(run, "attach 1s\nrequests q 2ms\nserver: repeat 4; thread w; end; join\n"
		     "w: forever; stack take; receive q; stack serve; work 1ms; end\n");

	ASSERT_ROWS(run.store, "SELECT count(*) > 0, count(critical_ns) FROM function_summary",
		    "1|0");
	ASSERT_SAMPLED(sampled_ns(&run, "serve", "running_ns"),
		       sampled_truth(&run, "serve")->running_ns);
}

SUITE("code_route", TEST(the_hottest_function_can_be_off_the_path),
      TEST(a_path_that_changes_threads_between_samples_is_shared_fairly),
      TEST(the_waiter_is_critical_while_the_path_is_beyond_the_scope),
      TEST(the_wait_for_a_cpu_is_no_functions), TEST(a_service_has_no_critical_time));
