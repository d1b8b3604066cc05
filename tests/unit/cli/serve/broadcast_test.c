#include "cli/serve/broadcast.h"
#include "common/base/mem.h"
#include "tests/unit/suite.h"

static void a_viewer_who_falls_behind_is_dropped_and_holds_nobody_up(void)
{
	struct broadcast broadcast;
	char bytes[64] = "";

	broadcast_init(&broadcast);
	broadcast_send(&broadcast, "past", slice_of("[1,\n2]\n"));

	struct viewer *quick = viewer_new(&broadcast), *slow = viewer_new(&broadcast);

	viewer_read(slow, bytes, sizeof(bytes));
	viewer_read(quick, bytes, sizeof(bytes));
	ASSERT_TEXT(bytes, "retry: 1000\n\nevent: past\ndata: [1,2]\n\n");
	for (int i = 0; i <= BROADCAST_KEPT; i++) {
		broadcast_send(&broadcast, "e", slice_of("0"));
		ASSERT_INT(viewer_read(quick, bytes, sizeof(bytes)),
			   strlen("event: e\ndata: 0\n\n"));
	}
	ASSERT_INT(viewer_read(slow, bytes, sizeof(bytes)), -1);
	viewer_free(quick);
	viewer_free(slow);
	for (size_t i = 0; i < BROADCAST_KEPT; i++)
		free(broadcast.events[i]);
}

SUITE("broadcast", TEST(a_viewer_who_falls_behind_is_dropped_and_holds_nobody_up));
