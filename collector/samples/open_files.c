#include "collector/samples/open_files.h"

#include <limits.h>
#include <stdio.h>
#include <sys/inotify.h>

#include "common/base/clock.h"
#include "common/base/hash.h"

/* A file is steady after this many looks, which count only if they are this far apart. */
#define STEADY_LOOKS 16
#define LOOK_SPACING_NS (2 * NS_PER_MS)
/* A file that is closed again and again is not worth a new watch each time. */
#define MAX_WATCHES_PER_FILE 4

void open_files_cleanup(struct open_files *files)
{
	free(files->files.items);
	idmap_cleanup(&files->file_of_fd);
}

void close_watch_cleanup(struct close_watch *watch)
{
	if (watch->has_fd)
		fd_cleanup(&watch->fd);
	idmap_cleanup(&watch->open);
}

/* Yields the watch's number, or 0. It ends by itself at the first close. */
static int watch_file(struct close_watch *watch, const char *path)
{
	if (!watch->has_fd)
		watch->fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	watch->has_fd = true;

	int number = inotify_add_watch(watch->fd, path, IN_CLOSE | IN_ONESHOT);

	if (number > 0)
		idmap_put(&watch->open, number, 1);
	return MAX(number, 0);
}

static bool is_still_open(struct close_watch *watch, int number)
{
	struct inotify_event event;
	char events[4096];

	for (ssize_t size; number && (size = read(watch->fd, events, sizeof(events))) > 0;) {
		for (size_t at = 0; at < (size_t)size; at += sizeof(event) + event.len) {
			memcpy(&event, events + at, sizeof(event));
			if (event.mask & IN_Q_OVERFLOW)
				idmap_cleanup(&watch->open);
			idmap_remove(&watch->open, event.wd);
		}
	}
	return idmap_get(&watch->open, number);
}

static struct open_file *note_look(struct open_files *files, int fd, uint64_t identity)
{
	uint32_t number = idmap_get(&files->file_of_fd, fd);
	struct open_file *file =
		number ? &files->files.items[number - 1] : ARRAY_PUSH(files->files);
	int64_t now = clock_now_ns();

	if (!number)
		idmap_put(&files->file_of_fd, fd, files->files.count);
	if (!number || file->identity != identity)
		*file = (struct open_file){ .identity = identity,
					    .found_ts = now,
					    .has_changed = number };
	if (now - file->counted_ts >= LOOK_SPACING_NS) {
		file->counted_ts = now;
		file->looks += file->looks < STEADY_LOOKS;
	}
	return file;
}

enum look open_files_look(struct open_files *files, struct close_watch *watch, int32_t tid, int fd,
			  int64_t sample_ts, struct buffer *target)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/fd/%d", tid, fd);
	buffer_truncate(target, 0);

	ssize_t size = readlink(path, buffer_reserve(target, PATH_MAX), PATH_MAX);

	if (size <= 0)
		return LOOK_FAILED;
	buffer_commit(target, size);

	struct open_file *file = note_look(files, fd, hash_bytes(target->data, target->size));

	if (target->data[0] != '/' || (!file->has_changed && file->looks == STEADY_LOOKS))
		return file->found_ts <= sample_ts ? LOOK_TRUE_THEN : LOOK_TRUE_NOW;
	if (is_still_open(watch, file->watch))
		return file->watched_ts <= sample_ts ? LOOK_TRUE_THEN : LOOK_TRUE_NOW;
	if (file->watches < MAX_WATCHES_PER_FILE) {
		file->watches++;
		file->watch = watch_file(watch, path);
		file->watched_ts = clock_now_ns();
	}
	return LOOK_TRUE_NOW;
}
