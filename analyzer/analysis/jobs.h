/*
 * Speaks of the user's work. A job is a process; or a compiler's driver with all that it starts, so
 * gcc, cc1 and as are one job. It is named by what it reads or makes.
 */
#pragma once

#include "analyzer/store/query.h"

bool jobs_is_shell(const char *program);
/* Whether all that this program starts is a part of its own job. Only a shell needs `cmdline`. */
bool jobs_is_driver(const char *program, const char *cmdline);

/* Reads labels. It starts zeroed, but for the store. */
struct job_labels {
	struct store *store;
	struct query *query;
	bool *may_have_twin; /* by upid, below upid_limit; NULL if any may */
	uint32_t upid_limit;
};

void job_labels_cleanup(struct job_labels *labels);
/* Reads each process once, after which a label takes a third of the time. */
int job_labels_expect_many(struct job_labels *labels, uint32_t upid_limit, struct error *err);
/* The label of the job whose first process that is. */
int job_labels_read(struct job_labels *labels, uint32_t upid, char **out, struct error *err);
/* The label of the job that a process is a part of. */
int jobs_find_label(struct store *store, uint32_t upid, char **out, struct error *err);
/*
 * A job's label from its first process: "gcc lib/big.c", "gcc -o app" or "rustc serde". `cmdline`
 * is "" if it is not known, and `folder` is as process_cwd.label, or "". For any other program it
 * is `label`. The caller frees it.
 */
char *jobs_label(const char *program, const char *cmdline, const char *folder, const char *label);
