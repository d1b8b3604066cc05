/* The stand-ins must give the rows of the views in SQL, which are worked out from filled tables. */
#include "analyzer/derive/derive.h"
#include "analyzer/store/query.h"
#include "cli/database.h"
#include "tests/unit/analyzer/store/scratch.h"
#include "tests/unit/analyzer/stories.h"

/* Long enough for keyframes, and with every kind of wait. */
static const char long_script[] =
	"cpus 3\n"
	"main: thread a; thread a; thread a; thread b; sleep 900ms; spawn late; join\n"
	"a: repeat 14000; work 30us~50%; lock; work 10us~50%; unlock; sleep 50us~90%; end\n"
	"b: repeat 20; disk 20ms~50%; work 1ms; net 30ms~50%; end\n"
	"late: repeat 50; work 1ms; sleep 1ms; end\n";

static char *rows_of(struct store *store, const char *sql, bool is_computed)
{
	AUTO(query) struct query *query = NULL;
	struct buffer rows = { 0 };
	struct error error;
	int rc = (is_computed ? query_open_for_one_scan : query_open)(store, sql, &query, &error);

	buffer_printf(&rows, "%s:", sql);
	while (rc >= 0 && (rc = query_next(query, &error)) > 0)
		for (int i = 0; i < query_column_count(query); i++)
			buffer_printf(&rows, "%c%s", i ? '|' : ' ',
				      query_is_null(query, i) ? "-" : query_text(query, i));
	ASSERT_TEXT(rc < 0 ? error.text : "", "");
	return rows.data;
}

static uint64_t draw(uint64_t *seed, uint64_t limit)
{
	*seed = *seed * 6364136223846793005ULL + 1442695040888963407ULL;
	return (*seed >> 20) % limit;
}

static char *draw_condition(uint64_t *seed, const struct focus *focus, int64_t length_ns)
{
	long long from =
		focus->origin_ts + (int64_t)draw(seed, focus->last_ts - focus->origin_ts + 1);
	long long to = from + (int64_t)draw(seed, length_ns + 1);
	unsigned utid = draw(seed, focus->utid_limit + 1);

	switch (draw(seed, 7)) {
	case 0:
		return mem_printf("ts BETWEEN %lld AND %lld", from, to);
	case 1:
		return mem_printf("ts > %lld AND ts < %lld.5 AND utid = %u", from, to, utid);
	case 2:
		return mem_printf("utid = %u AND dur > 300000", utid);
	case 3:
		return mem_printf("utid IN (%u, %u.0, NULL, 'x') AND ts >= %lld AND ts <= %lld",
				  utid, utid + 1, from, to);
	case 5:
		return mem_printf("ts >= '%lld' AND ts <= '%lld' AND dur > '0'", from, to);
	case 4:
		return mem_printf("ts = %lld", (long long)focus->start_ts);
	default:
		return mem_printf("ts <= %lld", (long long)focus->start_ts + length_ns);
	}
}

/* Yields the number of keyframes. */
static int64_t compare(const char *lines, const struct focus_request *request, uint64_t seed,
		       int64_t length_ns)
{
	static const char *const selections[][2] = {
		{ "* FROM sched", "1" },
		{ "ts, dur, cpu, utid, end_state, priority FROM sched", "1, 2, 3, 4, 5" },
		{ "* FROM thread_state", "1, 2, 3, 4, 5, 6" },
		{ "* FROM wakeup", "1, 2, 3, 4, 5, 6" },
		{ "* FROM delay", "1, 2, 3, 4, 5" },
		{ "* FROM wait", "1, 2, 3, 4, 5, 6" },
		{ "* FROM critical_path", "2" },
	};
	static const char *const ordered[] = {
		"SELECT utid, state, count(*), sum(dur), sum(ts % 997), total(cpu), "
		"total(waker_utid) FROM thread_state GROUP BY 1, 2",
		"SELECT utid, count(DISTINCT state) FROM thread_state GROUP BY 1",
		"SELECT utid, ts FROM thread_state WHERE dur > 200000 OR ts % 64 = 0 ORDER BY "
		"utid, ts",
	};
	AUTO(scratch) struct scratch scratch = scratch_make();
	AUTO(outfile) struct outfile *file = NULL;
	AUTO(store) struct store *computed = NULL, *filled = story_load(lines, request);
	struct error error;
	int64_t keyframes = 0;

	/* Only a database in a file gets keyframes. */
	ASSERT_INT(outfile_open(scratch.path, &file, &error)
			   ?: database_create(file, &computed, &error),
		   0);
	story_add(computed, lines);
	ASSERT_INT(focus_set(computed, request ?: &(struct focus_request){ 0 }, true, &error), 0);

	for (size_t i = 0; i < 4 * LENGTH_OF(selections) + LENGTH_OF(ordered); i++) {
		const char *const *selection = selections[i % LENGTH_OF(selections)];
		AUTO(mem) char *condition = draw_condition(&seed, focus_of(filled), length_ns);
		AUTO(mem)
		char *sql = i < LENGTH_OF(ordered)
				    ? mem_string(ordered[i])
				    : mem_printf("SELECT %s WHERE %s ORDER BY %s", selection[0],
						 condition, selection[1]);
		AUTO(mem)
		char *expected = rows_of(filled, sql, false),
		     *actual = rows_of(computed, sql, true);

		ASSERT_TEXT(actual, expected);
	}
	ASSERT_ROWS(computed,
		    "SELECT name FROM _derived WHERE name IN ('detail', 'path_steps') UNION "
		    "SELECT name FROM temp.sqlite_schema WHERE name IN ('sched', 'critical_path')",
		    "");
	query_number(computed, "SELECT count(*) FROM _keyframe", &keyframes, &error);
	return keyframes;
}

static void random_recordings_give_the_same_rows_whole_and_damaged(void)
{
	for (uint64_t seed = 0; seed < 12; seed++) {
		AUTO(array) simulated_list accounts = { 0 };
		AUTO(mem) char *lines = random_story(seed, seed % 3 * 4, &accounts);

		compare(lines, NULL, seed, INT32_MAX);
	}
	compare(build_story, SELECTING("cc"), 1, 100);
	compare(build_story, BETWEEN("35ns", "72ns"), 2, 100);
}

static bool is_computed(const char *sql)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);
	AUTO(mem) char *rows = rows_of(store, sql, true), *expected = NULL;
	int64_t fills = -1;
	struct error error;

	query_number(store, "SELECT count(*) FROM _derived WHERE name = 'detail'", &fills, &error);
	expected = rows_of(store, sql, false);
	ASSERT_TEXT(rows, expected);
	return !fills;
}

static void a_statement_that_would_scan_again_and_again_gets_filled_tables(void)
{
	CU_ASSERT(is_computed(
		"SELECT name, sum(dur) FROM thread JOIN sched USING (utid) GROUP BY 1"));
	CU_ASSERT(is_computed("SELECT count(*) FROM sched UNION ALL SELECT count(*) FROM wait"));
	CU_ASSERT(
		is_computed("SELECT max(dur) FROM delay WHERE utid IN (SELECT utid FROM thread)"));
	CU_ASSERT(
		!is_computed("SELECT count(*) FROM sched s JOIN wakeup w ON w.ts + w.dur = s.ts"));
	CU_ASSERT(!is_computed(
		"SELECT (SELECT sum(dur) FROM sched s WHERE s.utid = t.utid) FROM thread t"));
	CU_ASSERT(!is_computed("SELECT count(*) FROM thread LEFT JOIN sched USING (utid)"));
	CU_ASSERT(!is_computed("SELECT count(*) FROM main.sched"));
}

static void expect_plan(struct store *store, const char *sql, const char *scan)
{
	AUTO(query) struct query *query = NULL;
	AUTO(mem) char *explained = mem_printf("EXPLAIN QUERY PLAN %s", sql), *plan = NULL;
	struct error error;

	/* The stand-ins are there while the statement is open. */
	ASSERT_INT(query_open_for_one_scan(store, sql, &query, &error), 0);
	plan = rows_of(store, explained, false);
	ASSERT_TEXT(strstr(plan, scan) ? scan : plan, scan);
}

static void only_what_narrows_one_scan_is_pushed_down_and_filled_tables_serve_the_rest(void)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);

	expect_plan(store, "SELECT dur FROM sched WHERE ts > 5", ":computed-narrowly");
	expect_plan(store,
		    "SELECT dur FROM sched WHERE (utid, ts) IN (SELECT utid, ts FROM marker)",
		    ":computed ");
	ASSERT_ROWS(store, "SELECT count(*) FROM sched", "6");
	expect_plan(store, "SELECT dur FROM sched WHERE ts > 5", ":computed-narrowly");
	expect_plan(store, "SELECT dur FROM sched WHERE id = 3", "INTEGER PRIMARY KEY");
}

static void a_scan_from_a_keyframe_gives_the_same_rows(void)
{
	AUTO(mem) char *lines = simulated_story(long_script);

	CU_ASSERT(compare(lines, NULL, 5, 3000000) > 2);
	compare(lines, BETWEEN("100ms", "950ms"), 6, 3000000);
}

SUITE("timeslice_views",
      TEST(only_what_narrows_one_scan_is_pushed_down_and_filled_tables_serve_the_rest),
      TEST(random_recordings_give_the_same_rows_whole_and_damaged),
      TEST(a_statement_that_would_scan_again_and_again_gets_filled_tables),
      TEST(a_scan_from_a_keyframe_gives_the_same_rows));
