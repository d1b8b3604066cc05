#include "analyzer/analysis/replay/predict.h"

#include "tests/unit/analyzer/analysis/diagnosed.h"

/* Four threads of 100 ms, and then 20 ms for the disk and 50 ms of work. */
#define FORK_JOIN "app: repeat 4; thread w; end; join; disk 20ms; work 50ms\nw: work 100ms\n"

static struct curve predict(const char *script, const double *speedups, int64_t wanted_cpus)
{
	DIAGNOSE(run, script);
	AUTO(graph) struct graph graph = { 0 };
	struct scenario scenario = { run.diagnosis.survey.cpus, .speedups = speedups };
	struct curve curve = { 0 };
	struct error err;

	ASSERT_INT(graph_build(&graph, &run.diagnosis.survey, run.store, &err), 0);
	ASSERT_INT(predict_curve(&graph, &scenario, wanted_cpus, &curve, &err), 0);
	return curve;
}

/* Each point is "CPUS:MILLISECONDS". */
static void expect_estimates(struct curve curve, const char *expected)
{
	AUTO(buffer) struct buffer text = { 0 };

	for (size_t i = 0; i < curve.count; i++)
		buffer_printf(&text, "%s%lld:%.0f", i ? " " : "", (long long)curve.points[i].cpus,
			      (double)curve.points[i].estimate_ns / NS_PER_MS);
	ASSERT_TEXT(buffer_text(&text), expected);
}

static void the_curve_has_powers_of_two_and_the_usable_and_the_wanted_cpus(void)
{
	expect_estimates(predict("cpus 2\n" FORK_JOIN, NULL, 0), "1:470 2:270 4:170 8:170 16:170");
	expect_estimates(predict("cpus 3\n" FORK_JOIN, NULL, 20),
			 "1:470 2:270 3:203 4:170 8:170 16:170 20:170 32:170");
}

static void a_speedup_shortens_the_work_and_the_span_but_not_the_baseline(void)
{
	struct curve curve = predict("cpus 2\n" FORK_JOIN, (double[]){ 1, 1, 4, 4, 4, 4 }, 0);

	expect_estimates(curve, "1:170 2:120 4:95 8:95 16:95");
	ASSERT_INT(curve.points[0].work_ns, (4 * 25 + 50) * NS_PER_MS);
	ASSERT_INT(curve.points[0].span_ns, (25 + 20 + 50) * NS_PER_MS);
	ASSERT_INT(curve.points[0].baseline_ns, 270 * NS_PER_MS);
}

static void the_bounds_hold_what_the_program_really_takes_on_those_cpus(void)
{
	static const char *const programs[] = {
		FORK_JOIN,
		"sh: spawn long; repeat 5; spawn short; end; join\nlong: work 90ms\nshort: work "
		"30ms\n",
		"app: repeat 3; thread w; end; join\nw: repeat 5; work 9ms~50%; barrier b 3; end\n",
	};

	for (size_t i = 0; i < LENGTH_OF(programs); i++) {
		struct curve curve = predict(programs[i], NULL, 3);

		ASSERT_INT(curve.count, 6);
		for (const struct prediction *one = curve.points; one < curve.points + curve.count;
		     one++) {
			AUTO(mem)
			char *script = mem_printf("cpus %d\n%s", (int)one->cpus, programs[i]);
			AUTO(array) simulated_list accounts = { 0 };
			int64_t true_ns = simulate(script, NULL, NULL, &accounts);

			CU_ASSERT(one->lower_ns <= true_ns && true_ns <= one->upper_ns);
		}
	}
}

/* At worst each job needs the one before: 300 ms of sleep, and 800 ms of work that takes 1,000. */
static void the_upper_bound_of_jobs_in_turn_stretches_only_their_work(void)
{
	DIAGNOSE(run, "cpus 2\nmake: spawn fetch; join; repeat 8; spawn cc; join; end\nfetch: net "
		      "300ms\ncc: work 100ms\n");
	struct scenario scenario = { 2, .cures = { &finding_of(&run, KIND_JOB_LIMIT)->cure } };
	struct curve curve = { 0 };
	struct error err;

	ASSERT_INT(predict_curve(&run.diagnosis.graph, &scenario, 0, &curve, &err), 0);
	for (size_t i = 1; i < curve.count; i++)
		ASSERT_INT((curve.points[i].upper_ns + NS_PER_MS / 2) / NS_PER_MS, 1300);
}

/* The writer's 9,000 waits could take all its work with them, but none of the 500 ms after it. */
static void cured_waits_take_nothing_from_the_lower_bound_of_other_work(void)
{
	DIAGNOSE(run, "cpus 1\nsh: spawn db; join; spawn zip; join\ndb: repeat 9000; disk 100us; "
		      "work 10us; end\nzip: work 500ms\n");
	struct scenario scenario = { 1, .cures = { &finding_of(&run, KIND_IO)->cure } };
	struct curve curve = { 0 };
	struct error err;

	ASSERT_INT(predict_curve(&run.diagnosis.graph, &scenario, 0, &curve, &err), 0);
	ASSERT_INT((curve.points->lower_ns + NS_PER_MS / 2) / NS_PER_MS, 400);
}

/* Each of the 5,000 waits could take the 10 us beside it, and the last 16 take 0.8 ms of the long
 * piece. */
static void a_cured_wait_takes_only_from_the_work_beside_it(void)
{
	DIAGNOSE(run, "cpus 1\ndb: repeat 5000; disk 100us; work 10us; end; work 200ms\n");
	struct scenario scenario = { 1, .cures = { &finding_of(&run, KIND_IO)->cure } };
	struct curve curve = { 0 };
	struct error err;

	ASSERT_INT(predict_curve(&run.diagnosis.graph, &scenario, 0, &curve, &err), 0);
	ASSERT_INT((curve.points->lower_ns + NS_PER_MS / 2) / NS_PER_MS, 159);
}

/* The 5 waits of each of 200 syncs could take 500 us of the 540 that a round works. */
static void a_sync_s_waits_take_from_the_work_around_it(void)
{
	DIAGNOSE(run, "cpus 1\ndb: repeat 200; repeat 4; disk 100us; work 10us; end; disk 100us; "
		      "work 500us; end\n");
	struct scenario scenario = { 1, .cures = { &finding_of(&run, KIND_IO)->cure } };
	struct curve curve = { 0 };
	struct error err;

	ASSERT_INT(predict_curve(&run.diagnosis.graph, &scenario, 0, &curve, &err), 0);
	CU_ASSERT_DOUBLE_EQUAL(curve.points->lower_ns, 200 * (540e3 - 500e3) / 1.25, 0.5e6);
}

/* With the wait cured too, the worst is the 800 ms of work in turn, which takes 1,000. */
static void the_upper_bound_of_jobs_in_turn_has_the_other_cures(void)
{
	DIAGNOSE(run, "cpus 2\nmake: spawn fetch; join; repeat 8; spawn cc; join; end\nfetch: net "
		      "300ms\ncc: work 100ms\n");
	struct scenario scenario = { 2, .cures = { &finding_of(&run, KIND_JOB_LIMIT)->cure,
						   &finding_of(&run, KIND_EXTERNAL)->cure } };
	struct curve curve = { 0 };
	struct error err;

	ASSERT_INT(predict_curve(&run.diagnosis.graph, &scenario, 0, &curve, &err), 0);
	ASSERT_INT((curve.points[1].upper_ns + NS_PER_MS / 2) / NS_PER_MS, 1000);
}

/* The replay takes 270 ms. If the run took 135, that must be within the bounds. */
static void a_replay_that_is_far_too_long_widens_the_lower_bound(void)
{
	DIAGNOSE(run, "cpus 2\n" FORK_JOIN);
	AUTO(graph) struct graph graph = { 0 };
	struct curve curve;
	struct error err;

	ASSERT_INT(graph_build(&graph, &run.diagnosis.survey, run.store, &err), 0);
	ASSERT_INT(predict_curve(&graph, &(struct scenario){ .cpus = 2 }, 0, &curve, &err), 0);
	CU_ASSERT(!curve.misfit && curve.points[1].lower_ns > 135 * NS_PER_MS);
	graph.recorded_ns = 135 * NS_PER_MS;
	ASSERT_INT(predict_curve(&graph, &(struct scenario){ .cpus = 2 }, 0, &curve, &err), 0);
	CU_ASSERT_DOUBLE_EQUAL(curve.misfit, 2, 0.01);
	CU_ASSERT(curve.points[1].lower_ns <= 135 * NS_PER_MS);
}

/* The tries are at 100, 400 and 1,300 ms, and the server is ready at 720, or else at 180. */
static void a_server_that_starts_sooner_is_reached_at_an_earlier_try(void)
{
	DIAGNOSE(run, "cpus 2\nloopback requests\nloopback replies\ntest: spawn server; sleep "
		      "100ms; work 100us; sleep 300ms; work 100us; sleep 900ms; work 1ms; send "
		      "requests; receive replies; join\n"
		      "server: work 720ms; timeout 500ms; receive requests; send replies\n");
	const double speedups[] = { 1, 1, 4 };
	struct outcome outcome =
		replay_play(&run.diagnosis.graph, &(struct scenario){ 2, .speedups = speedups });

	ASSERT_INT(finding_of(&run, KIND_SERIAL)->cause.utid, 2);
	ASSERT_INT(finding_of(&run, KIND_SLEEP)->cost_ns / NS_PER_MS, 580);
	ASSERT_INT((int64_t)outcome.wall_ns / NS_PER_MS, 401);
}

/* The monitor hands the second 400 ms of work to another thread. At 4 times the speed, each takes
 * 100. */
static void a_wake_up_by_go_s_monitor_does_not_tie_the_work_to_its_naps(void)
{
	DIAGNOSE(run, "cpus 4\napp: background monitor; background second; work 400ms; receive "
		      "done; exit_group\n"
		      "[monitor] app: repeat 50; sleep 80us; end; repeat 40; sleep 9900us; end; "
		      "sleep 100us; send go; forever; sleep 10ms; end\n"
		      "[second] app: receive go; work 400ms; send done; receive never\n");
	const double speedups[] = { 1, 4, 1, 4 };
	struct outcome outcome =
		replay_play(&run.diagnosis.graph, &(struct scenario){ 4, .speedups = speedups });

	CU_ASSERT(run.threads[2].is_monitor);
	ASSERT_INT((int64_t)outcome.wall_ns / NS_PER_MS, 200);
}

static void on_one_cpu_nothing_is_lost_to_pinning(void)
{
	DIAGNOSE(run, "cpus 2\napp: pin 0; thread w; thread w; join\nw: work 100ms\n");

	ASSERT_INT((int64_t)replay_play(&run.diagnosis.graph,
					&(struct scenario){ 1, .keeps_losses = true })
				   .wall_ns /
			   NS_PER_MS,
		   200);
}

SUITE("predict", TEST(on_one_cpu_nothing_is_lost_to_pinning),
      TEST(a_wake_up_by_go_s_monitor_does_not_tie_the_work_to_its_naps),
      TEST(a_server_that_starts_sooner_is_reached_at_an_earlier_try),
      TEST(a_replay_that_is_far_too_long_widens_the_lower_bound),
      TEST(a_sync_s_waits_take_from_the_work_around_it),
      TEST(a_cured_wait_takes_only_from_the_work_beside_it),
      TEST(the_upper_bound_of_jobs_in_turn_has_the_other_cures),
      TEST(cured_waits_take_nothing_from_the_lower_bound_of_other_work),
      TEST(the_upper_bound_of_jobs_in_turn_stretches_only_their_work),
      TEST(the_curve_has_powers_of_two_and_the_usable_and_the_wanted_cpus),
      TEST(a_speedup_shortens_the_work_and_the_span_but_not_the_baseline),
      TEST(the_bounds_hold_what_the_program_really_takes_on_those_cpus));
