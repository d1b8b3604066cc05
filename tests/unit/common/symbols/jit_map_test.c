#include <sys/mman.h>

#include "common/symbols/jit_map.h"
#include "tests/unit/suite.h"

static void append(struct jit_map *map, int fd, const char *text)
{
	ASSERT_INT(write(fd, text, strlen(text)), strlen(text));
	jit_map_update(map, fd);
}

static void a_later_line_replaces_what_it_overlaps(void)
{
	AUTO(jit_map) struct jit_map map = { 0 };
	AUTO(fd) int fd = memfd_create("map", 0);

	append(&map, fd, "2000 100 JS:*old a.js:1\n0x1000 0x10 long S.count()\n");
	ASSERT_TEXT(jit_map_find(&map, 0x100f), "long S.count()");
	CU_ASSERT_PTR_NULL(jit_map_find(&map, 0x1010));
	ASSERT_TEXT(jit_map_find(&map, 0x20ff), "JS:*old a.js:1");
	append(&map, fd, "1ff0 20 new\n");
	ASSERT_TEXT(jit_map_find(&map, 0x2000), "new");
	CU_ASSERT_PTR_NULL(jit_map_find(&map, 0x20ff));
}

static void half_a_line_waits_and_a_bad_one_is_skipped(void)
{
	AUTO(jit_map) struct jit_map map = { 0 };
	AUTO(fd) int fd = memfd_create("map", 0);

	append(&map, fd, "\njunk\n10 0 empty\n20 10\nffffffffffffffff 10 wraps\n30 10 ha");
	ASSERT_INT(map.ranges.count, 0);
	append(&map, fd, "lf\n");
	ASSERT_TEXT(jit_map_find(&map, 0x30), "half");
}

SUITE("jit_map", TEST(a_later_line_replaces_what_it_overlaps),
      TEST(half_a_line_waits_and_a_bad_one_is_skipped));
