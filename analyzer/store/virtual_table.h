/* A read-only table whose rows are computed as a statement reads them, front to back. */
#pragma once

#include <stdint.h>

#include "analyzer/store/store.h"
#include "common/base/array.h"

/* One value: the text if that is set, else the integer if `is_integer`, else NULL. */
struct virtual_value {
	const char *text; /* static, unless `is_borrowed` from the cursor */
	int64_t integer;
	bool is_integer, is_borrowed;
};

/* The rows that a statement can use. A scan may yield more: SQLite tests each again. */
struct virtual_bounds {
	int64_t from, to; /* of the range column, both included */
	bool has_keys;
	ARRAY(int64_t) keys; /* then the key column has one of these */
	int order;	  /* 1: rows must come by key. 2: by key, and then by the group column. */
	uint64_t columns; /* a bit for each that is read */
};

struct virtual_table {
	const char *name;
	const char *columns; /* with commas between */
	size_t cursor_size;  /* of the zeroed state of one scan */
	int (*open)(void *cursor, struct store *store, const struct virtual_bounds *bounds,
		    struct error *err);
	/* 1: there is a row. 0: no more. Negative: see err. */
	int (*next)(void *cursor, struct error *err);
	struct virtual_value (*value)(const void *cursor, int column);
	/* Releases what the cursor holds, opened or not. */
	void (*cleanup)(void *cursor);
	/* Integer columns, counted from 1, by which a scan can be narrowed; or 0. */
	int range_column, key_column;
	/* If it yields true, a scan can be in order. Without a group, one key's rows are in that of
	 * their range. */
	bool (*can_order)(const struct store *store);
	int group_column;

	/*
	 * If this is set, the table is a stand-in (stand_ins.h) for the view `name`, which is over
	 * that lazy table. prepare() runs before the statement does, and fills what open() reads.
	 */
	const char *lazy_table;
	int (*prepare)(struct store *store, struct error *err);
};

/* `table` is static. */
void store_add_virtual_table(struct store *store, const struct virtual_table *table);
