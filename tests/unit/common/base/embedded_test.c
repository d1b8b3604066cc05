#include "common/base/embedded.h"
#include "tests/unit/suite.h"

static void files_are_sorted_and_each_is_found_by_its_path(void)
{
	CU_ASSERT_PTR_NOT_NULL(embedded_files[0].path);
	for (const struct embedded_file *file = embedded_files; file->path; file++) {
		CU_ASSERT_PTR_EQUAL(embedded_text(file->path), file->text);
		CU_ASSERT(!file[1].path || strcmp(file->path, file[1].path) < 0);
	}
}

SUITE("embedded", TEST(files_are_sorted_and_each_is_found_by_its_path));
