#include "analyzer/analysis/blame/hops.h"
#include "tests/unit/analyzer/analysis/diagnosed.h"

static void hops_come_in_order_of_time_across_blocks(void)
{
	DIAGNOSE(run,
		 "ping: spawn pong; repeat 400; work 10us; send 1; receive 2; end; work 1ms; join\n"
		 "pong: repeat 400; receive 1; work 30us; send 2; end\n");
	AUTO(hops) struct hops hops = { 0 };
	int64_t origin_ts = focus_of(run.store)->wall_start_ts;
	struct error err;

	ASSERT_INT(hops_find(&hops, &run.diagnosis.survey, run.store, &err), 0);
	for (int64_t hop = 0; hop < 800; hop++, hops_advance(&hops)) {
		ASSERT_INT(hops.current.utid, 1 + hop % 2);
		ASSERT_INT(hops.current.ts - origin_ts, (hop / 2 * 40 + hop % 2 * 10) * NS_PER_US);
	}
}

SUITE("hops", TEST(hops_come_in_order_of_time_across_blocks));
