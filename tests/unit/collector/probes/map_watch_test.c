#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "collector/probes/map_watch.h"
#include "tests/unit/suite.h"

struct search {
	const char *path;
	int count;
	struct code_map found;
};

static void look_at(void *context, const struct map_change *change)
{
	struct search *search = context;

	if (strcmp(change->map.path, search->path) != 0)
		return;
	search->count++;
	search->found = change->map;
}

/* The file is in memory because /tmp may be mounted noexec. Its path has a space in it. */
static void a_scan_reports_only_the_executable_mapping_of_a_file(void)
{
	size_t page = getpagesize();
	AUTO(fd) int fd = memfd_create("code", MFD_CLOEXEC);
	struct search search = { .path = "/memfd:code (deleted)" };
	struct stat status = { 0 };

	CU_ASSERT(ftruncate(fd, (off_t)(4 * page)) == 0 && fstat(fd, &status) == 0);

	void *data = mmap(NULL, page, PROT_READ, MAP_PRIVATE, fd, 0);
	void *code = mmap(NULL, 2 * page, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, (off_t)page);

	map_watch_scan(getpid(), look_at, &search);
	ASSERT_INT(search.count, 1);
	ASSERT_INT(search.found.start, (uintptr_t)code);
	ASSERT_INT(search.found.length, 2 * page);
	ASSERT_INT(search.found.offset, page);
	ASSERT_INT(search.found.inode, status.st_ino);
	munmap(data, page);
	munmap(code, 2 * page);
}

SUITE("map_watch", TEST(a_scan_reports_only_the_executable_mapping_of_a_file));
