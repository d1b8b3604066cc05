/* What the reports and exports of user stacks share: how they name code, and what weighs it. */
#pragma once

#include "analyzer/report/report.h"

enum code_weight {
	WEIGHT_DEFAULT, /* critical; for a service, running */
	WEIGHT_CRITICAL,
	WEIGHT_RUNNING,
	WEIGHT_BLOCKED,
};

#define CODE_WEIGHTS "critical|running|blocked"

/* Reads the value of an option. NULL is the default; an unknown word is a misuse. */
int code_weight_parse(const char *option, const char *word, enum code_weight *out,
		      struct error *err);
const char *code_weight_name(enum code_weight weight);
/* Resolves the default. It is an error, with the remedy, if the focus has no stacks of that weight.
 */
int code_weight_check(struct store *store, enum code_weight *weight, struct error *err);

/* Appends the row's function, as function_name_add_short() has it. */
void code_add_function(struct buffer *out, const struct table *table, size_t row);
/* Appends "cache.c:88" for a row's file and line, if it has those columns; else its module's name.
 */
void code_add_place(struct buffer *out, const struct table *table, size_t row);
/* Fills the column `name`, which must exist, with what `add` gives for each row. */
void code_fill_column(struct table *table, const char *name,
		      void (*add)(struct buffer *out, const struct table *table, size_t row));
/* Leaves columns out of text. `names` has spaces between, and may name some that the table lacks.
 */
void code_hide_columns(struct table *table, const char *names);
/* Makes the table of wait_objects.sql fit for text. */
void code_draw_objects(struct table *objects);
