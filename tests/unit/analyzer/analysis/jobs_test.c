#include "analyzer/analysis/jobs.h"
#include "common/base/mem.h"
#include "tests/unit/suite.h"

static void a_job_is_named_by_its_source_its_output_or_its_crate(void)
{
	static const char *const cases[][3] = {
		{ "gcc", "gcc -O2 -I inc -MF a.d -c src/a.c -o a.o", "gcc src/a.c" },
		{ "x86_64-linux-gnu-g++-12", "g++ a.cc b.cc -o app",
		  "x86_64-linux-gnu-g++-12 -o app" },
		{ "ld.gold", "ld.gold -m elf_x86_64 -o app a.o", "ld.gold -o app" },
		{ "rustc", "rustc --edition=2021 --crate-name serde src/lib.rs", "rustc serde" },
		{ "compile", "compile -o /tmp/b1/_pkg_.a -p net/http a.go", "compile net/http" },
		{ "gcc", "gcc -c -DWIDE codec.c -o out/wide.o", "gcc codec.c -o wide.o" },
		{ "gcc", "gcc -c codec.c -o /tmp/x1.o", "gcc codec.c" },
		{ "gcc", "", "as it was" },
		{ "sccache", "sccache gcc -c a.c -o a.o", "sccache a.c" },
		{ "bash", "/bin/bash ../libtool --mode=compile gcc -c -o a.lo a.c", "libtool a.c" },
		{ "sh", "sh ./libtool --mode=link gcc -o liba.la a.lo", "libtool -o liba.la" },
		{ "sh", "sh -c libtool a.c", "as it was" },
		{ "indent", "indent a.c", "as it was" },
	};

	for (size_t i = 0; i < LENGTH_OF(cases); i++) {
		AUTO(mem) char *label = jobs_label(cases[i][0], cases[i][1], "", "as it was");

		ASSERT_TEXT(label, cases[i][2]);
	}
	CU_ASSERT(jobs_is_driver("clang++-14", "") && !jobs_is_driver("cc1", "") &&
		  !jobs_is_driver("sccache", "") && !jobs_is_driver("make", ""));
}

static void its_file_is_named_from_the_command_s_folder(void)
{
	static const char *const cases[][3] = {
		{ "lib/net", "cc -c util.c", "cc lib/net/util.c" },
		{ "lib", "cc a.o -o ./app", "cc -o lib/app" },
		{ "/elsewhere/zlib", "cc -c util.c", "cc zlib/util.c" },
		{ "build", "cc -c ../src/a.c", "cc ../src/a.c" },
		{ "build", "cc -c /src/a.c", "cc /src/a.c" },
	};

	for (size_t i = 0; i < LENGTH_OF(cases); i++) {
		AUTO(mem) char *label = jobs_label("cc", cases[i][1], cases[i][0], "as it was");

		ASSERT_TEXT(label, cases[i][2]);
	}
}

SUITE("jobs", TEST(its_file_is_named_from_the_command_s_folder),
      TEST(a_job_is_named_by_its_source_its_output_or_its_crate));
