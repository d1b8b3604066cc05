#include "tests/unit/analyzer/analysis/diagnosed.h"

static void only_what_ends_by_itself_is_a_job(void)
{
	static const struct {
		const char *script;
		enum subject subject;
	} cases[] = {
		{ "app: work 20ms; exit 1\n", SUBJECT_JOB },
		{ "app: work 20ms; exit -2\n", SUBJECT_SERVICE },
		{ "timeout 1 server: work 20ms; exit 124\n", SUBJECT_SERVICE },
		{ "attach 20ms\napp: work 1s\n", SUBJECT_SERVICE },
		{ "attach 1s\napp: work 500ms\n", SUBJECT_JOB },
		{ "attach 1s\napp: work 500ms; exit -15\n", SUBJECT_SERVICE },
		{ "attach 1s\napp: spawn daemon; work 500ms\ndaemon: sleep 1h\n", SUBJECT_SERVICE },
		{ "attach 1s\napp: receive stop; work 1ms\noutside kill: sleep 500ms; send stop\n",
		  SUBJECT_SERVICE },
		{ "attach 1s\napp: spawn w; join\nw: repeat 50; net 9ms; work 1ms; end\n",
		  SUBJECT_SERVICE },
		{ "machine 20ms\napp: work 1s\n", SUBJECT_MACHINE },
	};

	for (size_t i = 0; i < LENGTH_OF(cases); i++) {
		DIAGNOSE(run, cases[i].script);

		ASSERT_INT(run.diagnosis.survey.subject, cases[i].subject);
	}
}

/* The recording has the last 800 ms of the jobs, which would take 200 on four CPUs. */
static void a_build_that_was_attached_to_is_priced_up_to_its_end(void)
{
	AUTO(store)
	struct store *store =
		simulated_load("cpus 4\nattach 1200ms\nmake -j1: repeat 100; spawn cc; "
			       "join; end; work 100us\ncc: work 10ms\n");

	ASSERT_ROWS(store, "SELECT kind, round(cost_ns / 5e7) * 50 FROM finding",
		    "job_limit|600.0");
	ASSERT_ROWS(store, "SELECT round(sum(dur) / 1e7) FROM critical_path", "80.0");
	ASSERT_ROWS(store, "SELECT bucket FROM core_ledger WHERE core_ns > 0 ORDER BY 1",
		    "serial used");
}

static void a_service_that_is_gone_leaves_no_unknown_time(void)
{
	AUTO(store) struct store *store = simulated_load("attach 1s\napp: work 500ms; exit -9\n");

	ASSERT_ROWS(store, "SELECT total(core_ns) FROM core_ledger WHERE bucket = 'unknown'",
		    "0.0");
}

SUITE("subject", TEST(only_what_ends_by_itself_is_a_job),
      TEST(a_build_that_was_attached_to_is_priced_up_to_its_end),
      TEST(a_service_that_is_gone_leaves_no_unknown_time));
