#include "collector/probes/binary.h"
#include "tests/unit/collector/fixture.h"
#include "tests/unit/suite.h"

static void a_link_is_followed_and_a_bare_name_is_found_in_the_library_path(void)
{
	AUTO(temp_folder) struct temp_folder folder = temp_folder_new();
	const char *before = getenv("LD_LIBRARY_PATH"),
		   *real = temp_folder_path(&folder, "libshop.so.1");
	AUTO(mem) char *saved = before ? mem_string(before) : NULL, *path = NULL, *missing = NULL;
	AUTO(mem) char *folders = mem_printf("/no/such::%s", folder.path);
	struct error err;

	temp_folder_write(&folder, "libshop.so.1", "");
	ASSERT_INT(symlink(real, temp_folder_path(&folder, "libshop.so")), 0);
	ASSERT_INT(binary_locate("libshop.so", &missing, &err), -ENOENT);
	setenv("LD_LIBRARY_PATH", folders, 1);
	ASSERT_INT(binary_locate("libshop.so", &path, &err), 0);
	ASSERT_TEXT(path, real);
	if (saved)
		setenv("LD_LIBRARY_PATH", saved, 1);
	else
		unsetenv("LD_LIBRARY_PATH");
}

static void only_a_regular_elf_file_opens(void)
{
	AUTO(temp_folder) struct temp_folder folder = temp_folder_new();
	AUTO(binary) struct binary *binary = NULL;
	struct error err;

	temp_folder_write(&folder, "script", "#!/bin/sh\n");
	ASSERT_INT(mkfifo(temp_folder_path(&folder, "pipe"), 0600), 0);
	ASSERT_INT(binary_open(folder.path, &binary, &err), -EISDIR);
	ASSERT_INT(binary_open(temp_folder_path(&folder, "pipe"), &binary, &err), -ENOEXEC);
	CU_ASSERT(binary_open(temp_folder_path(&folder, "script"), &binary, &err) < 0);
	CU_ASSERT_PTR_NULL(binary);
	ASSERT_INT(binary_open("/proc/self/exe", &binary, &err), 0);
}

static int check(struct elf_file elf)
{
	char path[] = "app";

	return binary_check(&(struct binary){ .path = path, .elf = &elf }, &(struct error){ 0 });
}

static void old_go_programs_and_foreign_code_are_refused(void)
{
	ASSERT_INT(check((struct elf_file){ .is_native = true }), 0);
	ASSERT_INT(check((struct elf_file){ .is_native = true, .is_go = true }), -ENOTSUP);
	ASSERT_INT(check((struct elf_file){
			   .is_native = true, .is_go = true, .has_go_registers = true }),
		   0);
	ASSERT_INT(check((struct elf_file){ .is_native = false }), -ENOTSUP);
}

SUITE("binary", TEST(a_link_is_followed_and_a_bare_name_is_found_in_the_library_path),
      TEST(only_a_regular_elf_file_opens), TEST(old_go_programs_and_foreign_code_are_refused));
