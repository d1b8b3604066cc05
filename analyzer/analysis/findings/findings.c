/* Runs the detectors, and ranks what they find. */
#include "analyzer/analysis/findings/detectors.h"
#include "analyzer/analysis/tables.h"
#include "analyzer/store/rows.h"

/* Starting any program takes a few milliseconds, which nobody needs to be told. */
#define LEAST_COST_NS (10 * NS_PER_MS)
#define DOUBTFUL_SHARE 0.01
#define VERY_DOUBTFUL_SHARE 0.1

static void detect_in_teams(struct evidence *evidence)
{
	AUTO(team_list) team_list teams = { 0 };

	teams_find(evidence, &teams);
	ARRAY_EACH(team, teams) {
		if (team->shape == TEAM_LOOSE || team->hub->is_claimed)
			continue;
		if (team->shape == TEAM_STAGES)
			detect_pipeline_bottleneck(evidence, team);
		else if (team->shape == TEAM_TURNS)
			detect_lock_contention(evidence, team);
		else
			detect_straggler_in_team(evidence, team);
	}
}

static int detect_all(struct evidence *evidence, struct error *err)
{
	int rc = detect_throttled(evidence, err);

	if (rc == 0)
		rc = detect_starved(evidence, err);
	detect_fork_storm(evidence);
	detect_pinned(evidence);
	detect_in_teams(evidence);
	detect_straggler(evidence);
	detect_io_bound(evidence);
	detect_sleep_polling(evidence);
	if (rc == 0)
		rc = detect_external_wait(evidence, err);
	if (rc == 0)
		rc = detect_oversubscribed(evidence, err);
	detect_serial(evidence);
	return rc;
}

static int costliest_first(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;
	int order = COMPARE(b->cost_ns, a->cost_ns);

	return order ? order : strcmp(a->kind, b->kind);
}

static const char *confidence(const struct evidence *evidence)
{
	if (evidence->unknown_share >= VERY_DOUBTFUL_SHARE)
		return "low";
	return evidence->unknown_share >= DOUBTFUL_SHARE || evidence->has_lost_events ? "medium"
										      : "high";
}

static int finish(void *state, struct store *store, const struct focus *focus, struct error *err)
{
	struct evidence *evidence = state;
	AUTO(rows)
	struct rows *rows = rows_new(store, "finding",
				     "recording_id, rank, kind, cost_ns, upid, utid, text, "
				     "suggestion, evidence, confidence");
	int rc = evidence_gather(evidence, store, focus, err);

	if (rc == 0)
		rc = detect_all(evidence, err);
	ARRAY_SORT(evidence->findings, costliest_first);
	ARRAY_EACH(finding, evidence->findings) {
		if (finding->cost_ns < LEAST_COST_NS)
			break;
		rows_integer(rows, focus->recording_id);
		rows_integer(rows, finding - evidence->findings.items + 1);
		rows_text(rows, finding->kind);
		rows_integer(rows, (int64_t)finding->cost_ns);
		rows_id(rows, finding->upid);
		rows_id(rows, finding->utid);
		rows_text(rows, finding->text);
		rows_text(rows, finding->suggestion);
		rows_text(rows, finding->evidence);
		rows_text(rows, confidence(evidence));
	}
	return rc < 0 ? rc : rows_finish(rows, err);
}

static void cleanup(void *state)
{
	evidence_cleanup(state);
}

const struct derivation findings_derivation = {
	.name = "findings",
	.needs = DERIVATIONS(&focus_derivation, &summary_derivation, &concurrency_derivation,
			     &cpus_derivation, &ledger_derivation, &waits_derivation),
	.size = sizeof(struct evidence),
	.finish = finish,
	.cleanup = cleanup,
};
