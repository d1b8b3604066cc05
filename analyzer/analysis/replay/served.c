#include "analyzer/analysis/replay/served.h"

#include "analyzer/analysis/daemons.h"

struct daemon_clock {
	int32_t running, active, waiters;
	struct served_time share;
	int64_t since_ts;
};

void served_begin(struct served *served, const struct survey *survey)
{
	const struct focus *focus = survey->focus;

	served->daemons = mem_new(focus->utid_limit, sizeof(*served->daemons));
	served->clocks = mem_new(focus->upid_limit, sizeof(*served->clocks));
	served->cpus = (int32_t)survey->cpus;
	daemons_list(survey, served->daemons);
}

void served_cleanup(struct served *served)
{
	free(served->daemons);
	free(served->clocks);
}

static struct daemon_clock *clock_at(struct served *served, uint32_t utid, int64_t ts)
{
	struct daemon_clock *clock = &served->clocks[served->daemons[utid]];

	if (clock->waiters > 0) {
		int64_t part_ns = (ts - clock->since_ts) / clock->waiters;
		int32_t working = MIN(clock->running, clock->waiters),
			ready = clock->running >= served->cpus ? clock->waiters
							       : MIN(clock->active, clock->waiters);

		clock->share.work_ns += part_ns * working;
		clock->share.queued_ns += part_ns * (ready - working);
	}
	clock->since_ts = ts;
	return clock;
}

void served_take_step(struct served *served, const struct step *step, int64_t ts)
{
	struct daemon_clock *clock = clock_at(served, step->to.utid, ts);

	clock->running += (step->to.state == STATE_RUNNING) - (step->from.state == STATE_RUNNING);
	clock->active += state_is_active(step->to.state) - state_is_active(step->from.state);
}

struct served_time served_add_waiter(struct served *served, uint32_t waker, int by, int64_t ts)
{
	struct daemon_clock *clock = clock_at(served, waker, ts);

	clock->waiters += by;
	return clock->share;
}
