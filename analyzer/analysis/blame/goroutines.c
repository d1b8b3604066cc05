#include "analyzer/analysis/blame/goroutines.h"

#include "analyzer/analysis/blame/rhythm.h"

/* A number of active threads is steady if there are fewer for under this part of the time, */
#define FEWER_PARTS 20
/* and more for under this part. */
#define MORE_PARTS 4
/* To take requests in and turn them away takes under this part of the time. */
#define ADMISSION_PARTS 4
/* This many requests in a period are no chance. */
#define LEAST_REQUESTS 4

struct carrier {
	bool has_request; /* one woke it beside an active peer, and it has not answered */
	int64_t work_ns;  /* since then */
};

/* One pool in the present period. */
struct crew {
	int64_t *time_at; /* by the number of active threads, up to the CPUs'; NULL if not Go's */
	int64_t since_ts;
	uint32_t active;
	uint32_t requests, replies, turned_away;
	int64_t admitting_ns; /* the work for those that were turned away */
};

struct goroutines {
	const struct survey *survey;
	struct carrier *threads;
	struct crew *crews; /* by role */
};

struct goroutines *goroutines_new(const struct survey *survey, const struct blame *blame)
{
	struct goroutines *goroutines = NULL;

	for (uint32_t role = 1; role <= survey->role_count; role++) {
		if (!survey->threads[blame->pools[role].utid].is_carrier)
			continue;
		if (!goroutines) {
			goroutines = mem_new(1, sizeof(*goroutines));
			goroutines->survey = survey;
			goroutines->threads =
				mem_new(survey->focus->utid_limit, sizeof(struct carrier));
			goroutines->crews = mem_new(survey->role_count + 1, sizeof(struct crew));
		}
		goroutines->crews[role].time_at = mem_new(survey->cpus + 1, sizeof(int64_t));
		goroutines->crews[role].since_ts = survey->focus->wall_start_ts;
	}
	return goroutines;
}

void goroutines_free(struct goroutines *goroutines)
{
	if (!goroutines)
		return;
	for (uint32_t role = 1; role <= goroutines->survey->role_count; role++)
		free(goroutines->crews[role].time_at);
	free(goroutines->crews);
	free(goroutines->threads);
	free(goroutines);
}

static void pass_time(struct crew *crew, uint32_t cpus, int64_t now)
{
	crew->time_at[MIN(crew->active, cpus)] += now - crew->since_ts;
	crew->since_ts = now;
}

void goroutines_take_step(struct goroutines *goroutines, const struct step *step, int64_t now)
{
	const struct survey *survey = goroutines->survey;
	const struct thread_facts *facts = &survey->threads[step->to.utid];
	struct carrier *thread = &goroutines->threads[step->to.utid];
	struct crew *crew = &goroutines->crews[facts->role];

	if (step->to.state == STATE_MOVED)
		return;
	if (rhythm_is_reply(survey, &step->to)) {
		goroutines->threads[step->to.other].has_request = false;
		goroutines->crews[survey->threads[step->to.other].role].replies++;
	}
	if (!crew->time_at || facts->is_monitor)
		return;
	pass_time(crew, survey->cpus, now);
	thread->work_ns += step->from.state == STATE_RUNNING ? step_duration(step) : 0;
	if (rhythm_is_request(survey, &step->from)) {
		crew->requests++;
		*thread = (struct carrier){ .has_request = crew->active };
	} else if (state_is_blocked(step->to.state) && thread->has_request) {
		crew->turned_away++;
		crew->admitting_ns += thread->work_ns;
		thread->has_request = false;
	}
	crew->active += state_is_active(step->to.state) - state_is_active(step->from.state);
}

/* Or 0, if it varies. */
static uint32_t steady_count(const struct crew *crew, uint32_t cpus, int64_t length_ns)
{
	int64_t fewer_ns = 0;
	uint32_t count = 0;

	while (count < cpus && (fewer_ns + crew->time_at[count]) * FEWER_PARTS < length_ns)
		fewer_ns += crew->time_at[count++];
	return (length_ns - fewer_ns - crew->time_at[count]) * MORE_PARTS < length_ns ? count : 0;
}

/* Where replies leave no event, every request looks turned away. */
static bool keeps_requests_waiting(const struct crew *crew, int64_t length_ns)
{
	return crew->turned_away >= LEAST_REQUESTS && 2 * crew->turned_away > crew->requests &&
	       2 * crew->replies > crew->turned_away &&
	       crew->admitting_ns * ADMISSION_PARTS < length_ns;
}

void goroutines_close(struct goroutines *goroutines, uint32_t role, int64_t now,
		      struct period *period)
{
	uint32_t cpus = goroutines->survey->cpus;
	struct crew *crew = &goroutines->crews[role];
	int64_t length_ns = 0, spare_ns = 0, busy_ns = 0;

	if (!crew->time_at)
		return;
	pass_time(crew, cpus, now);
	for (uint32_t count = 0; count <= cpus; count++) {
		length_ns += crew->time_at[count];
		spare_ns += crew->time_at[count] * (cpus - count);
	}
	for (unsigned kind = 0; kind < KIND_COUNT; kind++)
		busy_ns += kind == KIND_IDLE ? 0 : period->time[kind];

	uint32_t steady = steady_count(crew, cpus, length_ns);

	period->has_inner_lock = steady == 1 && cpus > 1 && keeps_requests_waiting(crew, length_ns);
	period->time[KIND_IDLE] =
		period->has_inner_lock || (steady && crew->requests < LEAST_REQUESTS)
			? MAX(length_ns - busy_ns, 0)
			: spare_ns;
	period->hottest_ns = 0;
	memset(crew->time_at, 0, (cpus + 1) * sizeof(*crew->time_at));
	*crew = (struct crew){ crew->time_at, now, .active = crew->active };
}
