/* What every command that reads a recording shares: its options, its store and its report. */
#pragma once

#include "analyzer/report/report.h"
#include "cli/args.h"

/* --from, --to, --select, --all, --recording, --no-cache */
extern const struct option_spec focus_options[];
/* --format, --sort, --limit, --table, --show-sql */
extern const struct option_spec report_options[];

struct reading {
	const char *path; /* as given: for naming in the next command to type */
	struct store *store;
	struct report report;
};

/*
 * Opens `path` (a recording, a trace or a database; NULL is the default recording, and "-" stdin)
 * with the focus and the report's options that `args` give. The report goes to stdout.
 */
int reading_open(struct reading *reading, const struct args *args, const char *path,
		 struct error *err);
/* Accepts a zeroed reading; AUTO(reading) calls it. */
void reading_cleanup(struct reading *reading);

/* The focus that `args` ask for. Free its `selectors` with AUTO(focus_request). */
struct focus_request focus_request_of(const struct args *args);
void focus_request_cleanup(struct focus_request *request);
