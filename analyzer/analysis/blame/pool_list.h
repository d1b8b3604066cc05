/* Lists a service's pools, and tells which of them serve. */
#pragma once

#include "analyzer/analysis/blame/blame.h"

/* Sets blame->pools, with each one's threads and duty. */
void pool_list_find(const struct survey *survey, struct blame *blame);
