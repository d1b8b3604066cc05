/* A gate, as given to --fail-if. */
#include "analyzer/analysis/gate.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(mem) char *text = fuzz_take_line(&(struct slice){ (const char *)data, size });
	struct run runs[2] = { { .values = { 1e9, 2e9 } }, { .values = { 3e9 } } };
	struct error err = { 0 };
	struct gate gate;

	if (gate_parse(text, &gate, &err) < 0) {
		REQUIRE(err.misuse && err.remedy[0]);
		return 0;
	}

	struct judgement judgement =
		gate_judge(&gate, &(run_list){ runs, 2, 2 }, &(run_list){ runs, 1, 2 });

	REQUIRE((judgement.verdict == VERDICT_INCONCLUSIVE) == (judgement.reason != NULL));
	return 0;
}
