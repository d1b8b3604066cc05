#include "analyzer/ingest/text/notices.h"
#include "tests/unit/analyzer/ingest/events.h"

static void read_notice(struct notices *notices, const char *line, struct reorder_buffer *reorder)
{
	CU_ASSERT(notices_recognise(slice_of(line)));
	notices_read(notices, slice_of(line), reorder);
}

static void a_loss_is_reported_at_its_cpus_next_event(void)
{
	AUTO(reorder_buffer) struct reorder_buffer reorder = { 0 };
	AUTO(mem) struct notices *notices = mem_new(1, sizeof(*notices));

	read_notice(notices, "CPU:1 [LOST 5 EVENTS]", &reorder);
	read_notice(notices, "CPU:1 [7 EVENTS DROPPED]", &reorder);
	read_notice(notices, "CPU:2 [LOST 5 EVENTS]", &reorder);
	read_notice(notices, "CPU:2 [EVENTS DROPPED]", &reorder);
	read_notice(notices, "CPU:99999 [LOST EVENTS]", &reorder);
	notices_before_event(notices, 0, 10, &reorder);
	notices_before_event(notices, 1, 20, &reorder);
	notices_before_event(notices, 1, 30, &reorder);
	notices_finish(notices, &reorder);
	events_expect_buffered(&reorder, "20@1 lost count:12\n20@2 lost\n");
}

static void after_an_overrun_each_cpu_starts_with_a_loss(void)
{
	AUTO(reorder_buffer) struct reorder_buffer reorder = { 0 };
	AUTO(mem) struct notices *notices = mem_new(1, sizeof(*notices));

	read_notice(notices, "# entries-in-buffer/entries-written: 100/130   #P:2", &reorder);
	notices_before_event(notices, 5, 10, &reorder);
	notices_before_event(notices, 5, 20, &reorder);
	notices_finish(notices, &reorder);
	events_expect_buffered(&reorder, "fact key:lost_events value:30\n"
					 "fact key:online_cpus value:0-1\n"
					 "10@5 lost\n"
					 "fact key:online_cpus value:0,5\n");
}

static void headers_give_facts(void)
{
	AUTO(reorder_buffer) struct reorder_buffer reorder = { 0 };
	AUTO(mem) struct notices *notices = mem_new(1, sizeof(*notices));

	read_notice(notices, "# hostname : box", &reorder);
	read_notice(notices, "# os release : 6.1.0", &reorder);
	read_notice(notices, "# arch : aarch64", &reorder);
	read_notice(notices, "# nrcpus online : 8", &reorder);
	read_notice(notices, "# latency: 0 us, #4/6, CPU#0 | (M:preempt VP:0 #P:3)", &reorder);
	read_notice(notices, "cpus=0", &reorder);
	CU_ASSERT_FALSE(notices_recognise(slice_of("cpus are busy")));
	events_expect_buffered(&reorder, "fact key:hostname value:box\n"
					 "fact key:kernel value:6.1.0\n"
					 "fact key:arch value:aarch64\n"
					 "fact key:online_cpus value:0-7\n"
					 "fact key:lost_events value:2\n"
					 "fact key:online_cpus value:0-2\n");
}

SUITE("text_notices", TEST(a_loss_is_reported_at_its_cpus_next_event),
      TEST(after_an_overrun_each_cpu_starts_with_a_loss), TEST(headers_give_facts));
