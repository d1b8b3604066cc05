/* Runs the suites named on the command line, or all of them. */
#include <CUnit/Basic.h>
#include <inttypes.h>
#include <stdbool.h>

#include "tests/unit/suite.h"

/* The linker gathers what each SUITE() defines between these two. */
extern const struct suite *const __start_test_suites[], *const __stop_test_suites[];

void assert_int(int64_t actual, int64_t expected, const char *what, const char *file, int line)
{
	char message[512];

	snprintf(message, sizeof(message), "%s is %" PRId64 ", not %" PRId64, what, actual,
		 expected);
	CU_assertImplementation(actual == expected, line, message, file, "", CU_FALSE);
}

void assert_text(const char *actual, const char *expected, const char *what, const char *file,
		 int line)
{
	char message[8192];

	snprintf(message, sizeof(message), "%s is\n%s\nand not\n%s", what, actual ? actual : "NULL",
		 expected);
	CU_assertImplementation(actual && strcmp(actual, expected) == 0, line, message, file, "",
				CU_FALSE);
}

static bool is_wanted(const char *name, int argc, char **argv)
{
	for (int i = 1; i < argc; i++)
		if (strcmp(argv[i], name) == 0)
			return true;
	return argc == 1;
}

int main(int argc, char **argv)
{
	if (CU_initialize_registry() != CUE_SUCCESS)
		return 1;
	for (const struct suite *const *suite = __start_test_suites; suite < __stop_test_suites;
	     suite++) {
		if (!is_wanted((*suite)->name, argc, argv))
			continue;
		CU_pSuite added = CU_add_suite((*suite)->name, NULL, NULL);

		for (const struct test *test = (*suite)->tests; test->name; test++)
			CU_add_test(added, test->name, test->run);
	}
	CU_basic_run_tests();
	bool passed = CU_get_number_of_tests_run() > 0 && CU_get_number_of_failures() == 0;

	CU_cleanup_registry();
	return passed ? 0 : 1;
}
