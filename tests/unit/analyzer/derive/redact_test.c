#include "analyzer/derive/redact.h"
#include "tests/unit/analyzer/stories.h"

#define PROCESSES "SELECT pid, name, cmdline, label FROM process ORDER BY upid"

static struct store *redacted(const struct focus_request *request, bool hides_outsiders,
			      bool hides_arguments)
{
	struct store *store = story_load(build_story, request);
	struct error err;

	/* This leaves derived rows with the real names, which must not survive. */
	ASSERT_ROWS(store, "SELECT name FROM thread_summary", "make hog cc");
	ASSERT_INT(redact(store, hides_outsiders, hides_arguments, &err), 0);
	return store;
}

static void outsiders_lose_their_names_and_ids(void)
{
	AUTO(store) struct store *store = redacted(NULL, true, false);

	ASSERT_ROWS(store, PROCESSES,
		    "10|make|make all|make all -|outside process A|-|outside process A 11|cc|cc "
		    "a.c|cc a.c");
	ASSERT_ROWS(store,
		    "SELECT tid, s.name, running_ns FROM thread_summary s JOIN thread USING (utid) "
		    "ORDER BY utid",
		    "10|make|17 -|outside process A|10 11|cc|46");
}

static void arguments_go_from_every_label(void)
{
	AUTO(store) struct store *store = redacted(NULL, false, true);

	ASSERT_ROWS(store, PROCESSES, "10|make|-|make 20|hog|-|hog 11|cc|-|cc");
	ASSERT_ROWS(store, "SELECT label FROM thread ORDER BY utid", "make hog cc");
	ASSERT_ROWS(store, "SELECT command FROM recording", "make");
}

static void with_a_selection_all_the_rest_are_outsiders(void)
{
	AUTO(store) struct store *store = redacted(SELECTING("cc"), true, false);

	ASSERT_ROWS(store, "SELECT name FROM process ORDER BY upid",
		    "outside process A outside process B cc");
	ASSERT_ROWS(store, "SELECT command FROM recording", "outside process A");
}

static void the_users_marks_stay_whoever_wrote_them(void)
{
	AUTO(store) struct store *store = redacted(SELECTING("hog"), true, false);

	ASSERT_ROWS(store, "SELECT text FROM marker WHERE kind = 'user'", "half");
}

static void the_database_keeps_the_real_names(void)
{
	AUTO(store) struct store *store = redacted(NULL, true, true);

	ASSERT_ROWS(store, "SELECT count(*) FROM thread_summary", "3");
	ASSERT_ROWS(store, "SELECT label FROM main.process ORDER BY upid", "make all hog cc a.c");
	ASSERT_ROWS(store, "SELECT name FROM main.thread_summary", "make hog cc");
}

SUITE("redact", TEST(outsiders_lose_their_names_and_ids), TEST(arguments_go_from_every_label),
      TEST(with_a_selection_all_the_rest_are_outsiders),
      TEST(the_users_marks_stay_whoever_wrote_them), TEST(the_database_keeps_the_real_names));
