#include "tests/unit/analyzer/stories.h"

#define TWENTIETHS                                                                            \
	"SELECT round(obstructed_ns / 2e8), round(doubtful_ns / 2e8) FROM pool WHERE name = " \
	"'worker'"

/* Each of two workers has a client, which thinks for 20 ms after each reply. */
static struct store *serve(const char *start, const char *request, const char *after)
{
	AUTO(mem)
	char *script =
		mem_printf("cpus 4\nattach 2s\nserver: thread a; thread b; join\n"
			   "[a] worker-1: %s; forever; receive p; %s; work 50us; send q; %s; end\n"
			   "[b] worker-2: %s; forever; receive r; %s; work 50us; send s; %s; end\n"
			   "outside one: forever; sleep 20ms; send p; receive q; work 10us; end\n"
			   "outside two: forever; sleep 20ms; send r; receive s; work 10us; end\n",
			   start, request, after, start, request, after);

	return simulated_load(script);
}

/* Half of their 4 s, less the 16 to 18 sleeps that prove it. */
static void a_sleep_between_a_request_and_its_reply_is_in_doubt(void)
{
	AUTO(store) struct store *store = serve("work 1us", "sleep 20ms", "work 1us");

	ASSERT_ROWS(store, TWENTIETHS, "0.0|8.0");
}

static void a_stack_shows_that_it_takes_no_request_meanwhile(void)
{
	AUTO(store) struct store *store = serve("stack serve", "sleep 20ms", "work 1us");

	ASSERT_ROWS(store, TWENTIETHS, "8.0|0.0");
	ASSERT_ROWS(store, "SELECT verdict FROM verdict", "healthy");
}

static void a_sleep_after_the_reply_is_idle(void)
{
	AUTO(store) struct store *store = serve("stack serve", "work 1ms", "sleep 10ms");

	ASSERT_ROWS(store, TWENTIETHS, "0.0|0.0");
}

SUITE("reply_sleeps", TEST(a_sleep_between_a_request_and_its_reply_is_in_doubt),
      TEST(a_stack_shows_that_it_takes_no_request_meanwhile),
      TEST(a_sleep_after_the_reply_is_idle));
