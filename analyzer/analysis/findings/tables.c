/* Fills the tables of schema/derived/findings.sql from a diagnosis. */
#include "analyzer/analysis/tables.h"

#include "analyzer/analysis/blame/stalls.h"
#include "analyzer/analysis/findings/names.h"
#include "analyzer/analysis/findings/phases.h"
#include "analyzer/analysis/findings/sentences.h"
#include "analyzer/analysis/findings/verdict.h"
#include "analyzer/store/rows.h"

static const char *const ledger_names[LEDGER_ENTRIES] = {
	"used",	 "outside", "idle_while_queued", "throttled", "serial",	 "disk",
	"timer", "network", "outside_process",	 "unknown",   "offline", "device",
};

static int write_ledger(const struct diagnosis *diagnosis, struct store *store, struct error *err)
{
	AUTO(rows)
	struct rows *rows = rows_new(store, "core_ledger", "recording_id, bucket, core_ns");

	for (int entry = 0; entry < LEDGER_ENTRIES; entry++) {
		if (entry >= LEDGER_OFFLINE && !diagnosis->blame.ledger[entry])
			continue;
		rows_integer(rows, diagnosis->survey.focus->recording_id);
		rows_text(rows, ledger_names[entry]);
		rows_integer(rows, diagnosis->blame.ledger[entry]);
	}
	return rows_finish(rows, err);
}

static int write_ledger_parts(const struct diagnosis *diagnosis, struct store *store,
			      struct error *err)
{
	const struct blame *blame = &diagnosis->blame;
	AUTO(rows)
	struct rows *rows =
		rows_new(store, "_ledger_part", "recording_id, ts, dur, bucket, core_ns");

	for (size_t at = 0; at < blame->buckets.count; at++) {
		const int64_t *after = at + 1 < blame->buckets.count ? blame->ledger_before[at + 1]
								     : blame->ledger;

		for (int entry = LEDGER_IDLE_WHILE_QUEUED; entry < LEDGER_ENTRIES; entry++) {
			if (after[entry] == blame->ledger_before[at][entry])
				continue;
			rows_integer(rows, diagnosis->survey.focus->recording_id);
			rows_integer(rows, buckets_start(&blame->buckets, at));
			rows_integer(rows, buckets_length(&blame->buckets, at));
			rows_text(rows, ledger_names[entry]);
			rows_integer(rows, after[entry] - blame->ledger_before[at][entry]);
		}
	}
	return rows_finish(rows, err);
}

static int write_blame(const struct diagnosis *diagnosis, struct store *store, struct error *err)
{
	const struct buckets *buckets = &diagnosis->blame.buckets;
	AUTO(rows)
	struct rows *rows =
		rows_new(store, "blame", "recording_id, ts, dur, core_ns, kind, utid, rank");

	ARRAY_EACH(charge, diagnosis->blame.charges) {
		if (!charge->core_ns)
			continue;
		rows_integer(rows, diagnosis->survey.focus->recording_id);
		rows_integer(rows, buckets_start(buckets, charge->bucket));
		rows_integer(rows, buckets_length(buckets, charge->bucket));
		rows_integer(rows, charge->core_ns);
		rows_text(rows, kind_name(charge->cause.kind));
		rows_id(rows, cause_culprit(&charge->cause));
		rows_id(rows, charge->finding);
	}
	return rows_finish(rows, err);
}

static const char *obstruction_of(const struct pool *pool)
{
	static const char *const names[KIND_COUNT] = {
		[KIND_LOCK] = "lock",	[KIND_IO] = "disk",	[KIND_DEVICE] = "device",
		[KIND_PAUSE] = "pause", [KIND_SLEEP] = "sleep", [KIND_EXTERNAL] = "call"
	};
	const char *name = NULL;
	int64_t most_ns = 0;

	for (unsigned kind = 0; kind < KIND_COUNT; kind++) {
		if (names[kind] && pool->time[kind] > most_ns) {
			most_ns = pool->time[kind];
			name = names[kind];
		}
	}
	return name;
}

static int write_stalls(const struct diagnosis *diagnosis, struct store *store, struct error *err)
{
	const struct focus *focus = diagnosis->survey.focus;
	AUTO(rows)
	struct rows *rows = rows_new(
		store, "stall",
		"recording_id, ts, dur, upid, cause, utid, waiter_utid, stack_id, function");

	ARRAY_EACH(stall, diagnosis->blame.stalls) {
		rows_integer(rows, focus->recording_id);
		rows_integer(rows, stall->start_ts);
		rows_integer(rows, stall->end_ts - stall->start_ts);
		rows_id(rows, focus->threads[stall->waiter].upid);
		rows_text(rows, stall_cause_name(stall->cause));
		rows_id(rows, stall->utid);
		rows_id(rows, stall->waiter);
		rows_id(rows, stall->place.stack_id);
		rows_text(rows, stall->place.frame ? stall->place.frame->function : NULL);
	}
	return rows_finish(rows, err);
}

static int write_pauses(const struct diagnosis *diagnosis, struct store *store, struct error *err)
{
	const struct focus *focus = diagnosis->survey.focus;
	AUTO(rows)
	struct rows *rows = rows_new(store, "pause", "recording_id, ts, dur, upid, utid, threads");

	ARRAY_EACH(pause, diagnosis->survey.pauses) {
		rows_integer(rows, focus->recording_id);
		rows_integer(rows, pause->start_ts);
		rows_integer(rows, pause->end_ts - pause->start_ts);
		rows_id(rows, pause->upid);
		rows_id(rows, pause->utid);
		rows_integer(rows, pause->stopped);
	}
	return rows_finish(rows, err);
}

static int write_pools(const struct diagnosis *diagnosis, struct store *store, struct error *err)
{
	const struct focus *focus = diagnosis->survey.focus;
	AUTO(rows)
	struct rows *rows = rows_new(
		store, "_pool",
		"recording_id, utid, threads, running_ns, runnable_ns, "
		"obstructed_ns, idle_ns, unknown_ns, obstruction, delay_p99_ns, delay_max_ns, "
		"doubtful_ns, entry");

	for (uint32_t role = 1; diagnosis->blame.pools && role <= diagnosis->survey.role_count;
	     role++) {
		const struct pool *pool = &diagnosis->blame.pools[role];
		const int64_t *time = pool->time;

		rows_integer(rows, focus->recording_id);
		rows_integer(rows, pool->utid);
		rows_integer(rows, pool->threads);
		rows_integer(rows, time[KIND_SATURATED]);
		rows_integer(rows, pool->runnable_ns);
		rows_integer(rows, time[KIND_LOCK] + time[KIND_IO] + time[KIND_DEVICE] +
					   time[KIND_PAUSE] + time[KIND_SLEEP] +
					   time[KIND_EXTERNAL]);
		rows_integer(rows, time[KIND_IDLE]);
		rows_integer(rows, time[KIND_UNKNOWN] + time[KIND_STARVED] + time[KIND_THROTTLED] +
					   time[KIND_PINNED] + time[KIND_OVERSUBSCRIBED] -
					   pool->runnable_ns);
		rows_text(rows, obstruction_of(pool));
		rows_integer_if(rows, pool->runnable_ns, pool->delay_p99_ns);
		rows_integer_if(rows, pool->runnable_ns, pool->delay_max_ns);
		rows_integer(rows, pool->doubtful_ns);
		rows_text(rows, diagnosis->survey.threads[pool->utid].entry);
	}
	return rows_finish(rows, err);
}

static int write_pool_members(const struct diagnosis *diagnosis, struct store *store,
			      struct error *err)
{
	const struct survey *survey = &diagnosis->survey;
	AUTO(rows) struct rows *rows = rows_new(store, "pool_member", "utid, pool_utid");

	for (uint32_t utid = 0; diagnosis->blame.pools && utid < survey->focus->utid_limit;
	     utid++) {
		if (!survey->threads[utid].role)
			continue;
		rows_integer(rows, utid);
		rows_integer(rows, diagnosis->blame.pools[survey->threads[utid].role].utid);
	}
	return rows_finish(rows, err);
}

/* One process that is a finding by itself is named in full; otherwise its like are named with it.
 */
static const char *label_of(const struct finding *finding, const struct name *name)
{
	if (finding && finding->kind == KIND_STARVED && 2 * finding->culprit_ns < finding->kind_ns)
		return "other work";
	return finding && finding->culprits == 1 && name->is_main ? name->label : name->role;
}

static int write_phases(const struct diagnosis *diagnosis, struct store *store, struct error *err)
{
	const struct buckets *buckets = &diagnosis->blame.buckets;
	AUTO(array) phase_list phases = { 0 };
	AUTO(rows)
	struct rows *rows = rows_new(
		store, "phase", "recording_id, start_ts, end_ts, running, kind, utid, label, rank");

	phases_find(diagnosis, &phases);
	ARRAY_EACH(phase, phases) {
		const struct finding *finding =
			phase->finding ? &diagnosis->findings.items[phase->finding - 1] : NULL;
		AUTO(name) struct name name = { 0 };
		int rc = phase->utid ? name_read(&name, &diagnosis->survey, store, phase->utid, err)
				     : 0;

		if (rc < 0)
			return rc;
		rows_integer(rows, diagnosis->survey.focus->recording_id);
		rows_integer(rows, buckets_start(buckets, phase->first));
		rows_integer(rows, buckets_start(buckets, phase->end));
		rows_real(rows, phase->running);
		rows_text(rows, finding ? kind_name(finding->kind) : NULL);
		rows_id(rows, phase->utid);
		rows_text(rows, label_of(finding, &name));
		rows_id(rows, phase->finding);
	}
	return rows_finish(rows, err);
}

static int write_findings(const struct diagnosis *diagnosis, const struct verdict_text *verdict,
			  struct store *store, struct error *err)
{
	const struct focus *focus = diagnosis->survey.focus;
	AUTO(rows)
	struct rows *rows = rows_new(store, "finding",
				     "recording_id, rank, kind, cost_ns, upid, utid, text, "
				     "suggestion, evidence, confidence, start_ts, end_ts, job, "
				     "function, file, line, object");

	ARRAY_EACH(finding, diagnosis->findings) {
		uint32_t culprit = cause_culprit(&finding->cause);
		AUTO(sentences) struct sentences sentences = { 0 };
		int rc = sentences_write(diagnosis, finding, store, &sentences, err);

		if (rc < 0)
			return rc;
		rows_integer(rows, focus->recording_id);
		rows_integer(rows, finding - diagnosis->findings.items + 1);
		rows_text(rows, kind_name(finding->kind));
		rows_integer(rows, finding->cost_ns);
		rows_id(rows, focus->threads[culprit].upid);
		rows_id(rows, culprit);
		rows_text(rows, sentences.text);
		rows_text(rows, sentences.suggestion);
		rows_text(rows, sentences.evidence);
		rows_text(rows, (double)finding->cost_ns >= verdict->sure_ns ? "high"
									     : verdict->confidence);
		rows_integer(rows, finding->start_ts);
		rows_integer(rows, finding->end_ts);
		rows_text(rows, sentences.job);

		const struct frame *frame = sentences.place.frame;

		rows_text(rows, frame ? frame->function : NULL);
		rows_text(rows, frame ? frame->file : NULL);
		rows_id(rows, frame ? frame->line : 0);
		rows_text(rows,
			  sentences.place.object ? sentences.place.object->name : sentences.cgroup);
	}
	return rows_finish(rows, err);
}

static int write_verdict(const struct diagnosis *diagnosis, struct store *store, struct error *err)
{
	static const char *const subjects[] = {
		[SUBJECT_JOB] = "job", [SUBJECT_SERVICE] = "service", [SUBJECT_MACHINE] = "machine"
	};
	const struct focus *focus = diagnosis->survey.focus;
	AUTO(verdict_text) struct verdict_text verdict = { 0 };
	AUTO(rows)
	struct rows *rows =
		rows_new(store, "verdict",
			 "recording_id, subject, verdict, at_stake_ns, confidence, reason, remedy, "
			 "daemon_upid, daemon_ns");
	bool has_daemon = diagnosis->blame.daemon_ns >= diagnosis_least_cost_ns(diagnosis);
	int64_t at_stake_ns = 0;
	int rc = verdict_reach(diagnosis, store, &verdict, err);

	if (rc < 0)
		return rc;
	ARRAY_EACH(finding, diagnosis->findings)
		at_stake_ns += finding->cost_ns;
	rows_integer(rows, focus->recording_id);
	rows_text(rows, subjects[diagnosis->survey.subject]);
	rows_text(rows, verdict.verdict);
	rows_integer_if(rows, !verdict.reason, MIN(at_stake_ns, focus_wall_ns(focus)));
	rows_text(rows, verdict.confidence);
	rows_text(rows, verdict.reason);
	rows_text(rows, verdict.remedy);
	rows_id(rows, has_daemon ? diagnosis->blame.daemon_upid : 0);
	rows_integer_if(rows, has_daemon, diagnosis->blame.daemon_ns);
	rc = rows_finish(rows, err);
	return rc < 0 ? rc : write_findings(diagnosis, &verdict, store, err);
}

static int finish(void *state, struct store *store, const struct focus *focus UNUSED,
		  struct error *err)
{
	static int (*const writers[])(const struct diagnosis *, struct store *, struct error *) = {
		write_ledger, write_ledger_parts, write_blame,	write_pools,   write_pool_members,
		write_stalls, write_pauses,	  write_phases, write_verdict,
	};
	int rc = diagnosis_find(state, store, err);

	for (size_t i = 0; i < LENGTH_OF(writers) && rc == 0; i++)
		rc = writers[i](state, store, err);
	return rc;
}

const struct derivation findings_derivation = {
	.name = "findings",
	.version = 20,
	.basis = &survey_basis,
	.step_cost = 50,
	.finish = finish,
};
