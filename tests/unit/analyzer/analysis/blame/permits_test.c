#include "tests/unit/analyzer/stories.h"

#define FINDINGS "SELECT kind, cost_ns > 1.7e9 FROM finding"
#define WORKERS "FROM pool WHERE name = 'worker'"

/* Two seconds of four workers, which sleep for 5 ms with one of two permits. */
static struct store *workers(const char *first_step, const char *client)
{
	AUTO(mem)
	char *script =
		mem_printf("cpus 4\nattach 2s\nqueue in 99\nqueue out 99\n"
			   "server: send permit; send permit; repeat 4; thread worker; end; join\n"
			   "worker-{}: forever; %s; receive permit; sleep 5ms~10%%; send permit; "
			   "work 50us; send out; end\n"
			   "outside client: %s\n",
			   first_step, client);

	return simulated_load(script);
}

/* Two always sleep and two wait for them: 8 s, less the rounds that prove it. */
static void workers_that_wait_for_a_sleeping_peer_s_permit_are_at_a_lock(void)
{
	AUTO(store)
	struct store *store =
		workers("receive in",
			"repeat 4; send in; end; forever; receive out; work 20us; send in; end");

	ASSERT_ROWS(store, FINDINGS, "lock_contention|1");
	ASSERT_ROWS(store, "SELECT obstructed_ns > 7.5e9 " WORKERS, "1");
	ASSERT_ROWS(store, "SELECT suggestion GLOB '*semaphore*' FROM finding", "1");
}

static void with_no_more_requests_than_permits_nothing_waits(void)
{
	AUTO(store)
	struct store *store =
		workers("receive in",
			"repeat 2; send in; end; forever; receive out; work 20us; send in; end");

	ASSERT_ROWS(store, FINDINGS, "");
}

static void threads_that_take_turns_at_sleeping_unasked_are_in_doubt(void)
{
	AUTO(store)
	struct store *store = workers("work 1us", "forever; receive out; work 20us; end");

	ASSERT_ROWS(store, FINDINGS, "");
	ASSERT_ROWS(store, "SELECT 2 * doubtful_ns > idle_ns " WORKERS, "1");
	ASSERT_ROWS(store, "SELECT verdict, confidence FROM verdict", "cannot_tell|medium");
}

/* Each worker serves one client, and calls the backend for 5 ms where the steps say so. */
static struct store *callers(const char *before, const char *after, const char *answer)
{
	AUTO(buffer) struct buffer script = { 0 };

	buffer_printf(&script,
		      "cpus 4\nattach 2s\nserver: thread w0; thread w1; thread w2; join\n"
		      "outside db: forever; receive ask; sleep 5ms~10%%; %s; end\n",
		      answer);
	for (int i = 0; i < 3; i++)
		buffer_printf(
			&script,
			"[w%d] worker-%d: forever; receive in%d; work 20us; %s; work 20us; %s; "
			"work 20us; send out%d; end\n"
			"outside client%d: forever; send in%d; receive out%d; work 50us; end\n",
			i, i, i, before, after, i, i, i, i);
	return simulated_load(script.data);
}

static void a_permit_that_is_held_through_a_call_tells_the_callee_from_the_client(void)
{
	AUTO(store)
	struct store *store = callers("lock; send ask; receive said", "unlock", "send said");
	AUTO(store)
	struct store *in_pieces = callers("lock; send ask; receive said; work 5us; receive said",
					  "unlock", "send said; work 50us; send said");

	ASSERT_ROWS(in_pieces, FINDINGS, "lock_contention|1");
	ASSERT_ROWS(store, FINDINGS, "lock_contention|1");
	ASSERT_ROWS(store, "SELECT obstructed_ns > 5.6e9, 2 * doubtful_ns > idle_ns " WORKERS,
		    "1|0");
}

static void a_wait_for_the_client_after_a_turn_at_a_lock_is_no_call(void)
{
	AUTO(store) struct store *store = callers("lock; work 100us", "unlock", "send said");

	ASSERT_ROWS(store, "SELECT obstruction, idle_ns > 0.5e9 " WORKERS, "lock|1");
}

SUITE("permits", TEST(a_permit_that_is_held_through_a_call_tells_the_callee_from_the_client),
      TEST(a_wait_for_the_client_after_a_turn_at_a_lock_is_no_call),
      TEST(workers_that_wait_for_a_sleeping_peer_s_permit_are_at_a_lock),
      TEST(with_no_more_requests_than_permits_nothing_waits),
      TEST(threads_that_take_turns_at_sleeping_unasked_are_in_doubt));
