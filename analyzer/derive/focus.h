/*
 * What a report is about: one recording, a window of time and a set of threads. By default it is
 * the whole recording and its scope. Derived tables are computed for the focus, so a report's query
 * needs no window or selection of its own. SQL sees it as focus, focus_thread and focus_process.
 */
#pragma once

#include <stdint.h>

#include "analyzer/store/store.h"
#include "analyzer/timeline/window.h"
#include "common/base/cpulist.h"

/* As the user typed it. A zeroed request is the default focus. */
struct focus_request {
	const char *recording; /* an id or a host name */
	const char *from, *to; /* a duration from the recording's start, or a mark's text */
	const char *const *selectors;
	size_t selector_count;
	bool all; /* includes the threads outside the scope */
};

struct focus_thread {
	uint32_t upid;
	bool selected; /* in the focus */
	bool is_self;  /* percept's own */
};

struct focus {
	int64_t recording_id;
	int64_t origin_ts;	  /* the recording's start, from which times are shown */
	int64_t last_ts;	  /* and its end */
	int64_t start_ts, end_ts; /* the window */
	/* The part of the window that is wall time: within the command's life, if there is one. */
	int64_t wall_start_ts, wall_end_ts;
	uint32_t command_upid; /* of `percept run`, or 0 */
	bool has_window, has_selection, has_all;
	bool lacks_wakers; /* see FACT_NO_WAKERS: there is no path, replay or finding */
	bool lacks_modes;  /* see FACT_USER_SAMPLES_ONLY: user and system time cannot be told apart
			    */

	/* Sizes for arrays indexed by utid, upid and CPU number. A walk stays below them. */
	uint32_t utid_limit, upid_limit, cpu_limit;
	uint32_t first_utid;	      /* of this recording */
	struct focus_thread *threads; /* by utid; that of 0 is not selected */
	struct cpulist usable_cpus;   /* the scope's affinity, or else every CPU ever online */
	struct kept_chunks *kept;     /* or NULL */
};

static inline struct window focus_window(const struct focus *focus)
{
	return (struct window){ focus->recording_id, focus->origin_ts, focus->last_ts,
				focus->start_ts,     focus->end_ts,    focus->first_utid,
				focus->utid_limit,   focus->cpu_limit, focus->kept };
}

static inline int64_t focus_wall_ns(const struct focus *focus)
{
	return focus->wall_end_ts - focus->wall_start_ts;
}

/* How much of a stretch is wall time. */
static inline int64_t focus_wall_overlap(const struct focus *focus, int64_t from_ts, int64_t to_ts)
{
	return MAX(MIN(to_ts, focus->wall_end_ts) - MAX(from_ts, focus->wall_start_ts), 0);
}

/*
 * Call it once, before any query. A request that matches nothing is an error, whose remedy lists
 * the choices. With `one_recording`, a request that matches several recordings is an error too.
 */
int focus_set(struct store *store, const struct focus_request *request, bool one_recording,
	      struct error *err);
/* Fails, with the remedy, if the focus lacks wakers. `what` is the thing that needs them. */
int focus_require_wakers(const struct focus *focus, const char *what, struct error *err);
/* Adds keyframes, so that windows are found quickly. It does nothing to a read-only database. */
void focus_index_timeline(struct store *store);
/* Returns the focus, or NULL if none is set. Of several recordings, it is the first one's. */
const struct focus *focus_of(const struct store *store);
/* That of each recording in turn, from 0; NULL after the last. */
const struct focus *focus_at(const struct store *store, size_t index);

/*
 * Sets matched[utid] for each thread of the focus's recording that WHO names: a pid, a tid, a
 * glob on a name or a command line, or cgroup:GLOB. With `descendants`, the descendants of a
 * matching process match too. It is an error if none matches. `matched` has focus->utid_limit
 * items.
 */
int focus_match(struct store *store, const struct focus *focus, const char *who, bool descendants,
		bool *matched, struct error *err);
