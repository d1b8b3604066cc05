/* The notes of percept's private sections. */
#include "tests/fuzz/harness.h"
#include "tests/fuzz/wrap.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct slice bytes = { (const char *)data, size };

	fuzz_wrapped(slice_of(""), bytes);
	return 0;
}
