#include "collector/samples/rates.h"

#include "common/base/units.h"

/* A sample takes the sampler and the unwinder up to 25 us each. */
#define MAX_SAMPLES_HZ 10000

static const struct rates stages[RATES_STAGES] = {
	{ 0, 199, 1000, 10 * NS_PER_MS, 100 * NS_PER_MS },
	{ 2 * NS_PER_S, 99, 250, 20 * NS_PER_MS, 250 * NS_PER_MS },
	{ 6 * NS_PER_S, 49, 100, 40 * NS_PER_MS, 500 * NS_PER_MS },
};

const struct rates *rates_now(const struct rates_schedule *schedule)
{
	return &stages[schedule->stage];
}

const struct rates *rates_at(const struct rates_schedule *schedule, int64_t ts)
{
	unsigned stage = schedule->stage;

	while (stage && ts <= schedule->began_ts[stage])
		stage--;
	return &stages[stage];
}

bool rates_advance(struct rates_schedule *schedule, int64_t ts, int64_t samples_hz)
{
	if (schedule->stage + 1 == RATES_STAGES ||
	    (ts - schedule->began_ts[0] < stages[schedule->stage + 1].from_ns &&
	     samples_hz <= MAX_SAMPLES_HZ))
		return false;
	schedule->began_ts[++schedule->stage] = ts;
	return true;
}
