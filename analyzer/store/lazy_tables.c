/*
 * SQLite says which tables a statement reads, in the program that it compiles:
 *
 *	EXPLAIN SELECT count(*) FROM sched
 *	addr  opcode    p1  p2  p3
 *	1     OpenRead  1   37  0	the table or index at page 37 of database 0, which is main
 *
 * That covers views, subqueries and every spelling of a name. Its authorizer would not do: it is
 *not told of a table that is read only through USING or a natural join.
 */
#include "analyzer/store/lazy_tables.h"

#include <ctype.h>
#include <strings.h>

#include "analyzer/store/internal.h"
#include "analyzer/store/schema.h"

enum {
	EXPLAIN_OPCODE = 1,
	EXPLAIN_PAGE = 3,
	EXPLAIN_DATABASE = 4,
};

void store_set_filler(struct store *store, struct table_filler filler)
{
	store->filler = filler;
}

void *store_filler_context(const struct store *store)
{
	return store->filler.context;
}

void store_add_lazy_tables(struct store *store, const char *definitions, unsigned group)
{
	struct definition definition;

	while (schema_next(&definitions, &definition))
		if (!slice_equals(definition.kind, "INDEX"))
			*ARRAY_PUSH(store->lazy_tables) = (struct lazy_table){
				mem_copy(definition.name.data, definition.name.size), group
			};
}

/* A statement's text starts with any empty ones that came before it, as in "; SELECT 1". */
static const char *past_empty_statement(const char *sql)
{
	for (const char *end = sql; (end = strchr(end, ';'));) {
		AUTO(mem) char *start = mem_copy(sql, ++end - sql);

		if (sqlite3_complete(start))
			return *end ? end : NULL;
	}
	return NULL;
}

int statement_explain(struct store *store, const char *how, sqlite3_stmt *statement,
		      sqlite3_stmt **out, struct error *err)
{
	for (const char *sql = sqlite3_sql(statement); sql; sql = past_empty_statement(sql)) {
		AUTO(mem) char *text = mem_printf("%s %s", how, sql);

		if (sqlite3_prepare_v2(store->db, text, -1, out, NULL) == SQLITE_OK)
			return 0;
	}
	return store_error(store, err);
}

/* Adds the lazy tables that start at those pages, or whose indexes do. `pages` is as ",2,37". */
static int add_reads(struct store *store, bool is_temporary, const struct buffer *pages,
		     table_read_list *out, struct error *err)
{
	if (!pages->size)
		return 0;

	AUTO(statement) sqlite3_stmt *lookup = NULL;
	AUTO(mem)
	char *sql = mem_printf("SELECT tbl_name FROM %s.sqlite_schema WHERE rootpage IN (%s)",
			       is_temporary ? "temp" : "main", pages->data + 1);
	int result;

	if (sqlite3_prepare_v2(store->db, sql, -1, &lookup, NULL) != SQLITE_OK)
		return store_error(store, err);
	while ((result = sqlite3_step(lookup)) == SQLITE_ROW) {
		const char *name = (const char *)sqlite3_column_text(lookup, 0);

		ARRAY_EACH(table, store->lazy_tables)
			if (name && strcasecmp(table->name, name) == 0)
				*ARRAY_PUSH(*out) = (struct table_read){ table, is_temporary };
	}
	return result == SQLITE_DONE ? 0 : store_error(store, err);
}

int lazy_tables_list_reads(struct store *store, sqlite3_stmt *statement, table_read_list *out,
			   struct error *err)
{
	if (!statement || !store->lazy_tables.count || sqlite3_stmt_isexplain(statement))
		return 0;

	STORE_LOCKED(store);
	AUTO(statement) sqlite3_stmt *program = NULL;
	AUTO(buffer) struct buffer main_pages = { 0 };
	AUTO(buffer) struct buffer temporary_pages = { 0 };
	int result, rc = statement_explain(store, "EXPLAIN", statement, &program, err);

	if (rc < 0)
		return rc;
	while ((result = sqlite3_step(program)) == SQLITE_ROW) {
		struct slice opcode =
			slice_of((const char *)sqlite3_column_text(program, EXPLAIN_OPCODE));

		if (slice_equals(opcode, "OpenRead") || slice_equals(opcode, "ReopenIdx"))
			buffer_printf(sqlite3_column_int(program, EXPLAIN_DATABASE)
					      ? &temporary_pages
					      : &main_pages,
				      ",%lld", sqlite3_column_int64(program, EXPLAIN_PAGE));
	}
	if (result != SQLITE_DONE)
		return store_error(store, err);
	rc = add_reads(store, false, &main_pages, out, err);
	return rc < 0 ? rc : add_reads(store, true, &temporary_pages, out, err);
}

static bool is_in_word(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

bool lazy_tables_are_named(const struct store *store, const char *text)
{
	const char *sql = text;
	group_set ready = store->lazy_tables.count ? store->filler.ready(store->filler.context) : 0;

	for (size_t length; *sql; sql += length ?: 1) {
		for (length = 0; is_in_word(sql[length]);)
			length++;
		if (!length) {
			length = strncmp(sql, "-- ", 3) == 0 && (sql == text || sql[-1] == '\n')
					 ? strcspn(sql, "\n")
					 : 0;
			continue;
		}
		ARRAY_EACH(table, store->lazy_tables)
			if (!((*sql ^ *table->name) & ~('a' ^ 'A')) &&
			    !(ready >> table->group & 1) &&
			    strncasecmp(sql, table->name, length) == 0 && !table->name[length])
				return true;
	}
	return false;
}

int lazy_tables_fill(struct store *store, sqlite3_stmt *statement, struct error *err)
{
	AUTO(array) table_read_list reads = { 0 };
	group_set groups = 0;
	int rc = lazy_tables_list_reads(store, statement, &reads, err);

	ARRAY_EACH(read, reads)
		groups |= 1ULL << read->table->group;
	return rc < 0 || !groups ? rc : store->filler.fill(store->filler.context, groups, err);
}

static int check_filled(struct store *store, const char *name, struct error *err)
{
	AUTO(statement) sqlite3_stmt *unfilled = NULL;
	AUTO(mem)
	char *sql = mem_printf("SELECT 1 FROM _definition WHERE name = '%s' AND derivation NOT IN "
			       "(SELECT name FROM _derived)",
			       name);
	int result =
		sqlite3_prepare_v2(store->db, sql, -1, &unfilled, NULL) ?: sqlite3_step(unfilled);

	if (result != SQLITE_ROW)
		return result == SQLITE_DONE ? 0 : store_error(store, err);
	error_describe(
		err, false,
		"the query reads main.%s, which is empty: this run's rows are in temporary tables",
		name);
	return error_remedy(err, -ENODATA,
			    "Name the tables with no \"main.\", and through no view of your own.");
}

int lazy_tables_check(struct store *store, sqlite3_stmt *statement, struct error *err)
{
	AUTO(array) table_read_list reads = { 0 };
	int rc = lazy_tables_list_reads(store, statement, &reads, err);

	ARRAY_EACH(read, reads)
		if (rc == 0 && !read->is_temporary)
			rc = check_filled(store, read->table->name, err);
	return rc;
}
