#include "cli/serve/analyst.h"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "analyzer/html/html.h"
#include "analyzer/report/report.h"
#include "cli/input.h"
#include "collector/os/lock.h"
#include "common/base/buffer_stream.h"
#include "common/base/clock.h"
#include "common/base/embedded.h"
#include "common/tracefile/writer.h"

/* A diagnosis begins at least this long before the last one ended, so that it sees stalls whole. */
#define OVERLAP_NS (5 * NS_PER_S)
/* The pause after one is so many times the CPU time that it took, within these bounds. */
#define PAUSE_PER_COST 250
#define LEAST_PAUSE_NS (3 * NS_PER_S)
#define MOST_PAUSE_NS (10 * NS_PER_S)
#define MAX_ROWS 20
#define ANALYST_NICE 10

void analyst_init(struct analyst *analyst, struct bridge *bridge, struct broadcast *broadcast)
{
	*analyst = (struct analyst){ .bridge = bridge, .broadcast = broadcast };
	lock_init(&analyst->lock);
	lock_init(&analyst->counts.lock);
}

static int fill_spool(struct analyst *analyst, int64_t since_ts, struct error *err)
{
	int spool = analyst->bridge->spool;

	if (ftruncate(spool, 0) < 0 || lseek(spool, 0, SEEK_SET) < 0)
		return error_errno(err, "cannot empty a file in memory");
	return bridge_call(analyst->bridge,
			   &(struct bridge_call){ CALL_EXCERPT, .number = since_ts }, NULL, err);
}

/* Loads the ring since that time, with the focus beginning there. */
static int load(struct analyst *analyst, int64_t since_ts, struct store **store, struct error *err)
{
	int64_t origin_ts = 0;
	int rc = fill_spool(analyst, since_ts, err);

	if (rc == 0)
		rc = input_open_quietly(analyst->bridge->spool, "the last seconds", store, err);
	if (rc == 0)
		rc = query_number(*store, "SELECT start_ts FROM recording", &origin_ts, err);

	AUTO(mem)
	char *from = since_ts > origin_ts ? mem_printf("%lldns", (long long)(since_ts - origin_ts))
					  : NULL;

	return rc < 0 ? rc : focus_set(*store, &(struct focus_request){ .from = from }, true, err);
}

/* Each row has a program, a cgroup, a count and a time. */
static int count_rows(struct store *store, const char *path, int64_t since_ts,
		      struct analyst_counts *counts, struct series_set *set, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int64_t ts = focus_of(store)->last_ts;
	int rc = query_open_for(store, focus_of(store)->recording_id, embedded_text(path), &query,
				err);

	if (rc < 0)
		return rc;
	query_bind_integer(query, ":since_ts", since_ts);

	LOCKED(counts);

	while ((rc = query_next(query, err)) > 0) {
		int64_t *values =
			series_values(set, query_is_null(query, 0) ? NULL : query_text(query, 0),
				      query_text(query, 1), ts);

		values[0] += query_integer(query, 2);
		values[1] += query_integer(query, 3);
	}
	series_expire(set, ts);
	return rc;
}

static int describe(struct store *store, struct buffer *json, struct error *err)
{
	static const char *const parts[][2] = {
		{ "verdict", "schema/live/verdict.sql" },
		{ "findings", "schema/live/findings.sql" },
		{ "pools", "schema/reports/pools.sql" },
		{ "cgroups", "schema/reports/cgroups.sql" },
	};
	AUTO(buffer_stream) FILE *stream = buffer_open_stream(json);
	AUTO(report) struct report report = { 0 };
	int rc = report_init(&report, store, stream, err);

	report.format = FORMAT_JSON;
	for (size_t i = 0; i < LENGTH_OF(parts) && rc == 0; i++) {
		struct table *table = NULL;

		rc = report_query(&report, parts[i][0], parts[i][1], NULL, NULL, &table, err);
		if (rc == 0)
			table_limit(table, MAX_ROWS);
	}
	if (rc == 0)
		output_json_report(stream, (const struct table *const *)report.tables.items,
				   report.tables.count, (const char *const *)report.warnings.items,
				   report.warnings.count);
	return rc;
}

static int diagnose(struct analyst *analyst, struct error *err)
{
	struct analyst_counts *counts = &analyst->counts;
	AUTO(buffer) struct buffer json = { 0 };
	LOCKED(analyst);
	AUTO(store) struct store *store = NULL;
	int64_t since_ts = analyst->seen_ts;
	int rc = load(analyst, since_ts - OVERLAP_NS, &store, err);

	if (rc < 0)
		return rc;
	analyst->seen_ts = focus_of(store)->last_ts;
	rc = describe(store, &json, err);
	if (rc == 0)
		rc = count_rows(store, "schema/live/stalls.sql", since_ts, counts, &counts->stalls,
				err);
	if (rc == 0)
		rc = count_rows(store, "schema/live/throttling.sql", since_ts, counts,
				&counts->throttling, err);
	if (rc == 0)
		broadcast_send(analyst->broadcast, "diagnosis", buffer_slice(&json));
	return rc;
}

void *analyst_run(void *argument)
{
	struct analyst *analyst = argument;
	struct analyst_counts *counts = &analyst->counts;

	setpriority(PRIO_PROCESS, 0, ANALYST_NICE);
	for (int64_t pause_ns = LEAST_PAUSE_NS;;) {
		usleep(pause_ns / NS_PER_US);

		int64_t cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
		int rc = diagnose(analyst, &(struct error){ 0 });

		malloc_trim(0);

		LOCKED(counts);

		counts->failures += rc < 0;
		cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
		pause_ns = MIN(MAX(PAUSE_PER_COST * cpu_ns, LEAST_PAUSE_NS), MOST_PAUSE_NS);
	}
	return NULL;
}

void analyst_add_metrics(struct analyst *analyst, struct buffer *out)
{
	struct analyst_counts *counts = &analyst->counts;
	LOCKED(counts);

	series_add_counter(
		out, &counts->stalls, 0, "percept_stalls_total",
		"Times that a pool had work in hand and completed none for 20 ms or more.");
	series_add_counter(out, &counts->stalls, 1, "percept_stalled_seconds_total",
			   "Time in those stalls.");
	series_add_counter(out, &counts->throttling, 0, "percept_throttled_periods_total",
			   "Periods in which a CPU quota ran out.");
	series_add_counter(out, &counts->throttling, 1, "percept_throttled_seconds_total",
			   "Time held back by a CPU quota, summed over CPUs.");
	series_add_heading(out, "percept_failed_diagnoses_total", "counter",
			   "Diagnoses that failed, whose stalls and throttling may be missing.");
	buffer_printf(out, "percept_failed_diagnoses_total %lld\n", (long long)counts->failures);
}

int analyst_freeze(struct analyst *analyst, int64_t span_ns, struct buffer *out, struct error *err)
{
	LOCKED(analyst);
	AUTO(store) struct store *store = NULL;
	int rc = load(analyst, clock_now_ns() - span_ns, &store, err);
	AUTO(buffer_stream) FILE *stream = buffer_open_stream(out);

	return rc < 0 ? rc : html_write(store, &(struct html_options){ 0 }, stream, err);
}

int analyst_download(struct analyst *analyst, int64_t span_ns, struct buffer *out,
		     struct error *err)
{
	AUTO(fd) int fd = memfd_create("percept-download", MFD_CLOEXEC);
	struct tracefile_finished finished = { 0 };
	LOCKED(analyst);
	int rc = fd < 0 ? error_errno(err, "cannot make a file in memory")
			: fill_spool(analyst, clock_now_ns() - span_ns, err);

	if (rc == 0)
		rc = tracefile_finish(analyst->bridge->spool, fd, &finished, err);
	if (rc < 0)
		return rc;
	if (pread(fd, buffer_reserve(out, finished.size), finished.size, 0) !=
	    (ssize_t)finished.size)
		return error_errno(err, "cannot read a file in memory");
	buffer_commit(out, finished.size);
	return 0;
}
