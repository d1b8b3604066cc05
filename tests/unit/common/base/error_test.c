#include "common/base/error.h"
#include "tests/unit/suite.h"

static void context_goes_before_the_cause_and_keeps_the_remedy(void)
{
	struct error err;

	errno = ENOENT;
	ASSERT_INT(error_errno(&err, "cannot open %s", "a.dat"), -ENOENT);
	ASSERT_INT(error_remedy(&err, -ENOENT, "Record %d first.", 1), -ENOENT);
	ASSERT_INT(error_wrap(&err, -EIO, "cannot load"), -EIO);
	ASSERT_TEXT(err.text, "cannot load: cannot open a.dat: No such file or directory");
	ASSERT_TEXT(err.remedy, "Record 1 first.");
	CU_ASSERT_FALSE(err.misuse);
	ASSERT_INT(error_misuse(&err, "bad flag"), -EINVAL);
	ASSERT_TEXT(err.remedy, "");
	CU_ASSERT(err.misuse);
}

static void an_error_is_negative_even_if_errno_was_not_set(void)
{
	struct error err;

	errno = 0;
	ASSERT_INT(error_errno(&err, "short write"), -EIO);
}

static void long_text_is_cut_to_fit(void)
{
	struct error err;

	error_describe(&err, false, "%2000s", "cause");
	error_prefix(&err, "context");
	ASSERT_INT(strlen(err.text), sizeof(err.text) - 1);
	CU_ASSERT_NSTRING_EQUAL(err.text, "context: ", 9);
}

SUITE("error", TEST(context_goes_before_the_cause_and_keeps_the_remedy),
      TEST(an_error_is_negative_even_if_errno_was_not_set), TEST(long_text_is_cut_to_fit));
