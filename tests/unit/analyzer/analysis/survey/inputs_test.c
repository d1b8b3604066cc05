#include "tests/unit/analyzer/analysis/diagnosed.h"

/* make runs two jobs, some others, and a last one, in turn. The two have the utids 2 and 3. */
static void expect_inputs(const char *first, const char *second, const char *last,
			  const char *expected)
{
	AUTO(mem)
	char *script = mem_printf(
		"make: spawn first; join; spawn second; join; repeat 4; spawn true; join; end"
		"; spawn last; join\n[first] %s: work 5ms\n[second] %s: work 5ms\n"
		"true: work 5ms\n[last] %s: work 5ms\n",
		first, second, last);
	DIAGNOSE(run, script);
	AUTO(buffer) struct buffer utids = { 0 };

	ARRAY_EACH(input, run.threads[8].inputs)
		buffer_printf(&utids, "%s%u", utids.size ? " " : "", *input);
	ASSERT_TEXT(buffer_text(&utids), expected);
}

static void an_output_follows_the_flag_or_a_redirection(void)
{
	expect_inputs("cc -o a.o a.c", "cc b.c -o b.o", "ld a.o b.o", "2 3");
	expect_inputs("sh -c gen >a.h", "sh -c gen >> b.h", "sh -c cat b.h <a.h", "3 2");
}

static void a_file_that_both_only_read_or_both_write_is_no_input(void)
{
	expect_inputs("cc -o a.o common.c", "cc -o b.o b.c", "cc -o c.o common.c b.o", "3");
	expect_inputs("sh -c gen >log", "cc -o b.o b.c", "sh -c test b.o >log", "3");
	expect_inputs("sh -c gen >out/log", "cc -o b.o b.c", "sh -c test b.o 2>out/log", "3");
	expect_inputs("sh -c gen >/dev/null", "cc -o b.o b.c", "diff b.o /dev/null", "3");
}

static void the_whole_path_is_preferred_and_else_its_last_part_will_do(void)
{
	expect_inputs("cc -o x/a.o x.c", "cc -o y/a.o y.c", "ld x/a.o", "2");
	expect_inputs("cc -o a.o a.c", "cc -o b.o b.c", "ld ../lib/a.o", "2");
}

static void a_file_comes_from_the_last_job_that_wrote_it(void)
{
	expect_inputs("cc -o app a.c", "strip -o app", "tar cf out.tar app", "3");
}

/* Four slots leave 200 ms of the 800 of work, after the sleep. Sleeps alone may all overlap. */
static void a_sleep_holds_back_the_next_job_of_another_kind(void)
{
	DIAGNOSE(run, "cpus 4\nmake: spawn sleep; join; repeat 8; spawn cc; join; end\n"
		      "sleep 0.3: sleep 300ms\ncc: work 100ms\n");
	DIAGNOSE(sleeps,
		 "cpus 4\nxargs: repeat 8; spawn sleep; join; end\nsleep 0.3: sleep 300ms\n");

	ASSERT_INT((finding_of(&run, KIND_JOB_LIMIT)->cost_ns + NS_PER_MS / 2) / NS_PER_MS, 600);
	ASSERT_INT(sleeps.threads[3].launch, LAUNCH_SLOT);
	ASSERT_INT(sleeps.threads[3].inputs.count, 0);
}

SUITE("inputs", TEST(a_sleep_holds_back_the_next_job_of_another_kind),
      TEST(an_output_follows_the_flag_or_a_redirection),
      TEST(a_file_that_both_only_read_or_both_write_is_no_input),
      TEST(the_whole_path_is_preferred_and_else_its_last_part_will_do),
      TEST(a_file_comes_from_the_last_job_that_wrote_it));
