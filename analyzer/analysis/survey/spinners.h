/* Which threads are spinning at one moment of a later pass, by the survey's edges. */
#pragma once

#include "analyzer/analysis/survey/survey.h"
#include "common/base/mem.h"

struct spinner_state {
	bool is_spinning, is_for_lock;
	uint8_t state; /* enum state */
};

struct spinners {
	const struct spin_edge *next, *end;
	struct spinner_state *threads; /* by utid */
	int32_t running, queued;       /* how many of those that spin are */
	bool has_any;		       /* at any time; if not, no step needs to be taken */
};

static inline struct spinners spinners_begin(const struct survey *survey)
{
	const struct spin_edge *edges = survey->spin_edges.items;

	return (struct spinners){ edges, edges ? edges + survey->spin_edges.count : NULL,
				  mem_new(survey->focus->utid_limit, sizeof(struct spinner_state)),
				  .has_any = edges };
}

static inline void spinners_cleanup(struct spinners *spinners)
{
	free(spinners->threads);
}

static inline void spinners_count(struct spinners *spinners, uint32_t utid, int by)
{
	const struct spinner_state *thread = &spinners->threads[utid];

	spinners->running += by * (thread->is_spinning && thread->state == STATE_RUNNING);
	spinners->queued += by * (thread->is_spinning && state_is_queued(thread->state));
}

/* Whether an edge comes before a step at `ts`. Pass the time up to it, and then take it. */
static inline bool spinners_have_edge(const struct spinners *spinners, int64_t ts)
{
	return spinners->next != spinners->end && spinners->next->ts <= ts;
}

static inline const struct spin_edge *spinners_take_edge(struct spinners *spinners)
{
	const struct spin_edge *edge = spinners->next++;

	spinners_count(spinners, edge->utid, -1);
	spinners->threads[edge->utid].is_spinning = edge->kind != SPIN_ENDS;
	spinners->threads[edge->utid].is_for_lock = edge->is_for_lock;
	spinners_count(spinners, edge->utid, 1);
	return edge;
}

static inline void spinners_take_step(struct spinners *spinners, const struct step *step)
{
	if (step->to.state == STATE_MOVED)
		return;
	spinners_count(spinners, step->to.utid, -1);
	spinners->threads[step->to.utid].state = step->to.state;
	spinners_count(spinners, step->to.utid, 1);
}
