#include "cli/input.h"

#include <fcntl.h>
#include <libgen.h>
#include <sys/stat.h>

#include "analyzer/load/load.h"
#include "analyzer/render/progress.h"
#include "cli/command.h"
#include "cli/database.h"
#include "common/base/outfile.h"

#define KEY_PREFIX "percept cache "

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

int input_protect(const char *path, const char *output, struct error *err)
{
	struct stat in, out;

	if (stat(path, &in) < 0 || lstat(output, &out) < 0 || !S_ISREG(in.st_mode) ||
	    in.st_dev != out.st_dev || in.st_ino != out.st_ino)
		return 0;
	error_describe(err, true, "the output would replace %s, which is the input", path);
	return error_remedy(err, -EINVAL, "Give -o another name.");
}

int input_open_file(const char *path, char **name, struct error *err)
{
	bool is_stdin = strcmp(path, "-") == 0;
	AUTO(mem) char *part = mem_printf("%s.part", path);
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
		return error_remedy(err, -EISDIR, "Name a recording in it.");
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
	if (share >= 0)
		progress_update(context, share);
}

int input_load(struct store *store, int fd, const char *name, struct error *err)
{
	AUTO(source) struct source *source = NULL;
	AUTO(progress) struct progress progress = progress_start(name);
	int rc = source_open(fd, name, &source, err);

	if (rc < 0)
		return rc;
	return load_recording(store, source,
			      &(struct load_options){ name, show_progress, &progress }, err);
}

/* Another build of percept may load the file differently, so the program is part of the key. */
char *input_cache_key(int fd)
{
	struct stat file, program = { 0 };

	if (fstat(fd, &file) < 0 || !S_ISREG(file.st_mode))
		return NULL;
	stat("/proc/self/exe", &program);
	return mem_printf(KEY_PREFIX "%llu %lld %lld.%ld %lld.%ld " PERCEPT_VERSION " %lld %lld",
			  (unsigned long long)file.st_ino, (long long)file.st_size,
			  (long long)file.st_mtim.tv_sec, file.st_mtim.tv_nsec,
			  (long long)file.st_ctim.tv_sec, file.st_ctim.tv_nsec,
			  (long long)program.st_size, (long long)program.st_mtim.tv_sec);
}

struct origin {
	int fd;
	const char *name, *key;
	struct stat status;
};

enum place {
	PLACE_FRESH,
	PLACE_FREE,
	PLACE_TAKEN, /* by something that is not ours to replace */
};

static enum place inspect(const char *path, const struct origin *origin, struct store **out)
{
	AUTO(store) struct store *store = NULL;
	struct error ignored;
	struct stat status;

	if (lstat(path, &status) < 0)
		return PLACE_FREE;
	/* Another user's cache cannot be trusted. */
	if (!S_ISREG(status.st_mode) || status.st_uid != geteuid())
		return PLACE_TAKEN;
	/* It is opened without its derivations, so that a file that is not our cache is not
	 * upgraded. */
	if (store_open(path, &store, &ignored) < 0)
		return store_is_ours(path) || !status.st_size ? PLACE_FREE : PLACE_TAKEN;

	AUTO(mem) char *key = store_cache_key(store);

	if (strcmp(key, origin->key) != 0)
		return slice_starts_with(slice_of(key), KEY_PREFIX) ? PLACE_FREE : PLACE_TAKEN;
	if (database_attach(store, &ignored) < 0)
		return PLACE_FREE;
	*out = MOVE(store);
	return PLACE_FRESH;
}

/* 1: *out is the cache. 0: there can be none at that path. */
static int use_cache_at(const char *path, const struct origin *origin, struct store **out,
			struct error *err)
{
	AUTO(outfile) struct outfile *file = NULL;
	AUTO(store) struct store *store = NULL;
	enum place place = inspect(path, origin, out);

	if (place != PLACE_FREE)
		return place == PLACE_FRESH;
	if (outfile_open(path, &file, err) < 0 || !file->temporary ||
	    database_create(file->temporary, &store, err) < 0)
		return 0;

	int rc = input_load(store, origin->fd, origin->name, err);

	if (rc == 0)
		rc = store_set_cache_key(store, origin->key, err);
	if (rc == -ENOSPC && lseek(origin->fd, 0, SEEK_SET) == 0)
		return 0;
	store_free(MOVE(store));
	if (rc == 0)
		rc = input_commit_database(file, origin->fd, err);
	if (rc == 0)
		rc = database_open(path, out, err);
	return rc < 0 ? rc : 1;
}

int input_commit_database(struct outfile *file, int source_fd, struct error *err)
{
	AUTO(mem) char *journal = mem_printf("%s-journal", file->path);
	int fd = fileno(file->stream);
	struct stat source, own;

	if (source_fd >= 0 && fstat(source_fd, &source) == 0 && fstat(fd, &own) == 0)
		fchmod(fd, 0600 | (source.st_mode & (source.st_gid == own.st_gid ? 044 : 0)));
	/* A journal left by a crash belongs to the database that is being replaced. */
	unlink(journal);
	return outfile_commit(file, err);
}

/* In a folder of the user's own, for a file whose folder cannot hold its cache. */
static char *spare_cache_path(const struct origin *origin)
{
	const char *base = getenv("TMPDIR");
	AUTO(mem)
	char *folder = mem_printf("%s/percept-%u", base && *base ? base : "/tmp", geteuid());
	struct stat status;

	mkdir(folder, 0700);
	if (lstat(folder, &status) < 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
	    (status.st_mode & 077))
		return NULL;
	return mem_printf("%s/%llx-%llx.db", folder, (unsigned long long)origin->status.st_dev,
			  (unsigned long long)origin->status.st_ino);
}

static int use_any_cache(struct origin *origin, struct store **out, struct error *err)
{
	AUTO(mem) char *beside = mem_printf("%s.db", origin->name);
	AUTO(mem) char *folder = mem_string(origin->name);
	struct stat status;

	fstat(origin->fd, &origin->status);

	/* Root could write in a folder that is marked read-only, but should not. */
	bool is_writable = stat(dirname(folder), &status) == 0 && (status.st_mode & 0222);
	int rc = is_writable ? use_cache_at(beside, origin, out, err) : 0;
	AUTO(mem) char *spare = rc == 0 ? spare_cache_path(origin) : NULL;

	return spare ? use_cache_at(spare, origin, out, err) : rc;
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
	bool is_growing = strcmp(name, path) != 0;
	AUTO(mem) char *key = use_cache && is_named && !is_growing ? input_cache_key(fd) : NULL;

	if (is_named && input_is_database(fd))
		return database_open(name, out, err);

	int rc = key ? use_any_cache(&(struct origin){ .fd = fd, .name = name, .key = key }, out,
				     err)
		     : 0;

	if (rc)
		return MIN(rc, 0);
	rc = database_create(NULL, &store, err);
	if (rc == 0)
		rc = input_load(store, fd, name, err);
	if (rc == 0)
		*out = MOVE(store);
	return rc;
}
