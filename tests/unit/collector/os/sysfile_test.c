#include <sched.h>

#include "collector/os/sysfile.h"
#include "tests/unit/collector/fixture.h"
#include "tests/unit/suite.h"

static void a_long_file_is_read_whole_and_a_missing_one_empties_the_buffer(void)
{
	AUTO(temp_folder) struct temp_folder folder = temp_folder_new();
	AUTO(buffer) struct buffer written = { 0 }, text = { 0 };

	for (int line = 0; line < 20000; line++)
		buffer_printf(&written, "%d\n", line);
	temp_folder_write(&folder, "7", written.data);
	CU_ASSERT(sysfile_read(&text, "%s/%d", folder.path, 7));
	ASSERT_INT(strcmp(buffer_text(&text), written.data), 0);
	CU_ASSERT(!sysfile_read(&text, "%s/8", folder.path) && errno == ENOENT);
	ASSERT_INT(text.size, 0);
}

static void a_key_must_start_its_line(void)
{
	const char *stats = "entries: 5\ncommit overrun: 7\noverrun: 9000000000\n";

	ASSERT_INT(sysfile_number(stats, "entries:"), 5);
	ASSERT_INT(sysfile_number(stats, "overrun:"), 9000000000);
	ASSERT_INT(sysfile_number(stats, "tries:"), -1);
}

static void only_numbered_names_are_ids(void)
{
	AUTO(temp_folder) struct temp_folder folder = temp_folder_new();
	AUTO(array) pid_list ids = { 0 };
	int sum = 0;

	temp_folder_write(&folder, "12/stat", "");
	temp_folder_write(&folder, "300/stat", "");
	temp_folder_write(&folder, "self", "");
	sysfile_list_ids(&ids, "%s", folder.path);
	sysfile_list_ids(&ids, "%s/none", folder.path);
	ARRAY_EACH(id, ids)
		sum += *id;
	ASSERT_INT(ids.count, 2);
	ASSERT_INT(sum, 312);
}

static void the_present_cpu_is_online_and_possible(void)
{
	struct cpulist online = sysfile_cpus("online"), possible = sysfile_cpus("possible");

	CU_ASSERT(cpulist_has(&online, sched_getcpu()) && cpulist_has(&possible, sched_getcpu()));
	CU_ASSERT_FALSE(cpulist_has(&online, MAX_CPUS - 1));
}

SUITE("sysfile", TEST(a_long_file_is_read_whole_and_a_missing_one_empties_the_buffer),
      TEST(a_key_must_start_its_line), TEST(only_numbered_names_are_ids),
      TEST(the_present_cpu_is_online_and_possible));
