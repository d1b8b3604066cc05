/* The user who ran percept. Under sudo, this is the user who ran sudo. */
#pragma once

#include <sys/types.h>

#include "common/base/error.h"

#define INVOKER_MAX_GROUPS 256

struct invoker {
	bool is_behind_sudo; /* without it, the functions below do nothing */
	uid_t uid;
	gid_t gid;
	int group_count;
	gid_t groups[INVOKER_MAX_GROUPS];
	char name[64], home[256]; /* empty if the user has no entry */
};

struct invoker invoker_find(void);
/* Gives up root for good. */
int invoker_become(const struct invoker *invoker, struct error *err);

/*
 * Between these, the calling thread opens, makes and renames files with the invoker's rights, so
 * that a symlink of theirs cannot make root write where they could not.
 */
void invoker_begin_acting(const struct invoker *invoker);
void invoker_end_acting(const struct invoker *invoker);

/* Whether the file exists, and the invoker cannot read it. */
bool invoker_cannot_read(const struct invoker *invoker, const char *path);
