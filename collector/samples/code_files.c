#include "collector/samples/code_files.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "collector/os/sysfile.h"
#include "common/base/clock.h"
#include "common/base/hash.h"

#define DELETED_SUFFIX " (deleted)"
#define JIT_RETRY_NS (200 * NS_PER_MS)
/* The clock of files' times lags by up to a tick, and some file systems keep whole seconds. */
#define FILE_TIME_SLACK_NS (2 * NS_PER_S)
/* While the unwinder is this far behind, files stay closed, and their frames have no names. */
#define MAX_WAITING_FILES 512
/* Lasting files: how many there may be, and for how many batches. */
#define MAX_LASTING_FILES 256
#define LASTING_BATCHES 40
/* Of one copy, and of all that last at one time. */
#define MAX_COPY_BYTES (64 << 20)
#define MAX_COPIED_BYTES (256 << 20)

/* A path is the workload's to change, so no link in it is followed, and nothing is opened yet. */
static int locate(int root, const char *path)
{
	struct open_how how = { .flags = O_PATH | O_CLOEXEC,
				.resolve = RESOLVE_IN_ROOT | RESOLVE_NO_SYMLINKS };
	int fd = (int)syscall(__NR_openat2, root, path, &how, sizeof(how));

	return fd < 0 && errno == ENOSYS
		       ? openat(root, path + strspn(path, "/"), O_PATH | O_NOFOLLOW | O_CLOEXEC)
		       : fd;
}

/* Opens what was located, unless it is a device, a pipe or the like. */
static int open_regular(int located, struct stat *status)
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
	AUTO(fd) int fd = located < 0 ? -1 : open_regular(located, &status);

	fd_cleanup(&located);
	return fd >= 0 && (uint32_t)status.st_ino == (uint32_t)map->inode ? fd_take(&fd) : -1;
}

static int open_under(const char *root_path, const struct code_map *map)
{
	AUTO(fd) int root = open(root_path, O_PATH | O_CLOEXEC);

	return root < 0 ? -1 : open_if_mapped(locate(root, map->path), map);
}

static int open_mapped(struct code_files *files, int32_t tid, const struct code_map *map)
{
	char path[96];

	snprintf(path, sizeof(path), "/proc/%d/map_files/%llx-%llx", tid,
		 (unsigned long long)map->start, (unsigned long long)map->start + map->length);

	int fd = open_if_mapped(open(path, O_PATH | O_CLOEXEC), map);

	snprintf(path, sizeof(path), "/proc/%d/exe", tid);
	if (fd < 0)
		fd = open_if_mapped(open(path, O_PATH | O_CLOEXEC), map);
	snprintf(path, sizeof(path), "/proc/%d/root", tid);
	if (fd < 0)
		fd = open_under(path, map);
	if (fd >= 0)
		return fd;
	/* The process is gone, and its parent may be about to unmount the file. */
	fd = open_under("/", map);
	if (fd >= 0 && mounts_kind_of(&files->mounts, fd) == MOUNT_NEW)
		close(fd_take(&fd));
	return fd;
}

/* The folder is held, since the JVM writes its map as it exits. */
void code_files_expect_jit(struct code_files *files, struct sampled_process *process, int32_t tid)
{
	AUTO(buffer) struct buffer status = { 0 };
	char path[32];

	if (process->has_jit_code || !sysfile_read(&status, "/proc/%d/status", tid))
		return;
	process->has_jit_code = true;
	process->uid = (uid_t)sysfile_number(buffer_text(&status), "Uid:");
	process->own_pid = process->pid;

	char *at = strstr(buffer_text(&status), "\nNStgid:");

	for (at = at ? at + strlen("\nNStgid:") : NULL; at && *at == '\t';)
		process->own_pid = (int32_t)strtol(at + 1, &at, 10);
	snprintf(path, sizeof(path), "/proc/%d/root", tid);

	AUTO(fd) int root = open(path, O_PATH | O_CLOEXEC);

	process->jit_folder = root < 0 ? -1 : locate(root, "/tmp");
	if (process->jit_folder >= 0 &&
	    mounts_kind_of(&files->mounts, process->jit_folder) == MOUNT_NEW)
		close(fd_take(&process->jit_folder));
}

/* As an idmap can hold it. */
static uint32_t short_version(const struct stat *status)
{
	return (uint32_t)file_version(status) | 1;
}

/* Yields a copy in memory, or -1. It has the file's owner, whom a debug file must have too. */
static int copy_file(struct code_files *files, int fd, const struct stat *status)
{
	if (status->st_size > MIN(MAX_COPY_BYTES, MAX_COPIED_BYTES - files->copied_bytes))
		return -1;

	AUTO(fd) int copy = memfd_create("percept-code", MFD_CLOEXEC);

	files->copied_bytes += status->st_size;
	(void)!fchown(copy, status->st_uid, -1);
	return sendfile(copy, fd, NULL, status->st_size) == status->st_size ? fd_take(&copy) : -1;
}

static int64_t ts_of(struct timespec time)
{
	return time.tv_sec * NS_PER_S + time.tv_nsec -
	       (clock_read_ns(CLOCK_REALTIME) - clock_now_ns());
}

/* Yields -1 if the unwinder has the file already, or cannot have it. */
static int open_unless_sent(struct code_files *files, int32_t tid, const struct code_map *map,
			    bool is_scanned, struct map_message *message)
{
	if (!map->inode || idmap_get(&files->sent, message->key) ||
	    files->link->fds.count >= MAX_WAITING_FILES)
		return -1;

	uint32_t kept = idmap_get(&files->lasting, message->key);
	struct stat status;

	if (kept && stat(map->path, &status) == 0 && short_version(&status) == kept) {
		idmap_put(&files->sent, message->key, 1);
		return -1;
	}

	AUTO(fd) int fd = open_mapped(files, tid, map);

	if (fstat(fd, &status) < 0)
		return -1;

	enum mount_kind mount = mounts_kind_of(&files->mounts, fd);
	/* A process that was there before us is a service, whose files are many and stay mounted.
	 */
	bool wants_copy = mount == MOUNT_NEW || (mount != MOUNT_ROOT && !is_scanned);

	message->version = file_version(&status);
	/* A copy does not keep the inode from being used again, as by a program that is rebuilt. */
	if (wants_copy && ts_of(status.st_ctim) >= files->start_ts - FILE_TIME_SLACK_NS)
		message->key = hash_add(message->key, &message->version, sizeof(message->version));

	bool is_sent = idmap_get(&files->sent, message->key) ||
		       idmap_get(&files->lasting, message->key) == short_version(&status);

	idmap_put(&files->sent, message->key, 1);
	if (is_sent)
		return -1;

	int copy = wants_copy ? copy_file(files, fd, &status) : -1;

	/* A build maps the same files again and again. These keep nobody from unmounting. */
	message->is_lasting =
		(mount == MOUNT_ROOT || copy >= 0) && files->lasting.count < MAX_LASTING_FILES;
	if (message->is_lasting)
		idmap_put(&files->lasting, message->key, short_version(&status));
	else
		idmap_remove(&files->lasting, message->key);
	return copy >= 0 || mount == MOUNT_NEW ? copy : fd_take(&fd);
}

static void add_map(struct code_files *files, struct sampled_process *process, int32_t tid,
		    const struct code_map *map, bool is_scanned)
{
	struct message message = {
		.kind = MESSAGE_MAP,
		.pid = process->pid,
		.map = { map->start, map->length, map->offset, .is_file = map->inode != 0 },
	};
	const uint64_t place[] = { map->device, map->inode };
	struct slice path = slice_of(map->path);
	size_t suffix = strlen(DELETED_SUFFIX);

	if (path.size > suffix && strcmp(path.data + path.size - suffix, DELETED_SUFFIX) == 0)
		path.size -= suffix;
	message.map.key = hash_add(hash_bytes(place, sizeof(place)), path.data, path.size);

	int fd = open_unless_sent(files, tid, map, is_scanned, &message.map);

	if (map->inode ? slice_starts_with(path, "/memfd:") : !slice_starts_with(path, "[v"))
		code_files_expect_jit(files, process, tid);
	unwinder_link_add(files->link, message, path, slice_of(""), fd);
}

void code_files_add_map(struct code_files *files, struct sampled_process *process, int32_t tid,
			const struct code_map *map)
{
	add_map(files, process, tid, map, false);
}

struct introduction {
	struct code_files *files;
	struct sampled_process *process;
};

static void add_scanned_map(void *context, const struct map_change *change)
{
	struct introduction *introduction = context;

	add_map(introduction->files, introduction->process, change->pid, &change->map, true);
	introduction->process->has_maps = true;
}

void code_files_introduce(struct code_files *files, struct sampled_process *process, int32_t tid)
{
	if (!process->has_maps)
		map_watch_scan_all(tid, add_scanned_map, &(struct introduction){ files, process });
}

/* An earlier process with the same pid may have left its map, and anyone may write to /tmp. */
static bool is_map_of(const struct sampled_process *process, const struct stat *status)
{
	return (status->st_uid == process->uid || !status->st_uid) &&
	       ts_of(status->st_mtim) >= process->born_ts - FILE_TIME_SLACK_NS;
}

void code_files_find_jit_map(struct code_files *files, struct sampled_process *process,
			     bool is_last_chance)
{
	struct stat status;
	char name[32];

	if (process->jit_folder < 0 ||
	    (!is_last_chance && clock_now_ns() < process->next_jit_try_ts))
		return;
	process->next_jit_try_ts = clock_now_ns() + JIT_RETRY_NS;
	snprintf(name, sizeof(name), "perf-%d.map", process->own_pid);

	AUTO(fd) int located = locate(process->jit_folder, name);
	AUTO(fd) int fd = located < 0 ? -1 : open_regular(located, &status);

	if (fd < 0 || !is_map_of(process, &status))
		return;
	unwinder_link_add(files->link,
			  (struct message){ .kind = MESSAGE_JIT_MAP, .pid = process->pid },
			  slice_of(""), slice_of(""), fd_take(&fd));
	close(fd_take(&process->jit_folder));
}

void code_files_end_batch(struct code_files *files)
{
	bool ends_lasting = ++files->batches % LASTING_BATCHES == 0;

	unwinder_link_tell(files->link, (struct message){ .kind = MESSAGE_END_OF_BATCH,
							  .ends_lasting = ends_lasting });
	idmap_cleanup(&files->sent);
	if (!ends_lasting)
		return;
	idmap_cleanup(&files->lasting);
	mounts_forget_later(&files->mounts);
	files->copied_bytes = 0;
}

void code_files_init(struct code_files *files, struct unwinder_link *link)
{
	*files = (struct code_files){ link, .start_ts = clock_now_ns() };
	mounts_note_old(&files->mounts);
}

void code_files_cleanup(struct code_files *files)
{
	idmap_cleanup(&files->sent);
	idmap_cleanup(&files->lasting);
	mounts_cleanup(&files->mounts);
}
