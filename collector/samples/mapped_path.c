#include "collector/samples/mapped_path.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>

#include "common/base/cleanup.h"

int mapped_path_locate(int root, const char *path)
{
	struct open_how how = { .flags = O_PATH | O_CLOEXEC,
				.resolve = RESOLVE_IN_ROOT | RESOLVE_NO_SYMLINKS };
	int fd = (int)syscall(__NR_openat2, root, path, &how, sizeof(how));

	return fd < 0 && errno == ENOSYS
		       ? openat(root, path + strspn(path, "/"), O_PATH | O_NOFOLLOW | O_CLOEXEC)
		       : fd;
}

int mapped_path_open_regular(int located, struct stat *status)
{
	char path[32];

	if (fstat(located, status) < 0 || !S_ISREG(status->st_mode))
		return -1;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", located);
	return open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

/* Takes `located`. An overlay may add high bits to the number of an inode. */
static int open_if_mapped(int located, const struct code_map *map)
{
	struct stat status;
	AUTO(fd) int fd = located < 0 ? -1 : mapped_path_open_regular(located, &status);

	fd_cleanup(&located);
	return fd >= 0 && (uint32_t)status.st_ino == (uint32_t)map->inode ? fd_take(&fd) : -1;
}

static int open_under(const char *root_path, const struct code_map *map)
{
	AUTO(fd) int root = open(root_path, O_PATH | O_CLOEXEC);

	return root < 0 ? -1 : open_if_mapped(mapped_path_locate(root, map->path), map);
}

/* The process is gone, and its parent may be about to unmount the file, unless it lives there. */
static int open_left_behind(struct mounts *mounts, const char *root_path,
			    const struct code_map *map)
{
	AUTO(fd) int root = open(root_path, O_PATH | O_CLOEXEC);
	AUTO(fd) int fd = root < 0 ? -1 : open_if_mapped(mapped_path_locate(root, map->path), map);

	return fd >= 0 && (mounts_are_one(fd, root) || mounts_kind_of(mounts, fd) == MOUNT_OLD)
		       ? fd_take(&fd)
		       : -1;
}

int mapped_path_open(struct mounts *mounts, const struct mapping *mapping)
{
	const struct code_map *map = mapping->map;
	char path[96];

	snprintf(path, sizeof(path), "/proc/%d/map_files/%llx-%llx", mapping->tid,
		 (unsigned long long)map->start, (unsigned long long)map->start + map->length);

	int fd = open_if_mapped(open(path, O_PATH | O_CLOEXEC), map);

	snprintf(path, sizeof(path), "/proc/%d/exe", mapping->tid);
	if (fd < 0)
		fd = open_if_mapped(open(path, O_PATH | O_CLOEXEC), map);
	snprintf(path, sizeof(path), "/proc/%d/root", mapping->tid);
	if (fd < 0)
		fd = open_under(path, map);
	if (fd < 0)
		fd = open_left_behind(mounts, "/", map);
	snprintf(path, sizeof(path), "/proc/%d/root", mapping->parent_pid);
	return fd < 0 ? open_left_behind(mounts, path, map) : fd;
}
