#include "analyzer/ingest/jsonl/fields.h"
#include "tests/unit/common/bytes.h"

static void every_type_has_a_name_of_its_own(void)
{
	for (size_t type = 0; type < EVENT_TYPE_COUNT; type++) {
		CU_ASSERT_FATAL(line_types[type].name && line_types[type].common);
		CU_ASSERT_PTR_NULL(line_types[type].fields[JSONL_MAX_FIELDS - 1].key);
		for (size_t other = 0; other < type; other++)
			CU_ASSERT_STRING_NOT_EQUAL(line_types[type].name, line_types[other].name);
	}
}

static void every_number_holds_both_ends_of_its_range(void)
{
	for (size_t type = 0; type < EVENT_TYPE_COUNT; type++) {
		for (const struct field *field = line_types[type].fields; field->key; field++) {
			struct event low = { 0 }, high = { 0 };

			if (!field_is_numeric(field))
				continue;
			field_set_number(field, &low, field->min);
			field_set_number(field, &high, field->max);
			ASSERT_INT(field_get_number(field, &low), field->min);
			ASSERT_INT(field_get_number(field, &high), field->max);
		}
	}
}

SUITE("jsonl_fields", TEST(every_type_has_a_name_of_its_own),
      TEST(every_number_holds_both_ends_of_its_range));
