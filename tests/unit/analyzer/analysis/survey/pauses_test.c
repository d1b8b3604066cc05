#include "tests/unit/analyzer/stories.h"

/*
 * In each round the workers have 30 ms of work. The first then calls the stopper, which has two
 * helpers work for 20 ms before it lets all go on.
 */
#define COLLECTED(setting, round)                                                            \
	"cpus 4\n" setting "app: background s; background gc; background gc; thread first; " \
	"thread w; thread w; join; work 1ms; exit_group\n"                                   \
	"[s] collector: forever; receive call; work 100us; send mark; send mark; "           \
	"receive done; receive done; send go; send go; send go; end\n"                       \
	"gc: forever; receive mark; work 20ms; send done; end\n"                             \
	"[first] w: repeat 20; " round "; send call; receive go; end\n"                      \
	"[w] w: repeat 20; " round "; work 20us; receive go; end\n"

static void a_collector_s_pauses_are_counted_and_priced(void)
{
	AUTO(store) struct store *store = simulated_load(COLLECTED("", "work 30ms"));

	ASSERT_ROWS(store, "SELECT count(*), sum(dur) / 1000000, min(threads) FROM pause",
		    "20|402|3");
	ASSERT_ROWS(store,
		    "SELECT kind, name, cost_ns / 10000000, text LIKE '%20 times, for 402ms in "
		    "all%\"gc\"%' "
		    "FROM finding JOIN thread USING (utid) WHERE rank = 1",
		    "pause|collector|40|1");
}

static void a_service_s_pauses_obstruct_its_pool(void)
{
	AUTO(store)
	struct store *store = simulated_load(COLLECTED("attach 1s\n", "net 20ms; work 10ms"));

	ASSERT_ROWS(store, "SELECT kind FROM finding WHERE rank = 1", "pause");
	ASSERT_ROWS(store, "SELECT obstruction FROM pool WHERE name = 'w'", "pause");
}

static void a_thread_that_one_other_waits_for_is_no_stopper(void)
{
	AUTO(store)
	struct store *store =
		simulated_load("cpus 4\napp: background encoder; thread w; join; exit_group\n"
			       "encoder: forever; receive call; work 20ms; send go; end\n"
			       "w: repeat 20; work 30ms; send call; receive go; end\n");

	ASSERT_ROWS(store, "SELECT count(*) FROM pause", "0");
}

static void a_thread_that_commits_for_several_on_the_disk_stops_nobody(void)
{
	AUTO(store)
	struct store *store = simulated_load(
		"cpus 4\napp: background log; thread first; thread w; join; exit_group\n"
		"log: forever; receive call; work 100us; disk 20ms; send go; send go; end\n"
		"[first] w: repeat 20; work 30ms; send call; receive go; end\n"
		"[w] w: repeat 20; work 30020us; receive go; end\n");

	ASSERT_ROWS(store, "SELECT count(*) FROM pause", "0");
}

static void a_worker_that_gives_its_runtime_s_threads_tasks_stops_nobody(void)
{
	AUTO(store)
	struct store *store = simulated_load(
		"cpus 4\njava: background one; background two; thread w; repeat 5; send 1; send 2; "
		"work 100us; send go; receive done; work 3ms; end; join; exit_group\n"
		"[one] ZWorker#0: forever; receive 1; work 500us; end\n"
		"[two] jemalloc_bg_thd: forever; receive 2; work 500us; end\n"
		"w: repeat 5; receive go; work 20ms; send 1; send 2; work 100us; send done; end\n");

	ASSERT_ROWS(store, "SELECT count(*) FROM pause", "0");
}

SUITE("pauses", TEST(a_worker_that_gives_its_runtime_s_threads_tasks_stops_nobody),
      TEST(a_collector_s_pauses_are_counted_and_priced), TEST(a_service_s_pauses_obstruct_its_pool),
      TEST(a_thread_that_one_other_waits_for_is_no_stopper),
      TEST(a_thread_that_commits_for_several_on_the_disk_stops_nobody));
