/* The view critical_path: its stand-in, and its rows for the statements and tools that need those.
 */
#include "analyzer/analysis/packed_path.h"
#include "analyzer/analysis/tables.h"
#include "analyzer/derive/derive.h"
#include "analyzer/store/rows.h"

#define COLUMNS 6

static struct virtual_value value_of(const struct path_reader *path, const struct focus *focus,
				     int column)
{
	const struct change *step = &path->step;
	const struct virtual_value row[COLUMNS] = {
		{ .integer = focus->recording_id, .is_integer = true },
		{ .integer = step->ts, .is_integer = true },
		{ .integer = path->dur, .is_integer = true },
		{ .integer = step->utid, .is_integer = step->utid },
		{ .text = column == 4 ? state_name(step->state ?: STATE_UNKNOWN) : NULL },
		{ .text = column == 5 && state_is_blocked(step->state)
				  ? wake_source_name(step->source)
				  : NULL },
	};

	return row[column];
}

struct reader {
	struct store *store;
	const struct virtual_bounds *bounds;
	size_t focuses_begun;
	const struct focus *focus;
	struct path_reader path;
};

static int open_reader(void *cursor, struct store *store, const struct virtual_bounds *bounds,
		       struct error *err UNUSED)
{
	*(struct reader *)cursor = (struct reader){ .store = store, .bounds = bounds };
	return 0;
}

static void close_reader(void *cursor)
{
	path_reader_cleanup(&((struct reader *)cursor)->path);
}

static int advance(void *cursor, struct error *err)
{
	struct reader *reader = cursor;
	const struct virtual_bounds *bounds = reader->bounds;

	for (;;) {
		int rc = reader->focus ? path_reader_next(&reader->path, err) : 0;

		if (rc > 0 && bounds->keys.count == 1 &&
		    bounds->keys.items[0] != reader->path.step.utid)
			continue;
		if (rc != 0)
			return rc;
		path_reader_cleanup(&reader->path);
		reader->focus = focus_at(reader->store, reader->focuses_begun++);
		if (!reader->focus)
			return 0;
		rc = path_reader_open(&reader->path, reader->store, reader->focus, bounds->from,
				      bounds->to, err);
		if (rc < 0)
			return rc;
	}
}

static struct virtual_value read_column(const void *cursor, int column)
{
	const struct reader *reader = cursor;

	return value_of(&reader->path, reader->focus, column);
}

static int find_path(struct store *store, struct error *err)
{
	return derive_now(store, DERIVATIONS(&path_derivation), err);
}

static const struct virtual_table critical_path_table = {
	.name = "critical_path",
	.columns = "recording_id INTEGER, ts INTEGER, dur INTEGER, utid INTEGER, state TEXT, "
		   "wake_source TEXT",
	.cursor_size = sizeof(struct reader),
	.open = open_reader,
	.next = advance,
	.value = read_column,
	.cleanup = close_reader,
	.range_column = 2,
	.key_column = 4,
	.lazy_table = "_path",
	.prepare = find_path,
};

static int write_rows(void *state UNUSED, struct store *store, const struct focus *focus,
		      struct error *err)
{
	AUTO(rows)
	struct rows *rows =
		rows_new(store, "_path", "recording_id, ts, dur, utid, state, wake_source");
	AUTO(path_reader) struct path_reader path = { 0 };
	int rc = path_reader_open(&path, store, focus, INT64_MIN, INT64_MAX, err);

	while (rc >= 0 && (rc = path_reader_next(&path, err)) > 0) {
		for (int column = 0; column < COLUMNS; column++) {
			struct virtual_value value = value_of(&path, focus, column);

			if (value.text)
				rows_text(rows, value.text);
			else
				rows_integer_if(rows, value.is_integer, value.integer);
		}
	}
	return rc < 0 ? rc : rows_finish(rows, err);
}

const struct derivation path_steps_derivation = {
	.name = "path_steps",
	.needs = DERIVATIONS(&path_derivation),
	.stand_ins = (const struct virtual_table *const[]){ &critical_path_table, NULL },
	.is_large = true,
	.finish = write_rows,
};
