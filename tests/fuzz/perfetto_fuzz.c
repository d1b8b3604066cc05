/* Perfetto's protobuf traces. The seeds keep the search near this format. */
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(fd) int fd = fuzz_file((struct slice){ (const char *)data, size });

	fuzz_trace(fd);
	return 0;
}
