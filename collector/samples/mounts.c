#include "collector/samples/mounts.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "collector/os/sysfile.h"

void mounts_cleanup(struct mounts *mounts)
{
	idmap_cleanup(&mounts->old);
	idmap_cleanup(&mounts->later);
}

/* 0 if the kernel does not tell. */
static uint64_t mount_id_of(int fd, const char *path)
{
	struct statx status;

	return statx(fd, path, AT_EMPTY_PATH, STATX_MNT_ID, &status) == 0 &&
			       (status.stx_mask & STATX_MNT_ID)
		       ? status.stx_mnt_id
		       : 0;
}

static void note_present(struct idmap *kinds, enum mount_kind kind)
{
	AUTO(buffer) struct buffer table = { 0 };
	char *rest = NULL;

	if (!sysfile_read(&table, "/proc/self/mountinfo") || !table.size)
		return;
	for (char *line = strtok_r(table.data, "\n", &rest); line;
	     line = strtok_r(NULL, "\n", &rest))
		idmap_put(kinds, strtoull(line, NULL, 10), kind);
}

void mounts_note_old(struct mounts *mounts)
{
	uint64_t root = mount_id_of(AT_FDCWD, "/");

	note_present(&mounts->old, MOUNT_OLD);
	if (root)
		idmap_put(&mounts->old, root, MOUNT_ROOT);
}

enum mount_kind mounts_kind_of(struct mounts *mounts, int fd)
{
	uint64_t id = mount_id_of(fd, "");

	if (idmap_get(&mounts->old, id))
		return idmap_get(&mounts->old, id);
	if (id && !idmap_get(&mounts->later, id))
		note_present(&mounts->later, MOUNT_NEW);
	if (!idmap_get(&mounts->later, id))
		idmap_put(&mounts->later, id, MOUNT_FOREIGN);
	return idmap_get(&mounts->later, id);
}

bool mounts_are_one(int fd, int other_fd)
{
	return mount_id_of(fd, "") == mount_id_of(other_fd, "");
}

void mounts_forget_later(struct mounts *mounts)
{
	idmap_cleanup(&mounts->later);
}
