/*
 * Stand-ins for derivations. They borrow three schema files, and write a row for each recording.
 * `base` and `large` write the window's length plus the number in the table `epoch`, which shows
 * when they ran. `dependant` writes the last row of `base`, negated.
 */
#pragma once

#include "analyzer/derive/derive.h"
#include "tests/unit/analyzer/store/scratch.h"

/* A release's derivations. It must not move after toys_init(). */
struct toys {
	struct derivation base;	     /* fills worst_delay */
	struct derivation dependant; /* needs `base`, and fills delay_cause */
	struct derivation large;     /* fills concurrency_level */
	const struct derivation *needs[2], *list[4];
};

void toys_init(struct toys *toys);
/* A new database in epoch 100. Its first recording lasts 10 ns, and its second 20 ns. */
struct store *toys_create(const char *path, const struct toys *toys, int recordings);
struct store *toys_open(const char *path, const struct toys *toys);

#define BASE_ROWS "SELECT rank FROM worst_delay"
#define DEPENDANT_ROWS "SELECT dur FROM delay_cause"
#define LARGE_ROWS "SELECT dur FROM concurrency_level"
#define NEXT_EPOCH "UPDATE epoch SET number = number + 100"
#define FILLED "SELECT name FROM _derived ORDER BY name"
