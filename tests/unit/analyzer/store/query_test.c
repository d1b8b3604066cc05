#include "analyzer/store/query.h"

#include "common/base/mem.h"
#include "tests/unit/analyzer/store/scratch.h"

static void parameters_are_bound_by_name(void)
{
	AUTO(store) struct store *store = scratch_create(NULL);
	AUTO(query) struct query *query = NULL;
	struct error error;

	ASSERT_INT(query_open_for(store, 3, "SELECT :recording_id AS id, :real, :text, :unbound",
				  &query, &error),
		   0);
	query_bind_real(query, ":real", 1.5);
	query_bind_text(query, ":text", "it's");
	query_bind_integer(query, ":absent", 1);
	ASSERT_INT(query_next(query, &error), 1);
	ASSERT_TEXT(query_column_name(query, 0), "id");
	ASSERT_INT(query_type(query, 1), SQL_REAL);
	CU_ASSERT(query_real(query, 1) == 1.5);
	CU_ASSERT(query_is_null(query, 3));

	AUTO(mem) char *expanded = query_expanded(query);

	ASSERT_TEXT(expanded, "SELECT 3 AS id, 1.5, 'it''s', NULL");
	ASSERT_INT(query_next(query, &error), 0);
}

static void a_users_text_is_read_one_statement_at_a_time(void)
{
	AUTO(store) struct store *store = scratch_create(NULL);
	const char *sql = "SELECT 1; ; PRAGMA table_info(cpu); -- the end";
	struct error error;

	for (int i = 0; i < 3; i++) {
		AUTO(query) struct query *query = NULL;

		ASSERT_INT(query_open_untrusted(store, &sql, &query, &error), 0);
		ASSERT_INT(query != NULL, i < 2);
	}
	CU_ASSERT(query_is_complete("SELECT ';';"));
	CU_ASSERT_FALSE(query_is_complete("SELECT ';'"));
}

static void a_users_statement_cannot_write(void)
{
	static const char *const writes[] = { "DELETE FROM thread", "CREATE TEMP TABLE t (x)",
					      "PRAGMA user_version = 9", "BEGIN", "VACUUM" };
	AUTO(store) struct store *store = scratch_create(NULL);

	for (size_t i = 0; i < LENGTH_OF(writes); i++) {
		AUTO(query) struct query *query = NULL;
		const char *sql = writes[i];
		struct error error;

		ASSERT_FAILS(query_open_untrusted(store, &sql, &query, &error), -EPERM, error,
			     "read-only");
	}
}

static void a_list_has_commas(void)
{
	AUTO(store) struct store *store = scratch_create(NULL);
	AUTO(buffer) struct buffer list = { 0 };

	query_list(store, 7, "VALUES ('a'), (:recording_id)", &list);
	query_list(store, 7, "not SQL", &list);
	ASSERT_TEXT(buffer_text(&list), "a, 7");
}

SUITE("query", TEST(parameters_are_bound_by_name),
      TEST(a_users_text_is_read_one_statement_at_a_time), TEST(a_users_statement_cannot_write),
      TEST(a_list_has_commas));
