#include "analyzer/derive/occupancy.h"
#include "tests/unit/analyzer/stories.h"

/* At 7, 35, 63 and 91 ns: the CPUs that are used, outside and idle; threads queued, and starved. */
static void the_shares_follow_the_story(void)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);
	AUTO(occupancy) struct occupancy occupancy = { 0 };
	AUTO(walk) struct walk *walk = NULL;
	AUTO(buffer) struct buffer seen = { 0 };
	const struct step *steps;
	struct error err;
	int64_t next_ts = 1007;

	occupancy_begin(&occupancy, focus_of(store));
	ASSERT_INT(walk_open(store, focus_window(focus_of(store)), &walk, &err), 0);
	for (int count; (count = walk_next(walk, &steps, &err)) > 0;) {
		EACH_STEP(step, steps, count) {
			for (; next_ts < step->to.ts; next_ts += 28) {
				struct cpu_shares shares =
					occupancy_shares(&occupancy, next_ts, next_ts);

				buffer_printf(&seen, "%d%d%d%d%d ", shares.used, shares.outside,
					      shares.idle, occupancy.queued, shares.starved);
			}
			occupancy_take(&occupancy, step);
		}
	}
	ASSERT_TEXT(buffer_text(&seen), "10110 01111 00200 00210 ");
}

SUITE("occupancy", TEST(the_shares_follow_the_story));
