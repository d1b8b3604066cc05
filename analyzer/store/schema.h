/* Reads the CREATE statements of a file in schema/, and compares a database with them. */
#pragma once

#include <stdint.h>

#include "analyzer/store/store.h"
#include "common/base/buffer.h"

struct definition {
	struct slice comment; /* the lines of "-- " above it */
	struct slice sql;     /* from CREATE to the semicolon, without that */
	struct slice kind;    /* TABLE, VIEW or INDEX */
	struct slice name;
};

/* Takes the next statement off *text. False at the end. */
bool schema_next(const char **text, struct definition *out);

/* Sets a bit for each text with a definition that the database lacks, as written. NULL ends them.
 */
int schema_find_altered(struct store *store, const char *const *texts, uint64_t *out,
			struct error *err);
/* Hides the tables and views that `text` defines behind empty temporary ones. */
int schema_shadow(struct store *store, const char *text, struct error *err);
/* Drops the database's own table, view or index of that name, if there is one. */
int schema_drop(struct store *store, const char *name, struct error *err);

/* Whether the database had an older format when it was opened. */
bool schema_is_old(const struct store *store);
/*
 * Gives the database today's format, in the caller's transaction. The temporary stand-ins for the
 * tables of schema/tables/ that it lacked become real tables, with their rows.
 */
int schema_upgrade(struct store *store, struct error *err);
