#include "tests/unit/analyzer/report/fixture.h"

#include <err.h>

struct report_fixture *report_fixture_new(const char *story, const struct focus_request *request)
{
	struct report_fixture *fixture = mem_new(1, sizeof(*fixture));

	fixture->store = story_load(story, request);
	ASSERT_INT(report_init(&fixture->report, fixture->store, capture_stream(&fixture->out),
			       &fixture->err),
		   0);
	while (fixture->report.warnings.count)
		free(fixture->report.warnings.items[--fixture->report.warnings.count]);
	fixture->report.terminal = fixture->out.terminal;
	fixture->report.file = "story";
	return fixture;
}

void report_fixture_free(struct report_fixture *fixture)
{
	report_cleanup(&fixture->report);
	store_free(fixture->store);
	capture_cleanup(&fixture->out);
	free(fixture);
}

const char *printed(struct report_fixture *fixture, int rc)
{
	return rc < 0 ? fixture->err.text : capture_text(&fixture->out);
}

const struct table *table_named(const struct report_fixture *fixture, const char *name)
{
	ARRAY_EACH(table, fixture->report.tables)
		if (strcmp((*table)->name, name) == 0)
			return *table;
	errx(1, "the report has no table %s", name);
}
