/* Checks access to tracefs, names instances, and removes what percept has put there. */
#pragma once

#include "common/base/error.h"

/*
 * The instance that root prepares for a group of users. They need one because they cannot write to
 * the files of an instance that they make themselves.
 */
#define GROUP_INSTANCE "percept"

#define CALLS_INSTANCE_SUFFIX "-calls"

/* Whether the kernel's lockdown forbids tracing. False if securityfs is not mounted to say. */
bool tracing_is_locked_down(void);
/* Mounts tracefs if it must, and checks that this user can make an instance. */
int tracing_check_access(struct error *err);
/* After tracing_check_access(): where it is mounted. */
const char *tracing_folder(void);
/* A name for a recording's instance that no other has. The caller frees it. */
char *tracing_new_name(void);
/* Removes that instance, the one for its calls, and its uprobes. False if any is left. */
bool tracing_remove(const char *name);
/* Removes that instance alone, waiting for as long as any process has one of its files open. */
void tracing_remove_when_free(const char *name);
/* Removes the instances and uprobes of collectors that have died. */
void tracing_remove_orphans(void);
