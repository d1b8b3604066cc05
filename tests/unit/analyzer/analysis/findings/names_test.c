#include "analyzer/analysis/findings/names.h"

#include "tests/unit/analyzer/analysis/diagnosed.h"

/* The simulator's tids count from 100. */
static void expect_name(const char *script, uint32_t utid, const char *title, const char *role)
{
	DIAGNOSE(run, script);
	AUTO(name) struct name name = { 0 };
	struct error err;

	ASSERT_INT(name_read(&name, &run.diagnosis.survey, run.store, utid, &err), 0);
	ASSERT_TEXT(name.title, title);
	ASSERT_TEXT(name.role, role);
}

static void a_process_has_its_pid_only_where_another_has_its_label(void)
{
	const char *script = "sh: spawn tar; spawn gzip; spawn gzip; join\n"
			     "tar cf a.tar: work 1ms\ngzip -9: work 1ms\n";

	expect_name(script, 2, "\"tar cf a.tar\"", "tar");
	expect_name(script, 4, "\"gzip -9\" (pid 103)", "gzip");
}

static void a_thread_has_its_id_and_its_role_has_no_number(void)
{
	DIAGNOSE(run, "app: thread worker; thread worker; join\nworker-{}: work 1ms\n");
	AUTO(name) struct name name = { 0 };
	struct error err;

	ASSERT_INT(name_read(&name, &run.diagnosis.survey, run.store, 3, &err), 0);
	CU_ASSERT(strstr(name.title, "worker-1") && strstr(name.title, "(thread 102)"));
	ASSERT_TEXT(name.role, "worker");
	ASSERT_INT(name.is_main, false);
}

static void a_part_of_a_compiler_is_named_after_its_job(void)
{
	expect_name(
		"sh: spawn gcc; join\ngcc -O2 -c big.c: spawn cc1; join\ncc1 -quiet: work 1ms\n", 3,
		"\"gcc big.c\" (in cc1)", "cc1");
}

static void a_thread_that_is_not_known_still_has_a_name(void)
{
	expect_name("app: work 1ms\n", 0, "an unknown thread", "unknown");
}

SUITE("names", TEST(a_process_has_its_pid_only_where_another_has_its_label),
      TEST(a_thread_has_its_id_and_its_role_has_no_number),
      TEST(a_part_of_a_compiler_is_named_after_its_job),
      TEST(a_thread_that_is_not_known_still_has_a_name));
