#include "analyzer/ingest/text/columns.h"

#include <inttypes.h>

#include "tests/unit/common/bytes.h"

/* The columns are written "PID/TID CPU CONTEXT TS REST". */
static void expect(const char *line, const char *expected)
{
	static const char *const contexts[] = { "unknown", "task", "softirq", "hardirq" };
	AUTO(buffer) struct buffer found = { 0 };
	struct columns columns;

	if (columns_parse(slice_of(line), &columns))
		buffer_printf(&found, "%d/%d %d %s %" PRId64 " %.*s", columns.pid, columns.tid,
			      columns.cpu, contexts[columns.context], columns.ts,
			      (int)columns.rest.size, columns.rest.data);
	ASSERT_TEXT(buffer_text(&found), expected);
}

static void each_dialect_is_read(void)
{
	expect("  make-412   [001] d..2.  51.000200: e: x", "-1/412 1 task 51000200000 e: x");
	expect("  make-412   [001]  51.000000200: e:", "-1/412 1 unknown 51000000200 e:");
	expect("  make-412   (  400) [001] d.h2  51.5: e:", "400/412 1 hardirq 51500000000 e:");
	expect("  make-412   (-----) [001] d..s2  51.0000000019: e:",
	       "-1/412 1 softirq 51000000001 e:");
	expect("  make-412    12d.H2.  51.000200: e:", "-1/412 12 hardirq 51000200000 e:");
	expect("  make-412     1d..2.  200us+: e:", "-1/412 1 task 200000 e:");
	expect("  make  400/412  [001]  51.000200: s:e:", "400/412 1 unknown 51000200000 s:e:");
	expect("  :-1    -1/-1   [001]  51.000200: s:e:", "-1/-1 1 unknown 51000200000 s:e:");
}

static void a_name_that_looks_like_columns_is_not_taken_for_them(void)
{
	expect("    a-1 [2] 3.4:-412   [001] 5.0: e:", "-1/412 1 unknown 5000000000 e:");
}

static void numbers_out_of_range_make_no_event(void)
{
	expect("make-412 [8192] 1.0: e:", "");
	expect("make-2147483648 [001] 1.0: e:", "");
	expect("make-412 [001] 9999999999.0: e:", "");
	expect("make-412 [001] 1.0000000000000000000: e:", "");
	expect("make-412 400) [001] 1.0: e:", "");
	expect("Note: no columns here", "");
}

SUITE("text_columns", TEST(each_dialect_is_read),
      TEST(a_name_that_looks_like_columns_is_not_taken_for_them),
      TEST(numbers_out_of_range_make_no_event));
