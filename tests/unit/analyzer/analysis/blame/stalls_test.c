#include "tests/unit/analyzer/stories.h"

/* The stall, and the 20 ms or so that the requests which have piled up then take. */
#define STALLS                                                                                    \
	"SELECT dur BETWEEN 200e6 AND 240e6, cause, name, function FROM stall JOIN thread USING " \
	"(utid)"
#define FINDINGS "SELECT kind, cost_ns BETWEEN 200e6 AND 240e6, function FROM finding"

/* A loop that serves 500 requests of 200 us, takes the steps `once`, and goes on serving. */
static struct store *server(const char *once)
{
	AUTO(mem)
	char *script = mem_printf(
		"attach 10s\nrequests in 2ms\nqueue in 4096\n"
		"server: repeat 500; stack poll; receive in; stack serve; work 200us; end; %s; "
		"forever; stack poll; receive in; stack serve; work 200us; end\n",
		once);

	return simulated_load(script);
}

/* Each is a fiftieth of the recording, far below the threshold of other findings. */
static void one_stall_in_a_long_run_has_its_time_cause_and_function(void)
{
	AUTO(store) struct store *slow = server("stack sort_keys; work 200ms");
	AUTO(store) struct store *synced = server("stack save; disk 200ms");
	AUTO(store) struct store *slept = server("stack retry; sleep 200ms");
	AUTO(store) struct store *asked = server("stack resolve; net 200ms");

	ASSERT_ROWS(slow, STALLS, "1|cpu|server|sort_keys");
	ASSERT_ROWS(synced, STALLS, "1|disk|server|save");
	ASSERT_ROWS(synced, FINDINGS, "stall|1|save");
	ASSERT_ROWS(slept, STALLS, "1|sleep|server|retry");
	ASSERT_ROWS(asked, STALLS, "1|network|server|resolve");
}

/* The work is so long that a running sample falls in its last 100 us. */
static void a_running_sample_just_before_a_wait_does_not_hide_its_stack(void)
{
	AUTO(store)
	struct store *store = server("stack serve; work 3690us; stack retry; sleep 200ms");

	ASSERT_ROWS(store, STALLS, "1|sleep|server|retry");
}

static void a_short_stall_is_listed_and_is_no_finding(void)
{
	AUTO(store) struct store *store = server("stack save; disk 45ms");

	ASSERT_ROWS(store, "SELECT cause FROM stall", "disk");
	ASSERT_ROWS(store, "SELECT verdict FROM verdict", "healthy");
}

static void a_backlog_of_usual_work_is_no_stall(void)
{
	AUTO(store) struct store *store = server("stack serve; work 200ms");

	ASSERT_ROWS(store, "SELECT count(*) FROM stall", "0");
}

/* The main thread takes a turn of 200 ms, while its other thread answers for it. */
static void there_is_no_stall_while_the_process_s_other_threads_reply(void)
{
	static const char script[] = "attach 3s\nqueue a 99\nqueue b 99\nqueue out 99\n"
				     "[main] server: background other; repeat 500; receive a; work "
				     "200us; send out; end; "
				     "work 200ms; forever; receive a; work 200us; send out; end\n"
				     "[other] %s: forever; receive b; work 200us; send out; end\n"
				     "outside client: forever; sleep 2ms; send a; send b; end\n"
				     "outside reader: forever; receive out; work 1us; end\n";
	AUTO(mem) char *unnamed = mem_printf(script, "server");
	AUTO(mem) char *named = mem_printf(script, "metrics");
	AUTO(store) struct store *shared = simulated_load(unnamed);
	AUTO(store) struct store *apart = simulated_load(named);

	ASSERT_ROWS(shared, "SELECT count(*) FROM stall", "0");
	ASSERT_ROWS(apart, "SELECT cause FROM stall", "cpu");
}

/* However few its replies are: ten of them fall in the main thread's turn. */
static void there_is_no_stall_while_a_light_load_is_answered(void)
{
	AUTO(store)
	struct store *store = simulated_load(
		"attach 5s\nqueue a 99\nqueue b 99\nqueue out 99\n"
		"[main] server: background other; repeat 100; receive a; work 200us; send out; "
		"end; "
		"work 200ms; forever; receive a; work 200us; send out; end\n"
		"[other] server: forever; receive b; work 200us; send out; end\n"
		"outside client: forever; sleep 20ms; send a; sleep 1ms; send b; end\n"
		"outside reader: forever; receive out; work 1us; end\n");

	ASSERT_ROWS(store, "SELECT count(*) FROM stall", "0");
}

/* As in Go: a timer's work holds a lock that no event shows, and another thread serves after it. */
static void a_timer_s_work_is_a_stall_if_the_replies_stop_for_just_that_time(void)
{
	static const char script[] =
		"attach 3s\nqueue a 999\nqueue b 999\nqueue out 999\n"
		"[main] server: background other; repeat 500; receive a; work 200us; send out; "
		"end; "
		"sleep %s; work 200ms; receive never\n"
		"[other] server: forever; receive b; work 200us; send out; end\n"
		"outside client: repeat 500; sleep 2ms; send a; end; sleep %s; forever; send b; "
		"sleep 2ms; end\n"
		"outside reader: forever; receive out; work 1us; end\n";
	AUTO(mem) char *during = mem_printf(script, "1ms", "203ms");
	AUTO(mem) char *in_a_lull = mem_printf(script, "300ms", "502ms");
	AUTO(store) struct store *stalled = simulated_load(during);
	AUTO(store) struct store *idle = simulated_load(in_a_lull);

	ASSERT_ROWS(stalled, "SELECT dur / 1000000, cause FROM stall", "200|cpu");
	ASSERT_ROWS(idle, "SELECT count(*) FROM stall", "0");
}

/* The quick one has answered far more requests than the slow one, which gets the lock first. */
static void the_processes_of_a_pool_stall_together_at_a_lock(void)
{
	AUTO(store)
	struct store *store = simulated_load(
		"attach 3s\nqueue a 999\nqueue b 999\nqueue out 999\n"
		"postmaster: spawn slow; spawn quick; spawn admin; join\n"
		"[slow] db: forever; receive a; lock; work 100us; unlock; send out; end\n"
		"[quick] db: forever; receive b; lock; work 100us; unlock; send out; end\n"
		"admin: sleep 1409500us; lock; work 200ms; unlock; sleep 9s\n"
		"outside client: forever; sleep 1ms; send a; sleep 1ms; repeat 4; send b; sleep "
		"2ms; end; end\n"
		"outside reader: forever; receive out; work 1us; end\n");

	ASSERT_ROWS(store, "SELECT dur BETWEEN 190e6 AND 210e6, cause FROM stall", "1|lock");
}

/* Serving takes 100 ms of each second. In the third, a batch spends the rest of the 300 ms by 2.3
 * s. */
static void a_stall_under_a_spent_quota_is_the_quota_s(void)
{
	AUTO(store)
	struct store *store =
		simulated_load("attach 10s\nquota 300ms 1s\nrequests in 2ms\nqueue in 4096\n"
			       "server: thread batch; forever; receive in; work 200us; end\n"
			       "batch: sleep 2200ms; work 280ms\n");

	ASSERT_ROWS(store, "SELECT dur BETWEEN 680e6 AND 830e6, cause FROM stall", "1|throttled");
}

static void a_pool_s_first_replies_are_no_stall(void)
{
	AUTO(store)
	struct store *store =
		simulated_load("cpus 8\nattach 2s\nqueue q 99\nqueue a 99\nsrv: repeat 4; thread "
			       "worker; end; join\n"
			       "worker: forever; receive q; work 8ms~30%; send a; end\n"
			       "outside client: repeat 16; thread user; end; join\nuser: forever; "
			       "send q; receive a; work 20us; end\n");

	ASSERT_ROWS(store, "SELECT count(*) FROM stall", "0");
}

/* The loop is half busy, so it needs as long again to catch up. */
static void the_backlog_after_a_long_wait_is_no_part_of_the_stall(void)
{
	AUTO(store)
	struct store *store =
		simulated_load("attach 2s\nqueue q 4096\nrequests q 2ms\nsrv: thread saver; "
			       "forever; receive q; work 1050us~30%; lock; work 20us; unlock; end\n"
			       "saver: sleep 800ms; lock; work 400ms; unlock; sleep 9s\n");

	ASSERT_ROWS(store, "SELECT dur BETWEEN 390e6 AND 410e6, cause FROM stall", "1|lock");
}

static void a_lull_is_no_stall(void)
{
	AUTO(store)
	struct store *store =
		simulated_load("attach 3s\nrequests in 2ms 0 1s\nrequests in 2ms 2s 3s\n"
			       "server: timeout 100ms; forever; receive in; work 200us; end\n");

	ASSERT_ROWS(store, "SELECT count(*) FROM stall", "0");
}

static void a_stall_at_a_lock_names_its_holder_and_what_that_did(void)
{
	AUTO(store)
	struct store *store =
		simulated_load("cpus 8\nattach 5s\nrequests in 2ms\nqueue in 4096\n"
			       "server: repeat 4; thread w; end; thread saver; sleep 10s\n"
			       "w: forever; stack poll; receive in; stack serve; lock table; work "
			       "20us; unlock table; "
			       "work 200us; end\n"
			       "saver: sleep 2s; stack save; lock table; on file sync /db/dump; "
			       "disk 200ms; unlock table\n");

	ASSERT_ROWS(store,
		    "SELECT dur BETWEEN 190e6 AND 230e6, cause, name, function FROM stall JOIN "
		    "thread USING (utid)",
		    "1|lock|saver|save");
	ASSERT_ROWS(store,
		    "SELECT text GLOB '*waited at table for \"saver*which waited for fdatasync of "
		    "dump in save' "
		    "FROM finding",
		    "1");
}

static void a_starved_pool_is_told_each_program_s_true_share(void)
{
	AUTO(store)
	struct store *store =
		simulated_load("cpus 1\nattach 4s\nserver: forever; sleep 1ms; work 50us; end\n"
			       "outside big: work 3s\noutside small: sleep 3400ms; work 600ms\n");

	ASSERT_ROWS(
		store,
		"WITH held (ns) AS (SELECT sum(held_ns * (name = 'big')) * 100.0 / sum(held_ns) "
		"FROM delay_cause JOIN thread t ON t.utid = culprit_utid) "
		"SELECT kind, text LIKE printf('%%\"big\" had %.0f%% of that, \"small\"%%p99%%', "
		"ns) "
		"FROM finding, held",
		"starved|1");
}

static void namesakes_that_began_in_other_functions_are_another_pool(void)
{
	AUTO(store)
	struct store *store = simulated_load(
		"cpus 8\nattach 2s\nrequests in 1ms\nnode: repeat 4; thread v8; end; thread uv; "
		"sleep 10s\n"
		"[v8] node: stack libc.so.6!start_thread > platform_worker; receive never\n"
		"[uv] node: stack libc.so.6!start_thread > uv_worker; forever; receive in; work "
		"2ms; end\n");

	ASSERT_ROWS(store, "SELECT kind FROM finding", "saturated");
	ASSERT_ROWS(store, "SELECT threads FROM pool WHERE running_ns > 0", "1");
}

/* A hog shares the one CPU throughout. */
static void lighter_starvation_does_not_hide_one_long_stall(void)
{
	AUTO(store)
	struct store *store =
		simulated_load("cpus 1\nattach 10s\nqueue a 1\nqueue out 1\n"
			       "server: repeat 500; stack poll; receive a; stack serve; work "
			       "200us; send out; end; "
			       "stack retry; sleep 4s; forever; stack poll; receive a; stack "
			       "serve; work 200us; send out; end\n"
			       "outside client: forever; sleep 2ms; send a; receive out; end\n"
			       "outside hog: work 10s\n");

	ASSERT_ROWS(store, "SELECT kind FROM finding ORDER BY rank", "stall starved");
}

static void waits_for_children_are_one_finding_and_no_headroom(void)
{
	AUTO(store)
	struct store *store = simulated_load(
		"attach 4s\nserver: forever; repeat 500; receive in; work 200us; "
		"send out; end; receive in; spawn sh; join; work 10us; send out; end\n"
		"sh: spawn convert; join\nconvert: work 200ms\n"
		"outside client: forever; send in; receive out; sleep 2ms; end\n");

	ASSERT_ROWS(store, "SELECT cause, count(*) FROM stall GROUP BY 1", "child|3");
	ASSERT_ROWS(store,
		    "SELECT kind, cost_ns / 10000000, text GLOB '*\"convert\"*took the most*' FROM "
		    "finding",
		    "stall|60|1");
	ASSERT_ROWS(store, "SELECT obstructed_ns / 10000000 FROM pool WHERE name = 'server'", "60");
}

/* Beyond the JIT compiler's frame, the two waits have one stack. */
static void a_rare_waker_tells_a_lock_from_the_usual_wait_in_compiled_code(void)
{
	AUTO(store)
	struct store *store = simulated_load(
		"attach 3s\nqueue in 999\nqueue out 999\n"
		"[main] java: thread reloader; stack [jit]![jit] > park; repeat 500; receive in; "
		"work 100us; send out; end; "
		"receive in; receive reloaded; forever; work 100us; send out; receive in; end\n"
		"reloader: stack reload; sleep 1050ms; work 200ms; send reloaded; sleep 9s\n"
		"outside client: forever; send in; receive out; sleep 2ms; end\n");

	ASSERT_ROWS(store, "SELECT cause, name, dur / 10000000 FROM stall JOIN thread USING (utid)",
		    "lock|reloader|20");
}

SUITE("stalls", TEST(a_running_sample_just_before_a_wait_does_not_hide_its_stack),
      TEST(a_rare_waker_tells_a_lock_from_the_usual_wait_in_compiled_code),
      TEST(waits_for_children_are_one_finding_and_no_headroom),
      TEST(lighter_starvation_does_not_hide_one_long_stall),
      TEST(one_stall_in_a_long_run_has_its_time_cause_and_function),
      TEST(a_short_stall_is_listed_and_is_no_finding),
      TEST(there_is_no_stall_while_the_process_s_other_threads_reply),
      TEST(the_processes_of_a_pool_stall_together_at_a_lock), TEST(a_lull_is_no_stall),
      TEST(there_is_no_stall_while_a_light_load_is_answered),
      TEST(a_timer_s_work_is_a_stall_if_the_replies_stop_for_just_that_time),
      TEST(a_pool_s_first_replies_are_no_stall),
      TEST(the_backlog_after_a_long_wait_is_no_part_of_the_stall),
      TEST(a_stall_under_a_spent_quota_is_the_quota_s), TEST(a_backlog_of_usual_work_is_no_stall),
      TEST(a_stall_at_a_lock_names_its_holder_and_what_that_did),
      TEST(a_starved_pool_is_told_each_program_s_true_share),
      TEST(namesakes_that_began_in_other_functions_are_another_pool));
