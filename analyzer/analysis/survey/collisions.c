#include "analyzer/analysis/survey/collisions.h"

/* Collisions take at most this part of a thread's time, and a hitch this part of the sleep. */
#define BRIEF_PARTS 8

static bool is_under_way(const struct errand *errand, int64_t ts)
{
	return ts - errand->start_ts < errand->sleep_ns;
}

bool errand_includes_wait(const struct errand *errand, int64_t ts, int64_t dur)
{
	return is_under_way(errand, ts) && dur <= errand->sleep_ns / BRIEF_PARTS;
}

static void meet_errand(struct collider *own, struct survey *survey, const struct step *step,
			const struct errand *wakers)
{
	const struct change *wait = &step->from;
	struct thread_facts *thread = &survey->threads[wait->utid];
	const struct long_wait *whole = survey_find_long_wait(survey, wait->utid, step->to.ts);
	struct collision collision = { whole ? whole->start_ts : wait->ts, step->to.ts };
	size_t count = thread->collisions.count;

	/* One that was waiting before the timer fired depends on all that this errand does. */
	if (collision.start_ts < wakers->start_ts) {
		own->needed_utid = wait->other;
		own->needed_ts = wakers->start_ts;
	}
	if (own->needed_utid == wait->other && own->needed_ts == wakers->start_ts)
		return;

	int64_t since_ns = collision.end_ts -
			   (count ? thread->collisions.items[count - 1].end_ts : thread->start_ts);

	own->waited_ns += collision.end_ts - collision.start_ts;
	own->spanned_ns += since_ns / BRIEF_PARTS < wakers->sleep_ns
				   ? since_ns
				   : wakers->sleep_ns * BRIEF_PARTS;
	*ARRAY_PUSH(thread->collisions) = collision;
}

void collisions_take_wait(struct collider *own, struct survey *survey, const struct step *step,
			  const struct errand *wakers)
{
	const struct change *wait = &step->from;
	int64_t ts = step->to.ts, dur = step_duration(step);

	if (wait->source == WAKE_TASK && wait->other != wait->utid && is_under_way(wakers, ts))
		meet_errand(own, survey, step, wakers);
	if (errand_includes_wait(&own->errand, ts, wait->source == WAKE_DISK ? 0 : dur))
		return;
	own->errand = (struct errand){
		ts, wait->source == WAKE_TIMER && wait->state == STATE_SLEEPING ? dur : 0
	};
}

void collisions_settle(const struct collider *own, struct thread_facts *thread)
{
	if (own->waited_ns > own->spanned_ns / BRIEF_PARTS)
		thread->collisions.count = 0;
}

static int by_end(const void *ts, const void *collision)
{
	return COMPARE(*(const int64_t *)ts, ((const struct collision *)collision)->end_ts);
}

const struct collision *survey_search_collision(const struct thread_facts *thread, int64_t ts)
{
	return bsearch(&ts, thread->collisions.items, thread->collisions.count,
		       sizeof(struct collision), by_end);
}
