#include "analyzer/model/contexts.h"

#include <stdio.h>

#include "tests/unit/suite.h"

static void equal_names_share_an_id_above_the_base(void)
{
	AUTO(contexts) struct contexts contexts = { .id_base = 10 };

	ASSERT_INT(contexts_intern_interrupt(&contexts, slice_of("nvidia")), 11);
	ASSERT_INT(contexts_intern_interrupt(&contexts, slice_of("ahci")), 12);
	ASSERT_INT(contexts_intern_interrupt(&contexts, (struct slice){ "nvidia\0junk", 11 }), 11);
	ASSERT_INT(contexts_intern_interrupt(&contexts, slice_of(NULL)), 0);
}

static void endless_names_get_no_id_and_the_first_keep_theirs(void)
{
	AUTO(contexts) struct contexts contexts = { 0 };
	uint32_t id = 0;
	char name[16];

	for (int i = 0; i < 70000; i++) {
		snprintf(name, sizeof(name), "%d", i);
		id = contexts_intern_interrupt(&contexts, slice_of(name));
	}
	ASSERT_INT(id, 0);
	ASSERT_INT(contexts_intern_interrupt(&contexts, slice_of("4")), 5);
}

SUITE("contexts", TEST(equal_names_share_an_id_above_the_base),
      TEST(endless_names_get_no_id_and_the_first_keep_theirs));
