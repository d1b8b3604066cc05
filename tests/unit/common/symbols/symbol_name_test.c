#include "common/base/mem.h"
#include "common/symbols/symbol_name.h"
#include "tests/unit/suite.h"

static void a_compilers_copy_has_its_functions_name(void)
{
	static const char *const cases[][2] = {
		{ "parse.isra.0.cold", "parse" },
		{ "parse.cold", "parse" },
		{ "_ZN4shop5Store4takeEi.constprop.0", "shop::Store::take" },
		{ "_ZN5store4main17h0123456789abcdefE.llvm.123", "store::main" },
		{ "main._omp_fn.0", "main._omp_fn.0" },
		{ "main.part", "main.part" },
	};

	for (size_t i = 0; i < LENGTH_OF(cases); i++) {
		AUTO(mem) char *name = symbol_source_name(cases[i][0]);

		ASSERT_TEXT(name, cases[i][1]);
	}
}

SUITE("symbol_name", TEST(a_compilers_copy_has_its_functions_name));
