/* A read-only table whose rows are computed as a statement reads them, front to back. */
#pragma once

#include <stdint.h>

#include "analyzer/store/store.h"

/* One value: the text if that is set, else the integer if `is_integer`, else NULL. */
struct virtual_value {
	const char *text; /* static */
	int64_t integer;
	bool is_integer;
};

struct virtual_table {
	const char *name;
	const char *columns; /* with commas between */
	size_t cursor_size;  /* of the zeroed state of one scan */
	int (*open)(void *cursor, struct store *store, struct error *err);
	/* 1: there is a row. 0: no more. Negative: see err. */
	int (*next)(void *cursor, struct error *err);
	struct virtual_value (*value)(const void *cursor, int column);
	/* Releases what the cursor holds, opened or not. */
	void (*cleanup)(void *cursor);
};

/* `table` is static. */
void store_add_virtual_table(struct store *store, const struct virtual_table *table);
