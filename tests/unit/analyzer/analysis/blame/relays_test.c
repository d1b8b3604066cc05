#include "tests/unit/analyzer/stories.h"

/* Two workers each have a client, and a backend that takes 10 ms. `peer` is a client's address. */
static struct store *relay(const char *peer, const char *think)
{
	AUTO(buffer) struct buffer script = { 0 };

	buffer_add_text(&script,
			"cpus 4\nattach 2s\nqueue ask 9\nserver: thread w0; thread w1; join\n"
			"outside db: thread d0; thread d1; join\n");
	for (int i = 0; i < 2; i++) {
		AUTO(mem) char *address = mem_printf(peer, i);

		buffer_printf(
			&script,
			"[w%d] worker-%d: forever; stack take; on socket read %s; receive in%d; "
			"work 20us; send ask%d; "
			"stack call; on socket read 127.0.0.1:5432; receive said%d; work 20us; "
			"send out%d; end\n"
			"[d%d] db: forever; receive ask%d; sleep 10ms~10%%; send said%d; end\n"
			"outside client%d: forever; send in%d; receive out%d; %s; end\n",
			i, i, address, i, i, i, i, i, i, i, i, i, i, think);
	}
	return simulated_load(script.data);
}

static void an_address_that_several_threads_wait_for_at_once_is_the_callee_s(void)
{
	AUTO(store) struct store *full = relay("127.0.0.1:4000%d", "work 100us");
	AUTO(store) struct store *half = relay("127.0.0.1:4000%d", "sleep 10ms~50%");

	ASSERT_ROWS(full, "SELECT kind, cost_ns > 1.7e9 FROM finding", "saturated|1");
	ASSERT_ROWS(half, "SELECT verdict FROM verdict", "healthy");
	ASSERT_ROWS(half,
		    "SELECT obstructed_ns BETWEEN 1.6e9 AND 2.1e9 FROM pool WHERE name = 'worker'",
		    "1");
}

/* As a queue's consumers do. */
static void a_pool_that_has_connected_to_both_may_take_its_work_from_either(void)
{
	AUTO(store) struct store *store = relay("127.0.0.1:6379", "sleep 10ms~50%");

	ASSERT_ROWS(store, "SELECT verdict FROM verdict", "cannot_tell");
}

/* Each of two workers finds its next request waiting, so it only ever waits for the backend. */
static struct store *relay_backlog(const char *start, const char *out)
{
	AUTO(mem)
	char *script = mem_printf(
		"cpus 4\nattach 2s\nloopback p\nloopback q\nloopback r\nloopback s\n%s\n"
		"server: thread a; thread b; join\noutside db: thread x; thread y; join\n"
		"[a] worker-1: %s; forever; send p; receive q; work 20us; send out; work 20us; "
		"end\n"
		"[b] worker-2: %s; forever; send r; receive s; work 20us; send out; work 20us; "
		"end\n"
		"[x] db: forever; receive p; sleep 10ms~10%%; send q; end\n"
		"[y] db: forever; receive r; sleep 10ms~10%%; send s; end\n"
		"outside client: forever; receive out; work 1us; end\n",
		out, start, start);

	return simulated_load(script);
}

static void with_a_backlog_it_waits_for_the_callee_alone(void)
{
	AUTO(store) struct store *plain = relay_backlog("work 1us", "loopback out");
	AUTO(store)
	struct store *sampled =
		relay_backlog("stack call; on socket read 127.0.0.1:5432", "loopback out");

	ASSERT_ROWS(plain, "SELECT verdict FROM verdict", "cannot_tell");
	ASSERT_ROWS(sampled, "SELECT kind, cost_ns > 1.7e9 FROM finding", "saturated|1");
}

static void what_goes_down_a_pipe_between_requests_is_a_log(void)
{
	AUTO(store) struct store *store = relay_backlog("work 1us", "queue out 9");

	ASSERT_ROWS(store, "SELECT verdict FROM verdict", "healthy");
}

SUITE("relays", TEST(with_a_backlog_it_waits_for_the_callee_alone),
      TEST(what_goes_down_a_pipe_between_requests_is_a_log),
      TEST(an_address_that_several_threads_wait_for_at_once_is_the_callee_s),
      TEST(a_pool_that_has_connected_to_both_may_take_its_work_from_either));
