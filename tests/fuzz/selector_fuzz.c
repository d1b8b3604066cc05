/* Lines for --select (twice), --from, --to and --recording, on one trace. Empty is not given. */
#include "cli/database.h"
#include "common/base/mem.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(fd) int fd = fuzz_file(slice_of(fuzz_story));
	AUTO(store) struct store *store = NULL;
	struct slice rest = { (const char *)data, size };
	struct error err = { 0 };
	char *lines[5];

	for (size_t i = 0; i < LENGTH_OF(lines); i++)
		lines[i] = fuzz_take_line(&rest);

	struct focus_request request = {
		.selectors = (const char *const *)lines,
		.selector_count = !*lines[0] ? 0 : 1 + (*lines[1] != '\0'),
		.from = *lines[2] ? lines[2] : NULL,
		.to = *lines[3] ? lines[3] : NULL,
		.recording = *lines[4] ? lines[4] : NULL,
		.all = rest.size > 0,
	};

	REQUIRE(database_create(NULL, &store, &err) == 0 && fuzz_load(fd, store, &err) == 0);

	int rc = fuzz_query(store, &request, &err);

	REQUIRE(rc == 0 || (rc != -EIO && err.text[0] && err.remedy[0]));
	for (size_t i = 0; i < LENGTH_OF(lines); i++)
		free(lines[i]);
	return 0;
}
