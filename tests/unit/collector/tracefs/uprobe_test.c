#include "collector/tracefs/uprobe.h"
#include "tests/unit/suite.h"

static void hits_are_those_of_the_busiest_probe_with_exactly_its_name(void)
{
	char entry[] = "call_f_1", exit[] = "return_f_1";
	const struct uprobe uprobe = { .events = { { .name = entry }, { .name = exit } } };

	ASSERT_INT(uprobe_hits(&uprobe, "  /bin/a call_f_12  70\n  /bin/a return_f_1  8\n"
					"  /bin/a call_f_1  9\n"),
		   9);
	ASSERT_INT(uprobe_hits(&uprobe, "  /bin/a call_f_1  9\n  /bin/a return_f_1  8\n"
					"  /bin/a return_f_1  50\n"),
		   50);
	ASSERT_INT(uprobe_hits(&uprobe, "  /bin/a call_f_12      7\n"), 0);
}

SUITE("uprobe", TEST(hits_are_those_of_the_busiest_probe_with_exactly_its_name));
