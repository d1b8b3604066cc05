#include "analyzer/store/lazy_tables.h"

#include "analyzer/store/query.h"
#include "tests/unit/analyzer/store/scratch.h"

static group_set none(void *context UNUSED)
{
	return 0;
}

static int note_groups(void *context, group_set read, struct error *err UNUSED)
{
	*(group_set *)context |= read;
	return 0;
}

/* The table `one` is in group 0, and `two` in group 1. */
static int64_t groups_read_by(const char *sql)
{
	static const char *const definitions[] = {
		"CREATE TABLE one (cpu);\nCREATE INDEX by_cpu ON one (cpu);\n",
		"CREATE TABLE two (cpu);\nCREATE VIEW seen AS SELECT * FROM two;\n"
	};
	AUTO(store) struct store *store = scratch_create(NULL);
	AUTO(query) struct query *query = NULL;
	group_set read = 0;
	struct error error;

	store_set_filler(store, (struct table_filler){
					.fill = note_groups, .ready = none, .context = &read });
	for (unsigned i = 0; i < LENGTH_OF(definitions); i++) {
		RUN_SQL(store, definitions[i]);
		store_add_lazy_tables(store, definitions[i], i);
	}
	ASSERT_INT(query_open(store, sql, &query, &error), 0);
	return (int64_t)read;
}

static void a_statement_asks_for_the_groups_that_it_reads(void)
{
	ASSERT_INT(groups_read_by("SELECT * FROM cpu"), 0);
	ASSERT_INT(groups_read_by("SELECT count(*) FROM ONE"), 1);
	ASSERT_INT(groups_read_by("SELECT * FROM seen"), 2);
	ASSERT_INT(groups_read_by("SELECT * FROM one, two"), 3);
}

static void a_join_by_name_counts_and_a_comment_or_a_string_does_not(void)
{
	ASSERT_INT(groups_read_by("SELECT usable FROM cpu JOIN two USING (cpu)"), 2);
	ASSERT_INT(
		groups_read_by(
			"SELECT usable, ', two' FROM cpu /* JOIN two */ NATURAL JOIN one -- , two"),
		1);
}

static void the_spelling_of_a_statement_does_not_matter(void)
{
	ASSERT_INT(groups_read_by("SELECT usable FROM main.two JOIN cpu USING (cpu)"), 2);
	ASSERT_INT(groups_read_by("SELECT usable FROM cpu NATURAL JOIN 'two'"), 2);
	ASSERT_INT(groups_read_by("SELECT usable FROM cpu JOIN one INDEXED BY by_cpu USING (cpu)"),
		   1);
	ASSERT_INT(groups_read_by("/* ; SELECT * FROM one; */ ; ; SELECT * FROM two;"), 2);
	ASSERT_INT(
		groups_read_by("WITH two AS (SELECT 1 AS cpu) SELECT * FROM cpu NATURAL JOIN two"),
		0);
	ASSERT_INT(groups_read_by("EXPLAIN QUERY PLAN SELECT * FROM two"), 0);
}

SUITE("lazy_tables", TEST(a_statement_asks_for_the_groups_that_it_reads),
      TEST(a_join_by_name_counts_and_a_comment_or_a_string_does_not),
      TEST(the_spelling_of_a_statement_does_not_matter));
