/* The SQL functions that percept adds. */
#include <math.h>

#include "analyzer/store/internal.h"
#include "common/base/function_name.h"
#include "common/base/paths.h"
#include "common/base/text.h"
#include "common/base/thread_name.h"
#include "common/base/units.h"
#include "common/callspec/where.h"

/* Doubles hold integers exactly up to here. */
#define LARGEST_EXACT 0x1p53

struct sample {
	ARRAY(double) values;
	double percent;
};

static bool is_number(sqlite3_value *value)
{
	int type = sqlite3_value_numeric_type(value);

	return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

static void sample_add(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	struct sample *sample = sqlite3_aggregate_context(context, sizeof(*sample));
	double percent = count > 1 ? sqlite3_value_double(arguments[1]) : 50;

	if (!sample) {
		sqlite3_result_error_nomem(context);
	} else if (count > 1 && !(is_number(arguments[1]) && percent >= 0 && percent <= 100)) {
		sqlite3_result_error(context, "percentile() takes a percentage from 0 to 100", -1);
	} else if (is_number(arguments[0])) {
		sample->percent = percent;
		*ARRAY_PUSH(sample->values) = sqlite3_value_double(arguments[0]);
	} else if (sqlite3_value_type(arguments[0]) != SQLITE_NULL) {
		sqlite3_result_error(context, "percentile() and median() take numbers", -1);
	}
}

static int by_value(const void *left, const void *right)
{
	return COMPARE(*(const double *)left, *(const double *)right);
}

static void sample_percentile(sqlite3_context *context)
{
	struct sample *sample = sqlite3_aggregate_context(context, 0);

	if (!sample || !sample->values.count)
		return;
	ARRAY_SORT(sample->values, by_value);

	const double *values = sample->values.items;
	double place = sample->percent / 100 * (double)(sample->values.count - 1);
	size_t rank = (size_t)place, next = MIN(rank + 1, sample->values.count - 1);
	double result = values[rank] + (values[next] - values[rank]) * (place - (double)rank);

	if (fabs(result) < LARGEST_EXACT && result == floor(result))
		sqlite3_result_int64(context, (int64_t)result);
	else
		sqlite3_result_double(context, result);
	free(sample->values.items);
}

/* Welford's running variance. */
struct spread {
	double count, mean, squares;
};

static void spread_add(sqlite3_context *context, int count UNUSED, sqlite3_value **arguments)
{
	struct spread *spread = sqlite3_aggregate_context(context, sizeof(*spread));

	if (!spread || !is_number(arguments[0]))
		return;

	double value = sqlite3_value_double(arguments[0]), before = value - spread->mean;

	spread->count++;
	spread->mean += before / spread->count;
	spread->squares += before * (value - spread->mean);
}

static void spread_deviation(sqlite3_context *context)
{
	const struct spread *spread = sqlite3_aggregate_context(context, 0);

	if (spread && spread->count > 1)
		sqlite3_result_double(context, sqrt(spread->squares / (spread->count - 1)));
}

static void duration(sqlite3_context *context, int count UNUSED, sqlite3_value **arguments)
{
	if (is_number(arguments[0]))
		sqlite3_result_text(
			context, mem_string(units_duration(sqlite3_value_int64(arguments[0])).text),
			-1, free);
}

static struct slice text_of(sqlite3_value *value)
{
	return slice_of((const char *)sqlite3_value_text(value));
}

static void argument(sqlite3_context *context, int count UNUSED, sqlite3_value **arguments)
{
	struct slice value = value_at(text_of(arguments[0]), sqlite3_value_int64(arguments[1]) - 1);
	AUTO(mem) char *text = mem_copy(value.data, value.size);
	AUTO(buffer) struct buffer bare = { 0 }, valid = { 0 };
	char *end;

	errno = 0;

	long long number = strtoll(text, &end, 10);

	if (!value.size)
		return;
	if (!*end && !errno) {
		sqlite3_result_int64(context, number);
		return;
	}
	text_add_utf8(&valid, value_unquote(value, &bare) ? buffer_slice(&bare) : value);
	sqlite3_result_text(context, buffer_take(&valid), -1, free);
}

static void file_name(sqlite3_context *context, int count UNUSED, sqlite3_value **arguments)
{
	struct slice name = path_file_name(text_of(arguments[0]));

	sqlite3_result_text(context, name.data, (int)name.size, SQLITE_TRANSIENT);
}

static void rewrite(sqlite3_context *context, sqlite3_value *value,
		    void (*add)(struct buffer *out, struct slice text))
{
	AUTO(buffer) struct buffer text = { 0 };

	if (sqlite3_value_type(value) == SQLITE_NULL)
		return;
	add(&text, text_of(value));
	sqlite3_result_text(context, buffer_text(&text), (int)text.size, SQLITE_TRANSIENT);
}

static void without_folders(sqlite3_context *context, int count UNUSED, sqlite3_value **arguments)
{
	rewrite(context, arguments[0], path_add_without_folders);
}

static void add_without_instances(struct buffer *out, struct slice path)
{
	path_add_without_instances(out, path, NULL);
}

static void without_instances(sqlite3_context *context, int count UNUSED, sqlite3_value **arguments)
{
	rewrite(context, arguments[0], add_without_instances);
}

static void keeps_house(sqlite3_context *context, int count UNUSED, sqlite3_value **arguments)
{
	const char *name = (const char *)sqlite3_value_text(arguments[0]);

	sqlite3_result_int(context, name && thread_name_keeps_house(name));
}

static void short_name(sqlite3_context *context, int count UNUSED, sqlite3_value **arguments)
{
	rewrite(context, arguments[0], function_name_add_short);
}

static void is_function(sqlite3_context *context, int count UNUSED, sqlite3_value **arguments)
{
	const char *function = text_of(arguments[0]).data, *name = text_of(arguments[1]).data;

	sqlite3_result_int(context, function && name && function_name_matches(function, name));
}

static void free_condition(void *where)
{
	where_free(where);
}

static void passes(sqlite3_context *context, int count UNUSED, sqlite3_value **arguments)
{
	struct where *kept = sqlite3_get_auxdata(context, 0), *where = kept;
	const char *condition = text_of(arguments[0]).data;
	struct error err;

	if (!kept && where_parse(condition ? condition : "", &where, &err) < 0) {
		sqlite3_result_error(context, err.text, -1);
		return;
	}
	sqlite3_result_int(context,
			   where_accepts(where, text_of(arguments[1]), text_of(arguments[2])));
	if (!kept)
		sqlite3_set_auxdata(context, 0, where, free_condition);
}

/* SQLite turns a result that is not a number into NULL. */
static void square_root(sqlite3_context *context, int count UNUSED, sqlite3_value **arguments)
{
	if (is_number(arguments[0]))
		sqlite3_result_double(context, sqrt(sqlite3_value_double(arguments[0])));
}

static void logarithm(sqlite3_context *context, int count UNUSED, sqlite3_value **arguments)
{
	if (is_number(arguments[0]) && sqlite3_value_double(arguments[0]) > 0)
		sqlite3_result_double(context, log2(sqlite3_value_double(arguments[0])));
}

static void power(sqlite3_context *context, int count UNUSED, sqlite3_value **arguments)
{
	if (is_number(arguments[0]) && is_number(arguments[1]))
		sqlite3_result_double(context, pow(sqlite3_value_double(arguments[0]),
						   sqlite3_value_double(arguments[1])));
}

int functions_register(sqlite3 *db)
{
	static const struct {
		const char *name;
		int arguments;
		void (*scalar)(sqlite3_context *, int, sqlite3_value **);
		void (*step)(sqlite3_context *, int, sqlite3_value **);
		void (*final)(sqlite3_context *);
	} functions[] = {
		{ "percentile", 2, NULL, sample_add, sample_percentile },
		{ "median", 1, NULL, sample_add, sample_percentile },
		{ "stddev", 1, NULL, spread_add, spread_deviation },
		{ "duration", 1, duration, NULL, NULL },
		{ "arg", 2, argument, NULL, NULL },
		{ "passes", 3, passes, NULL, NULL },
		{ "file_name", 1, file_name, NULL, NULL },
		{ "keeps_house", 1, keeps_house, NULL, NULL },
		{ "short_name", 1, short_name, NULL, NULL },
		{ "is_function", 2, is_function, NULL, NULL },
		{ "without_folders", 1, without_folders, NULL, NULL },
		{ "without_instances", 1, without_instances, NULL, NULL },
		/* The reports need these, which SQLite has only from 3.35, and only as an option.
		 */
		{ "sqrt", 1, square_root, NULL, NULL },
		{ "log2", 1, logarithm, NULL, NULL },
		{ "pow", 2, power, NULL, NULL },
	};
	int rc = SQLITE_OK;

	for (size_t i = 0; i < LENGTH_OF(functions) && rc == SQLITE_OK; i++)
		rc = sqlite3_create_function(db, functions[i].name, functions[i].arguments,
					     SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS,
					     NULL, functions[i].scalar, functions[i].step,
					     functions[i].final);
	return rc;
}
