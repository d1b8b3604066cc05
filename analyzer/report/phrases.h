/* Small pieces of text and charts that several reports share. */
#pragma once

#include "analyzer/derive/buckets.h"
#include "analyzer/render/chart.h"
#include "analyzer/report/report.h"
#include "common/base/units.h"

/* "exit 0" or "killed by SIGTERM", from a row's exit_code and exit_signal; "" if neither is known.
 */
struct units_text phrase_exit(const struct table *table, size_t row);
/* "1 CPU", "2 CPUs". */
void phrase_add_count(struct buffer *out, int64_t count, const char *one, const char *many);
/* A column's values, for a chart. The caller frees them. */
double *phrase_series(const struct table *table, const char *column);
/*
 * Prints series that have a value for each row of the table concurrency, over the wall time. The
 * scale reaches at least `floor`.
 */
void phrase_print_chart(const struct report *report, const struct series *series, size_t count,
			double floor);
/* Prints "Next" and a command to type: percept VERB FILE REST. */
void phrase_print_next(const struct report *report, size_t indent, const char *verb,
		       const char *rest);

/* The buckets of the table activity_bucket. */
struct buckets phrase_activity_buckets(const struct report *report);

/* Prints a label, and wrapped text beside it. */
void phrase_print_fact(const struct report *report, size_t indent, const char *label,
		       const char *format, ...) PRINTF_LIKE(4);

/* Adds a column for text alone, and yields the width that it can have, at most `most`. */
size_t phrase_add_drawing(const struct report *report, struct table *table, const char *name,
			  const char *heading, size_t most);
/* Adds a column of bars for the values in `column`. A full bar is `whole`, or with 0, the largest.
 */
void phrase_add_bars(const struct report *report, struct table *table, const char *column,
		     double whole);
/* Adds a column for text alone that has phrase_exit() of each row. */
void phrase_add_exits(struct table *table);
