#include "analyzer/ingest/dat/formats.h"
#include "tests/unit/analyzer/ingest/dat/pages.h"

static void fields_are_found_by_name_and_odd_lines_are_skipped(void)
{
	AUTO(formats) struct formats formats = { 0 };

	formats_add(&formats, "name: probe\nID: 7\nformat:\n"
			      "\tfield:char comm[16];\toffset:8;\tsize:16;\tsigned:0;\n"
			      "\tfield:char ]odd[;\toffset:8;\tsize:4;\n"
			      "\tfield:bare;\toffset:8;\tsize:4;\n"
			      "\tfield:int far;\toffset:70000;\tsize:4;\n"
			      "\tfield:__data_loc char[] path;\toffset:24;\tsize:4;\tsigned:0;\n"
			      "\tfield:__rel_loc char[] near;\toffset:28;\tsize:4;\tsigned:0;\n"
			      "\tfield:char buf[];\toffset:32;\tsize:0;\tsigned:0;\n");
	ASSERT_INT(formats_find_field(&formats, 7, "comm").size, 16);
	ASSERT_INT(formats_find_field(&formats, 7, "path").offset, 24);
	ASSERT_INT(formats_find_field(&formats, 7, "path").place, FIELD_LOCATED);
	ASSERT_INT(formats_find_field(&formats, 7, "near").place, FIELD_RELATIVE);
	ASSERT_INT(formats_find_field(&formats, 7, "buf").place, FIELD_TAIL);
	ASSERT_INT(formats_find_field(&formats, 7, "far").place, FIELD_ABSENT);
	ASSERT_INT(formats_find_field(&formats, 6, "comm").place, FIELD_ABSENT);
}

static void the_first_format_with_an_id_holds(void)
{
	AUTO(formats) struct formats formats = { 0 };

	formats_add(&formats, "name: far\nID: 65536\n");
	formats_add(&formats, "no format");
	formats_add(&formats, SOFTIRQ_EXIT_FORMAT);
	formats_add(&formats, "name: softirq_entry\nID: 1\n");
	formats_add(&formats, "name: softirq_entry\nID: 2\n");
	CU_ASSERT_FATAL(formats.by_id.count == 3);
	ASSERT_INT(formats.by_id.items[1]->type, EVENT_SOFTIRQ_EXIT);
	ASSERT_INT(formats.by_id.items[1]->min_size, 12);
	CU_ASSERT(formats.by_id.items[2]->is_unusable);
}

static void the_kernels_word_size_comes_before_the_recorders(void)
{
	ASSERT_INT(formats_word_size("\tfield: local_t commit;\toffset:8;\tsize:8;\n", 4), 8);
	ASSERT_INT(formats_word_size("\tfield: local_t commit;\toffset:8;\tsize:4;\n", 8), 4);
	ASSERT_INT(formats_word_size("", 4), 4);
	ASSERT_INT(formats_word_size(NULL, 0), 8);
}

SUITE("formats", TEST(fields_are_found_by_name_and_odd_lines_are_skipped),
      TEST(the_first_format_with_an_id_holds),
      TEST(the_kernels_word_size_comes_before_the_recorders));
