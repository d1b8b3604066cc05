/* Databases in temporary files, for tests that open one twice. */
#pragma once

#include "analyzer/store/store.h"
#include "tests/unit/story.h"

/* An empty file, which AUTO(scratch) removes. */
struct scratch {
	char *path;
};

struct scratch scratch_make(void);
void scratch_cleanup(struct scratch *scratch);
/* store_create(), with no derivations. It exits on a failure. `path` may be NULL. */
struct store *scratch_create(const char *path);

/* Runs statements that have to succeed. */
#define RUN_SQL(store, sql) run_sql(store, sql, __FILE__, __LINE__)
void run_sql(struct store *store, const char *sql, const char *file, int line);
/* Asserts that a call failed with that code, and that `error`'s text has that part. */
#define ASSERT_FAILS(call, code, error, part)                                          \
	do {                                                                           \
		ASSERT_INT(call, code);                                                \
		ASSERT_TEXT(strstr((error).text, part) ? (part) : (error).text, part); \
	} while (0)
