#include "analyzer/analysis/blame/acceptors.h"

#include "analyzer/analysis/blame/rhythm.h"

/* No acceptor calls or replies within its turn, so one that does outweighs this many others. */
#define CALL_WEIGHT 4

enum stage {
	STAGE_FREE,
	STAGE_HAS_TURN,	    /* a peer ended its last wait */
	STAGE_HAS_ACCEPTED, /* and then a request did */
	STAGE_SERVES,	    /* it has had a request, and has not replied yet */
};

struct turn_votes {
	uint32_t accepting; /* its recent turns at that, less its others */
	uint32_t other;	    /* 0 if it has had no others for a while */
};

struct acceptors {
	const struct survey *survey;
	uint8_t *stages;	  /* by utid */
	struct turn_votes *pools; /* by role */
};

struct acceptors *acceptors_new(const struct survey *survey)
{
	struct acceptors *acceptors = mem_new(1, sizeof(*acceptors));

	acceptors->survey = survey;
	acceptors->stages = mem_new(survey->focus->utid_limit, sizeof(*acceptors->stages));
	acceptors->pools = mem_new(survey->role_count + 1, sizeof(*acceptors->pools));
	return acceptors;
}

void acceptors_free(struct acceptors *acceptors)
{
	if (!acceptors)
		return;
	free(acceptors->stages);
	free(acceptors->pools);
	free(acceptors);
}

static bool is_for_peer(const struct survey *survey, const struct change *wait)
{
	return wait->source == WAKE_TASK && wait->other != wait->utid &&
	       survey->threads[wait->utid].role &&
	       survey->threads[wait->other].role == survey->threads[wait->utid].role;
}

static void count_accepting(struct turn_votes *votes)
{
	votes->accepting = MIN(votes->accepting + 1, 2 * REPEATED_WAKES);
	votes->other -= votes->other > 0;
}

static void count_other(struct turn_votes *votes, uint32_t weight)
{
	votes->accepting -= MIN(votes->accepting, weight);
	votes->other = CALL_WEIGHT;
}

void acceptors_take_step(struct acceptors *acceptors, const struct step *step, int64_t work_ns)
{
	const struct survey *survey = acceptors->survey;
	uint8_t *own = &acceptors->stages[step->to.utid],
		*wakers = &acceptors->stages[step->from.other];
	struct turn_votes *votes = &acceptors->pools[survey->threads[step->from.other].role];

	if (is_for_peer(survey, &step->from)) {
		if (*wakers == STAGE_HAS_ACCEPTED && work_ns <= MAX_REQUEST_NS)
			count_accepting(votes);
		else if (work_ns > MAX_REQUEST_NS)
			count_other(votes, 1);
		*wakers = *wakers == STAGE_FREE ? STAGE_FREE : STAGE_SERVES;
		*own = STAGE_HAS_TURN;
		return;
	}
	if (rhythm_is_reply(survey, &step->to)) {
		if (*wakers == STAGE_HAS_TURN)
			count_other(votes, CALL_WEIGHT);
		*wakers = STAGE_FREE;
	}
	if (rhythm_is_request(survey, &step->from))
		*own = *own == STAGE_HAS_TURN ? STAGE_HAS_ACCEPTED : STAGE_SERVES;
	else if (*own != STAGE_FREE)
		*own = STAGE_SERVES;
}

bool acceptors_is_idle(const struct acceptors *acceptors, const struct change *wait)
{
	const struct survey *survey = acceptors->survey;
	enum stage stage = acceptors->stages[wait->utid];
	const struct turn_votes *votes = &acceptors->pools[survey->threads[wait->utid].role];

	if (votes->accepting < REPEATED_WAKES / 2)
		return false;
	/* The wait for a client to close looks like one for a request. */
	return is_for_peer(survey, wait)
		       ? stage <= STAGE_HAS_TURN || !votes->other
		       : stage == STAGE_HAS_TURN && rhythm_is_request(survey, wait);
}
