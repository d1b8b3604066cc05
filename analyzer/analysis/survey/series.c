#include "analyzer/analysis/survey/series.h"

/* Between two pieces of one wait, a thread does almost no work: at most this, */
#define MAX_RETRY_NS NS_PER_MS
/* and at most this part of the piece before, unless that is less than a system call takes. */
#define RETRY_PARTS 10
#define SYSTEM_CALL_NS (50 * NS_PER_US)

void series_add_piece(struct series *series, const struct step *step, int64_t quiet_ns)
{
	if (!series->pieces++) {
		series->start_ts = step->from.ts;
		series->quiet_ns = quiet_ns;
	}
	series->last_ns = step_duration(step);
	series->longest_ns = MAX(series->longest_ns, series->last_ns);
}

static bool has_polled(const struct series *series)
{
	return series->releaser && series->release_piece == series->pieces &&
	       (series->pieces >= 2 || series->is_sure);
}

bool series_is_retry(const struct series *series, int64_t work_ns)
{
	return work_ns <= MIN(MAX(series->last_ns / RETRY_PARTS, SYSTEM_CALL_NS), MAX_RETRY_NS);
}

bool series_admits(const struct series *series, const struct change *wait, int64_t work_ns)
{
	return wait->state == STATE_SLEEPING && !(has_polled(series) && wait->other) &&
	       series_is_retry(series, work_ns);
}

bool series_ends_with(const struct series *series, const struct step *step)
{
	const struct change *wait = &step->from;

	/* A piece that is longer than the timeout belongs to another wait. */
	return wait->state == STATE_SLEEPING &&
	       (wait->other || (series->pieces >= 2 && wait->source > WAKE_TIMER)) &&
	       step_duration(step) <= series->longest_ns + series->longest_ns / RETRY_PARTS;
}

void series_offer_release(struct series *series, uint32_t releaser, int64_t ts, int64_t quiet_ns)
{
	series->releaser = releaser;
	series->release_ts = ts;
	series->release_piece = series->pieces + series->is_asleep;
	series->is_quiet = wait_is_quiet(quiet_ns - series->quiet_ns, ts - series->start_ts);
}

void series_end(struct series *series, struct survey *survey, uint32_t utid)
{
	if (has_polled(series)) {
		*ARRAY_PUSH(survey->threads[utid].long_waits) =
			(struct long_wait){ series->start_ts,
					    series->release_ts,
					    series->releaser,
					    series->pieces,
					    series->is_quiet ? WAIT_QUIET : 0,
					    WAKE_TASK,
					    .is_poll = true };
		*ARRAY_PUSH(survey->turns) =
			(struct path_turn){ series->release_ts, utid, series->releaser };
	}
	*series = (struct series){ .is_asleep = series->is_asleep };
}

static int by_thread_and_time(const void *left, const void *right)
{
	const struct path_turn *a = left, *b = right;

	return COMPARE(a->utid, b->utid) ?: COMPARE(a->ts, b->ts);
}

const struct path_turn *survey_find_turn(const struct survey *survey, uint32_t utid, int64_t ts)
{
	const struct path_turn wanted = { ts, utid, 0 }, *turns = survey->turns.items;
	size_t low = 0, high = survey->turns.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (by_thread_and_time(&turns[middle], &wanted) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low && turns[low - 1].utid == utid ? &turns[low - 1] : NULL;
}

static int by_end(const void *ts, const void *wait)
{
	return COMPARE(*(const int64_t *)ts, ((const struct long_wait *)wait)->end_ts);
}

const struct long_wait *survey_find_long_wait(const struct survey *survey, uint32_t utid,
					      int64_t ts)
{
	const struct thread_facts *thread = &survey->threads[utid];

	if (!thread->long_waits.count)
		return NULL;
	return bsearch(&ts, thread->long_waits.items, thread->long_waits.count,
		       sizeof(struct long_wait), by_end);
}

void series_settle(struct survey *survey)
{
	/* One sleep, and then one wait, is no sign of a timeout. */
	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		struct thread_facts *thread = &survey->threads[utid];

		if (thread->long_waits.count == 1 && thread->long_waits.items->pieces == 1 &&
		    !thread->long_waits.items->is_poll)
			thread->long_waits.count = 0;
	}
	ARRAY_SORT(survey->turns, by_thread_and_time);
	ARRAY_EACH(turn, survey->turns)
		survey->threads[turn->utid].has_turns = true;
}
