#include "cli/input.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "analyzer/load/load.h"
#include "analyzer/render/progress.h"
#include "cli/cache.h"
#include "cli/command.h"
#include "cli/database.h"
#include "cli/overwrite.h"
#include "common/base/mem.h"

#define PART ".part"

static int refuse_to_open(const char *path, struct error *err)
{
	int rc = error_errno(err, "cannot open %s", path);

	if (rc == -EACCES)
		return error_remedy(err, rc, "Recordings are private: ask its owner, or use sudo.");
	if (rc == -ENOENT && strcmp(path, DEFAULT_RECORDING) == 0)
		return error_remedy(err, rc,
				    "Name a recording, or make one: percept run -- COMMAND");
	return error_remedy(err, rc,
			    "Check the name, or make a recording: percept run -o FILE -- COMMAND");
}

int input_open_file(const char *path, char **name, struct error *err)
{
	bool is_stdin = strcmp(path, "-") == 0;
	AUTO(mem) char *part = mem_printf("%s" PART, path);
	int fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)
			  : open(path, O_RDONLY | O_CLOEXEC);
	bool is_part = fd < 0 && errno == ENOENT;
	struct stat status;

	if (is_part)
		fd = open(part, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return refuse_to_open(is_part && errno != ENOENT ? part : path, err);
	if (fstat(fd, &status) == 0 && S_ISDIR(status.st_mode)) {
		close(fd);
		error_describe(err, false, "%s is a folder", path);
		return error_remedy(err, -EISDIR,
				    "Name a recording in it. If `perf record --threads` wrote it, "
				    "give percept the text of `perf script --ns -i FOLDER`.");
	}

	int rc = overwrite_check_input(is_part ? part : path, "-", err);

	if (rc < 0) {
		close(fd);
		return rc;
	}
	*name = mem_string(is_stdin ? "stdin" : is_part ? part : path);
	return fd;
}

bool input_is_database(int fd)
{
	char head[16];
	ssize_t size = pread(fd, head, sizeof(head), 0);

	return size > 0 && store_detect((struct slice){ head, size });
}

static void show_progress(void *context, double share)
{
	progress_update(context, share);
}

static void show_pass(void *context, double share)
{
	struct progress *progress = context;

	if (share >= 0 || progress->is_held)
		progress_update(progress, share);
	else
		progress_cleanup(progress);
}

static void hold_passes(void *context, bool is_held)
{
	if (is_held)
		progress_hold(context);
	else
		progress_cleanup(context);
}

void input_show_passes(struct store *store)
{
	struct progress progress = progress_start("a pass of the analysis");

	if (progress.enabled)
		store_set_progress(
			store, (struct store_progress){ show_pass, hold_passes,
							mem_copy(&progress, sizeof(progress)) });
}

static int load_with_progress(struct store *store, struct source *source, const char *name,
			      struct error *err)
{
	AUTO(progress) struct progress progress = progress_start(name);

	progress_hold(&progress);
	return load_recording(store, source,
			      &(struct load_options){ name, show_progress, &progress }, err);
}

static int load_quietly(struct store *store, struct source *source, const char *name,
			struct error *err)
{
	return load_recording(store, source, &(struct load_options){ .name = name }, err);
}

int input_load(struct store *store, int fd, const char *name, struct error *err)
{
	AUTO(source) struct source *source = NULL;
	int rc = source_open(fd, name, &source, err);

	return rc < 0 ? rc : load_with_progress(store, source, name, err);
}

/* The source comes first, so that other threads unpack its first pages while the tables are made.
 */
static int open_in_memory(int fd, const char *name, cache_loader *load, struct store **out,
			  struct error *err)
{
	AUTO(source) struct source *source = NULL;
	int rc = source_open(fd, name, &source, err);

	if (rc == 0)
		rc = database_create(NULL, out, err);
	return rc < 0 ? rc : load(*out, source, name, err);
}

int input_open_quietly(int fd, const char *name, struct store **out, struct error *err)
{
	return open_in_memory(fd, name, load_quietly, out, err);
}

/* Its collector may still be adding to it, and holds the lock that a cache's load would wait for.
 */
static bool is_unfinished(const char *name)
{
	const char *extension = strrchr(name, '.');

	return extension && strcmp(extension, PART) == 0;
}

int input_open(const char *path, bool use_cache, struct store **out, struct error *err)
{
	AUTO(mem) char *name = NULL;
	AUTO(fd) int fd = input_open_file(path, &name, err);
	AUTO(store) struct store *store = NULL;

	if (fd < 0)
		return fd;

	bool is_named = strcmp(path, "-") != 0 && !slice_starts_with(slice_of(path), "/dev/fd/") &&
			strcmp(path, "/dev/stdin") != 0;

	if (is_named && input_is_database(fd))
		return database_open(name, out, err);

	int rc = use_cache && is_named && !is_unfinished(name)
			 ? cache_open(fd, name, load_with_progress, out, err)
			 : 0;

	if (rc)
		return MIN(rc, 0);
	rc = open_in_memory(fd, name, load_with_progress, &store, err);
	if (rc == 0)
		*out = MOVE(store);
	return rc;
}
