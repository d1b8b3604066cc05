#include "analyzer/analysis/path.h"

#include "tests/unit/analyzer/stories.h"

struct path_text {
	char *text;
	int64_t unit_ns, start_ts;
};

static void add_step(void *state, const struct change *stretch, uint32_t waiter, int64_t ts,
		     int64_t dur)
{
	struct path_text *path = state;

	ASSERT_INT(ts + dur, path->start_ts);
	path->start_ts = ts;
	if (dur < path->unit_ns)
		return;

	AUTO(mem) char *later = path->text;
	AUTO(mem) char *note = waiter ? mem_printf(" for %u", waiter) : mem_string("");

	path->text = mem_printf("%u %s %lld%s%s%s", stretch->utid, state_name(stretch->state),
				(long long)(dur / path->unit_ns), note, later ? ", " : "",
				later ? later : "");
}

/*
 * Each step of at least one unit is "UTID STATE LENGTH", the first first. All the steps have to
 * tile the time. It frees the store.
 */
static void expect_path(struct store *store, int64_t unit_ns, const char *expected)
{
	struct survey survey = { 0 };
	struct error err;

	ASSERT_INT(survey_run(&survey, store, focus_of(store), &err), 0);

	struct path_text path = { NULL, unit_ns, survey.last_ts };

	ASSERT_INT(path_follow(&survey, store, &(struct path_sink){ add_step, NULL, &path }, &err),
		   0);
	ASSERT_INT(path.start_ts, focus_of(store)->wall_start_ts);
	ASSERT_TEXT(path.text, expected);
	free(path.text);
	survey_cleanup(&survey);
	store_free(store);
}

static void the_path_goes_to_a_waker_and_a_creator_but_not_to_a_preemptor(void)
{
	expect_path(story_load(build_story, NULL), 1,
		    "1 Running 5, 3 R 5, 3 Running 20, 3 R+ 10, 3 Running 10, 3 D 20, 3 R 4, "
		    "3 Running 16, 1 R 3, 1 Running 7");
}

static void an_outsider_is_followed_back_only_to_where_the_wait_began(void)
{
	expect_path(simulated_load("client: work 30ms; receive 1; work 10ms\n"
				   "outside daemon: disk 50ms; work 20ms; send 1\n"),
		    NS_PER_MS, "1 Running 30, 2 D 20 for 1, 2 Running 20 for 1, 1 Running 10");
}

static void of_a_poll_only_the_rest_of_the_last_sleep_is_on_the_path(void)
{
	/* The fourth sleep ends at 120 ms. */
	expect_path(simulated_load("app: spawn child; poll 30ms\nchild: work 100ms\n"), NS_PER_MS,
		    "2 Running 100, 1 S 20");
}

static void a_killed_thread_leads_to_its_killer_though_it_woke_the_parent(void)
{
	expect_path(simulated_load("sh: spawn app; join; work 5ms\n"
				   "app: background busy; disk 50ms; exit_group\nbusy: work 1h\n"),
		    NS_PER_MS, "2 D 50, 1 Running 5");
}

static void the_path_of_a_selection_ends_where_that_does(void)
{
	AUTO(mem)
	char *story = simulated_story("sh: spawn short; spawn long; join\n"
				      "short: work 20ms; sleep 5ms\nlong: work 90ms\n");

	expect_path(story_load(story, NULL), NS_PER_MS, "3 Running 90");
	expect_path(story_load(story, SELECTING("short")), NS_PER_MS, "2 Running 20, 2 S 5");
}

SUITE("path", TEST(the_path_goes_to_a_waker_and_a_creator_but_not_to_a_preemptor),
      TEST(an_outsider_is_followed_back_only_to_where_the_wait_began),
      TEST(of_a_poll_only_the_rest_of_the_last_sleep_is_on_the_path),
      TEST(a_killed_thread_leads_to_its_killer_though_it_woke_the_parent),
      TEST(the_path_of_a_selection_ends_where_that_does));
