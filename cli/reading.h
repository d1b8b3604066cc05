/* What every command that reads a recording shares: its options, its store and its report. */
#pragma once

#include "analyzer/report/report.h"
#include "cli/args.h"

/* --from, --to, --select, --all, --recording, --no-cache */
extern const struct option_spec focus_options[];
/* --format, --sort, --limit, --table, --show-sql */
extern const struct option_spec report_options[];

/* For a command's `options`. */
#define READING_OPTIONS focus_options, report_options

struct reading {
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

/* The whole of a command that prints one report on its first operand. */
int reading_run(const struct args *args, int (*print)(struct report *report, struct error *err),
		struct error *err);
/* Reads report_options into a report. */
int reading_set_options(struct report *report, const struct args *args, struct error *err);

/* Opens a store with the focus that `args` ask for; see focus_set(). */
int reading_open_store(const struct args *args, const char *path, bool one_recording,
		       struct store **out, struct error *err);
