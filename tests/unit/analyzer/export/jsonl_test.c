#include "analyzer/export/export.h"
#include "tests/unit/analyzer/capture.h"
#include "tests/unit/analyzer/stories.h"

#define TOTALS                                                                                     \
	"SELECT tid, running_ns, runnable_ns, sleeping_ns, io_ns FROM thread_summary JOIN thread " \
	"USING (utid) ORDER BY tid"

/* With a NULL `request` it exports everything. */
static const char *export_build(struct capture *out, const struct focus_request *request)
{
	AUTO(store) struct store *store = story_load(build_story, request);
	AUTO(story_source) struct story_source story = story_open(build_story);
	struct error err;

	ASSERT_INT(export_jsonl(story.source, request ? focus_of(store) : NULL, false,
				capture_stream(out), &err),
		   0);
	return capture_text(out);
}

static void the_whole_loads_back_with_the_same_totals(void)
{
	AUTO(capture) struct capture out = { 0 };
	AUTO(store) struct store *store = story_load(export_build(&out, NULL), NULL);

	ASSERT_ROWS(store, TOTALS, "10|17|3|80|0 11|46|19|0|20 20|10|2|88|0");
	ASSERT_ROWS(store, "SELECT function, dur FROM call", "compile|73 load|35");
	ASSERT_ROWS(store, "SELECT count(*) FROM warning", "0");
}

static void a_window_opens_with_the_state_of_the_machine(void)
{
	AUTO(capture) struct capture out = { 0 };
	AUTO(store)
	struct store *store = story_load(export_build(&out, BETWEEN("35ns", "80ns")), NULL);

	ASSERT_ROWS(store, "SELECT start_ts, end_ts FROM recording", "1035|1080");
	ASSERT_ROWS(store, TOTALS, "10|0|0|45|0 11|16|9|0|20 20|5|0|40|0");
	ASSERT_ROWS(store, "SELECT label FROM process WHERE in_scope ORDER BY pid",
		    "make all cc a.c");
}

static void a_selection_leaves_out_the_others_arguments(void)
{
	AUTO(capture) struct capture out = { 0 };
	const char *lines = export_build(&out, SELECTING("cc"));

	ASSERT_CONTAINS(lines, "[\"cc\",\"a.c\"]");
	CU_ASSERT_PTR_NULL(strstr(lines, "[\"make\",\"all\"]"));
}

static void a_command_that_has_not_ended_has_an_unknown_status(void)
{
	AUTO(capture) struct capture out = { 0 };

	ASSERT_CONTAINS(export_build(&out, NULL),
			"\"type\":\"session_end\",\"status\":\"unknown\",\"stop_reason\":null}\n");
}

SUITE("export/jsonl", TEST(the_whole_loads_back_with_the_same_totals),
      TEST(a_window_opens_with_the_state_of_the_machine),
      TEST(a_selection_leaves_out_the_others_arguments),
      TEST(a_command_that_has_not_ended_has_an_unknown_status));
