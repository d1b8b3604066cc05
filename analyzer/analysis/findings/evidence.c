#include "analyzer/analysis/findings/evidence.h"

#include <math.h>
#include <stdio.h>

#include "common/base/embedded.h"

static int open_query(const struct evidence *evidence, const char *path, struct query **out,
		      struct error *err)
{
	return query_open_for(evidence->store, evidence->focus->recording_id, embedded_text(path),
			      out, err);
}

static int read_totals(struct evidence *evidence, struct error *err)
{
	double *const amounts[] = { &evidence->running_ns,	  &evidence->runnable_ns,
				    &evidence->behind_outside_ns, &evidence->beside_idle_ns,
				    &evidence->beside_barred_ns,  &evidence->throttled_ns,
				    &evidence->serial_ns,	  &evidence->disk_ns };
	AUTO(query) struct query *query = NULL;
	int rc = open_query(evidence, "schema/queries/evidence.sql", &query, err), column = 0;

	if (rc == 0)
		rc = query_next(query, err);
	if (rc <= 0)
		return rc;
	for (size_t i = 0; i < LENGTH_OF(amounts); i++)
		*amounts[i] = query_real(query, column++);
	evidence->machine_cpus = query_integer(query, column++);
	evidence->has_lost_events = query_integer(query, column++);
	evidence->is_scoped = query_integer(query, column++) || evidence->focus->has_selection;
	evidence->is_scoped &= !evidence->focus->has_all || evidence->focus->has_selection;
	evidence->unknown_share = query_real(query, column);
	return 0;
}

static struct thread_stats thread_stats_of(const struct query *row)
{
	bool is_main = query_integer(row, 4);

	return (struct thread_stats){
		.utid = query_integer(row, 0),
		.upid = query_integer(row, 1),
		.parent_upid = query_integer(row, 2),
		.tid = (int32_t)query_integer(row, 3),
		.is_main = is_main,
		.title = is_main ? mem_printf("\"%s\"", query_text(row, 5))
				 : mem_printf("\"%s\" (thread %s)", query_text(row, 5),
					      query_text(row, 3)),
		.name = mem_string(query_text(row, 6)),
		.program = mem_string(query_text(row, 7)),
		.is_new = query_integer(row, 8),
		.start_ts = query_integer(row, 9),
		.end_ts = query_integer(row, 10),
		.running_ns = query_integer(row, 11),
		.runnable_ns = query_integer(row, 12),
		.io_ns = query_integer(row, 13),
		.alone_ns = query_integer(row, 14),
		.longest_alone_ts = query_integer(row, 15),
		.longest_alone_ns = query_integer(row, 16),
	};
}

static int read_thread_stats(struct evidence *evidence, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = open_query(evidence, "schema/queries/thread_stats.sql", &query, err);

	while (rc >= 0 && (rc = query_next(query, err)) > 0)
		if ((uint64_t)query_integer(query, 0) < evidence->focus->utid_limit &&
		    (uint64_t)query_integer(query, 1) < evidence->focus->upid_limit)
			*ARRAY_PUSH(evidence->stats) = thread_stats_of(query);
	return rc;
}

static void add_waits(struct evidence *evidence, struct thread_stats *waiter,
		      struct thread_stats *waker, const struct query *row)
{
	const struct blocked waits = { query_integer(row, 3), query_integer(row, 4),
				       query_integer(row, 5), query_integer(row, 6) };
	unsigned source = WAKE_SOURCE_COUNT - 1;

	while (source && strcmp(query_text(row, 2), wake_source_name(source)) != 0)
		source--;
	/* A packet from within the scope is a handoff like any other. */
	blocked_add(&waiter->waits[waker ? WAKE_TASK : source], &waits);
	if (waker && waker != waiter) {
		*ARRAY_PUSH(evidence->handoffs) = (struct handoff){ waiter, waker, waits };
	} else if (source == WAKE_TASK || source == WAKE_NETWORK) {
		waiter->outside_stall_ns += waits.stall_ns;
		if (waits.stall_ns > waiter->outside_waker_ns) {
			waiter->outside_waker = query_integer(row, 1);
			waiter->outside_waker_ns = waits.stall_ns;
		}
	}
}

static int read_waits(struct evidence *evidence, struct error *err)
{
	uint64_t limit = evidence->focus->utid_limit;
	AUTO(mem) struct thread_stats **by_utid = mem_new(limit, sizeof(struct thread_stats *));
	AUTO(query) struct query *query = NULL;
	int rc = query_open(
		evidence->store,
		"SELECT utid, coalesce(waker_utid, sender_utid), wake_source, count, total_ns, "
		"spare_ns, stall_ns FROM wait_summary",
		&query, err);

	ARRAY_EACH(one, evidence->stats)
		by_utid[one->utid] = one;
	while (rc >= 0 && (rc = query_next(query, err)) > 0) {
		uint64_t waiter = query_integer(query, 0), waker = query_integer(query, 1);

		if (waiter < limit && waker < limit && by_utid[waiter])
			add_waits(evidence, by_utid[waiter], by_utid[waker], query);
	}
	return rc;
}

int evidence_gather(struct evidence *evidence, struct store *store, const struct focus *focus,
		    struct error *err)
{
	evidence->store = store;
	evidence->focus = focus;
	evidence->wall_ns = (double)MAX(focus_wall_ns(focus), 1);
	evidence->cpus = MAX(cpulist_count(&focus->usable_cpus), 1);

	int rc = read_totals(evidence, err);

	if (rc == 0)
		rc = read_thread_stats(evidence, err);
	return rc < 0 ? rc : read_waits(evidence, err);
}

void evidence_cleanup(struct evidence *evidence)
{
	ARRAY_EACH(one, evidence->stats) {
		free(one->title);
		free(one->name);
		free(one->program);
	}
	ARRAY_EACH(finding, evidence->findings) {
		free(finding->text);
		free(finding->evidence);
	}
	free(evidence->stats.items);
	free(evidence->handoffs.items);
	free(evidence->findings.items);
}

void evidence_conclude(struct evidence *evidence, const struct thread_stats *culprit,
		       struct finding finding)
{
	if (culprit) {
		finding.upid = culprit->upid;
		finding.utid = culprit->utid;
	}
	finding.cost_ns = fmin(finding.cost_ns, evidence->wall_ns);
	*ARRAY_PUSH(evidence->findings) = finding;
}

void evidence_claim_with_descendants(struct evidence *evidence, struct thread_stats *one)
{
	uint32_t limit = evidence->focus->upid_limit;
	AUTO(mem) bool *is_ancestor = mem_new(limit, sizeof(*is_ancestor));

	one->is_claimed = true;
	is_ancestor[one->upid] = one->is_main;
	ARRAY_EACH(other, evidence->stats)
		if (other->parent_upid < limit && is_ancestor[other->parent_upid])
			other->is_claimed = is_ancestor[other->upid] = true;
}

struct thread_stats *evidence_most(const struct evidence *evidence,
				   int64_t (*amount)(const struct thread_stats *), double *total)
{
	struct thread_stats *most = NULL;

	*total = 0;
	ARRAY_EACH(one, evidence->stats) {
		if (one->is_claimed || amount(one) <= 0)
			continue;
		*total += (double)amount(one);
		if (!most || amount(one) > amount(most))
			most = one;
	}
	return most;
}

double evidence_wall_cost(const struct evidence *evidence, double lost_ns)
{
	return lost_ns > 0 ? fmin(lost_ns,
				  evidence->wall_ns * lost_ns / (lost_ns + evidence->running_ns))
			   : 0;
}

struct share_text evidence_share(const struct evidence *evidence, double ns)
{
	struct share_text share;

	snprintf(share.text, sizeof(share.text), "%s (%.0f%% of wall time)",
		 units_duration((int64_t)ns).text, fmin(100 * ns / evidence->wall_ns, 100));
	return share;
}
