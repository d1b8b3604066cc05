/*
 * Viewers take the slices of one track for a stack, but a span may outlive the call that began it.
 * This gives each call the first of its thread's lanes in which it nests:
 *
 *	lane 0   [ f     ]   [ g ]
 *	lane 1       [ span          ]
 */
#pragma once

#include "common/base/buffer.h"
#include "common/base/cleanup.h"

struct call_lanes;

struct open_call {
	int64_t end_ts;
	uint32_t lane;
	bool is_first_in_lane;
	struct buffer ending; /* what to write when the call has ended; the caller fills it */
};

struct call_lanes *call_lanes_new(uint32_t utid_limit);
void call_lanes_free(struct call_lanes *lanes);
DEFINE_AUTO(call_lanes)

/*
 * A thread's calls must come in order of entry. First it appends to `out` the endings of those
 * that are over by `ts`, each lane's in order of time. The result is valid until the next call.
 */
struct open_call *call_lanes_enter(struct call_lanes *lanes, uint32_t utid, int64_t ts,
				   int64_t end_ts, struct buffer *out);
/* Appends the endings of all the calls that are still open. */
void call_lanes_finish(struct call_lanes *lanes, struct buffer *out);
