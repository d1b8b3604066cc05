#include "collector/samples/code_files.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include "collector/os/sysfile.h"
#include "collector/samples/mapped_path.h"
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
/* A young file is copied even on the root mount, if that takes next to no time. */
#define SMALL_FILE_BYTES (4 << 20)
/* Of one copy; and of those that last at one time, for old files and for young ones. */
#define MAX_COPY_BYTES (64 << 20)
#define MAX_COPIED_BYTES (128 << 20)
#define COPY_STEP_BYTES (1 << 20)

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

	process->jit_folder = root < 0 ? -1 : mapped_path_locate(root, "/tmp");
	if (process->jit_folder >= 0 &&
	    mounts_kind_of(&files->mounts, process->jit_folder) == MOUNT_NEW)
		close(fd_take(&process->jit_folder));
}

/* As an idmap can hold it. */
static uint32_t short_version(const struct stat *status)
{
	return (uint32_t)file_version(status) | 1;
}

static int64_t ts_of(struct timespec time)
{
	return time.tv_sec * NS_PER_S + time.tv_nsec -
	       (clock_read_ns(CLOCK_REALTIME) - clock_now_ns());
}

static bool is_young(const struct code_files *files, const struct stat *status)
{
	return ts_of(status->st_ctim) >= files->start_ts - FILE_TIME_SLACK_NS;
}

/* A time of writing in the future was set by hand, or by another machine's clock. */
static bool was_written_since(const struct stat *status, int64_t ts)
{
	int64_t written_ts = ts_of(status->st_mtim);

	return ts && written_ts > ts && written_ts <= clock_now_ns();
}

/* A young file always has room, as the workload has paid more to write it. */
static bool has_room_for(const struct code_files *files, const struct stat *status)
{
	return status->st_size <= MAX_COPY_BYTES &&
	       (is_young(files, status) || files->old_bytes + status->st_size <= MAX_COPIED_BYTES);
}

static bool is_alive(int32_t tid)
{
	return kill(tid, 0) == 0 || errno != ESRCH;
}

/*
 * Yields a copy in memory, or -1. It has the file's owner, whom a debug file must have too. It is
 * given up when the process ends, for an unmount may come next.
 */
static int copy_file(struct code_files *files, int32_t tid, int fd, const struct stat *status)
{
	AUTO(fd) int copy = memfd_create("percept-code", MFD_CLOEXEC);
	bool was_alive = is_alive(tid);

	*(is_young(files, status) ? &files->young_bytes : &files->old_bytes) += status->st_size;
	(void)!fchown(copy, status->st_uid, -1);
	for (off_t done = 0; done < status->st_size;)
		if ((done && was_alive && !is_alive(tid)) ||
		    sendfile(copy, fd, &done, COPY_STEP_BYTES) <= 0)
			return -1;
	return fd_take(&copy);
}

/* As an idmap can hold it. */
static uint32_t short_time(const struct code_files *files, int64_t ts)
{
	return (uint32_t)(MAX(ts - files->start_ts, 0) / NS_PER_MS % INT32_MAX) + 1;
}

/* The unwinder sees for itself that a file has been written to, but not from a copy. */
static void note_sent(struct code_files *files, uint64_t key, bool is_copy)
{
	idmap_put(&files->sent, key, is_copy ? short_time(files, clock_now_ns()) : UINT32_MAX);
}

/* Whether the unwinder has the file, as far as can be told without opening it. */
static bool is_known(struct code_files *files, const struct mapping *mapping, uint64_t key)
{
	uint32_t kept = idmap_get(&files->lasting, key);
	struct stat status;

	if (idmap_get(&files->sent, key) > short_time(files, mapping->ts ?: clock_now_ns()))
		return true;
	if (!kept || stat(mapping->map->path, &status) < 0 || short_version(&status) != kept)
		return false;
	note_sent(files, key, idmap_get(&files->copies, key));
	return true;
}

/* Yields -1 if the unwinder has the file already, or cannot have it. */
static int open_unless_sent(struct code_files *files, const struct mapping *mapping,
			    struct map_message *message)
{
	if (!message->is_file || is_known(files, mapping, message->key) ||
	    files->link->fds.count >= MAX_WAITING_FILES)
		return -1;

	AUTO(fd) int fd = mapped_path_open(&files->mounts, mapping);
	struct stat status;

	if (fstat(fd, &status) < 0)
		return -1;
	if (was_written_since(&status, mapping->ts)) {
		message->key = ~message->key;
		return -1;
	}

	enum mount_kind mount = mounts_kind_of(&files->mounts, fd);
	bool may_be_overwritten = is_young(files, &status) && status.st_size <= SMALL_FILE_BYTES;
	/* A process that was there before us is a service, whose files are many and stay mounted.
	 */
	bool wants_copy =
		mount == MOUNT_NEW || (mapping->ts && (mount != MOUNT_ROOT || may_be_overwritten));

	message->version = file_version(&status);
	/* A copy does not keep the inode from being used again, as by a program that is rebuilt. */
	if (wants_copy && is_young(files, &status))
		message->key = hash_add(message->key, &message->version, sizeof(message->version));
	if (idmap_get(&files->lasting, message->key) == short_version(&status)) {
		note_sent(files, message->key, idmap_get(&files->copies, message->key));
		return -1;
	}

	message->is_copy = wants_copy && has_room_for(files, &status);

	int passed = message->is_copy	  ? copy_file(files, mapping->tid, fd, &status)
		     : mount == MOUNT_NEW ? -1
					  : fd_take(&fd);

	if (passed < 0)
		return -1;
	note_sent(files, message->key, message->is_copy);
	/* A build maps the same files again and again. These keep nobody from unmounting. */
	message->is_lasting = message->is_copy ||
			      (mount == MOUNT_ROOT && files->lasting.count < MAX_LASTING_FILES);
	if (message->is_copy)
		idmap_put(&files->copies, message->key, 1);
	if (message->is_lasting)
		idmap_put(&files->lasting, message->key, short_version(&status));
	else
		idmap_remove(&files->lasting, message->key);
	return passed;
}

void code_files_add_map(struct code_files *files, struct sampled_process *process, int32_t tid,
			const struct code_map *map, int64_t ts)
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

	int fd = open_unless_sent(files, &(struct mapping){ map, tid, process->parent_pid, ts },
				  &message.map);

	if (map->inode ? slice_starts_with(path, "/memfd:") : !slice_starts_with(path, "[v"))
		code_files_expect_jit(files, process, tid);
	unwinder_link_add(files->link, message, path, slice_of(""), fd);
}

struct introduction {
	struct code_files *files;
	struct sampled_process *process;
};

static void add_scanned_map(void *context, const struct map_change *change)
{
	struct introduction *introduction = context;

	code_files_add_map(introduction->files, introduction->process, change->pid, &change->map,
			   0);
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

	AUTO(fd) int located = mapped_path_locate(process->jit_folder, name);
	AUTO(fd) int fd = located < 0 ? -1 : mapped_path_open_regular(located, &status);

	if (fd < 0 || !is_map_of(process, &status))
		return;
	unwinder_link_add(files->link,
			  (struct message){ .kind = MESSAGE_JIT_MAP, .pid = process->pid },
			  slice_of(""), slice_of(""), fd_take(&fd));
	close(fd_take(&process->jit_folder));
}

void code_files_end_batch(struct code_files *files)
{
	bool ends_lasting = ++files->batches % LASTING_BATCHES == 0 ||
			    files->young_bytes > MAX_COPIED_BYTES ||
			    files->copies.count > MAX_LASTING_FILES;

	unwinder_link_tell(files->link, (struct message){ .kind = MESSAGE_END_OF_BATCH,
							  .ends_lasting = ends_lasting });
	idmap_cleanup(&files->sent);
	if (!ends_lasting)
		return;
	idmap_cleanup(&files->lasting);
	mounts_forget_later(&files->mounts);
	idmap_cleanup(&files->copies);
	files->old_bytes = files->young_bytes = 0;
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
	idmap_cleanup(&files->copies);
	mounts_cleanup(&files->mounts);
}
