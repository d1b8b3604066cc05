#include "tests/unit/analyzer/analysis/diagnosed.h"

#define FOUR "repeat 4; thread w; end"

/* In each round the threads run anywhere, and then all on one CPU and all on the other. */
static void expect_findings(const char *confined, const char *expected)
{
	AUTO(mem)
	char *script = mem_printf("cpus 2\napp: " FOUR "; join\n"
				  "w: repeat 6; affinity 0-1; work 80ms; barrier b 4; %s; end\n",
				  confined);
	AUTO(store) struct store *store = simulated_load(script);

	ASSERT_ROWS(store, "SELECT count(*) FROM finding WHERE kind = 'pinned'", expected);
}

/* Each round loses up to 24 ms of 208, of which the path queues for a part. */
static void a_small_loss_of_many_threads_that_roam_is_the_balancer_s(void)
{
	expect_findings("pin 0; work 6ms; barrier b 4; pin 1; work 6ms; barrier b 4", "0");
}

/* 6 rounds lose 80 ms each of 320. */
static void a_large_one_is_a_finding(void)
{
	expect_findings("pin 0; work 20ms; barrier b 4; pin 1; work 20ms; barrier b 4", "1");
}

/* The last 120 ms of work take 60 ms too long, of 920. */
static void so_is_a_small_one_of_threads_that_stay(void)
{
	AUTO(store)
	struct store *store = simulated_load(
		"cpus 2\napp: repeat 4; thread free; end; join; pin 0; " FOUR "; join\n"
		"free: work 400ms\nw: work 30ms\n");

	ASSERT_ROWS(store, "SELECT kind FROM finding", "pinned");
}

SUITE("balancer", TEST(a_small_loss_of_many_threads_that_roam_is_the_balancer_s),
      TEST(a_large_one_is_a_finding), TEST(so_is_a_small_one_of_threads_that_stay));
