/* What must hold of any recording, tried on random scripts of the simulator, whole and damaged. */
#include "tests/unit/analyzer/stories.h"

#define ROUNDS 40

static struct store *load_random(uint64_t seed, unsigned drop_percent,
				 const struct focus_request *request, simulated_list *accounts)
{
	AUTO(mem) char *lines = random_story(seed, drop_percent, accounts);

	return story_load(lines, request);
}

static void check_invariants(struct store *store)
{
	static const char *const breaches[] = {
		/* A thread's states tile its time. */
		"SELECT utid, ts FROM (SELECT *, lag(ts + dur, 1, ts) OVER (PARTITION BY utid "
		"ORDER BY ts, dur) AS after FROM thread_state) "
		"WHERE dur < 0 OR ts != after",
		/* A CPU runs one thread at a time. */
		"SELECT cpu, ts FROM (SELECT *, lag(ts + dur) OVER (PARTITION BY cpu ORDER BY ts, "
		"dur) AS after FROM sched) WHERE ts < after",
		/* Summaries are the sums of the detail. */
		"SELECT utid FROM thread_summary JOIN (SELECT utid, total(dur * (state = "
		"'Running')) AS a, total(dur * (state LIKE 'R_' OR state = 'R')) AS b, "
		"total(dur * (state = 'unknown')) AS c, total(dur) AS d FROM thread_state GROUP BY "
		"1) USING (utid) WHERE running_ns != a "
		"OR runnable_ns != b OR unknown_ns != c OR running_ns + runnable_ns + sleeping_ns "
		"+ io_ns + unknown_ns != d",
		"SELECT 'waits' WHERE (SELECT total(total_ns) FROM wait_summary) != (SELECT "
		"total(dur) FROM wait)",
		"SELECT 'delays' WHERE (SELECT total(total_ns) FROM delay_summary WHERE utid IS "
		"NULL) != (SELECT total(dur) FROM delay WHERE utid IN focus_thread)",
		"SELECT 'culprits' WHERE (SELECT total(held_ns) FROM delay_cause) != (SELECT "
		"total(dur) FROM delay WHERE utid IN focus_thread)",
		"SELECT 'levels' FROM focus WHERE wall_ns != (SELECT total(dur) FROM "
		"concurrency_profile)",
		/* The ledger and the path account for all of the wall time. */
		"SELECT 'ledger' FROM focus WHERE wall_ns * usable_cpus != (SELECT sum(core_ns) "
		"FROM core_ledger) OR (SELECT min(core_ns) FROM core_ledger) < 0",
		"SELECT 'blame' WHERE (SELECT total(core_ns) FROM blame) != (SELECT total(core_ns) "
		"FROM core_ledger WHERE bucket NOT IN ('used', 'offline'))",
		"SELECT 'phases' FROM focus WHERE wall_ns != (SELECT total(end_ts - start_ts) FROM "
		"phase)",
		"SELECT 'costs' FROM focus WHERE wall_ns < (SELECT total(cost_ns) FROM finding)",
		"SELECT rank FROM focus, finding f WHERE f.start_ts < wall_start_ts OR f.end_ts > "
		"wall_end_ts OR f.start_ts >= f.end_ts",
		"SELECT verdict FROM verdict WHERE (verdict = 'findings') != EXISTS (SELECT 1 FROM "
		"finding)",
		"SELECT 'cpus' FROM focus, cpu_summary WHERE wall_ns != scope_ns + outside_ns + "
		"idle_ns + unknown_ns + offline_ns",
		"SELECT 'path' FROM focus WHERE wall_ns != (SELECT total(dur) FROM critical_path) "
		"OR wall_ns != (SELECT total(dur) FROM path_link)",
		"SELECT ts FROM (SELECT *, lag(ts + dur, 1, (SELECT wall_start_ts FROM focus)) "
		"OVER (ORDER BY ts) AS after FROM critical_path) WHERE dur <= 0 OR ts != after",
		"SELECT cpus FROM whatif WHERE estimate_ns < span_ns - 1000 OR estimate_ns > "
		"span_ns + work_ns + (SELECT runnable_ns FROM scope_summary) + 1000",
	};

	for (size_t i = 0; i < LENGTH_OF(breaches); i++)
		ASSERT_ROWS(store, breaches[i], "");
}

static void totals_equal_the_simulators_own(void)
{
	for (uint64_t seed = 0; seed < ROUNDS; seed++) {
		AUTO(array) simulated_list accounts = { 0 };
		AUTO(store) struct store *store = load_random(seed, 0, NULL, &accounts);
		AUTO(buffer) struct buffer expected = { 0 };

		ARRAY_EACH(task, accounts)
			buffer_printf(&expected, "%s%d|%lld|%lld|%lld|%lld|0",
				      expected.size ? " " : "", task->tid,
				      (long long)task->running_ns, (long long)task->runnable_ns,
				      (long long)task->io_ns, (long long)task->switches);
		ASSERT_ROWS(store,
			    "SELECT tid, running_ns, runnable_ns, io_ns, voluntary + involuntary, "
			    "unknown_ns "
			    "FROM thread_summary JOIN thread USING (utid) ORDER BY tid",
			    buffer_text(&expected));
		ASSERT_ROWS(store, "SELECT * FROM gap", "");
		ASSERT_ROWS(store,
			    "SELECT work_ns = running_ns FROM whatif, scope_summary WHERE cpus = 1",
			    "1");
		/* Each step of the path is a part of one of that thread's stretches. */
		ASSERT_ROWS(
			store,
			"SELECT * FROM critical_path p WHERE NOT EXISTS (SELECT 1 FROM "
			"thread_state s WHERE s.utid = p.utid "
			"AND s.state = p.state AND s.ts <= p.ts AND s.ts + s.dur >= p.ts + p.dur)",
			"");
		check_invariants(store);
	}
}

static void invariants_survive_missing_events(void)
{
	for (uint64_t seed = 0; seed < ROUNDS; seed++) {
		AUTO(array) simulated_list accounts = { 0 };
		AUTO(store) struct store *store = load_random(seed, 2 + seed % 20, NULL, &accounts);

		check_invariants(store);
	}
}

static void invariants_hold_in_a_window(void)
{
	for (uint64_t seed = 0; seed < ROUNDS; seed++) {
		AUTO(array) simulated_list accounts = { 0 };
		AUTO(store)
		struct store *store = load_random(
			seed, 0, &(struct focus_request){ .from = "300us", .to = "900us" },
			&accounts);

		ASSERT_ROWS(store,
			    "SELECT sum(dur) FROM thread_state JOIN thread USING (utid) WHERE tid "
			    "= 100",
			    "600000");
		check_invariants(store);
	}
}

SUITE("tables", TEST(totals_equal_the_simulators_own), TEST(invariants_survive_missing_events),
      TEST(invariants_hold_in_a_window));
