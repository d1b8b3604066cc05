/* Stories whose answers were worked out on paper. */
#include "tests/unit/analyzer/stories.h"

/* Thread 10 sets a timer at 10 and sleeps. The handler wakes it at 502, and it runs at 530. */
#define SLEEP(setting, expiry)                                             \
	"{'ts':0,'type':'switch','next_tid':10}\n"                         \
	"{'ts':10,'type':'timer_set','timer':7," setting "}\n"             \
	"{'ts':20,'type':'switch','next_tid':0}\n"                         \
	"{'ts':500,'type':'timer_enter','context':'hardirq'," expiry "}\n" \
	"{'ts':502,'type':'waking','context':'hardirq','target_tid':10}\n" \
	"{'ts':505,'type':'timer_exit','context':'hardirq'}\n"             \
	"{'ts':530,'type':'switch','next_tid':10}\n"                       \
	"{'ts':600,'type':'switch','prev_state':'R','next_tid':0}\n"       \
	"{'ts':700,'type':'switch','next_tid':10}\n{'ts':800,'type':'other'}\n"
#define PERCEPT_S_OWN "{'type':'fact','key':'await_start','value':'1'}\n{'ts':0,'type':'start'}\n"
#define WORST "SELECT dur, late_ns, slack_ns FROM worst_delay ORDER BY rank"

static void a_late_timer_counts_toward_the_worst_delay(void)
{
	AUTO(store)
	struct store *store = story_load(
		PERCEPT_S_OWN SLEEP("'due':100,'slack_ns':50", "'timer':7,'now':490"), NULL);

	ASSERT_ROWS(store, WORST, "28|402|50 100|-|-");
	ASSERT_ROWS(store,
		    "SELECT utid, count, max_ns, worst_ts, worst_late_ns, worst_queue_ns "
		    "FROM timer_summary",
		    "1|1|430|100|402|28 -|1|430|100|402|28");
}

static void a_timer_on_another_clock_is_late_by_that_clock(void)
{
	AUTO(store)
	struct store *store = story_load(
		PERCEPT_S_OWN SLEEP("'due':9000000100", "'timer':7,'now':9000000490"), NULL);

	ASSERT_ROWS(store, WORST, "28|392|0 100|-|-");
}

static void a_timer_set_for_the_past_is_late_from_its_setting(void)
{
	AUTO(store)
	struct store *store =
		story_load(PERCEPT_S_OWN SLEEP("'due':1", "'timer':7,'now':490"), NULL);

	ASSERT_ROWS(store, WORST, "28|492|0 100|-|-");
}

static void another_timer_s_wake_up_is_of_unknown_lateness(void)
{
	AUTO(store)
	struct store *store = story_load(SLEEP("'due':100", "'timer':8,'now':490"), NULL);

	ASSERT_ROWS(store, WORST, "100|-|- 28|-|-");
	ASSERT_ROWS(store, "SELECT count(*) FROM timer_summary", "0");
}

SUITE("tables/timers", TEST(a_late_timer_counts_toward_the_worst_delay),
      TEST(a_timer_on_another_clock_is_late_by_that_clock),
      TEST(a_timer_set_for_the_past_is_late_from_its_setting),
      TEST(another_timer_s_wake_up_is_of_unknown_lateness));
