/*
 * Tells which mounts a workload may want to unmount. An open file would make that fail, and so
 * change what the workload does. A zeroed one knows no mount.
 */
#pragma once

#include <stdbool.h>

#include "common/base/idmap.h"

enum mount_kind {
	MOUNT_ROOT = 1,
	MOUNT_OLD,     /* it was there before the recording */
	MOUNT_NEW,     /* it has been made since, in our namespace */
	MOUNT_FOREIGN, /* another namespace's, which goes with that; or unknown, before Linux 5.8 */
};

struct mounts {
	struct idmap old, later; /* their kinds, by their ids */
};

void mounts_cleanup(struct mounts *mounts);
/* Call it before the workload starts. */
void mounts_note_old(struct mounts *mounts);
enum mount_kind mounts_kind_of(struct mounts *mounts, int fd);
/* Whether two descriptors are on one mount; or that is unknown. */
bool mounts_are_one(int fd, int other_fd);
/* The kernel uses a mount's id again, so call this now and then. */
void mounts_forget_later(struct mounts *mounts);
