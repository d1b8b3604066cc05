/*
 * _state_change is a virtual table of the focus's steps. It is computed as it is read, so the first
 * rows of millions cost no more than they do in a small recording.
 */
#include "analyzer/store/internal.h"
#include "analyzer/timeline/walk.h"

enum {
	TS,
	UTID,
	FROM_STATE,
	STATE,
	CPU,
	WAKER,
	SOURCE,
	RUNNING,
	ACTIVE
};

struct changes {
	sqlite3_vtab base;
	struct store *store;
};

struct reader {
	sqlite3_vtab_cursor base;
	const struct focus *focus;
	struct walk *walk;
	const struct step *steps, *step;
	int left;
	int64_t number, running, active;
};

static int connect_table(sqlite3 *db, void *store, UNUSED int argc, UNUSED const char *const *argv,
			 sqlite3_vtab **out, UNUSED char **message)
{
	struct changes *changes = mem_new(1, sizeof(*changes));

	changes->store = store;
	*out = &changes->base;
	return sqlite3_declare_vtab(db,
				    "CREATE TABLE x (ts, utid, from_state, state, cpu, waker_utid, "
				    "wake_source, running, active)");
}

static int disconnect_table(sqlite3_vtab *table)
{
	free(table);
	return SQLITE_OK;
}

static int plan(UNUSED sqlite3_vtab *table, sqlite3_index_info *info)
{
	info->estimatedCost = 1e9;
	return SQLITE_OK;
}

static int open_reader(UNUSED sqlite3_vtab *table, sqlite3_vtab_cursor **out)
{
	*out = mem_new(1, sizeof(struct reader));
	return SQLITE_OK;
}

static int close_reader(sqlite3_vtab_cursor *cursor)
{
	walk_free(((struct reader *)cursor)->walk);
	free(cursor);
	return SQLITE_OK;
}

static int fail(sqlite3_vtab_cursor *cursor, const struct error *err)
{
	cursor->pVtab->zErrMsg = sqlite3_mprintf("%s", err->text);
	return SQLITE_ERROR;
}

/* At the window's edges nothing happens, and those steps only set the counts. */
static bool is_shown(struct reader *reader, const struct step *step)
{
	if (!reader->focus->threads[step->to.utid].selected || step->to.state == STATE_MOVED)
		return false;
	reader->running += step_change_in(step, STATE_RUNNING);
	reader->active += state_is_active(step->to.state) - state_is_active(step->from.state);
	return !(step->to.flags & CHANGE_CUT) ||
	       (step->from.state != STATE_NONE && step->to.state != STATE_NONE);
}

static int advance(sqlite3_vtab_cursor *cursor)
{
	struct reader *reader = (struct reader *)cursor;
	struct error err;

	reader->number++;
	do {
		if (!reader->left)
			reader->left = walk_next(reader->walk, &reader->steps, &err);
		if (reader->left <= 0) {
			reader->step = NULL;
			return reader->left < 0 ? fail(cursor, &err) : SQLITE_OK;
		}
		reader->step = reader->steps++;
		reader->left--;
	} while (!is_shown(reader, reader->step));
	return SQLITE_OK;
}

static int begin_reading(sqlite3_vtab_cursor *cursor, UNUSED int index, UNUSED const char *name,
			 UNUSED int argc, UNUSED sqlite3_value **argv)
{
	struct store *store = ((struct changes *)cursor->pVtab)->store;
	struct reader *reader = (struct reader *)cursor;
	struct error err;

	walk_free(reader->walk);
	*reader = (struct reader){ .base = *cursor };
	if (!store->focuses.count)
		return SQLITE_OK;
	reader->focus = store_focus(store);
	return walk_open(store, reader->focus, &reader->walk, &err) < 0 ? fail(cursor, &err)
									: advance(cursor);
}

static int is_at_end(sqlite3_vtab_cursor *cursor)
{
	return !((struct reader *)cursor)->step;
}

static int read_column(sqlite3_vtab_cursor *cursor, sqlite3_context *out, int column)
{
	const struct reader *reader = (struct reader *)cursor;
	const struct change *to = &reader->step->to;
	bool was_woken = to->flags & CHANGE_WOKEN;
	const int64_t numbers[] = { [TS] = to->ts,
				    [UTID] = to->utid,
				    [CPU] = to->cpu,
				    [WAKER] = was_woken && to->source == WAKE_TASK
						      ? (int64_t)to->other
						      : -1,
				    [RUNNING] = reader->running,
				    [ACTIVE] = reader->active };

	if (column == FROM_STATE)
		sqlite3_result_text(out, state_name(reader->step->from.state), -1, SQLITE_STATIC);
	else if (column == STATE)
		sqlite3_result_text(out, to->state ? state_name(to->state) : left_name(to->left),
				    -1, SQLITE_STATIC);
	else if (column == SOURCE)
		sqlite3_result_text(out, was_woken ? wake_source_name(to->source) : NULL, -1,
				    SQLITE_STATIC);
	else if (numbers[column] >= 0)
		sqlite3_result_int64(out, numbers[column]);
	return SQLITE_OK;
}

static int read_rowid(sqlite3_vtab_cursor *cursor, sqlite3_int64 *out)
{
	*out = ((struct reader *)cursor)->number;
	return SQLITE_OK;
}

void state_change_register(struct store *store)
{
	static const sqlite3_module module = {
		.xConnect = connect_table,
		.xDisconnect = disconnect_table,
		.xBestIndex = plan,
		.xOpen = open_reader,
		.xClose = close_reader,
		.xFilter = begin_reading,
		.xNext = advance,
		.xEof = is_at_end,
		.xColumn = read_column,
		.xRowid = read_rowid,
	};

	sqlite3_create_module(store->db, "_state_change", &module, store);
}
