#include "analyzer/analysis/replay/faster.h"

#include <math.h>

#include "analyzer/analysis/replay/replay.h"
#include "tests/unit/analyzer/analysis/diagnosed.h"

/* The wall time with that function twice as fast is within a twentieth of `true_ms`. */
static void expect(const char *script, const char *function, double true_ms)
{
	DIAGNOSE(run, script);
	const struct survey *survey = &run.diagnosis.survey;
	AUTO(graph) struct graph graph = { .has_samples = true };
	AUTO(graph) struct graph faster = { 0 };
	struct error err;
	size_t count;

	ASSERT_INT(graph_build(&graph, survey, run.store, &err), 0);
	faster_build(&faster, &graph, survey, &(struct speedup){ function, 2 }, 1, &count);

	double ms = replay_play(&faster, &(struct scenario){ .cpus = survey->cpus }).wall_ns / 1e6;

	if (fabs(ms / true_ms - 1) > 0.05)
		ASSERT_INT(llround(ms), llround(true_ms));
	CU_ASSERT(count > 0);
}

static void a_function_off_the_path_gains_nothing_however_hot(void)
{
	const char *script =
		"cpus 8\napp: repeat 6; thread w; end; stack main > merge; work 1s; join\n"
		"w: stack hash; work 700ms\n";

	expect(script, "hash", 1000);
	expect(script, "merge", 700);
}

static void what_a_function_calls_is_faster_with_it(void)
{
	expect("app: stack main > load > parse; work 400ms; stack main > load; work 200ms; "
	       "stack main > save; work 400ms\n",
	       "load", 700);
}

/* The lock is held for 8 x 200 ms. Halving that halves the run; the work outside is no limit. */
static void a_function_under_a_lock_shortens_its_hold(void)
{
	const char *script = "cpus 8\napp: repeat 8; thread w; end; join\n"
			     "w: repeat 1000; stack parse; work 500us; stack insert; lock; "
			     "stack insert > rehash; work 200us; unlock; end\n";

	expect(script, "rehash", 800);
	expect(script, "parse", 1600);
}

static void a_function_s_own_waits_are_shorter_too(void)
{
	expect("app: repeat 200; stack commit; disk 4ms; stack pace; sleep 1ms; end\n", "commit",
	       600);
}

SUITE("faster", TEST(a_function_off_the_path_gains_nothing_however_hot),
      TEST(what_a_function_calls_is_faster_with_it),
      TEST(a_function_under_a_lock_shortens_its_hold),
      TEST(a_function_s_own_waits_are_shorter_too));
