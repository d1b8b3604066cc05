#include "cli/triggers/archive.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>

#include "cli/message.h"
#include "common/base/array.h"
#include "common/base/cleanup.h"
#include "common/base/text.h"
#include "common/base/units.h"

#define LINE_BYTES 8192
#define EXTENSION ".dat"
#define TWO "[0-9][0-9]"
#define SUFFIX_PATTERN "-" TWO TWO TWO TWO "-" TWO TWO TWO EXTENSION

static int open_log(const struct archive *archive)
{
	AUTO(mem) char *path = mem_printf("%s.log", archive->stem);

	return open(path, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC,
		    0600);
}

int archive_open(struct archive *archive, const char *recording, struct error *err)
{
	AUTO(mem) char *here = *recording == '/' ? NULL : get_current_dir_name();
	const char *extension = strrchr(recording, '.');
	int size = (int)(extension && strcmp(extension, EXTENSION) == 0
				 ? (size_t)(extension - recording)
				 : strlen(recording));

	archive->stem = mem_printf("%s%s%.*s", here ?: "", here ? "/" : "", size, recording);

	AUTO(fd) int log = open_log(archive);

	if (log >= 0)
		return 0;

	int rc = error_errno(err, "cannot write %s.log", archive->stem);

	return error_remedy(err, rc, "Record in a folder that you can write to.");
}

void archive_cleanup(struct archive *archive)
{
	free(archive->stem);
}

static struct units_text local_time(const char *format, time_t when)
{
	struct units_text out = { "" };

	strftime(out.text, sizeof(out.text), format, localtime_r(&when, &(struct tm){ 0 }));
	return out;
}

char *archive_new_path(const struct archive *archive, time_t when)
{
	for (;; when++) {
		char *path = mem_printf("%s-%s" EXTENSION, archive->stem,
					local_time("%Y%m%d-%H%M%S", when).text);

		if (lstat(path, &(struct stat){ 0 }) < 0)
			return path;
		free(path);
	}
}

struct snapshot {
	char *path, *cache;
	int64_t written_ns, bytes;
};

typedef ARRAY(struct snapshot) snapshot_list;

static void list_snapshots(const struct archive *archive, snapshot_list *out)
{
	const char *name = strrchr(archive->stem, '/') + 1;
	AUTO(mem) char *folder = mem_copy(archive->stem, name - archive->stem);
	DIR *entries = opendir(folder);
	struct stat file, cache;

	for (const struct dirent *entry; entries && (entry = readdir(entries));) {
		if (strncmp(entry->d_name, name, strlen(name)) != 0 ||
		    fnmatch(SUFFIX_PATTERN, entry->d_name + strlen(name), 0) != 0 ||
		    fstatat(dirfd(entries), entry->d_name, &file, AT_SYMLINK_NOFOLLOW) < 0 ||
		    !S_ISREG(file.st_mode))
			continue;

		struct snapshot *found = ARRAY_PUSH(*out);

		found->path = mem_printf("%s%s", folder, entry->d_name);
		found->cache = mem_printf("%s.db", found->path);
		found->written_ns = file.st_mtim.tv_sec * NS_PER_S + file.st_mtim.tv_nsec;
		found->bytes =
			file.st_size + (lstat(found->cache, &cache) == 0 ? cache.st_size : 0);
	}
	if (entries)
		closedir(entries);
}

static int oldest_first(const void *left, const void *right)
{
	const struct snapshot *a = left, *b = right;

	return COMPARE(a->written_ns, b->written_ns) ?: strcmp(a->path, b->path);
}

void archive_prune(const struct archive *archive, const char *spared)
{
	AUTO(array) snapshot_list snapshots = { 0 };

	list_snapshots(archive, &snapshots);
	ARRAY_SORT(snapshots, oldest_first);

	int64_t files = (int64_t)snapshots.count, bytes = 0;

	ARRAY_EACH(snapshot, snapshots)
		bytes += snapshot->bytes;
	ARRAY_EACH(snapshot, snapshots) {
		if ((files > archive->max_files || bytes > archive->max_bytes) &&
		    strcmp(snapshot->path, spared) != 0 && unlink(snapshot->path) == 0) {
			unlink(snapshot->cache);
			files--;
			bytes -= snapshot->bytes;
		}
		free(snapshot->path);
		free(snapshot->cache);
	}
}

void archive_log(const struct archive *archive, const char *format, ...)
{
	AUTO(buffer) struct buffer line = { 0 };
	char text[LINE_BYTES];
	AUTO(fd) int log = open_log(archive);
	va_list values;

	va_start(values, format);
	vsnprintf(text, sizeof(text), format, values);
	va_end(values);
	buffer_printf(&line, "%s ", local_time("%FT%T%z", time(NULL)).text);
	text_add_printable(&line, slice_of(text));
	buffer_add_char(&line, '\n');
	(void)!write(log, line.data, line.size);
	if (archive->echoes)
		message_print("%s", text);
}
