/* The everyday reports. Each is in a file of its name, and prints in the report's format. */
#pragma once

#include "analyzer/report/report.h"

/* As many as the table worst_delay has. */
#define LATENCY_MAX_WORST 1000

struct processes_options {
	bool expand, failed, by_program;
};

struct latency_options {
	int64_t worst; /* how many to list as the main table; with 0, a few follow the others */
	int64_t interval_ns; /* 0: no series */
};

struct calls_options {
	enum {
		CALLS_DURATIONS,
		CALLS_BY,
		CALLS_INTERVALS,
		CALLS_SLOW,
		CALLS_TREE,
		CALLS_FLAME
	} view;
	const char *function, *where; /* or NULL */
	const char *by;
	int64_t interval_ns, slower_than_ns;
};

/* The one-screen summary: conclusions, the chart, the programs, and what to type next. */
int report_summary(struct report *report, struct error *err);
int report_concurrency(struct report *report, bool with_io, struct error *err);
int report_processes(struct report *report, const struct processes_options *options,
		     struct error *err);
int report_threads(struct report *report, struct error *err);
int report_cpus(struct report *report, struct error *err);
int report_cgroups(struct report *report, struct error *err);
int report_latency(struct report *report, const struct latency_options *options, struct error *err);
int report_allocs(struct report *report, struct error *err);
int report_waits(struct report *report, struct error *err);
int report_show(struct report *report, const char *who, struct error *err);
int report_events(struct report *report, struct error *err);
int report_calls(struct report *report, const struct calls_options *options, struct error *err);
