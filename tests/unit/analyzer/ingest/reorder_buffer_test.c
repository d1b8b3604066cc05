#include "analyzer/ingest/reorder_buffer.h"
#include "tests/unit/analyzer/ingest/events.h"

static bool add_waking(struct reorder_buffer *reorder, int64_t ts, int32_t cpu, int32_t waker,
		       int32_t woken)
{
	reorder_buffer_prepare(reorder)->event = (struct event){ .ts = ts,
								 .type = EVENT_WAKING,
								 .cpu = cpu,
								 .tid = waker,
								 .wake = { woken, EVENT_UNKNOWN } };
	return reorder_buffer_add(reorder);
}

static void equal_times_go_by_cpu_unless_they_share_a_thread(void)
{
	AUTO(reorder_buffer) struct reorder_buffer reorder = { 0 };

	add_waking(&reorder, 5, 3, 10, 11);
	add_waking(&reorder, 5, 2, 11, 12);
	add_waking(&reorder, 5, 1, 20, 21);
	reorder_buffer_add_fact(&reorder, "arch", slice_of("arm64"));
	add_waking(&reorder, 4, 7, 10, 13);
	events_expect_buffered(&reorder, "4@7 waking target_tid:13\n"
					 "5@1 waking target_tid:21\n"
					 "5@3 waking target_tid:11\n"
					 "5@2 waking target_tid:12\n"
					 "fact key:arch value:arm64\n");
	CU_ASSERT_FALSE(add_waking(&reorder, 4, 0, 1, 2));
	CU_ASSERT(add_waking(&reorder, 5, 0, 1, 2));
}

static void events_within_the_window_all_come_out_in_order(void)
{
	AUTO(reorder_buffer) struct reorder_buffer reorder = { 0 };
	const int64_t count = 3 * REORDER_EVENTS;
	int64_t taken = 0, last_ts = 0;
	uint64_t seed = 9;

	for (int64_t i = 0; taken < count; i++) {
		if (i < count)
			CU_ASSERT_FATAL(add_waking(&reorder,
						   i + (int64_t)random_below(&seed, REORDER_EVENTS),
						   0, 1, 2));
		if (i < count && !reorder_buffer_is_full(&reorder))
			continue;

		int64_t ts = reorder_buffer_take(&reorder)->event.ts;

		CU_ASSERT(ts >= last_ts);
		last_ts = ts;
		taken++;
	}
	CU_ASSERT_PTR_NULL(reorder_buffer_take(&reorder));
}

static void long_lines_fill_it_sooner(void)
{
	AUTO(reorder_buffer) struct reorder_buffer reorder = { 0 };
	AUTO(mem) char *text = mem_new(1, 1 << 20);

	while (!reorder_buffer_is_full(&reorder))
		reorder_buffer_add_warning(&reorder, (struct slice){ text, 1 << 20 });
	ASSERT_INT(reorder.count, 17);
}

static void a_wakeup_stays_behind_any_event_that_acts_on_its_thread(void)
{
	const struct event earlier[] = {
		{ .type = EVENT_SWITCH, .cpu = 1, .sched_switch.next_tid = 9 },
		{ .type = EVENT_MIGRATE, .cpu = 1, .migrate.tid = 9 },
		{ .type = EVENT_FORK, .cpu = 1, .fork.child_tid = 9 },
		{ .type = EVENT_EXIT, .cpu = 1, .tid = 9 },
	};

	for (size_t i = 0; i < LENGTH_OF(earlier); i++) {
		AUTO(reorder_buffer) struct reorder_buffer reorder = { 0 };

		reorder_buffer_prepare(&reorder)->event = earlier[i];
		reorder_buffer_add(&reorder);
		add_waking(&reorder, 0, 0, 7, 9);
		ASSERT_INT(reorder_buffer_take(&reorder)->event.type, earlier[i].type);
	}
}

SUITE("reorder_buffer", TEST(equal_times_go_by_cpu_unless_they_share_a_thread),
      TEST(events_within_the_window_all_come_out_in_order), TEST(long_lines_fill_it_sooner),
      TEST(a_wakeup_stays_behind_any_event_that_acts_on_its_thread));
