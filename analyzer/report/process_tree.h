/* Arranges the rows of schema/reports/processes.sql as a tree. */
#pragma once

#include "analyzer/render/table.h"

/*
 * Sets subtree_running_ns, and yields a table of the same columns with `depth`, parents before
 * their children. With `folds`, similar siblings share one row, and so do their children.
 */
struct table *process_tree_make(struct table *processes, bool folds);
