#include "collector/probes/objects.h"
#include "tests/unit/suite.h"

static void write_symbols(void *text, const struct probe_note *note)
{
	struct slice symbols = note->symbols;

	for (struct probe_symbol symbol; probe_symbol_next(&symbols, &symbol);)
		buffer_printf(text, "%u:%s ", note->object, symbol.name);
}

static void a_probed_file_is_numbered_and_noted_once_and_gives_its_bias(void)
{
	struct elf_function functions[] = {
		{ .address = 0x2000, .size = 8, .name = (char *)"f" },
		{ .address = 0x2000, .size = 8, .name = (char *)"alias" },
		{ .address = 0x2008, .size = 0, .name = (char *)"label" },
		{ .address = 0x2010, .size = 8, .name = (char *)"g" },
	};
	struct elf_segment code = { .address = 0x2000, .offset = 0x1000, .size = 0x1000 };
	struct elf_file elf = { .functions = { functions, LENGTH_OF(functions), 0 },
				.code = { &code, 1, 0 } };
	struct binary app = { .path = (char *)"/no/app", .status.st_ino = 7, .elf = &elf },
		      rebuilt = app;
	struct code_map map = {
		.start = 0x552000, .length = 0x1000, .offset = 0x1000, .inode = 7, .path = app.path
	};
	AUTO(buffer) struct buffer text = { 0 };
	AUTO(objects)
	struct objects *objects = objects_new((struct probe_note_sink){ write_symbols, &text });
	uint64_t bias = 0;

	rebuilt.status.st_ino = 8;
	CU_ASSERT_FALSE(objects_is_probed(objects, &map));
	ASSERT_INT(objects_add_probed(objects, &app), 0);
	ASSERT_INT(objects_add_probed(objects, &app), 0);
	ASSERT_INT(objects_add_probed(objects, &rebuilt), 1);
	ASSERT_TEXT(buffer_text(&text), "0:f 0:g 1:f 1:g ");
	CU_ASSERT(objects_is_probed(objects, &map));
	ASSERT_INT(objects_resolve(objects, &map, &bias), 0);
	ASSERT_INT(bias, 0x550000);
}

static void a_path_that_now_names_another_file_gives_no_symbols(void)
{
	AUTO(buffer) struct buffer text = { 0 };
	AUTO(objects)
	struct objects *objects = objects_new((struct probe_note_sink){ write_symbols, &text });
	struct code_map map = { .length = 1 << 30, .path = "/proc/self/exe" };
	struct stat status = { 0 };
	uint64_t bias;

	ASSERT_INT(stat(map.path, &status), 0);
	map.inode = status.st_ino + 1;
	ASSERT_INT(objects_resolve(objects, &map, &bias), NO_OBJECT);
	ASSERT_INT(text.size, 0);
	map.inode = status.st_ino;
	ASSERT_INT(objects_resolve(objects, &map, &bias), 1);
	CU_ASSERT_PTR_NOT_NULL(strstr(buffer_text(&text), "1:main "));
}

SUITE("objects", TEST(a_probed_file_is_numbered_and_noted_once_and_gives_its_bias),
      TEST(a_path_that_now_names_another_file_gives_no_symbols));
