/* Collects what is written to a stream, and checks it. */
#pragma once

#include "analyzer/render/table.h"
#include "analyzer/render/terminal.h"
#include "tests/unit/suite.h"

/* A zeroed one is ready. AUTO(capture) releases it. */
struct capture {
	struct terminal terminal;
	char *text;
	size_t size;
};

/* Both start again with nothing written. The terminal has UTF-8, and no colour. */
FILE *capture_stream(struct capture *capture);
struct terminal *capture_terminal(struct capture *capture, size_t width);
/* What has been written so far. It is valid until the next write. */
const char *capture_text(struct capture *capture);
void capture_cleanup(struct capture *capture);

#define ASSERT_CONTAINS(text, part) assert_contains(text, part, __FILE__, __LINE__)
void assert_contains(const char *text, const char *part, const char *file, int line);

/*
 * Parses `json` with json-c, and compares the value at a JSON pointer such as "/rows/0". The
 * expected value has no spaces between its parts, and ' for ". One that is not there is "absent".
 */
#define ASSERT_JSON(json, pointer, expected) \
	assert_json(json, pointer, expected, __FILE__, __LINE__)
void assert_json(const char *json, const char *pointer, const char *expected, const char *file,
		 int line);

/* Compares some columns of a table, such as "pid name", in the form of ASSERT_ROWS(). */
#define ASSERT_TABLE(table, columns, expected) \
	assert_table(table, columns, expected, __FILE__, __LINE__)
void assert_table(const struct table *table, const char *columns, const char *expected,
		  const char *file, int line);
