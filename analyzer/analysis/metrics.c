#include "analyzer/analysis/metrics.h"

#include <math.h>

#include "analyzer/derive/focus.h"
#include "analyzer/store/query.h"
#include "common/base/embedded.h"
#include "common/base/units.h"

const struct metric_spec metric_specs[METRIC_LIMIT] = {
	[METRIC_WALL] = { "wall", " wall_ns ", true, 0.03, 2 * NS_PER_MS },
	[METRIC_CPU] = { "cpu", " cpu_ns running running_ns cpu_time ", true, 0.03, 2 * NS_PER_MS },
	[METRIC_QUEUED] = { "queued", " runnable runnable_ns ", true, 0.2, 5 * NS_PER_MS },
	[METRIC_PARALLELISM] = { "parallelism", "", false, 0.03, 0 },
	[METRIC_DELAY_P50] = { "delay_p50", " p50 delay_p50_ns ", true, 0.3, 20 * NS_PER_US },
	[METRIC_DELAY_P90] = { "delay_p90", " p90 delay_p90_ns ", true, 0.3, 100 * NS_PER_US },
	[METRIC_DELAY_P99] = { "delay_p99", " p99 delay_p99_ns ", true, 0.3, 200 * NS_PER_US },
	[METRIC_DELAY_P999] = { "delay_p999", " p999 p99.9 delay_p99.9 delay_p999_ns ", true, 0.5,
				NS_PER_MS },
	[METRIC_DELAY_MAX] = { "delay_max", " max delay_max_ns ", true, 0.5, NS_PER_MS },
	[METRIC_FAILED] = { "failed", " failures ", false, 0, 0 },
	[METRIC_PROCESSES] = { "processes", "", false, 0, 0 },
	[METRIC_SWITCHES] = { "switches", "", false, 0.1, 20 },
	[METRIC_CALL_MAX] = { "call_max", " call_max_ns ", true, 0.5, NS_PER_MS },
	[METRIC_STALL_MAX] = { "stall_max", " stall_max_ns ", true, 0.5, 20 * NS_PER_MS },
	[METRIC_AT_STAKE] = { "at_stake", " at_stake_ns ", true, 0.1, 10 * NS_PER_MS },
};

/* With no wake-ups, only a part of the time in the queue is seen, and no gate may go by that. */
static void forget_queueing(struct run *run)
{
	run->values[METRIC_QUEUED] = NAN;
	for (int metric = METRIC_DELAY_P50; metric <= METRIC_DELAY_MAX; metric++)
		run->values[metric] = NAN;
}

int metrics_read(struct store *store, int64_t recording_id, struct run *out, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open_for(store, recording_id, embedded_text("schema/queries/metrics.sql"),
				&query, err);

	if (rc == 0)
		rc = query_next(query, err);
	if (rc < 0)
		return rc;
	for (int metric = 0; metric < METRIC_COUNT; metric++)
		out->values[metric] =
			!rc || query_is_null(query, metric) ? NAN : query_real(query, metric);
	for (size_t i = 0; focus_at(store, i); i++)
		if (focus_at(store, i)->recording_id == recording_id &&
		    focus_at(store, i)->lacks_wakers)
			forget_queueing(out);
	out->unknown_exits = rc ? query_integer(query, METRIC_COUNT) : 0;
	out->is_incomplete = !rc || query_integer(query, METRIC_COUNT + 1);
	return 0;
}

int metrics_read_findings(struct store *store, int64_t recording_id, struct run *out,
			  struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open_for(store, recording_id, embedded_text("schema/queries/at_stake.sql"),
				&query, err);
	double *values = out->values;
	bool is_blind = true;

	while (rc >= 0 && (rc = query_next(query, err)) > 0) {
		values[METRIC_AT_STAKE] = query_real(query, 0);
		is_blind = query_integer(query, 1);
		values[METRIC_STALL_MAX] = query_is_null(query, 3) ? NAN : query_real(query, 3);
		for (enum kind kind = 0; kind < FINDING_KINDS; kind++)
			values[METRIC_FINDING + kind] +=
				strcmp(query_text(query, 2), kind_name(kind)) == 0;
	}
	values[METRIC_AT_STAKE_PERCENT] =
		values[METRIC_AT_STAKE] ? 100 * values[METRIC_AT_STAKE] / values[METRIC_WALL] : 0;
	out->may_hide_findings = is_blind;
	return rc;
}

double metrics_mean(const run_list *runs, enum metric metric)
{
	double sum = 0;

	ARRAY_EACH(run, *runs)
		sum += run->values[metric];
	return sum / (double)runs->count;
}

static double variance(const run_list *runs, enum metric metric)
{
	double mean = metrics_mean(runs, metric), sum = 0;

	ARRAY_EACH(run, *runs)
		sum += pow(run->values[metric] - mean, 2);
	return sum / (double)(runs->count - 1);
}

/* Student's t for 95%, two-sided. */
static double critical_t(double freedom)
{
	static const double table[] = {
		12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23
	};
	size_t whole = (size_t)fmax(freedom + 1e-9, 1);

	if (whole >= LENGTH_OF(table))
		return 1.96 + 2.7 / freedom;
	return table[whole - 1] *
	       pow(table[whole] / table[whole - 1], fmax(freedom, 1) - (double)whole);
}

struct estimate metrics_change(const run_list *old, const run_list *new, enum metric metric)
{
	const struct metric_spec *spec = &metric_specs[metric];
	double before = metrics_mean(old, metric), change = metrics_mean(new, metric) - before;
	double m = (double)old->count, n = (double)new->count;

	if (isnan(change) || (m == 1 && n == 1))
		return (struct estimate){ change, spec->noise_share * before + spec->noise };

	double a = variance(m > 1 ? old : new, metric) / m,
	       b = variance(n > 1 ? new : old, metric) / n;

	if (a + b == 0)
		return (struct estimate){ change, 0 };

	double freedom =
		m > 1 && n > 1 ? pow(a + b, 2) / (a * a / (m - 1) + b * b / (n - 1)) : m + n - 2;

	return (struct estimate){ change, critical_t(freedom) * sqrt(a + b) };
}
