/* Who parses the workload's files. */
#pragma once

#include "collector/samples/unwinder/unwinder.h"
#include "collector/tasks/scope.h"

/* The workload's user; or nobody, if that is root, or if there may be several. */
struct unwinder_user unwinder_user_choose(const struct scope_settings *scope,
					  const struct invoker *invoker);
