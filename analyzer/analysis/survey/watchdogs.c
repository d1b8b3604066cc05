#include "analyzer/analysis/survey/watchdogs.h"

/* The parent works for at most this part of the wait, and the child lives on for at most that. */
#define IDLE_PARTS 10
/* A parent that stops its child after a sleep waits for less than this part of that sleep. */
#define STOP_PARTS 30

void watchdog_take_sleep(struct watchdog *watchdog, const struct thread_facts *thread,
			 const struct step *step)
{
	if (!watchdog->longest_ns)
		*watchdog = (struct watchdog){ step->from.ts, .running_ns = thread->running_ns };
	watchdog->longest_ns = MAX(watchdog->longest_ns, step_duration(step));
	watchdog->sleeps++;
}

void watchdog_take_wait(struct watchdog *watchdog, const struct survey *survey,
			const struct step *step, watched_list *found)
{
	const struct change *wait = &step->from;
	const struct thread_facts *thread = &survey->threads[wait->utid];
	const size_t count = thread->long_waits.count;
	const int64_t longest_ns = watchdog->longest_ns, last_ns = step_duration(step);

	if (!survey->focus->threads[wait->other].selected)
		return;
	watchdog->longest_ns = 0;
	if (last_ns * STOP_PARTS < longest_ns ||
	    (thread->running_ns - watchdog->running_ns) * IDLE_PARTS >
		    step->to.ts - watchdog->start_ts ||
	    (count && thread->long_waits.items[count - 1].end_ts >= watchdog->start_ts) ||
	    !thread_descends_from(survey->threads, wait->other, wait->utid))
		return;
	*ARRAY_PUSH(*found) =
		(struct watched_wait){ wait->utid, last_ns > longest_ns,
				       (struct long_wait){ watchdog->start_ts, step->to.ts,
							   wait->other, watchdog->sleeps,
							   .source = wait->source, .is_guess = true,
							   .last_piece_ns = last_ns } };
}

static int by_thread_and_time(const void *left, const void *right)
{
	const struct watched_wait *a = left, *b = right;

	return COMPARE(a->utid, b->utid) ?: COMPARE(a->wait.end_ts, b->wait.end_ts);
}

static int by_end(const void *left, const void *right)
{
	return COMPARE(((const struct long_wait *)left)->end_ts,
		       ((const struct long_wait *)right)->end_ts);
}

/* One sleep and a shorter wait may be a benchmark's, whose threads run until a flag stops them. */
static void add_waits(struct thread_facts *thread, const struct watched_wait *first, size_t count)
{
	if (count + thread->long_waits.count == 1 && !first->outlasts_sleeps)
		return;
	for (size_t i = 0; i < count; i++)
		*ARRAY_PUSH(thread->long_waits) = first[i].wait;
	ARRAY_SORT(thread->long_waits, by_end);
	thread->period_ns = 0;
}

void watchdogs_settle(struct survey *survey, watched_list *found)
{
	size_t kept = 0;

	ARRAY_EACH(one, *found)
		if (survey->threads[one->wait.other].end_ts - one->wait.end_ts <=
		    (one->wait.end_ts - one->wait.start_ts) / IDLE_PARTS)
			found->items[kept++] = *one;
	found->count = kept;
	ARRAY_SORT(*found, by_thread_and_time);
	for (size_t first = 0, end = 0; first < kept; first = end) {
		while (end < kept && found->items[end].utid == found->items[first].utid)
			end++;
		add_waits(&survey->threads[found->items[first].utid], found->items + first,
			  end - first);
	}
}
