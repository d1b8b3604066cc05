/* A user's own queries, and the documented schema. */
#pragma once

#include "analyzer/report/report.h"

/* Runs each statement of `sql`, and prints its rows to stdout. */
int sql_print_results(struct store *store, const char *sql, enum format format, struct error *err);
/* The public tables and views with their comments; with `name`, that one. False if it is unknown.
 */
bool sql_print_schema(FILE *stream, const char *name);
/* Their names alone, with spaces between. */
void sql_add_table_names(struct buffer *out);
