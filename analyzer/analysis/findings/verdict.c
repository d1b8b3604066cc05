#include "analyzer/analysis/findings/verdict.h"

#include <math.h>

#include "analyzer/store/query.h"
#include "common/base/embedded.h"

/* From this much of the story unknown, the confidence is medium; */
#define MEDIUM_CONFIDENCE_SHARE 0.01
/* and from this much it is low, as a finding of twice the least cost could hide there. */
#define LOW_CONFIDENCE_SHARE 0.1
/* What is unknown casts no doubt on a finding whose cost is this many times as much. */
#define SURE_PARTS 10
/* A job whose waits leave this part of the CPUs idle has a fault, whether or not one is found. */
#define IDLE_PARTS 4

/* Any of those waits may have been the path's, or a wait for a lock. */
static double guessed_share(const struct survey *survey)
{
	bool lacks_children = survey->subject == SUBJECT_JOB && !survey->tells_parents;

	return (double)(survey->guessed_ns + (lacks_children ? survey->outsider_ns : 0)) /
	       (double)MAX(focus_wall_ns(survey->focus), 1);
}

/* A replay that is this many times as long or as short as the job cannot price its cures. */
#define REPLAY_MISFIT 1.5

static bool replay_misfits(const struct diagnosis *diagnosis)
{
	const struct survey *survey = &diagnosis->survey;
	double ratio = diagnosis->baseline_ns /
		       (double)MAX(survey->last_ts - survey->focus->wall_start_ts, 1);

	return ratio > 0 && fmax(ratio, 1 / ratio) > REPLAY_MISFIT;
}

/* The row of completeness.sql. */
struct completeness {
	bool has_lost_events;
	double lost_ns;
	bool has_wakeups, is_ours, is_rootless, is_damaged;
};

static void explain_what_is_missing(const struct diagnosis *diagnosis, struct completeness trace,
				    struct verdict_text *out)
{
	const struct survey *survey = &diagnosis->survey;
	double percent = 100 * fmin(fmax(diagnosis->blame.unknown_share, guessed_share(survey)), 1);
	double lost_percent = 100 * trace.lost_ns / (double)MAX(focus_wall_ns(survey->focus), 1);

	if (!survey->role_count) {
		out->reason = mem_string("none of the chosen threads was seen");
		out->remedy =
			"Record while the program runs, or choose threads with --select or --all.";
	} else if (trace.is_rootless) {
		out->reason = mem_string("without root, nothing shows who waited for whom");
		out->remedy = "Record with sudo for the findings and the critical path.";
	} else if (trace.has_lost_events && 2 * lost_percent >= percent) {
		out->reason =
			mem_printf("events were lost, and %.0f%% of the time is unknown", percent);
		out->remedy = trace.is_damaged ? "Copy the file again, or record again."
			      : trace.is_ours  ? "Record again with a larger --buffer-size."
					       : "Record again with a larger buffer.";
	} else if (!trace.has_wakeups) {
		out->reason = mem_string(
			"the trace has no wake-ups, so nothing shows who waited for whom");
		out->remedy = "Record with percept run, or add the event sched_waking.";
	} else if (survey->guessed_ns && guessed_share(survey) > diagnosis->blame.unknown_share) {
		out->reason =
			mem_string("in this trace, an interrupt's wake-ups look like a task's");
		out->remedy = "Record with percept run, or load a trace that has the flags column.";
	} else {
		out->reason =
			mem_printf("the recording does not explain %.0f%% of the time", percent);
		out->remedy =
			"Record with percept run and its default profile, which has every CPU, "
			"the interrupts and the cgroup's counters.";
	}
}

/* A replay starts each at its recorded time, so no cure could bring the end forward. */
static bool selects_separate_jobs(const struct survey *survey)
{
	int64_t first_end_ts = STILL_ALIVE, last_start_ts = 0;

	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		if (survey->is_final[utid] && survey->threads[utid].is_main) {
			first_end_ts = MIN(first_end_ts, survey->threads[utid].end_ts);
			last_start_ts = MAX(last_start_ts, survey->threads[utid].start_ts);
		}
	}
	return survey->subject == SUBJECT_JOB && first_end_ts < last_start_ts;
}

/* Such a job is not healthy, though another chain is so long that no cure of those waits gains. */
static bool mostly_waits(const struct diagnosis *diagnosis)
{
	const struct survey *survey = &diagnosis->survey;
	int64_t idle_core_ns = 0;

	ARRAY_EACH(charge, diagnosis->blame.charges)
		idle_core_ns += kind_is_blocked(charge->cause.kind) ? charge->core_ns : 0;
	return survey->subject == SUBJECT_JOB &&
	       idle_core_ns / survey->cpus > 2 * diagnosis_least_cost_ns(diagnosis) &&
	       idle_core_ns / survey->cpus * IDLE_PARTS > survey->last_ts - survey->first_ts;
}

/* Most of its idle time may be within requests, so it may be full. */
static bool is_in_doubt(const struct pool *pool)
{
	return 2 * pool->doubtful_ns > pool->time[KIND_IDLE];
}

static void allow_for_full_pools(const struct diagnosis *diagnosis, struct verdict_text *out)
{
	const struct blame *blame = &diagnosis->blame;
	const struct pool *busiest = blame->pools;

	for (uint32_t role = 1; role < blame->pool_limit; role++) {
		if (blame->pools[role].time[KIND_SATURATED] > busiest->time[KIND_SATURATED])
			busiest = &blame->pools[role];
		if (is_in_doubt(&blame->pools[role]))
			out->confidence = "medium";
	}
	if (!is_in_doubt(busiest))
		return;
	out->verdict = "cannot_tell";
	out->reason = mem_string("the busiest pool's waits may be for work, or be sleeps and calls "
				 "within requests, so it may be idle or full");
	out->remedy = samples_count(diagnosis->survey.samples)
			      ? "percept waits names each wait. If most are within requests, give "
				"the pool more workers."
			      : "Record with --profile +code, which tells a call by its socket and "
				"names each wait.";
}

int verdict_reach(const struct diagnosis *diagnosis, struct store *store, struct verdict_text *out,
		  struct error *err)
{
	double unknown_share =
		MAX(diagnosis->blame.unknown_share, guessed_share(&diagnosis->survey));
	AUTO(query) struct query *query = NULL;
	int rc = query_open_for(store, diagnosis->survey.focus->recording_id,
				embedded_text("schema/queries/completeness.sql"), &query, err);

	if (rc == 0)
		rc = query_next(query, err);
	if (rc < 0)
		return rc;

	struct completeness trace = { query_integer(query, 0), query_real(query, 1),
				      query_integer(query, 2), query_integer(query, 3),
				      query_integer(query, 4), query_integer(query, 5) };
	bool is_blind = unknown_share >= LOW_CONFIDENCE_SHARE || !diagnosis->survey.role_count;

	out->confidence = is_blind ? "low"
			  : unknown_share >= MEDIUM_CONFIDENCE_SHARE || trace.has_lost_events
				  ? "medium"
				  : "high";
	out->sure_ns = trace.has_lost_events || is_blind || replay_misfits(diagnosis) ||
				       diagnosis->blame.pools
			       ? INFINITY
			       : unknown_share * (double)focus_wall_ns(diagnosis->survey.focus) *
					 SURE_PARTS;
	out->verdict = diagnosis->findings.count ? "findings"
		       : is_blind		 ? "cannot_tell"
						 : "healthy";
	if (is_blind && !diagnosis->findings.count)
		explain_what_is_missing(diagnosis, trace, out);
	if (!is_blind && !diagnosis->findings.count && diagnosis->blame.pools)
		allow_for_full_pools(diagnosis, out);
	if (!is_blind && replay_misfits(diagnosis)) {
		out->confidence = "low";
		if (!diagnosis->findings.count) {
			out->verdict = "cannot_tell";
			out->reason = mem_printf(
				"a replay with nothing changed takes %s, so no cure can be priced",
				units_duration((int64_t)diagnosis->baseline_ns).text);
			out->remedy = "percept path shows where the time went.";
		}
	} else if (!is_blind && !diagnosis->findings.count &&
		   selects_separate_jobs(&diagnosis->survey)) {
		out->verdict = "cannot_tell";
		out->reason = mem_string(
			"a process that is not selected chose when each of these started");
		out->remedy = "Select their parent, or just one of them.";
	} else if (!is_blind && !diagnosis->findings.count && mostly_waits(diagnosis)) {
		out->verdict = "cannot_tell";
		out->reason = mem_string("CPUs are idle while the path waits, but other work takes "
					 "as long, so ending those waits gains nothing");
		out->remedy = "percept path lists that work with its slack. If the waits are for "
			      "it, it is the cause.";
	}
	return 0;
}

void verdict_text_cleanup(struct verdict_text *verdict)
{
	free(verdict->reason);
}
