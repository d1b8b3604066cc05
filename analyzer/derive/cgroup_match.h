#pragma once

#include "analyzer/derive/focus.h"

#define CGROUP_SELECTOR "cgroup:"

/*
 * Sets matched[utid] for each thread that was, at some time in the window, in or below a cgroup
 * whose path or name matches the glob. It is an error if there is none.
 */
int cgroup_match(struct store *store, const struct focus *focus, const char *glob, bool *matched,
		 struct error *err);
