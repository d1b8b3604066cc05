#include "tests/unit/analyzer/stories.h"

#define FINDINGS "SELECT kind, cost_ns > 1.6e9 FROM finding"

static struct store *serve(const char *round, const char *client)
{
	AUTO(mem)
	char *script = mem_printf("cpus 8\nattach 2s\nqueue in 99\nqueue out 99\n"
				  "server: repeat 4; spawn worker; end; join\n"
				  "worker: forever; %s; work 50us; send out; end\n"
				  "outside client: %s\n",
				  round, client);

	return simulated_load(script);
}

/* The holder is idle and has replied by the time that it lets go, so no other rule sees a lock. */
static void a_lock_that_is_held_from_one_request_to_the_next_holds_the_others_up(void)
{
	AUTO(store)
	struct store *store =
		simulated_load("cpus 8\nattach 2s\nserver: spawn a; spawn b; spawn c; join\n"
			       "[a] backend: forever; receive p; lock; sleep 10ms; send q; receive "
			       "p; unlock; send q; end\n"
			       "[b] backend: forever; receive r; lock; sleep 10ms; send s; receive "
			       "r; unlock; send s; end\n"
			       "[c] backend: forever; receive t; lock; sleep 10ms; send u; receive "
			       "t; unlock; send u; end\n"
			       "outside one: forever; work 50us; send p; receive q; end\n"
			       "outside two: forever; work 50us; send r; receive s; end\n"
			       "outside three: forever; work 50us; send t; receive u; end\n");

	ASSERT_ROWS(store, FINDINGS, "lock_contention|1");
}

static void turns_at_accepting_are_idle(void)
{
	AUTO(store)
	struct store *store = serve("lock; receive in; unlock",
				    "forever; sleep 10ms~90%; send in; receive out; end");

	ASSERT_ROWS(store, FINDINGS, "");
}

/* In a burst, none but the first has to wait for its request. */
static void so_they_are_between_bursts(void)
{
	AUTO(store)
	struct store *store = serve(
		"lock; receive in; work 10us; unlock; work 1ms",
		"forever; sleep 50ms; repeat 4; send in; end; repeat 4; receive out; end; end");

	ASSERT_ROWS(store, FINDINGS, "");
}

/* Each of three parents starts a script for each request, which holds the lock for 20 ms. */
static void the_scripts_of_a_forking_server_are_one_pool(void)
{
	AUTO(store)
	struct store *store =
		simulated_load("cpus 8\nattach 2s\nhttpd: repeat 3; spawn child; end; join\n"
			       "[child] httpd: forever; spawn script; join; end\nscript: lock; "
			       "work 20ms; unlock\n");

	ASSERT_ROWS(store, FINDINGS, "lock_contention|1");
	ASSERT_ROWS(store, "SELECT count(*) FROM pool WHERE name = 'script'", "1");
}

SUITE("turns", TEST(a_lock_that_is_held_from_one_request_to_the_next_holds_the_others_up),
      TEST(turns_at_accepting_are_idle), TEST(so_they_are_between_bursts),
      TEST(the_scripts_of_a_forking_server_are_one_pool));
