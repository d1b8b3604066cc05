#include "analyzer/export/http.h"
#include "tests/unit/analyzer/capture.h"

/* tests/cli/export.bats has the tests that need a server. */
static void only_http_and_https_are_accepted(void)
{
	AUTO(http) struct http *http = NULL;
	struct error err;

	ASSERT_INT(http_open("localhost:4318", (const char *[]){ NULL }, &http, &err), -EINVAL);
	CU_ASSERT(err.misuse && !http);
	ASSERT_CONTAINS(err.text, "http:// or https://");
}

SUITE("http", TEST(only_http_and_https_are_accepted));
