/* A test as a trace, a query and the rows expected. */
#pragma once

#include "analyzer/derive/focus.h"
#include "analyzer/ingest/source.h"
#include "tests/unit/suite.h"

/* Loads JSON Lines (docs/jsonl.md), in which ' stands for ". `request` may be NULL. */
struct store *story_load(const char *lines, const struct focus_request *request);
/* Adds the story as one more recording, to a new store if `store` is NULL. It sets no focus. */
struct store *story_add(struct store *store, const char *lines);

/* A story as a stream of events. */
struct story_source {
	int fd;
	struct source *source;
};

struct story_source story_open(const char *lines);
void story_source_cleanup(struct story_source *story);

/* Values have | between them and rows have a space; NULL is "-". */
#define ASSERT_ROWS(store, sql, expected) assert_rows(store, sql, expected, __FILE__, __LINE__)
void assert_rows(struct store *store, const char *sql, const char *expected, const char *file,
		 int line);
