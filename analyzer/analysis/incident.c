#include "analyzer/analysis/incident.h"

#include <math.h>
#include <stdio.h>

#include "analyzer/derive/focus.h"
#include "analyzer/store/query.h"
#include "common/base/embedded.h"
#include "common/base/units.h"

/* A wait, a call or an exit is diagnosed with this much on each side. */
#define AROUND_NS NS_PER_S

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
	bool is_one_failure =
		gate->metric != METRIC_FAILED || (gate_trips(gate, 1) && !gate_trips(gate, 0));

	if (query_of(gate->metric) && gate->is_above && !gate->is_change && is_one_failure)
		return 0;
	error_describe(err, true, "\"%s\" is about no moment that could be saved", gate->text);
	return -EINVAL;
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
	*out = (struct incident){ gate, query_integer(query, 0), query_integer(query, 1),
				  query_integer(query, 3), "" };
	snprintf(out->text, sizeof(out->text), "%s", query_text(query, 2));
	return 1;
}

/* The figures are cheaper than the lists of waits, so a gate is tried on them first. */
int incident_find(struct store *store, const struct gate *gates, size_t count, int64_t since_ts,
		  struct incident *out, struct error *err)
{
	int64_t recording_id = focus_of(store)->recording_id;
	struct run run = { 0 };
	bool is_counted = false, is_diagnosed = false;
	int rc = 0;

	for (const struct gate *gate = gates; gate < gates + count && rc == 0; gate++) {
		if (gate->metric < METRIC_COUNT && !is_counted) {
			rc = metrics_read(store, recording_id, &run, err);
			is_counted = true;
		} else if (gate->metric >= METRIC_COUNT && !is_diagnosed) {
			rc = metrics_read_findings(store, recording_id, &run, err);
			is_diagnosed = true;
		}
		if (rc == 0 && !isnan(run.values[gate->metric]) &&
		    gate_trips(gate, run.values[gate->metric]))
			rc = locate(store, gate, since_ts, out, err);
	}
	return rc;
}

/* A stall or a finding needs the service's usual rhythm to be seen, so it gets the whole recording.
 */
int incident_diagnose(struct store *store, const struct incident *incident,
		      struct incident_window *window, struct buffer *out, struct error *err)
{
	enum metric metric = incident->gate->metric;
	AUTO(query) struct query *query = NULL;
	struct focus_request request = { 0 };
	int64_t origin_ts = 0;
	int rc = query_number(store, "SELECT start_ts FROM recording", &origin_ts, err);

	if (metric < METRIC_COUNT) {
		snprintf(window->from, sizeof(window->from), "%.3fs",
			 (double)MAX(incident->start_ts - origin_ts - AROUND_NS, 0) / NS_PER_S);
		snprintf(window->to, sizeof(window->to), "%.3fs",
			 (double)(incident->end_ts - origin_ts + AROUND_NS) / NS_PER_S);
		request = (struct focus_request){ .from = window->from, .to = window->to };
	}
	if (rc == 0)
		rc = focus_set(store, &request, true, err);
	if (rc == 0)
		rc = query_open_for(store, focus_of(store)->recording_id,
				    embedded_text("schema/triggers/diagnosis.sql"), &query, err);
	if (rc < 0)
		return rc;
	query_bind_integer(query, ":pid", incident->pid);
	if (metric >= METRIC_COUNT)
		query_bind_text(query, ":kind",
				kind_name(metric == METRIC_STALL_MAX ? KIND_STALL
								     : metric - METRIC_FINDING));
	rc = query_next(query, err);
	if (rc > 0)
		buffer_add_text(out, query_text(query, 0));
	return MIN(rc, 0);
}
