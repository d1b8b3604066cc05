/*
 * Tables for ClickHouse: schema.sql, a TabSeparated file for each, and load.sh. A recording's id is
 * a hash of its identity, and that is added to every utid, upid and row id, so that recordings from
 * any number of machines can share tables and be joined as in SQLite.
 */
#include "analyzer/export/export.h"
#include "analyzer/export/task_names.h"
#include "analyzer/store/query.h"
#include "common/base/array.h"
#include "common/base/buffer.h"
#include "common/base/embedded.h"

#define KEY_MASK ((1ULL << 62) - 1)
#define TOTALS                                                                                  \
	"running_ns runnable_ns sleeping_ns io_ns unknown_ns voluntary involuntary migrations " \
	"delay_p50_ns delay_p99_ns delay_max_ns"

/*
 * A column is a nullable integer unless its name has a suffix: # for an id, $ for text, % for a
 * real number, and ! for a column that is never null.
 */
static const struct {
	const char *name;
	const char *owner; /* an expression for the row's recording */
	const char *order;
	const char *columns;
} tables[] = {
#define BY_THREAD "(SELECT recording_id FROM thread WHERE utid = row.utid)"
#define BY_PROCESS "(SELECT recording_id FROM process WHERE upid = row.upid)"
	{ "recording", "recording_id", "start_ts",
	  "hostname$ kernel$ cpus start_ts! end_ts start_unix_ns command$ stop_reason$ "
	  "lost_events" },
	{ "process", "recording_id", "upid",
	  "upid#! pid name$ exe$ cmdline$ program$ parent_upid# start_ts end_ts exit_code "
	  "exit_signal in_scope" },
	{ "thread", "recording_id", "utid", "utid#! tid upid#! name$ start_ts end_ts in_scope" },
	{ "process_summary", BY_PROCESS, "upid", "upid#! name$ " TOTALS },
	{ "thread_summary", BY_THREAD, "utid", "utid#! name$ " TOTALS },
	{ "sched", BY_THREAD, "ts", "id#! ts! dur! cpu! utid#! end_state$ priority" },
	{ "wakeup", BY_THREAD, "ts", "ts! dur utid#! cpu waker_utid# wake_source$!" },
	{ "wait", BY_THREAD, "ts", "ts! dur! utid#! state$! waker_utid# wake_source$! site$" },
	{ "delay", BY_THREAD, "ts", "ts! dur! utid#! cpu! kind$!" },
	{ "call", BY_THREAD, "ts",
	  "id#! parent_id# ts! dur utid#! function$ caller$ depth args$ result$ running_ns "
	  "runnable_ns blocked_ns" },
	{ "stack_sample", BY_THREAD, "utid",
	  "ts dur! utid#! state$! stack_id# object$ object_kind$ call$ operation$ in_kernel "
	  "is_pausing critical_ns" },
	{ "stack_frame", "(SELECT recording_id FROM stack WHERE stack_id = row.stack_id)",
	  "stack_id", "stack_id#! depth! function$! module$ file$ line is_inlined is_runtime" },
	{ "function_summary", "recording_id", "function",
	  "function$! module$ file$ running_ns system_ns blocked_ns critical_ns total_running_ns "
	  "total_blocked_ns total_critical_ns" },
	{ "concurrency", "recording_id", "ts", "ts! dur! running%! runnable%! io%! outside%!" },
	{ "core_ledger", "recording_id", "bucket", "bucket$! core_ns!" },
	{ "finding", "recording_id", "rank", "rank! kind$! cost_ns! upid# utid# text$!" },
	{ "marker", "recording_id", "ts", "ts! kind$! text$ utid#" },
	{ "gap", "recording_id", "ts", "cpu! ts! dur! cause$! lost_events" },
};

typedef ARRAY(uint64_t) key_list; /* by recording_id - 1 */

struct table_query {
	struct buffer sql;
	ARRAY(bool) are_ids;
};

static void table_query_cleanup(struct table_query *select)
{
	buffer_cleanup(&select->sql);
	free(select->are_ids.items);
}

static void define_table(size_t table, FILE *schema, struct table_query *select)
{
	fprintf(schema, "CREATE TABLE IF NOT EXISTS `%s` (\n\trecording_id Int64",
		tables[table].name);
	buffer_printf(&select->sql, "SELECT %s AS owner", tables[table].owner);
	for (const char *at = tables[table].columns; *at; at += *at == ' ') {
		size_t size = strcspn(at, " ");
		int name_size = (int)strcspn(at, " #$%!");
		const char *type = memchr(at, '$', size)   ? "String"
				   : memchr(at, '%', size) ? "Float64"
							   : "Int64";

		fprintf(schema,
			memchr(at, '!', size) ? ",\n\t`%.*s` %s" : ",\n\t`%.*s` Nullable(%s)",
			name_size, at, type);
		buffer_printf(&select->sql, ", %.*s", name_size, at);
		*ARRAY_PUSH(select->are_ids) = memchr(at, '#', size);
		at += size;
	}
	fprintf(schema, "\n) ENGINE = MergeTree() ORDER BY (recording_id, `%s`);\n\n",
		tables[table].order);
	buffer_printf(&select->sql, " FROM %s row WHERE owner IN (SELECT recording_id FROM focus)",
		      tables[table].name);
}

static void add_escaped(struct buffer *line, struct slice text)
{
	for (size_t i = 0; i < text.size; i++) {
		char c = text.data[i];

		if (c == '\\' || c == '\t' || c == '\n' || c == '\r')
			buffer_add_char(line, '\\');
		buffer_add_char(line, (char)(c == '\t'	 ? 't'
					     : c == '\n' ? 'n'
					     : c == '\r' ? 'r'
							 : c));
	}
}

static void add_row(struct buffer *line, const struct query *row, const struct table_query *select,
		    uint64_t key)
{
	buffer_add_integer(line, (int64_t)key);
	for (int column = 1; column <= (int)select->are_ids.count; column++) {
		buffer_add_char(line, '\t');
		if (query_is_null(row, column))
			buffer_add_text(line, "\\N");
		else if (query_type(row, column) == SQL_INTEGER)
			buffer_add_integer(line,
					   (int64_t)(query_integer(row, column) +
						     key * select->are_ids.items[column - 1]));
		else
			add_escaped(line, query_bytes(row, column));
	}
	buffer_add_char(line, '\n');
}

static int write_table(struct store *store, struct folder *folder, size_t table,
		       const key_list *keys, FILE *schema, struct error *err)
{
	AUTO(table_query) struct table_query select = { 0 };
	FILE *stream = NULL;
	AUTO(query) struct query *query = NULL;
	AUTO(buffer) struct buffer line = { 0 };

	define_table(table, schema, &select);

	int rc = query_open(store, select.sql.data, &query, err);

	if (rc >= 0)
		rc = folder_add(folder, tables[table].name, "tsv", &stream, err);
	while (rc >= 0 && (rc = query_next(query, err)) > 0) {
		uint64_t index = query_integer(query, 0) - 1;

		buffer_truncate(&line, 0);
		add_row(&line, query, &select, index < keys->count ? keys->items[index] : 0);
		fwrite(line.data, 1, line.size, stream);
	}
	return rc;
}

int export_clickhouse(struct store *store, struct folder *folder, struct error *err)
{
	FILE *schema = NULL, *script = NULL;
	AUTO(array) key_list keys = { 0 };
	int64_t recordings = 0;
	int rc = query_number(store, "SELECT count(*) FROM recording", &recordings, err);

	for (int64_t id = 1; id <= recordings && rc == 0; id++) {
		uint64_t *key = ARRAY_PUSH(keys);

		rc = recording_key(store, id, key, err);
		*key &= KEY_MASK;
	}
	if (rc >= 0)
		rc = folder_add(folder, "schema", "sql", &schema, err);
	if (rc >= 0)
		rc = folder_add(folder, "load", "sh", &script, err);
	if (rc < 0)
		return rc;
	fputs(embedded_text("analyzer/export/clickhouse_load.sh"), script);
	for (size_t table = 0; table < LENGTH_OF(tables) && rc == 0; table++)
		rc = write_table(store, folder, table, &keys, schema, err);
	return rc;
}
