/*
 * A team is a set of threads that keep waking each other. Its shape tells what binds it: with a
 * lock everyone waits for everyone, while the slow stage of a pipeline waits for nobody.
 */
#pragma once

#include "analyzer/analysis/findings/evidence.h"

enum team_shape {
	TEAM_LOOSE,   /* its waits cost little, or are for work from elsewhere */
	TEAM_TURNS,   /* its members take turns */
	TEAM_STAGES,  /* the rest wait for the hub */
	TEAM_BARRIER, /* likewise, but the hub is like the rest, with more to do */
};

struct team {
	ARRAY(struct thread_stats *) members;
	enum team_shape shape;
	struct thread_stats *hub; /* who holds up the rest most */
	double span_ns, running_ns, waiting_ns;
	double cost_ns; /* spare CPUs during the waits of the member that waited most */
};

typedef ARRAY(struct team) team_list;

void teams_find(struct evidence *evidence, team_list *out);
/* For AUTO(team_list). */
void team_list_cleanup(team_list *teams);
void team_claim(const struct team *team);
bool team_is_one_process(const struct team *team);
