#include "analyzer/analysis/incident.h"

#include <math.h>
#include <stdio.h>

#include "analyzer/derive/focus.h"
#include "analyzer/store/query.h"
#include "common/base/embedded.h"

static const char *query_of(enum metric metric)
{
	if (metric >= METRIC_DELAY_P50 && metric <= METRIC_DELAY_MAX)
		return "schema/triggers/delay.sql";
	if (metric == METRIC_CALL_MAX)
		return "schema/triggers/call.sql";
	if (metric == METRIC_FAILED)
		return "schema/triggers/failed.sql";
	if (metric == METRIC_STALL_MAX || metric == METRIC_FINDING + KIND_STALL)
		return "schema/triggers/stall.sql";
	return metric >= METRIC_FINDING ? "schema/triggers/finding.sql" : NULL;
}

int incident_check_gate(const struct gate *gate, struct error *err)
{
	if (query_of(gate->metric) && gate->is_above && !gate->is_change && gate->limit >= 0)
		return 0;
	error_describe(err, true, "\"%s\" is about no moment that could be saved", gate->text);
	return error_remedy(err, -EINVAL,
			    "Use a gate like 'delay_max>50ms', 'delay_p99>5ms', 'stall_max>200ms', "
			    "'call_max>10ms', 'failed>0' or finding:throttled.");
}

static int locate(struct store *store, const struct gate *gate, int64_t since_ts,
		  struct incident *out, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open_for(store, focus_of(store)->recording_id,
				embedded_text(query_of(gate->metric)), &query, err);

	if (rc < 0)
		return rc;
	query_bind_integer(query, ":since_ts", since_ts);
	query_bind_real(query, ":least", gate->limit + !gate->includes_limit);
	if (gate->metric >= METRIC_FINDING)
		query_bind_text(query, ":kind", kind_name(gate->metric - METRIC_FINDING));
	rc = query_next(query, err);
	if (rc <= 0)
		return rc;
	*out = (struct incident){ gate, query_integer(query, 0), query_integer(query, 1), "" };
	snprintf(out->text, sizeof(out->text), "%s", query_text(query, 2));
	return 1;
}

/* The figures are cheaper than the lists of waits, so a gate is tried on them first. */
int incident_find(struct store *store, const struct gate *gates, size_t count, int64_t since_ts,
		  struct incident *out, struct error *err)
{
	int64_t recording_id = focus_of(store)->recording_id;
	struct run run = { 0 };
	bool is_diagnosed = false;
	int rc = metrics_read(store, recording_id, &run, err);

	for (const struct gate *gate = gates; gate < gates + count && rc == 0; gate++) {
		if (gate->metric >= METRIC_COUNT && !is_diagnosed) {
			rc = metrics_read_findings(store, recording_id, &run, err);
			is_diagnosed = true;
		}
		if (rc == 0 && !isnan(run.values[gate->metric]) &&
		    gate_trips(gate, run.values[gate->metric]))
			rc = locate(store, gate, since_ts, out, err);
	}
	return rc;
}
