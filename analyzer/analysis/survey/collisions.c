#include "analyzer/analysis/survey/collisions.h"

/* Collisions take at most this part of a thread's time, and a hitch this part of the sleep. */
#define BRIEF_PARTS 8
/* After this many, more would not change that share. */
#define MANY_COLLISIONS 1000

static bool is_under_way(const struct errand *errand, int64_t ts)
{
	return (ts - errand->start_ts) / BRIEF_PARTS < errand->sleep_ns;
}

bool errand_includes_wait(const struct errand *errand, int64_t ts, int64_t dur)
{
	return is_under_way(errand, ts) && dur <= errand->sleep_ns / BRIEF_PARTS;
}

/* A long time with no collision says nothing of the phase in which they come. */
static void add_span(struct collider *own, int64_t ns)
{
	own->spanned_ns +=
		ns / BRIEF_PARTS < own->met_sleep_ns ? ns : own->met_sleep_ns * BRIEF_PARTS;
}

static bool is_paced(const struct collider *own)
{
	return own->waited_ns > own->spanned_ns / BRIEF_PARTS;
}

static void meet_errand(struct collider *own, struct survey *survey, const struct step *step,
			const struct errand *wakers)
{
	const struct change *wait = &step->from;
	struct thread_facts *thread = &survey->threads[wait->utid];
	const struct long_wait *whole = survey_find_long_wait(survey, wait->utid, step->to.ts);
	struct collision collision = { whole ? whole->start_ts : wait->ts, step->to.ts };
	size_t count = thread->collisions.count;

	/* One that was waiting before the errand began depends on all that it does. */
	if (collision.start_ts < wakers->start_ts) {
		own->needed_utid = wait->other;
		own->needed_ts = wakers->start_ts;
	}
	if ((own->needed_utid == wait->other && own->needed_ts == wakers->start_ts) ||
	    (count >= MANY_COLLISIONS && is_paced(own)))
		return;

	own->met_sleep_ns = wakers->sleep_ns;
	own->waited_ns += collision.end_ts - collision.start_ts;
	add_span(own, collision.end_ts - (count ? thread->collisions.items[count - 1].end_ts
						: thread->start_ts));
	*ARRAY_PUSH(thread->collisions) = collision;
}

void collisions_take_wait(struct collider *own, struct survey *survey, const struct step *step,
			  const struct errand *wakers)
{
	const struct change *wait = &step->from;
	int64_t ts = step->to.ts, dur = step_duration(step);

	if (wait->source == WAKE_TASK && wait->other != wait->utid && is_under_way(wakers, ts))
		meet_errand(own, survey, step, wakers);
	if (errand_includes_wait(&own->errand, ts, dur) ||
	    (wait->source == WAKE_DISK && is_under_way(&own->errand, ts) &&
	     dur < own->errand.sleep_ns / 2))
		return;

	bool is_from_outside =
		wait->source && !survey->focus->threads[wait->other].selected &&
		(wait->source != WAKE_TASK || survey->focus->threads[wait->utid].selected);

	own->errand = (struct errand){ ts, is_from_outside ? dur : 0 };
}

void collisions_settle(struct collider *own, struct thread_facts *thread)
{
	if (!thread->collisions.count)
		return;
	add_span(own, MAX(thread->last_active_ts -
				  thread->collisions.items[thread->collisions.count - 1].end_ts,
			  0));
	if (is_paced(own))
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

static int by_start(const void *ts, const void *collision)
{
	return COMPARE(*(const int64_t *)ts, ((const struct collision *)collision)->start_ts);
}

bool survey_begins_collision(const struct thread_facts *thread, int64_t ts)
{
	return thread->collisions.count &&
	       bsearch(&ts, thread->collisions.items, thread->collisions.count,
		       sizeof(struct collision), by_start);
}
