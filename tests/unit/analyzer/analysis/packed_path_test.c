#include "analyzer/analysis/packed_path.h"

#include "tests/unit/analyzer/store/scratch.h"
#include "tests/unit/analyzer/stories.h"

/* Step n from the end begins at STEPS - n, and is on thread n % 3. */
#define STEPS 20000

static void steps_come_back_in_time_order_with_their_corrections(void)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);
	const struct focus focus = { .recording_id = 9,
				     .last_ts = STEPS,
				     .first_utid = 1,
				     .utid_limit = 3,
				     .cpu_limit = 1 };
	AUTO(path_reader) struct path_reader reader = { 0 };
	struct error error;

	ASSERT_ROWS(store, "SELECT count(*) FROM _path_chunk", "1");

	struct path_packer *packer = path_packer_new(store, &focus);

	for (int64_t n = 1; n <= STEPS; n++) {
		path_packer_add(packer,
				&(struct change){ .utid = n % 3,
						  .state = STATE_SLEEPING,
						  .source = WAKE_DISK },
				STEPS - n, 1);
		/* At once, and after many steps: so on both sides of each chunk's edge. */
		if (n % 3 == 1)
			path_packer_correct(packer, n, STATE_BLOCKED);
		if (n > 9000 && n % 3 == 2)
			path_packer_correct(packer, n - 9000, STATE_IDLE);
	}
	ASSERT_INT(path_packer_finish(packer, &error), 0);
	path_packer_free(packer);
	ASSERT_INT(path_reader_open(&reader, store, &focus, 0, STEPS, &error), 0);

	int64_t n = STEPS, wrong = 0;

	for (; path_reader_next(&reader, &error) > 0; n--) {
		const unsigned states[] = { STATE_NONE, STATE_BLOCKED,
					    n + 9000 <= STEPS ? STATE_IDLE : STATE_SLEEPING };

		wrong += reader.step.ts != STEPS - n || reader.dur != 1 ||
			 reader.step.utid != n % 3 || reader.step.state != states[n % 3];
	}
	ASSERT_INT(n, 0);
	ASSERT_INT(wrong, 0);
}

SUITE("packed_path", TEST(steps_come_back_in_time_order_with_their_corrections));
