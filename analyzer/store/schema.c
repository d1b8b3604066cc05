#include "analyzer/store/schema.h"

#include <ctype.h>

#include "analyzer/store/internal.h"
#include "analyzer/store/query.h"
#include "common/base/embedded.h"

#define TABLES_FOLDER "schema/tables/"
#define CREATE "CREATE "

/* Statements start a line with CREATE, and end one with a semicolon. */
bool schema_next(const char **text, struct definition *out)
{
	const char *comment = *text + strspn(*text, "\n");
	const char *start = slice_starts_with(slice_of(comment), CREATE)
				    ? comment
				    : strstr(comment, "\n" CREATE);

	if (!start)
		return false;
	start += *start == '\n';

	const char *end = strstr(start, ";\n"), *kind = start + strlen(CREATE);
	const char *name = kind + strcspn(kind, " ") + 1;

	*out = (struct definition){ { comment, start - comment },
				    { start, end - start },
				    { kind, name - 1 - kind },
				    { name, strcspn(name, " (") } };
	*text = end + 1;
	return true;
}

int schema_create(struct store *store, struct error *err)
{
	int rc = store_run(store, "BEGIN", err);

	for (const struct embedded_file *file = embedded_files; file->path && rc == 0; file++)
		if (slice_starts_with(slice_of(file->path), TABLES_FOLDER))
			rc = store_run(store, file->text, err);
	return rc < 0 ? rc : store_run(store, "COMMIT", err);
}

static int create_temporary(struct store *store, const struct definition *definition,
			    struct error *err)
{
	/* An index goes wherever its table is. */
	AUTO(mem)
	char *sql =
		mem_printf(CREATE "%s%.*s", slice_equals(definition->kind, "INDEX") ? "" : "TEMP ",
			   (int)(definition->sql.size - strlen(CREATE)), definition->kind.data);

	return store_run(store, sql, err);
}

int schema_shadow(struct store *store, const char *text, struct error *err)
{
	struct definition definition;
	int rc = 0;

	while (rc == 0 && schema_next(&text, &definition))
		rc = create_temporary(store, &definition, err);
	return rc;
}

/* The next character that is neither blank nor part of a comment; 0 at the end. */
static char take_significant(struct slice *sql)
{
	for (bool in_comment = false; sql->size;) {
		char c = *sql->data;

		in_comment = c != '\n' && (in_comment || slice_starts_with(*sql, "--"));
		*sql = (struct slice){ sql->data + 1, sql->size - 1 };
		if (!in_comment && !isspace((unsigned char)c))
			return c;
	}
	return '\0';
}

static bool is_same_sql(struct slice a, struct slice b)
{
	if (a.size == b.size && memcmp(a.data, b.data, a.size) == 0)
		return true;
	for (char c; (c = take_significant(&a)) == take_significant(&b);)
		if (!c)
			return true;
	return false;
}

enum presence {
	ABSENT,
	SAME,
	OTHER_TABLE,
	OTHER_KIND,
};

struct listed {
	char *name, *sql;
};

/* What the database has, read once: sqlite_schema has no index. */
typedef ARRAY(struct listed) listing;

static void listing_cleanup(listing *list)
{
	ARRAY_EACH(listed, *list) {
		free(listed->name);
		free(listed->sql);
	}
	free(list->items);
}

static int read_listing(struct store *store, listing *out, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open(store,
			    "SELECT name, sql FROM main.sqlite_schema WHERE type != 'trigger'",
			    &query, err);

	while (rc >= 0 && (rc = query_next(query, err)) > 0)
		*ARRAY_PUSH(*out) = (struct listed){ mem_string(query_text(query, 0)),
						     mem_string(query_text(query, 1)) };
	return rc;
}

static enum presence look_up(const listing *list, const struct definition *definition)
{
	ARRAY_EACH(listed, *list) {
		if (sqlite3_strnicmp(listed->name, definition->name.data,
				     (int)definition->name.size) != 0 ||
		    listed->name[definition->name.size])
			continue;

		struct slice sql = slice_of(listed->sql);

		return is_same_sql(sql, definition->sql)	 ? SAME
		       : slice_starts_with(sql, CREATE "TABLE ") ? OTHER_TABLE
								 : OTHER_KIND;
	}
	return ABSENT;
}

static int check_tables(struct store *store, const listing *list, const char *text,
			struct error *err)
{
	struct definition definition;
	int rc = 0;

	while (rc >= 0 && schema_next(&text, &definition)) {
		if (!slice_equals(definition.kind, "TABLE"))
			continue;
		rc = look_up(list, &definition);
		if (rc == ABSENT) {
			rc = create_temporary(store, &definition, err);
		} else if (rc == OTHER_KIND) {
			error_describe(err, false, "%s has been altered: %.*s is not a table",
				       store->path, (int)definition.name.size,
				       definition.name.data);
			return error_remedy(err, -EBADMSG, "Load the recording again.");
		}
	}
	return MIN(rc, 0);
}

int schema_find_altered(struct store *store, const char *const *texts, uint64_t *out,
			struct error *err)
{
	AUTO(listing) listing list = { 0 };
	struct definition definition;
	int rc = read_listing(store, &list, err);

	*out = 0;
	for (unsigned i = 0; texts[i]; i++)
		for (const char *text = texts[i]; schema_next(&text, &definition);)
			*out |= (uint64_t)(look_up(&list, &definition) != SAME) << i;
	return rc;
}

/* Format 3 added process.cgroup_id. Yields 1, 0 or an error. */
static int lacks_cgroup_column(struct store *store, struct error *err)
{
	int64_t lacks = 0;
	int rc = query_number(store,
			      "SELECT count(*) AND NOT total(name = 'cgroup_id') "
			      "FROM pragma_table_info('process', 'main')",
			      &lacks, err);

	return rc < 0 ? rc : (int)lacks;
}

static int add_cgroup_column(struct store *store, struct error *err)
{
	int rc = store_run(store, "DROP VIEW IF EXISTS temp.process", err);

	if (rc == 0)
		rc = lacks_cgroup_column(store, err);
	return rc > 0 ? store_run(store, "ALTER TABLE main.process ADD COLUMN cgroup_id INTEGER",
				  err)
		      : rc;
}

int schema_check(struct store *store, struct error *err)
{
	AUTO(listing) listing list = { 0 };
	int rc = read_listing(store, &list, err);

	for (const struct embedded_file *file = embedded_files; file->path && rc == 0; file++)
		if (slice_starts_with(slice_of(file->path), TABLES_FOLDER))
			rc = check_tables(store, &list, file->text, err);
	if (rc < 0 || !schema_is_old(store))
		return rc;
	rc = lacks_cgroup_column(store, err);
	if (rc > 0)
		rc = store_run(
			store,
			"CREATE TEMP VIEW process AS SELECT *, NULL AS cgroup_id FROM main.process",
			err);
	if (rc < 0)
		return rc;
	/* Later formats lack only tables that may stay empty. */
	return store->version == 1 ? store_run(store, embedded_text("schema/formats/1.sql"), err)
				   : 0;
}

/* Runs a statement in which %w stands for a name between double quotes. */
static int run_with_name(struct store *store, const char *format, const char *name,
			 struct error *err)
{
	char *sql = sqlite3_mprintf(format, name, name);
	int rc = sql ? store_run(store, sql, err) : error_set(err, -ENOMEM, "out of memory");

	sqlite3_free(sql);
	return rc;
}

int schema_drop(struct store *store, const char *name, struct error *err)
{
	static const char *const statements[] = { "DROP TABLE main.\"%w\"", "DROP VIEW main.\"%w\"",
						  "DROP INDEX main.\"%w\"" };
	AUTO(query) struct query *query = NULL;
	int rc = query_open(store,
			    "SELECT (type = 'view') + 2 * (type = 'index') FROM main.sqlite_schema "
			    "WHERE name = :name COLLATE NOCASE AND type != 'trigger'",
			    &query, err);

	if (rc < 0)
		return rc;
	query_bind_text(query, ":name", name);
	rc = query_next(query, err);
	if (rc <= 0)
		return rc;

	const char *statement = statements[query_integer(query, 0)];

	query_reset(query);
	return run_with_name(store, statement, name, err);
}

bool schema_is_old(const struct store *store)
{
	return store->version < STORE_VERSION;
}

static int add_missing(struct store *store, const listing *list,
		       const struct definition *definition, struct error *err)
{
	AUTO(mem) char *name = mem_copy(definition->name.data, definition->name.size);
	AUTO(mem) char *sql = mem_copy(definition->sql.data, definition->sql.size);
	int rc = look_up(list, definition);
	bool is_absent = rc == ABSENT;

	if (is_absent)
		rc = store_run(store, sql, err);
	if (rc < 0 || !slice_equals(definition->kind, "TABLE"))
		return MIN(rc, 0);
	if (is_absent)
		rc = run_with_name(store, "INSERT INTO main.\"%w\" SELECT * FROM temp.\"%w\"", name,
				   err);
	/* A table that is there has a stand-in too, if another process has just upgraded the file.
	 */
	return rc < 0 ? rc : run_with_name(store, "DROP TABLE IF EXISTS temp.\"%w\"", name, err);
}

int schema_upgrade(struct store *store, struct error *err)
{
	AUTO(listing) listing list = { 0 };
	AUTO(mem) char *stamp = mem_printf("PRAGMA user_version = %d", STORE_VERSION);
	struct definition definition;
	int rc = schema_is_old(store) ? add_cgroup_column(store, err) : 0;

	if (rc == 0)
		rc = read_listing(store, &list, err);
	for (const struct embedded_file *file = embedded_files; file->path; file++) {
		const char *text = file->text;

		if (slice_starts_with(slice_of(file->path), TABLES_FOLDER))
			while (rc == 0 && schema_next(&text, &definition))
				rc = add_missing(store, &list, &definition, err);
	}
	return rc < 0 ? rc : store_run(store, stamp, err);
}
