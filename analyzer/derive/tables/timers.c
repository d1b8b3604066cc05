/* Sums up the time from each timer's deadline until its thread ran. */
#include "analyzer/derive/lateness.h"
#include "analyzer/derive/tables/tables.h"
#include "common/base/histogram.h"
#include "common/base/idmap.h"

struct timer_account {
	uint32_t utid;
	struct histogram totals;
	int64_t late_ns, slack_ns, worst_ts, worst_late_ns;
};

struct timers {
	struct lateness lateness;
	struct timer_account all;
	ARRAY(struct timer_account) threads;
	struct idmap numbers; /* by utid: an index into the threads, plus 1 */
};

static int begin(void *state, struct store *store, const struct focus *focus, struct error *err)
{
	return lateness_read(&((struct timers *)state)->lateness, store, focus, err);
}

static void add(struct timer_account *account, const struct step *step, struct late_timer timer)
{
	int64_t total_ns = timer.late_ns + step_duration(step);

	if (!account->totals.count || total_ns > account->totals.max) {
		account->worst_ts = step->from.ts - timer.late_ns;
		account->worst_late_ns = timer.late_ns;
	}
	histogram_add(&account->totals, total_ns);
	account->late_ns += timer.late_ns;
	account->slack_ns += timer.slack_ns;
}

static void take_steps(void *state, const struct step *steps, size_t count)
{
	struct timers *timers = state;

	if (!timers->lateness.timers.count)
		return;
	EACH_STEP(step, steps, count) {
		struct late_timer timer = lateness_find(&timers->lateness, &step->from);

		if (!timer.is_known || !step_ends_delay(step))
			continue;

		uint32_t number = idmap_get(&timers->numbers, step->to.utid);

		if (!number) {
			ARRAY_PUSH(timers->threads)->utid = step->to.utid;
			idmap_put(&timers->numbers, step->to.utid, number = timers->threads.count);
		}
		add(&timers->threads.items[number - 1], step, timer);
		add(&timers->all, step, timer);
	}
}

static void write_account(struct rows *rows, const struct focus *focus,
			  struct timer_account *account)
{
	struct histogram *totals = &account->totals;

	if (!totals->count)
		return;
	rows_integer(rows, focus->recording_id);
	rows_id(rows, account->utid);
	rows_integer(rows, totals->count);
	rows_integer(rows, totals->sum / totals->count);
	rows_integer(rows, histogram_percentile(totals, 50));
	rows_integer(rows, histogram_percentile(totals, 99));
	rows_integer(rows, totals->max);
	rows_integer(rows, account->worst_ts);
	rows_integer(rows, account->worst_late_ns);
	rows_integer(rows, totals->max - account->worst_late_ns);
	rows_integer(rows, account->late_ns);
	rows_integer(rows, account->slack_ns);
	rows_integer(rows, totals->sum - account->late_ns);
}

static int finish(void *state, struct store *store, const struct focus *focus, struct error *err)
{
	struct timers *timers = state;
	AUTO(rows)
	struct rows *rows =
		rows_new(store, "timer_summary",
			 "recording_id, utid, count, mean_ns, p50_ns, p99_ns, max_ns, worst_ts, "
			 "worst_late_ns, worst_queue_ns, late_ns, slack_ns, queue_ns");

	ARRAY_EACH(account, timers->threads)
		write_account(rows, focus, account);
	write_account(rows, focus, &timers->all);
	return rows_finish(rows, err);
}

static void cleanup(void *state)
{
	struct timers *timers = state;

	lateness_cleanup(&timers->lateness);
	histogram_cleanup(&timers->all.totals);
	ARRAY_EACH(account, timers->threads)
		histogram_cleanup(&account->totals);
	free(timers->threads.items);
	idmap_cleanup(&timers->numbers);
}

const struct derivation timers_derivation = {
	.name = "timers",
	.size = sizeof(struct timers),
	.begin = begin,
	.steps = take_steps,
	.step_cost = 1,
	.finish = finish,
	.cleanup = cleanup,
};
