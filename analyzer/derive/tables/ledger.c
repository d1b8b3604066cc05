/*
 * Shares out each moment's CPUs. Of 4 usable CPUs, with 1 thread of the scope running, 1 queued and
 * 1 outsider running: 1 is used, 1 outside, 1 idle while queued, and the last is serial.
 *
 * While the scope has no active thread at all, its idle CPUs go to the disk if it waits for one,
 * and otherwise to whatever ends the stall.
 */
#include "analyzer/derive/occupancy.h"
#include "analyzer/derive/tables/tables.h"
#include "analyzer/store/rows.h"

enum bucket {
	USED,
	OUTSIDE,
	IDLE_WHILE_QUEUED,
	THROTTLED,
	SERIAL,
	DISK,
	TIMER,
	NETWORK,
	OUTSIDE_PROCESS,
	UNKNOWN,
	OFFLINE,
	BUCKETS
};

static const char *const bucket_names[BUCKETS] = {
	"used",	 "outside", "idle_while_queued", "throttled", "serial",	 "disk",
	"timer", "network", "outside_process",	 "unknown",   "offline",
};

struct ledger {
	const struct focus *focus;
	struct occupancy occupancy;
	int64_t now;
	int32_t disk_waits;
	int64_t stall_core_ns; /* of the stall in progress */
	int64_t core_ns[BUCKETS];
};

static int begin(void *state, struct store *store, const struct focus *focus, struct error *err)
{
	struct ledger *ledger = state;

	ledger->focus = focus;
	ledger->now = focus->wall_start_ts;
	return occupancy_begin(&ledger->occupancy, store, focus, err);
}

static void pass_time(struct ledger *ledger, int64_t ts)
{
	struct cpu_shares shares = occupancy_shares(&ledger->occupancy, ledger->now);
	int64_t dur = ts - ledger->now, *core_ns = ledger->core_ns;
	int32_t queued = ledger->occupancy.queued;

	core_ns[USED] += dur * shares.used;
	core_ns[OUTSIDE] += dur * shares.outside;
	core_ns[UNKNOWN] += dur * shares.unknown;
	core_ns[OFFLINE] += dur * shares.offline;
	core_ns[shares.throttled ? THROTTLED : IDLE_WHILE_QUEUED] +=
		dur * occupancy_claim(&shares.idle, queued);
	if (shares.used || queued)
		core_ns[SERIAL] += dur * shares.idle;
	else if (ledger->disk_waits)
		core_ns[DISK] += dur * shares.idle;
	else
		ledger->stall_core_ns += dur * shares.idle;
	ledger->now = ts;
}

static void end_stall(struct ledger *ledger, const struct change *cause)
{
	static const uint8_t buckets[WAKE_SOURCE_COUNT] = {
		[WAKE_UNKNOWN] = UNKNOWN, [WAKE_TASK] = OUTSIDE_PROCESS, [WAKE_TIMER] = TIMER,
		[WAKE_DISK] = DISK,	  [WAKE_NETWORK] = NETWORK,	 [WAKE_IRQ] = UNKNOWN,
	};
	/* A waker within the scope that was not seen running was in a gap. */
	bool is_ours = cause->source == WAKE_TASK && ledger->focus->threads[cause->other].selected;

	ledger->core_ns[is_ours ? UNKNOWN : buckets[cause->source]] += ledger->stall_core_ns;
	ledger->stall_core_ns = 0;
}

static void take_scope_step(struct ledger *ledger, const struct step *step)
{
	const struct change *to = &step->to;

	ledger->disk_waits += change_is_io(to) - change_is_io(&step->from);
	if (!ledger->stall_core_ns)
		return;
	/* At a window's end, a wait that is cut still says what will end it. */
	if (state_is_active(to->state))
		end_stall(ledger, to);
	else if (to->state == STATE_NONE && step->from.source > WAKE_TASK)
		end_stall(ledger, &step->from);
}

FLATTEN static void take_steps(void *state, const struct step *steps, size_t count)
{
	struct ledger *ledger = state;

	EACH_STEP(step, steps, count) {
		int64_t ts = MIN(step->to.ts, ledger->focus->wall_end_ts);

		if (ts > ledger->now)
			pass_time(ledger, ts);
		occupancy_take(&ledger->occupancy, step);
		if (ledger->focus->threads[step->to.utid].selected)
			take_scope_step(ledger, step);
	}
}

static int finish(void *state, struct store *store, const struct focus *focus, struct error *err)
{
	struct ledger *ledger = state;
	AUTO(rows)
	struct rows *rows = rows_new(store, "core_ledger", "recording_id, bucket, core_ns");

	pass_time(ledger, focus->wall_end_ts);
	end_stall(ledger, &(struct change){ .source = WAKE_UNKNOWN });
	for (int bucket = 0; bucket < (ledger->core_ns[OFFLINE] ? BUCKETS : OFFLINE); bucket++) {
		rows_integer(rows, focus->recording_id);
		rows_text(rows, bucket_names[bucket]);
		rows_integer(rows, ledger->core_ns[bucket]);
	}
	return rows_finish(rows, err);
}

static void cleanup(void *state)
{
	occupancy_cleanup(&((struct ledger *)state)->occupancy);
}

const struct derivation ledger_derivation = {
	.name = "ledger",
	.size = sizeof(struct ledger),
	.begin = begin,
	.steps = take_steps,
	.counting_cost = 10,
	.finish = finish,
	.cleanup = cleanup,
};
