#include "tests/unit/analyzer/stories.h"

#define TENTHS "SELECT round(idle_ns / 8e8) FROM pool WHERE name = 'worker'"

/* Four workers take turns at accepting, for one client. */
static struct store *serve(const char *request, const char *think)
{
	AUTO(mem)
	char *script = mem_printf("cpus 8\nattach 2s\nserver: repeat 4; spawn worker; end; join\n"
				  "worker: forever; lock; receive in; work 10us; unlock; %s; send "
				  "out; work 5us; end\n"
				  "outside client: forever; %s; send in; receive out; end\n"
				  "outside db: forever; receive ask; sleep 1ms; send said; end\n"
				  "outside logger: forever; receive log; work 5us; end\n",
				  request, think);

	return simulated_load(script);
}

/* One of the four is always at work, so the others seem to wait for that one. */
static void an_eager_client_leaves_all_workers_but_one_idle(void)
{
	AUTO(store) struct store *store = serve("work 1ms", "work 50us");

	ASSERT_ROWS(store, "SELECT verdict FROM verdict", "healthy");
	ASSERT_ROWS(store, TENTHS, "8.0");
}

static void what_they_send_outside_their_turn_is_no_call_under_the_lock(void)
{
	AUTO(store)
	struct store *calls = serve("work 50us; send ask; receive said", "sleep 10ms~50%");
	AUTO(store) struct store *logs = serve("work 200us; send log", "sleep 10ms~50%");

	ASSERT_ROWS(calls, "SELECT verdict FROM verdict", "healthy");
	ASSERT_ROWS(logs, "SELECT verdict FROM verdict", "healthy");
}

static void a_lock_within_their_requests_is_still_one(void)
{
	AUTO(store)
	struct store *store =
		simulated_load("cpus 8\nattach 2s\nqueue in 99\nqueue out 99\nserver: repeat 4; "
			       "spawn worker; end; join\n"
			       "worker: forever; lock; receive in; work 10us; unlock; lock table; "
			       "work 2ms; unlock table; send out; end\n"
			       "outside client: repeat 4; send in; end; forever; receive out; work "
			       "50us; send in; end\n");

	ASSERT_ROWS(store, "SELECT kind, cost_ns > 1.8e9 FROM finding", "lock_contention|1");
}

SUITE("acceptors", TEST(a_lock_within_their_requests_is_still_one),
      TEST(an_eager_client_leaves_all_workers_but_one_idle),
      TEST(what_they_send_outside_their_turn_is_no_call_under_the_lock));
