#include "analyzer/export/call_lanes.h"

#include "common/base/array.h"

struct thread_calls {
	ARRAY(struct open_call) open; /* in order of entry, so a lane's innermost is its last */
	uint32_t lane_count;
};

struct call_lanes {
	struct thread_calls *threads; /* by utid */
	uint32_t utid_limit;
};

struct call_lanes *call_lanes_new(uint32_t utid_limit)
{
	struct call_lanes *lanes = mem_new(1, sizeof(*lanes));

	*lanes = (struct call_lanes){ mem_new(utid_limit, sizeof(*lanes->threads)), utid_limit };
	return lanes;
}

void call_lanes_free(struct call_lanes *lanes)
{
	if (!lanes)
		return;
	for (uint32_t utid = 0; utid < lanes->utid_limit; utid++) {
		ARRAY_EACH(call, lanes->threads[utid].open)
			buffer_cleanup(&call->ending);
		free(lanes->threads[utid].open.items);
	}
	free(lanes->threads);
	free(lanes);
}

static void end_calls(struct thread_calls *thread, int64_t ts, struct buffer *out)
{
	for (size_t at = thread->open.count; at--;) {
		struct open_call *call = &thread->open.items[at];

		if (call->end_ts > ts)
			continue;
		buffer_add(out, buffer_text(&call->ending), call->ending.size);
		buffer_cleanup(&call->ending);
		memmove(call, call + 1, (--thread->open.count - at) * sizeof(*call));
	}
}

static bool nests_in(const struct thread_calls *thread, uint32_t lane, int64_t end_ts)
{
	for (size_t at = thread->open.count; at--;)
		if (thread->open.items[at].lane == lane)
			return end_ts <= thread->open.items[at].end_ts;
	return true;
}

struct open_call *call_lanes_enter(struct call_lanes *lanes, uint32_t utid, int64_t ts,
				   int64_t end_ts, struct buffer *out)
{
	struct thread_calls *thread = &lanes->threads[utid];
	uint32_t lane = 0;

	end_calls(thread, ts, out);
	while (!nests_in(thread, lane, end_ts))
		lane++;

	struct open_call *call = ARRAY_PUSH(thread->open);

	*call = (struct open_call){ end_ts, lane, .is_first_in_lane = lane == thread->lane_count };
	thread->lane_count += call->is_first_in_lane;
	return call;
}

void call_lanes_finish(struct call_lanes *lanes, struct buffer *out)
{
	for (uint32_t utid = 0; utid < lanes->utid_limit; utid++)
		end_calls(&lanes->threads[utid], INT64_MAX, out);
}
