#pragma once

#include "common/base/buffer.h"

/* Appends the name that a person knows a cgroup by, such as "docker 3f4e5d6c7b8a"; or its path. */
void cgroup_name_add(struct buffer *out, const char *path);
