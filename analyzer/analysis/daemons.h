/* Work that a process beyond the scope does for it, such as a compiler cache or a build server. */
#pragma once

#include "analyzer/analysis/survey/survey.h"

/* Of a thread beyond the scope: its first ancestor there that the recording has, or itself. */
uint32_t daemons_find_root(const struct survey *survey, uint32_t utid);
/*
 * Adds to `threads`, a copy of the focus's, each daemon that ended a wait of the focus and that has
 * or started a `wanted` thread, with all that it started. Yields whether that is any.
 */
bool daemons_adopt(const struct survey *survey, const bool *wanted, struct focus_thread *threads);
/* Fills `roots`, by utid and zeroed, with the upid of the daemon that each thread is a part of. */
void daemons_list(const struct survey *survey, uint32_t *roots);
/* Whether a thread beyond the scope is a process that came and went within its client's life. */
bool daemons_started_for(const struct survey *survey, uint32_t utid, uint32_t client);
