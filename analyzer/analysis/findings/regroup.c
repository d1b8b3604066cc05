#include "analyzer/analysis/findings/regroup.h"

/* A stage's last items take less than this part of its time. */
#define TAIL_PARTS 10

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
	return charge->cause.kind == KIND_SERIAL &&
	       (double)charge->used_ns >= ALONE_CPUS * (double)charge->own_ns;
}

/* A main thread may have work of its own before it starts the other stages. */
static bool may_be_stage_s(const struct survey *survey, const struct charge *charge)
{
	const struct thread_facts *thread = &survey->threads[charge->cause.utid];

	return is_beside_others(charge) ||
	       (charge->cause.kind == KIND_SERIAL && !(thread->is_main && thread->first_child));
}

struct team_time {
	int64_t serial_ns; /* beside others */
	int64_t stage_ns;  /* serial time that may be a stage's */
	int64_t pipeline_ns, straggler_ns;
};

/*
 * A stage is no less the bottleneck before its queue has filled, or at its last items. And where a
 * pool is too small, the cure for that, which is more pieces on more threads, evens its shares out
 * too.
 */
static void unite_teams(struct diagnosis *diagnosis)
{
	const struct survey *survey = &diagnosis->survey;
	AUTO(mem) struct team_time *times = mem_new(survey->role_count + 1, sizeof(*times));

	ARRAY_EACH(charge, diagnosis->blame.charges) {
		struct team_time *time = &times[survey->threads[charge->cause.utid].team];

		time->serial_ns += is_beside_others(charge) ? charge->own_ns : 0;
		time->pipeline_ns += charge->cause.kind == KIND_PIPELINE && !charge->cause.other
					     ? charge->own_ns
					     : 0;
		time->stage_ns += may_be_stage_s(survey, charge) ? charge->own_ns : 0;
		time->straggler_ns += charge->cause.kind == KIND_STRAGGLER ? charge->own_ns : 0;
	}
	ARRAY_EACH(charge, diagnosis->blame.charges) {
		uint32_t team = survey->threads[charge->cause.utid].team;
		const struct team_time *time = &times[team];

		if ((may_be_stage_s(survey, charge) && time->pipeline_ns >= time->stage_ns) ||
		    (charge->cause.kind == KIND_STRAGGLER &&
		     time->straggler_ns < time->pipeline_ns / TAIL_PARTS))
			charge->cause.kind = KIND_PIPELINE;
		else if (charge->cause.kind == KIND_STRAGGLER &&
			 2 * diagnosis->blame.team_peaks[team] <= survey->cpus &&
			 time->pipeline_ns < time->serial_ns &&
			 time->serial_ns > time->straggler_ns)
			charge->cause.kind = KIND_SERIAL;
	}
}

void regroup_charges(struct diagnosis *diagnosis)
{
	unite_last_jobs(diagnosis);
	unite_teams(diagnosis);
}
