#include "collector/tracefs/uprobe.h"
#include "tests/unit/suite.h"

static void hits_are_those_of_the_entry_with_exactly_that_name(void)
{
	char name[] = "call_f_1";
	const struct uprobe uprobe = { .events[UPROBE_ENTRY].name = name };

	ASSERT_INT(uprobe_hits(&uprobe, "  /bin/a call_f_12      7\n  /bin/a return_f_1     8\n  "
					"/bin/a call_f_1       9\n"),
		   9);
	ASSERT_INT(uprobe_hits(&uprobe, "  /bin/a call_f_12      7\n"), 0);
}

SUITE("uprobe", TEST(hits_are_those_of_the_entry_with_exactly_that_name));
