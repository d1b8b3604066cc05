#include "analyzer/analysis/findings/culprits.h"
#include "tests/unit/analyzer/analysis/diagnosed.h"

static void the_parent_is_the_culprit_of_unlike_jobs(void)
{
	DIAGNOSE(unlike, "sh: repeat 8; spawn awk; join; spawn sort; join; end\n"
			 "awk: work 30ms\nsort: work 20ms\n");
	DIAGNOSE(like, "sh: spawn a; join; spawn b; join; spawn a; join\n"
		       "[a] gzip a: work 30ms\n[b] gzip b: work 50ms\n");
	const struct finding *loop = finding_of(&unlike, KIND_SERIAL);
	const struct finding *steps = finding_of(&like, KIND_SERIAL);

	ASSERT_INT(loop->jobs, 16);
	ASSERT_INT(cause_culprit(&loop->cause), 1);
	ASSERT_INT(steps->parent, 1);
	ASSERT_INT(cause_culprit(&steps->cause), 3);
	ASSERT_INT(steps->culprit_ns, 50 * NS_PER_MS);
}

static void the_heaviest_program_counts_for_more_than_the_heaviest_process(void)
{
	DIAGNOSE(run, "sh: spawn tar; join; repeat 10; spawn cp; join; end\n"
		      "tar: disk 12ms; work 1us\ncp: disk 10ms; work 1us\n");
	struct finding all = { .kind = KIND_IO };

	ARRAY_EACH(charge, run.diagnosis.blame.charges)
		*ARRAY_PUSH(all.charges) = charge;
	culprits_find(&run.diagnosis, &all);
	ASSERT_INT(all.culprits, 11);
	ASSERT_INT(all.culprit_ns, 10 * NS_PER_MS);
	finding_cleanup(&all);
}

static void the_parent_s_own_parent_is_none_of_its_jobs(void)
{
	DIAGNOSE(run, "sh: work 1ms; spawn rake; join\nrake: repeat 20; spawn gzip; join; end\n"
		      "gzip: work 30ms\n");
	const struct finding *loop = finding_of(&run, KIND_SERIAL);

	ASSERT_INT(loop->jobs, 20);
	ASSERT_INT(loop->parent, 2);
}

/* Twelve jobs of 100 ms would take 300 ms on four CPUs. */
static void jobs_whose_output_their_runner_reads_are_no_pipeline(void)
{
	DIAGNOSE(run, "cpus 4\nrunner: repeat 12; spawn test; repeat 20; receive out; work 200us; "
		      "end; join; end\n"
		      "test: repeat 20; work 5ms; send out; end\n");

	ASSERT_INT(run.diagnosis.findings.count, 1);
	ASSERT_INT(finding_of(&run, KIND_SERIAL)->jobs, 12);
}

static void workers_that_live_side_by_side_were_not_run_one_at_a_time(void)
{
	DIAGNOSE(run, "pool: work 100ms; spawn a; spawn b; join\n"
		      "a: work 60ms; send q; receive r\nb: receive q; work 60ms; send r\n");

	ASSERT_INT(finding_of(&run, KIND_SERIAL)->jobs, 0);
}

static void a_thread_with_a_trifle_is_not_counted_among_the_culprits(void)
{
	DIAGNOSE(run, "sh: spawn a; join; spawn b; join; spawn c; join\n"
		      "[a] gzip: work 300ms\n[b] gzip: work 200ms\n[c] gzip: work 1ms\n");

	ASSERT_INT(finding_of(&run, KIND_SERIAL)->culprits, 2);
}

SUITE("culprits", TEST(a_thread_with_a_trifle_is_not_counted_among_the_culprits),
      TEST(jobs_whose_output_their_runner_reads_are_no_pipeline),
      TEST(workers_that_live_side_by_side_were_not_run_one_at_a_time),
      TEST(the_parent_is_the_culprit_of_unlike_jobs),
      TEST(the_parent_s_own_parent_is_none_of_its_jobs),
      TEST(the_heaviest_program_counts_for_more_than_the_heaviest_process));
