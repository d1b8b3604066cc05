#include "tests/unit/analyzer/model/lines.h"

#include "common/base/mem.h"

/* `arguments` is the inside of a JSON array. `expected` is "program|label". */
static void assert_label(const char *path, const char *name, const char *arguments,
			 const char *expected)
{
	AUTO(mem)
	char *lines =
		mem_printf(SWITCH(0, 0, "R", 1) LINE(1, "exec", ",'path':'%s'")
				   LINE(1, "rename", ",'name':'%s'")
					   LINE(2, "argv", ",'pid':1,'arguments':[%s]") END(9),
			   path, name, arguments);
	STORY(lines);

	ASSERT_ROWS(store, "SELECT program, label FROM process", expected);
}

#define TEN "0123456789"
#define SIXTY TEN TEN TEN TEN TEN TEN

static void a_short_command_line_is_whole(void)
{
	assert_label("/bin/ls", "ls", "'/bin/ls','-l','/tmp'", "ls|ls -l /tmp");
}

static void a_name_that_the_kernel_cut_is_restored(void)
{
	assert_label("/bin/a-very-long-program", "a-very-long-pro", "",
		     "a-very-long-program|a-very-long-program");
	assert_label("/proc/self/exe", "exe", "'/bin/runc','init'", "runc|runc init");
}

static void a_name_of_its_own_is_added(void)
{
	assert_label("/bin/python", "celery", "'python','app.py'", "celery|python app.py [celery]");
}

static void a_long_command_line_keeps_the_words_that_name_its_work(void)
{
	assert_label("/lib/cc1", "cc1",
		     "'cc1','-quiet','-I','" SIXTY
		     "','-MD','x.d','src/big.c','-O2','-o','/tmp/ccA.s'",
		     "cc1|cc1 ... src/big.c");
	assert_label("/bin/ld", "ld", "'ld','--" SIXTY TEN "','/usr/lib/crt1.o','-o','app'",
		     "ld|ld ... -o app");
	assert_label("/bin/x", "x", "'x','--" SIXTY "','--" SIXTY "'", "x|x ...");
}

static void a_long_word_keeps_its_base_name_or_its_beginning(void)
{
	assert_label("/bin/cc", "cc", "'cc','" SIXTY "/" SIXTY "/a.c'", "cc|cc .../a.c");
	assert_label("/bin/sh", "sh", "'sh','-c','echo " SIXTY SIXTY "'",
		     "sh|sh -c echo " TEN TEN TEN TEN TEN "012345678...");
}

static void a_thread_has_its_own_name_and_its_programs(void)
{
	STORY(SWITCH(0, 0, "R", 1), LINE(1, "exec", ",'path':'/bin/java'"),
	      LINE(2, "fork", ",'child_tid':2,'thread':true,'name':'GC'"),
	      LINE(2, "fork", ",'child_tid':3,'thread':true"), SWITCH(3, 0, "S", 4), END(9));

	ASSERT_ROWS(store, "SELECT label FROM thread ORDER BY tid", "java GC (java) java task 4");
}

SUITE("label", TEST(a_short_command_line_is_whole), TEST(a_name_that_the_kernel_cut_is_restored),
      TEST(a_name_of_its_own_is_added),
      TEST(a_long_command_line_keeps_the_words_that_name_its_work),
      TEST(a_long_word_keeps_its_base_name_or_its_beginning),
      TEST(a_thread_has_its_own_name_and_its_programs));
