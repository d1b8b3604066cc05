#include "cli/suggest.h"

#include "common/base/compiler.h"
#include "tests/unit/suite.h"

static const char *suggest(const char *typed)
{
	static const char *const words[] = { "threads", "top", "stop", "start", "status", "why" };
	struct suggestion suggestion = { .typed = slice_of(typed) };

	for (size_t i = 0; i < LENGTH_OF(words); i++)
		suggestion_offer(&suggestion, words[i]);
	return suggestion.best ? suggestion.best : "nothing";
}

static void one_slip_of_any_kind_is_mended_in_any_case(void)
{
	ASSERT_TEXT(suggest("wy"), "why");
	ASSERT_TEXT(suggest("whyy"), "why");
	ASSERT_TEXT(suggest("whi"), "why");
	ASSERT_TEXT(suggest("wyh"), "why");
	ASSERT_TEXT(suggest("WYH"), "why");
}

static void two_slips_are_mended_only_from_six_letters(void)
{
	ASSERT_TEXT(suggest("thrids"), "threads");
	ASSERT_TEXT(suggest("thrds"), "nothing");
	ASSERT_TEXT(suggest("thrixz"), "nothing");
}

static void the_nearest_is_taken_and_of_equals_the_first(void)
{
	/* It is two slips from "start", and one from "status". */
	ASSERT_TEXT(suggest("statut"), "status");
	ASSERT_TEXT(suggest("sop"), "top");
}

static void the_start_of_a_word_will_do_but_not_one_letter(void)
{
	ASSERT_TEXT(suggest("thr"), "threads");
	ASSERT_TEXT(suggest("t"), "nothing");
	ASSERT_TEXT(suggest("threadsthreadsthreadsthreadsthreadsthreads"), "nothing");
}

SUITE("suggest", TEST(one_slip_of_any_kind_is_mended_in_any_case),
      TEST(two_slips_are_mended_only_from_six_letters),
      TEST(the_nearest_is_taken_and_of_equals_the_first),
      TEST(the_start_of_a_word_will_do_but_not_one_letter));
