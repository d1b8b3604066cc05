/* What a survey keeps while it walks the timeline. */
#pragma once

#include "analyzer/analysis/survey/cadence.h"
#include "analyzer/analysis/survey/collisions.h"
#include "analyzer/analysis/survey/sleep_run.h"
#include "analyzer/analysis/survey/timed_lock.h"
#include "analyzer/analysis/survey/wakes.h"
#include "analyzer/analysis/survey/watchdogs.h"
#include "common/base/workers.h"

struct survey_thread {
	int64_t running_ts; /* or -1 */
	uint16_t state;
	bool is_busy;
	bool has_word; /* a thread of its process has woken it since a child last did */
	uint32_t waits, peers_id;
	uint32_t live_processes; /* that it has started */
	struct idle_clock *process;
	uint32_t asker;	 /* the last thread that woke it */
	uint32_t callee; /* the upid beyond the focus that it has woken since its last wait for no
			    timer, or 0 */
	int64_t peers_idle_ns;	      /* its peers' idle time so far, when its wait began */
	int64_t process_idle_ns;      /* likewise, its process's */
	int64_t run_at_wake, work_ns; /* running_ns when it was last woken; its work before that */
	int64_t longest_work_ns;
	double work_squares; /* the sum of the square of each work_ns */
	int64_t busy_ts;
	int64_t timer_ts;     /* when its last sleep on a timer began */
	int64_t delegated_ns; /* its last wait, if that was for a process of its own */
	int64_t starting_ns;  /* its waits for children and the disk, until it has started up */
	bool has_started;
	struct watchdog watchdog;
	struct sleep_run run;
	struct ticks ticks;
	struct collider collider;
	struct timed_waiter timed;
	struct cadence cadence;
};

/* Counts the time in which none of some threads is running, queued, or waiting for the disk or a
 * child. */
struct idle_clock {
	int32_t busy;
	int64_t idle_ns, since_ts;
};

/* A process that was at work for a span of time, and then ended or began to wait for more. */
struct finisher {
	uint32_t utid;
	int64_t start_ts, end_ts;
	int64_t idle_ns; /* its peers' clock, at end_ts */
	bool was_last;	 /* no peer was at work by then */
};

/* The threads of one name; or those of one process that take turns at a timed lock. */
struct peers {
	struct idle_clock clock;
	struct timed_lock lock;
	struct finisher last_ended, last_rested;
	uint32_t last_poller; /* the last whose sleep a timer ended */
};

struct sample_load {
	struct store *store;
	const struct focus *focus;
	struct work_group work;
	struct samples *samples;
	int rc;
	struct error err;
};

struct survey_walk {
	struct survey_thread *threads;
	struct peers *peers;
	struct idle_clock *processes; /* by upid */
	struct wakers wakers;
	watched_list watched;
	int64_t timed_handoffs;
	uint32_t deaths;
	struct sample_load sample_load;
};

static inline int64_t running_at(const struct survey *survey, uint32_t utid, int64_t ts)
{
	const struct survey_thread *progress = &survey->walk->threads[utid];

	return survey->threads[utid].running_ns +
	       (progress->state == STATE_RUNNING ? ts - progress->running_ts : 0);
}

static inline int64_t idle_at(const struct idle_clock *clock, int64_t ts)
{
	return clock->idle_ns + (clock->busy ? 0 : ts - clock->since_ts);
}

static inline struct peers *peers_of(const struct survey *survey, uint32_t utid)
{
	return &survey->walk->peers[survey->walk->threads[utid].peers_id];
}

static inline int64_t peers_idle_at(const struct survey *survey, uint32_t utid, int64_t ts)
{
	return idle_at(&peers_of(survey, utid)->clock, ts);
}
