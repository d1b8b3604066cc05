/* Fills the table `job`. */
#pragma once

#include "analyzer/analysis/survey/survey.h"

/*
 * `path_ns` is each thread's time on the critical path, by utid. `clients` has, for each job that a
 * daemon started, the job that waited for it, by upid.
 */
int job_table_write(const struct survey *survey, const int64_t *path_ns, const int64_t *slack_ns,
		    const uint32_t *clients, struct store *store, struct error *err);
