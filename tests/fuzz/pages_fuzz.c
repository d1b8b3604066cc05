/* Ring-buffer pages, with a real kernel's formats. */
#include "tests/fuzz/harness.h"
#include "tests/fuzz/wrap.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct slice bytes = { (const char *)data, size };

	fuzz_wrapped(bytes, slice_of(""));
	return 0;
}
