/* A report on a story, with what it prints collected. */
#pragma once

#include "analyzer/report/reports.h"
#include "tests/unit/analyzer/capture.h"
#include "tests/unit/analyzer/stories.h"

struct report_fixture {
	struct store *store;
	struct report report;
	struct capture out;
	struct error err;
};

/*
 * The report is text, on a terminal of no set width. The recording's own warnings are dropped,
 * since text would print them on stderr. `request` may be NULL.
 */
struct report_fixture *report_fixture_new(const char *story, const struct focus_request *request);
void report_fixture_free(struct report_fixture *fixture);
DEFINE_AUTO(report_fixture)

/* Declares `name`, which is released at the end of the scope. */
#define REPORT_FIXTURE(name, story, request) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */ \
	AUTO(report_fixture) struct report_fixture *name = report_fixture_new(story, request)

/* What was printed, or the error's text if `rc` is negative. */
const char *printed(struct report_fixture *fixture, int rc);
/* The report's table of that name, which must exist. */
const struct table *table_named(const struct report_fixture *fixture, const char *name);
