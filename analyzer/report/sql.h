/* A user's own queries, and the documented schema. */
#pragma once

#include "analyzer/report/report.h"

/* Runs each statement of `sql`, and prints its rows to stdout. */
int sql_print_results(struct store *store, const char *sql, enum format format, struct error *err);
/* Prints the public tables and views, or only `name`. Returns false if there is no such table. */
bool sql_print_schema(FILE *stream, const char *name);
/* Appends the names of the public tables and views, with spaces between. */
void sql_add_table_names(struct buffer *out);
