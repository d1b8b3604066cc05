#include "analyzer/analysis/survey/cadence.h"

#include <math.h>

#include "common/base/units.h"

#define LEAST_ROUNDS 16
/* Sleeps that make up for uneven work vary this many times as much as the rounds do. */
#define SPREAD_RATIO 3
/* With even work, the sign is a period of whole milliseconds, with no drift. */
#define LEAST_PERIOD_NS (4.0 * NS_PER_MS)
#define MAX_DRIFT_NS (10.0 * NS_PER_US)
/* A fixed sleep is a multiple of this, and ends at most so late. */
#define SLEEP_UNIT_NS (500.0 * NS_PER_US)
#define MAX_LATENESS_NS (150.0 * NS_PER_US)

void cadence_take_sleep(struct cadence *cadence, int64_t end_ts, int64_t slept_ns)
{
	double round_ns = (double)(end_ts - cadence->woken_ts);

	if (cadence->woken_ts) {
		cadence->rounds++;
		cadence->round_ns += round_ns;
		cadence->round_squares += round_ns * round_ns;
		cadence->sleep_ns += (double)slept_ns;
		cadence->sleep_squares += (double)slept_ns * (double)slept_ns;
	}
	cadence->woken_ts = end_ts;
}

static double spread(double sum, double squares, double count)
{
	return sqrt(fmax(squares / count - (sum / count) * (sum / count), 0));
}

int64_t cadence_period_ns(const struct cadence *cadence)
{
	if (cadence->rounds < LEAST_ROUNDS)
		return 0;

	double count = (double)cadence->rounds, period_ns = cadence->round_ns / count;
	double round_spread_ns = spread(cadence->round_ns, cadence->round_squares, count);
	bool makes_up = spread(cadence->sleep_ns, cadence->sleep_squares, count) >
			SPREAD_RATIO * fmax(round_spread_ns, MAX_DRIFT_NS);
	bool is_whole = period_ns + MAX_DRIFT_NS >= LEAST_PERIOD_NS &&
			round_spread_ns < period_ns / SPREAD_RATIO &&
			fabs(remainder(period_ns, NS_PER_MS)) <= MAX_DRIFT_NS &&
			fmod(cadence->sleep_ns / count, SLEEP_UNIT_NS) > MAX_LATENESS_NS;

	return makes_up || is_whole ? llround(period_ns) : 0;
}
