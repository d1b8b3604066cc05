#include "analyzer/store/descriptor_file.h"

#include <fcntl.h>
#include <sys/mman.h>

#include "common/base/cleanup.h"
#include "tests/unit/suite.h"

#define PAGE 8192
#define PAGES 24

static void any_order_of_pages_reads_back_and_is_in_the_file_after_a_commit(void)
{
	static char expected[PAGES][PAGE], found[PAGES][PAGE];
	AUTO(fd) int fd = memfd_create("database", MFD_CLOEXEC);
	struct descriptor_file own;
	sqlite3_file *file = &own.base;
	unsigned seed = 1;

	ASSERT_INT(ftruncate(fd, sizeof(expected)), 0);
	ASSERT_INT(descriptor_file_open(fd, file), SQLITE_OK);
	for (sqlite3_int64 i = 0, page = 0; i < 1000; i++) {
		sqlite3_int64 other = rand_r(&seed) % PAGES;

		page = rand_r(&seed) % 5 ? (page + 1) % PAGES : rand_r(&seed) % PAGES;
		memset(expected[page], (int)i, PAGE);
		ASSERT_INT(file->pMethods->xWrite(file, expected[page], PAGE, page * PAGE),
			   SQLITE_OK);
		ASSERT_INT(file->pMethods->xRead(file, found, PAGE, other * PAGE), SQLITE_OK);
		ASSERT_INT(memcmp(found, expected[other], PAGE), 0);
	}
	ASSERT_INT(file->pMethods->xFileControl(file, SQLITE_FCNTL_SYNC, NULL), SQLITE_OK);
	ASSERT_INT(pread(fd, found, sizeof(found), 0), sizeof(found));
	ASSERT_INT(memcmp(found, expected, sizeof(found)), 0);
	file->pMethods->xClose(file);
}

static void no_commit_succeeds_while_a_page_cannot_be_written(void)
{
	static const char page[PAGE];
	AUTO(fd) int fd = open("/dev/full", O_RDWR | O_CLOEXEC);
	struct descriptor_file own;
	sqlite3_file *file = &own.base;

	ASSERT_INT(descriptor_file_open(fd, file), SQLITE_OK);
	file->pMethods->xWrite(file, page, PAGE, 0);
	for (int tries = 0; tries < 2; tries++)
		ASSERT_INT(file->pMethods->xFileControl(file, SQLITE_FCNTL_SYNC, NULL),
			   SQLITE_IOERR_WRITE);
	ASSERT_INT(own.last_errno, ENOSPC);
	file->pMethods->xClose(file);
}

SUITE("descriptor_file", TEST(any_order_of_pages_reads_back_and_is_in_the_file_after_a_commit),
      TEST(no_commit_succeeds_while_a_page_cannot_be_written));
