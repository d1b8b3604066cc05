/* The file under test is this program, so the loader knows the right answers. */
#include "common/symbols/elf_file.h"

#include <fcntl.h>
#include <inttypes.h>

#include "tests/unit/common/bytes.h"

/* The linker's name for the C++ function shop::price(int). */
int shop_price(int count) __asm__("_ZN4shop5priceEi");

__attribute__((used)) int shop_price(int count)
{
	return 3 * count + 1;
}

static const struct elf_function *find(const struct elf_file *file, const char *name)
{
	ARRAY_EACH(function, file->functions)
		if (strcmp(function->name, name) == 0)
			return function;
	fprintf(stderr, "%s is not among the functions\n", name);
	abort();
}

static struct elf_file *read_self(int fd)
{
	struct elf_file *file = NULL;
	struct error err;

	if (elf_file_read(fd, "self", &file, &err) < 0)
		abort();
	return file;
}

static void functions_are_sorted_and_demangled(void)
{
	AUTO(fd) int fd = open("/proc/self/exe", O_RDONLY);
	AUTO(elf_file) struct elf_file *file = read_self(fd);
	AUTO(mem) char *full_name = elf_function_full_name(find(file, "shop::price"));

	ASSERT_TEXT(full_name, "shop::price(int)");
	CU_ASSERT(find(file, "shop::price")->is_global);
	CU_ASSERT_FALSE(find(file, __func__)->is_global);
	CU_ASSERT_FALSE(file->is_library || file->is_stripped || file->is_go);
	for (size_t i = 1; i < file->functions.count; i++)
		CU_ASSERT(file->functions.items[i - 1].address <= file->functions.items[i].address);
}

static void the_offset_leads_to_the_functions_code(void)
{
	AUTO(fd) int fd = open("/proc/self/exe", O_RDONLY);
	AUTO(elf_file) struct elf_file *file = read_self(fd);
	const struct elf_function *function = find(file, "shop::price");
	AUTO(mem) char *code = mem_new(function->size, 1);
	uint64_t offset = 0;

	CU_ASSERT(elf_file_offset(file, function->address, &offset));
	CU_ASSERT(pread(fd, code, function->size, (off_t)offset) > 0);
	ASSERT_INT(memcmp(code, (const void *)shop_price, function->size), 0);
	CU_ASSERT_FALSE(elf_file_offset(file, UINT64_MAX, &offset));
}

static void the_bias_is_what_the_loader_added(void)
{
	AUTO(fd) int fd = open("/proc/self/exe", O_RDONLY);
	AUTO(elf_file) struct elf_file *file = read_self(fd);
	uint64_t loaded = (uintptr_t)shop_price, start, end, offset, bias = 0;
	FILE *maps = fopen("/proc/self/maps", "r");

	while (fscanf(maps, "%" SCNx64 "-%" SCNx64 " %*s %" SCNx64 "%*[^\n]", &start, &end,
		      &offset) == 3)
		if (start <= loaded && loaded < end)
			CU_ASSERT(elf_file_bias(file, start, end - start, offset, &bias));
	fclose(maps);
	ASSERT_INT(find(file, "shop::price")->address + bias, loaded);
	CU_ASSERT_FALSE(elf_file_bias(file, 0, 4096, 1ULL << 40, &bias));
}

static void a_script_is_refused(void)
{
	AUTO(fd) int fd = memory_file(slice_of("#!/bin/sh\n"));
	AUTO(elf_file) struct elf_file *file = NULL;
	struct error err = { 0 };

	ASSERT_INT(elf_file_read(fd, "run.sh", &file, &err), -ENOEXEC);
	ASSERT_TEXT(err.text, "run.sh is not a compiled program or a shared library");
}

SUITE("elf_file", TEST(functions_are_sorted_and_demangled),
      TEST(the_offset_leads_to_the_functions_code), TEST(the_bias_is_what_the_loader_added),
      TEST(a_script_is_refused));
