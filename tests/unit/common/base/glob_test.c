#include "common/base/glob.h"

#include "common/base/compiler.h"
#include "tests/unit/suite.h"

static void every_answer_is_that_of_fnmatch(void)
{
	static const char *const globs[] = { "",	   "*",		 "lock*", "*lock*",
					     "*(lo)ck",	   "@(a|b)",	 "a+(b)", "!(lock)",
					     "\\[jit\\]",  "[l]ock",	 "l?ck",  "*@plt",
					     "libstdc++*", "**ck",	 "*ck",	  "LOCK",
					     "lo*(c)k",	   "*[!bc]lock*" };
	static const char *const texts[] = { "",    "lock",   "Lock",  "unlock",      "block",
					     "ck",  "a",      "abb",   "[jit]",	      "f@plt",
					     "lok", "lolock", "a+(b)", "libstdc++.so" };
	static const int all_flags[] = { 0, FNM_EXTMATCH, FNM_CASEFOLD };
	int matches = 0;

	for (size_t glob = 0; glob < LENGTH_OF(globs); glob++) {
		for (size_t i = 0; i < LENGTH_OF(texts) * LENGTH_OF(all_flags); i++) {
			const char *text = texts[i / LENGTH_OF(all_flags)];
			int flags = all_flags[i % LENGTH_OF(all_flags)];
			bool expected = fnmatch(globs[glob], text, flags) == 0;

			ASSERT_INT(glob_matches(globs[glob], text, flags), expected);
			matches += expected;
		}
	}
	CU_ASSERT(matches > 100);
}

SUITE("glob", TEST(every_answer_is_that_of_fnmatch));
