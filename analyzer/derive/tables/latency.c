/* Sums up the scope's waits for a CPU, keeping wake-ups and preemptions apart. */
#include "analyzer/derive/tables/tables.h"
#include "analyzer/store/rows.h"
#include "common/base/array.h"
#include "common/base/histogram_set.h"

#define KINDS 2
#define POWERS 63

struct latency {
	const struct focus *focus;
	size_t count;
	struct histogram_set *delays; /* by was_preempted, and then by utid - first_utid */
	int64_t powers[POWERS][KINDS];
};

static int begin(void *state, struct store *store UNUSED, const struct focus *focus,
		 struct error *err UNUSED)
{
	struct latency *latency = state;

	latency->focus = focus;
	latency->count = focus->utid_limit - focus->first_utid;
	latency->delays = histogram_set_new(KINDS * latency->count);
	return 0;
}

static void take_steps(void *state, const struct step *steps, size_t count)
{
	struct latency *latency = state;
	const struct focus *focus = latency->focus;

	EACH_STEP(step, steps, count) {
		if (!step_ends_delay(step) || !focus->threads[step->to.utid].selected)
			continue;

		int64_t dur = step_duration(step);
		bool was_preempted = !(step->from.flags & CHANGE_WOKEN);

		histogram_set_add(
			latency->delays,
			was_preempted * latency->count + step->to.utid - focus->first_utid, dur);
		latency->powers[MIN(63 - __builtin_clzll(dur | 1), POWERS - 2)][was_preempted]++;
	}
}

static void add_summary(struct rows *rows, const struct focus *focus, uint32_t utid, int kind,
			struct histogram *delays)
{
	static const double percents[] = { 50, 90, 99, 99.9 };

	if (!delays->count)
		return;
	rows_integer(rows, focus->recording_id);
	rows_id(rows, utid);
	rows_text(rows, kind ? "preemption" : "wakeup");
	rows_integer(rows, delays->count);
	rows_integer(rows, delays->sum);
	rows_integer(rows, delays->min);
	rows_integer(rows, delays->sum / delays->count);
	for (size_t i = 0; i < LENGTH_OF(percents); i++)
		rows_integer(rows, histogram_percentile(delays, percents[i]));
	rows_integer(rows, delays->max);
}

static int write_histogram(const struct latency *latency, struct store *store, struct error *err)
{
	AUTO(rows)
	struct rows *rows = rows_new(store, "delay_histogram",
				     "recording_id, low_ns, high_ns, wakeups, preemptions");
	int first = POWERS, last = -1;

	for (int power = 0; power < POWERS; power++) {
		if (latency->powers[power][0] || latency->powers[power][1]) {
			first = MIN(first, power);
			last = power;
		}
	}
	for (int power = first; power <= last; power++) {
		rows_integer(rows, latency->focus->recording_id);
		rows_integer(rows, power ? 1LL << power : 0);
		rows_integer(rows, 2LL << power);
		rows_integer(rows, latency->powers[power][0]);
		rows_integer(rows, latency->powers[power][1]);
	}
	return rows_finish(rows, err);
}

static int finish(void *state, struct store *store, const struct focus *focus, struct error *err)
{
	struct latency *latency = state;
	AUTO(rows)
	struct rows *rows = rows_new(store, "delay_summary",
				     "recording_id, utid, kind, count, total_ns, min_ns, mean_ns, "
				     "p50_ns, p90_ns, p99_ns, p999_ns, max_ns");

	for (int kind = 0; kind < KINDS; kind++) {
		AUTO(histogram) struct histogram all = { 0 };

		for (size_t i = 0; i < latency->count; i++) {
			AUTO(histogram)
			struct histogram own =
				histogram_set_take(latency->delays, kind * latency->count + i);

			add_summary(rows, focus, focus->first_utid + i, kind, &own);
			histogram_merge(&all, &own);
		}
		add_summary(rows, focus, 0, kind, &all);
	}

	int rc = histogram_set_check(latency->delays, err) ?: rows_finish(rows, err);

	return rc < 0 ? rc : write_histogram(latency, store, err);
}

static void cleanup(void *state)
{
	histogram_set_free(((struct latency *)state)->delays);
}

const struct derivation latency_derivation = {
	.name = "latency",
	.size = sizeof(struct latency),
	.begin = begin,
	.steps = take_steps,
	.step_cost = 3,
	.finish = finish,
	.cleanup = cleanup,
};
