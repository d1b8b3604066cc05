/* tracefs as a whole: reaching it, and removing what percept put there. */
#pragma once

#include "common/base/error.h"

/* An instance that root has prepared for a group, which cannot write to one of its own making. */
#define GROUP_INSTANCE "percept"

#define CALLS_INSTANCE_SUFFIX "-calls"

/* Mounts tracefs if it must, and checks that this user can make an instance. */
int tracing_check_access(struct error *err);
/* After tracing_check_access(): where it is mounted. */
const char *tracing_folder(void);
/* A name for a recording's instance that no other has. The caller frees it. */
char *tracing_new_name(void);
/* Removes that instance, the one for its calls, and its uprobes. False if any is left. */
bool tracing_remove(const char *name);
/* Removes what collectors that died have left. */
void tracing_remove_orphans(void);
