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

SUITE("price", TEST(the_threshold_is_a_twentieth_of_the_wall_time_and_ten_milliseconds),
      TEST(small_steps_of_one_kind_are_priced_together),
      TEST(a_cure_is_widened_to_a_chain_that_is_as_long),
      TEST(a_lock_whose_cure_gains_nothing_leaves_too_few_threads));
