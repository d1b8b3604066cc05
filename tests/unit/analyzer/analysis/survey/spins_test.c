#include "tests/unit/analyzer/stories.h"

/* A gain is right if it is within a tenth of the one worked out on paper. */
#define FINDINGS(gain_ms)                                                     \
	"SELECT kind, CASE WHEN rank = 1 THEN name END, function, "           \
	"CASE WHEN rank = 1 THEN abs(cost_ns / 1e6 / " gain_ms " - 1) < 0.1 " \
	"ELSE cost_ns END FROM finding JOIN thread USING (utid) ORDER BY rank"

/* Four threads meet at a barrier. One has `slow` to do in a round, and the others `usual`. */
static struct store *team(int cpus, const char *how, int rounds, const char *usual,
			  const char *slow)
{
	AUTO(mem)
	char *script = __extension__ mem_printf(
		"cpus %1$d\n"
		"app: spinning %2$s; thread w1; thread w2; thread w3; repeat %3$d; "
		"stack main > solve; work %4$s; stack main > meet; barrier b 4; end; join\n"
		"w1: spinning %2$s; repeat %3$d; stack solve; work %4$s; stack meet; barrier b 4; "
		"end\n"
		"w2: spinning %2$s; repeat %3$d; stack solve; work %4$s; stack meet; barrier b 4; "
		"end\n"
		"w3: spinning %2$s; repeat %3$d; stack solve; work %5$s; stack meet; barrier b 4; "
		"end\n",
		cpus, how, rounds, usual, slow);

	return simulated_load(script);
}

/* Even shares take 7/16 of the 2 s, whether a round has twenty samples or a fifth of one. */
static void a_straggler_is_found_behind_a_spinning_barrier(void)
{
	AUTO(store) struct store *coarse = team(4, "pause", 20, "25ms", "100ms");
	AUTO(store) struct store *fine = team(4, "yield", 2000, "250us", "1ms");
	AUTO(store) struct store *brief = team(4, "pause 200us", 2000, "250us", "1ms");

	ASSERT_ROWS(coarse, FINDINGS("1125"), "straggler|w3|solve|1 spinning|-|meet|0");
	ASSERT_ROWS(fine, FINDINGS("1125"), "straggler|w3|solve|1 spinning|-|meet|0");
	ASSERT_ROWS(brief, FINDINGS("1125"), "straggler|w3|solve|1 spinning|-|meet|0");
	ASSERT_ROWS(fine,
		    "SELECT name FROM critical_path JOIN thread USING (utid) GROUP BY utid "
		    "HAVING sum(dur) > 1.9e9",
		    "w3");
}

static void an_even_team_that_hardly_spins_is_healthy(void)
{
	AUTO(store) struct store *store = team(4, "pause", 1000, "1ms", "1ms");

	ASSERT_ROWS(store, "SELECT verdict FROM verdict", "healthy");
}

/* The work is 4 x 200 ms, which two CPUs do in 400 ms. */
static void spinning_costs_time_where_it_keeps_work_off_the_cpus(void)
{
	AUTO(store) struct store *store = team(2, "pause", 200, "1ms", "1ms");

	ASSERT_ROWS(store,
		    "SELECT kind, abs((wall_ns - cost_ns) / 400e6 - 1) < 0.1 FROM finding, focus",
		    "spinning|1");
}

/* The main thread's 1000 x 1 ms would take a quarter of that on all four CPUs. */
static void a_step_that_the_main_thread_takes_alone_is_serial(void)
{
	AUTO(store)
	struct store *store = simulated_load(
		"cpus 4\napp: spinning pause; repeat 3; thread w; end; repeat 1000; stack merge; "
		"work 1ms; barrier b 4; stack solve; work 1ms; barrier b 4; end; join\n"
		"w: spinning pause; repeat 1000; stack meet; barrier b 4; stack solve; work 1ms; "
		"barrier b 4; end\n");

	ASSERT_ROWS(store, FINDINGS("750"), "serial|app|merge|1 spinning|-|meet|0");
}

/* The lock is held for 8 x 200 ms in all. Without it, each thread needs 300 ms. */
static void a_spin_lock_is_a_lock(void)
{
	AUTO(store)
	struct store *store =
		simulated_load("cpus 8\napp: repeat 8; thread w; end; join\n"
			       "w: spinning pause; repeat 1000; stack parse; work 100us; "
			       "stack spin_lock; lock; stack rehash; work 200us; unlock; end\n");

	ASSERT_ROWS(store, FINDINGS("1300"),
		    "lock_contention|w|spin_lock|1 spinning|-|spin_lock|0");
}

static void the_path_does_not_go_to_a_busy_bystander(void)
{
	AUTO(store)
	struct store *store = simulated_load(
		"cpus 4\napp: background gc; spinning pause; thread w; repeat 1000; stack solve; "
		"work 1ms~90%; barrier b 2; end; join; exit_group\n"
		"w: spinning pause; repeat 1000; stack solve; work 1ms~90%; barrier b 2; end\n"
		"gc: stack sweep; forever; work 1s; end\n");

	ASSERT_ROWS(store,
		    "SELECT count(*) FROM critical_path JOIN thread USING (utid) WHERE name = 'gc' "
		    "AND ts < (SELECT end_ts FROM thread WHERE utid = 1)",
		    "0");
}

static void a_busy_wait_for_nothing_known_gains_nothing(void)
{
	AUTO(store) struct store *store = simulated_load("cpus 2\napp: stack delay; spin 1s\n");

	ASSERT_ROWS(store, "SELECT kind, cost_ns, function FROM finding", "spinning|0|delay");
}

static void a_service_that_spins_for_work_is_not_saturated(void)
{
	AUTO(store)
	struct store *store = simulated_load(
		"cpus 4\nattach 2s\nrequests in 10ms\n"
		"server: thread w; thread w; stack accept; forever; receive in; send jobs; end\n"
		"w: spinning yield; forever; stack poll; receive jobs; stack serve; work 1ms; "
		"end\n");

	ASSERT_ROWS(store, "SELECT kind, function FROM finding", "spinning|poll");
}

SUITE("spins", TEST(a_straggler_is_found_behind_a_spinning_barrier),
      TEST(an_even_team_that_hardly_spins_is_healthy),
      TEST(spinning_costs_time_where_it_keeps_work_off_the_cpus),
      TEST(a_step_that_the_main_thread_takes_alone_is_serial), TEST(a_spin_lock_is_a_lock),
      TEST(the_path_does_not_go_to_a_busy_bystander),
      TEST(a_busy_wait_for_nothing_known_gains_nothing),
      TEST(a_service_that_spins_for_work_is_not_saturated));
