#include "analyzer/ingest/dat/kallsyms.h"
#include "tests/unit/common/bytes.h"

static void an_address_belongs_to_the_nearest_symbol_below(void)
{
	AUTO(kallsyms) struct kallsyms table = { 0 };

	buffer_add_text(&table.text, "2000 t pipe_read.isra.0\n0000 T hidden\nrubbish\n"
				     "1000 T schedule\n3000 t xfs_write\t[xfs]");
	kallsyms_index(&table);
	ASSERT_SLICE(kallsyms_find(&table, 0xfff), "");
	ASSERT_SLICE(kallsyms_find(&table, 0x1fff), "schedule");
	ASSERT_SLICE(kallsyms_find(&table, 0x2000), "pipe_read");
	ASSERT_SLICE(kallsyms_find(&table, 0x3010), "xfs_write");
	ASSERT_SLICE(kallsyms_find(&table, 0x300000), "");
}

SUITE("kallsyms", TEST(an_address_belongs_to_the_nearest_symbol_below));
