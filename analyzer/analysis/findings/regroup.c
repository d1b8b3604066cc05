#include "analyzer/analysis/findings/regroup.h"

/* A stage's last items take less than this part of its time. */
#define TAIL_PARTS 4

/*
 * A last job that goes on for long enough turns from a straggler into a serial step. This gives all
 * its charges from its straggling on the kind that has more of their time.
 */
static void unite_last_jobs(struct diagnosis *diagnosis)
{
	const struct thread_facts *threads = diagnosis->survey.threads;
	AUTO(mem) struct {
		int64_t straggling_ns, after_ns;
		bool has_begun;
	} *times = mem_new(diagnosis->survey.focus->utid_limit, sizeof(*times));

	ARRAY_EACH(charge, diagnosis->blame.charges) {
		uint32_t utid = charge->cause.utid;

		/* Between rounds, a thread may well have a serial step too. */
		if (2 * threads[utid].longest_work_ns <= threads[utid].running_ns)
			continue;
		if (charge->cause.kind == KIND_STRAGGLER)
			times[utid].straggling_ns += charge->own_ns;
		else if (charge->cause.kind == KIND_SERIAL && times[utid].straggling_ns)
			times[utid].after_ns += charge->own_ns;
	}
	ARRAY_EACH(charge, diagnosis->blame.charges) {
		uint32_t utid = charge->cause.utid, *kind = &charge->cause.kind;

		times[utid].has_begun |= *kind == KIND_STRAGGLER && times[utid].after_ns;
		if (times[utid].has_begun && (*kind == KIND_STRAGGLER || *kind == KIND_SERIAL))
			*kind = times[utid].straggling_ns >= times[utid].after_ns ? KIND_STRAGGLER
										  : KIND_SERIAL;
	}
}

static bool is_beside_others(const struct charge *charge)
{
	return charge->cause.kind == KIND_SERIAL && !charge_ran_alone(charge);
}

/* A main thread may have work of its own, before it starts the other stages and after them. */
static bool may_be_stage_s(const struct survey *survey, const struct charge *charge)
{
	const struct thread_facts *thread = &survey->threads[charge->cause.utid];

	return is_beside_others(charge) ||
	       (charge->cause.kind == KIND_SERIAL && !(thread->is_main && thread->first_child));
}

static bool may_be_tail(const struct survey *survey, const struct charge *charge)
{
	const struct thread_facts *thread = &survey->threads[charge->cause.utid];

	return charge->cause.kind == KIND_STRAGGLER ||
	       (charge->cause.kind == KIND_SERIAL && thread->is_stage &&
		charge->first_ts >= thread->feed_start_ts);
}

/* The time of a team's charges. */
struct team_time {
	int64_t shared_ns, shared_used_ns; /* serial, beside others; and CPUs x that */
	int64_t stage_ns, tail_ns;	   /* that may be a stage's, and that of its last items */
	int64_t pipeline_ns, straggler_ns;
};

static void add_time(struct team_time *time, const struct survey *survey,
		     const struct charge *charge)
{
	if (is_beside_others(charge)) {
		time->shared_ns += charge->own_ns;
		time->shared_used_ns += charge->used_ns;
	}
	if (may_be_stage_s(survey, charge))
		time->stage_ns += charge->own_ns;
	else if (may_be_tail(survey, charge))
		time->tail_ns += charge->own_ns;
	if (charge->cause.kind == KIND_PIPELINE && !charge->cause.other)
		time->pipeline_ns += charge->own_ns;
	else if (charge->cause.kind == KIND_STRAGGLER)
		time->straggler_ns += charge->own_ns;
}

/*
 * A stage is no less the bottleneck before its queue has filled, or at its last items. And where a
 * pool leaves half of the CPUs idle, the cure for that, which is more pieces, evens its shares out
 * too.
 */
static void unite_teams(struct diagnosis *diagnosis)
{
	const struct survey *survey = &diagnosis->survey;
	AUTO(mem) struct team_time *times = mem_new(survey->role_count + 1, sizeof(*times));

	ARRAY_EACH(charge, diagnosis->blame.charges)
		add_time(&times[survey->threads[charge->cause.utid].team], survey, charge);
	ARRAY_EACH(charge, diagnosis->blame.charges) {
		const struct team_time *time = &times[survey->threads[charge->cause.utid].team];

		if (may_be_stage_s(survey, charge)
			    ? time->stage_ns <= time->pipeline_ns
			    : may_be_tail(survey, charge) &&
				      time->tail_ns < time->pipeline_ns / TAIL_PARTS)
			charge->cause.kind = KIND_PIPELINE;
		else if (charge->cause.kind == KIND_STRAGGLER &&
			 time->shared_ns > MAX(time->pipeline_ns, time->straggler_ns) &&
			 2 * (double)time->shared_used_ns <= (double)time->shared_ns * survey->cpus)
			charge->cause.kind = KIND_SERIAL;
	}
}

void regroup_charges(struct diagnosis *diagnosis)
{
	unite_last_jobs(diagnosis);
	unite_teams(diagnosis);
}
