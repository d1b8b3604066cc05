#include "analyzer/report/code_names.h"

#include <fnmatch.h>

#include "common/base/function_name.h"
#include "common/base/paths.h"

static const char *const weight_names[] = {
	[WEIGHT_CRITICAL] = "critical",
	[WEIGHT_RUNNING] = "running",
	[WEIGHT_BLOCKED] = "blocked",
};

int code_weight_parse(const char *option, const char *word, enum code_weight *out,
		      struct error *err)
{
	*out = WEIGHT_DEFAULT;
	for (size_t weight = WEIGHT_CRITICAL; word && weight < LENGTH_OF(weight_names); weight++)
		*out = strcmp(word, weight_names[weight]) == 0 ? weight : *out;
	if (word && !*out)
		return error_misuse(err, "--%s takes critical, running or blocked, not \"%s\"",
				    option, word);
	return 0;
}

const char *code_weight_name(enum code_weight weight)
{
	return weight_names[weight];
}

static int refuse_no_stacks(struct store *store, struct error *err)
{
	int64_t has_others;
	int rc = query_number(store,
			      "SELECT 1 FROM focus JOIN thread USING (recording_id) JOIN sample "
			      "USING (utid) LIMIT 1",
			      &has_others, err);

	if (rc < 0)
		return rc;
	if (has_others) {
		error_describe(err, false,
			       "no user stack was sampled in these threads at this time");
		return error_remedy(err, -ENODATA, "Widen --from, --to or --select.");
	}
	error_describe(err, false, "this recording has no user stacks");
	return error_remedy(err, -ENODATA,
			    "Record with --profile +code, as in: percept run --profile +code -- "
			    "COMMAND. The default leaves them out for the whole machine and with "
			    "--no-argv; otherwise `percept doctor` says what is missing.");
}

int code_weight_check(struct store *store, enum code_weight *weight, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open(store,
			    "SELECT critical_ns FROM code_summary JOIN focus USING (recording_id) "
			    "WHERE running_samples OR blocked_samples",
			    &query, err);

	if (rc == 0)
		rc = query_next(query, err);
	if (rc <= 0)
		return rc < 0 ? rc : refuse_no_stacks(store, err);

	bool has_path = !query_is_null(query, 0);

	if (*weight == WEIGHT_CRITICAL && focus_of(store)->lacks_wakers)
		return focus_require_wakers(focus_of(store), "the critical path", err);
	if (*weight == WEIGHT_CRITICAL && !has_path) {
		error_describe(err, false,
			       "this is a service, which waits for work and has no critical path");
		return error_remedy(err, -EINVAL, "Ask for running or blocked time.");
	}
	if (*weight == WEIGHT_DEFAULT)
		*weight = has_path ? WEIGHT_CRITICAL : WEIGHT_RUNNING;
	return 0;
}

static const char *text_if_any(const struct table *table, size_t row, const char *column)
{
	return table_column(table, column) ? table_text(table, row, column) : "";
}

void code_add_function(struct buffer *out, const struct table *table, size_t row)
{
	const char *function = table_text(table, row, "function");

	function_name_add_brief(
		out, slice_of(*function ? function : table_column(table, "function")->null_text));
}

void code_add_place(struct buffer *out, const struct table *table, size_t row)
{
	/* That memcpy is in libc says more than the name of its source. */
	bool is_in_library = table_column(table, "is_runtime") &&
			     table_integer(table, row, "is_runtime") &&
			     strstr(text_if_any(table, row, "module"), ".so");
	const char *file = is_in_library ? "" : text_if_any(table, row, "file");
	struct slice name =
		path_file_name(slice_of(*file ? file : text_if_any(table, row, "module")));

	buffer_add(out, name.data, name.size);
	if (*file && table_column(table, "line") && table_integer(table, row, "line"))
		buffer_printf(out, ":%lld", (long long)table_integer(table, row, "line"));
}

/* Appends "futex cache_lock" or "fdatasync /db/wal", for its object_kind, object, operation and
 * call. */
static void add_object(struct buffer *out, const struct table *table, size_t row)
{
	const char *kind = table_text(table, row, "object_kind"),
		   *object = table_text(table, row, "object"),
		   *call = table_text(table, row, "call");

	if (strcmp(kind, "futex") == 0 &&
	    fnmatch("*pthread_*join*", text_if_any(table, row, "callee"), 0) == 0) {
		buffer_add_text(out, "pthread_join");
		return;
	}
	call = *call ? call : table_text(table, row, "operation");
	buffer_add_text(out, *call				    ? call
			     : *kind				    ? kind
			     : table_integer(table, row, "sampled") ? "(no system call seen)"
								    : "(no sample)");
	if (strcmp(kind, "child") == 0)
		buffer_printf(out, *object ? " pid %s" : " any child", object);
	else if (strcmp(kind, "pipe") == 0 && *object && !strchr(object, '/') &&
		 !slice_starts_with(slice_of(object), "pipe"))
		buffer_printf(out, " pipe of %s", object);
	else if (*object)
		buffer_printf(out, " %s", object);
	else if (*call && *kind && strcmp(call, kind) != 0)
		buffer_printf(out, " a %s", kind);
	if (slice_starts_with(slice_of(object), "0x") && *text_if_any(table, row, "callee")) {
		buffer_add_text(out, " in ");
		function_name_add_brief(out, slice_of(table_text(table, row, "callee")));
	}
}

void code_fill_column(struct table *table, const char *name,
		      void (*add)(struct buffer *out, const struct table *table, size_t row))
{
	AUTO(buffer) struct buffer text = { 0 };

	for (size_t row = 0; row < table->rows.count; row++) {
		buffer_truncate(&text, 0);
		add(&text, table, row);
		table_set(table, row, name, cell_slice(buffer_slice(&text)));
	}
}

void code_hide_columns(struct table *table, const char *names)
{
	AUTO(mem) char *copy = mem_string(names);

	for (char *rest = copy, *name; (name = strsep(&rest, " "));)
		if (table_column(table, name))
			table_column(table, name)->audience = AUDIENCE_MACHINE;
}

void code_draw_objects(struct table *objects)
{
	struct column *object = table_column(objects, "object");

	code_fill_column(objects, "object", add_object);
	object->heading = "WAITED ON";
	object->shrinks = true;
	table_column(objects, "critical_ns")->hide_if_empty = true;
	code_hide_columns(objects, "object_kind operation call sampled callee");
}
