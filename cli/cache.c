#include "cli/cache.h"

#include <libgen.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "cli/database.h"
#include "cli/message.h"
#include "common/base/mem.h"

#define KEY_PREFIX "percept cache "
/* Most loads are over within two seconds, and a wait for those needs no word. */
#define QUIET_TRIES 200
#define TRY_PAUSE_US 10000

struct origin {
	int fd;
	const char *name, *key;
	cache_loader *load;
	struct stat status;
};

enum place {
	PLACE_FRESH,
	PLACE_FREE,
	PLACE_TAKEN, /* by something that is not ours to replace */
};

/* Another build of percept may load the file differently, so the program is part of the key. */
char *cache_key(int fd)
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

/* The key is read through the connection that is handed out, so it is of the same file. */
static enum place inspect(const char *path, const struct origin *origin, struct store **out)
{
	AUTO(store) struct store *store = NULL;
	struct error ignored;
	struct stat status;

	if (lstat(path, &status) < 0)
		return errno == ENOENT ? PLACE_FREE : PLACE_TAKEN;
	/* Another user's cache cannot be trusted. */
	if (!S_ISREG(status.st_mode) || status.st_uid != geteuid())
		return PLACE_TAKEN;
	/* Without its derivations, so that a file that is not our cache is not upgraded. */
	if (store_open(path, &store, &ignored) < 0)
		return store_is_ours(path) || !status.st_size || access(path, F_OK) < 0
			       ? PLACE_FREE
			       : PLACE_TAKEN;

	AUTO(mem) char *key = store_cache_key(store);

	if (strcmp(key, origin->key) != 0)
		return slice_starts_with(slice_of(key), KEY_PREFIX) ? PLACE_FREE : PLACE_TAKEN;
	if (database_attach(store, &ignored) < 0)
		return PLACE_FREE;
	*out = MOVE(store);
	return PLACE_FRESH;
}

/* Whether the name still leads to the file that was opened, and that has not been written since. */
static bool is_current(const struct origin *origin)
{
	AUTO(mem) char *key = cache_key(origin->fd);
	struct stat named;

	return key && strcmp(key, origin->key) == 0 && stat(origin->name, &named) == 0 &&
	       named.st_dev == origin->status.st_dev && named.st_ino == origin->status.st_ino;
}

/* A database that cannot be made counts as a lack of room. */
static int load_into(const struct outfile *file, const struct origin *origin, struct store **out,
		     struct error *err)
{
	AUTO(source) struct source *source = NULL;
	int rc = source_open(origin->fd, origin->name, &source, err);

	if (rc < 0)
		return rc;
	if (database_create(file, out, err) < 0)
		return -ENOSPC;
	return origin->load(*out, source, origin->name, err);
}

/* The results of these are as cache_open()'s. */

static int make_at(const char *path, const struct origin *origin, struct store **out,
		   struct error *err)
{
	AUTO(outfile) struct outfile *file = NULL;
	AUTO(store) struct store *store = NULL;

	if (outfile_open(path, &file, err) < 0 || !file->temporary)
		return 0;

	int rc = load_into(file, origin, &store, err);

	lseek(origin->fd, 0, SEEK_SET);
	if (rc == 0)
		rc = store_set_cache_key(store, origin->key, err);
	if (rc < 0)
		return rc == -ENOSPC ? 0 : rc;
	/* A database that gets no name still serves this one reader. */
	if (!is_current(origin) || database_commit(file, origin->fd, err) < 0) {
		*out = MOVE(store);
		return 1;
	}
	/* Others can open it from now on, so it takes a connection that has locks and a journal. */
	store_free(MOVE(store));
	return inspect(path, origin, out) == PLACE_FRESH;
}

/*
 * The lock is on the trace itself, so it needs no file of its own and ends with its holder. It only
 * saves work: where the file system refuses it, each reader loads the trace.
 */
static void wait_for_other_loads(const struct origin *origin)
{
	for (int tries = 0; tries < QUIET_TRIES; tries++) {
		if (flock(origin->fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
			return;
		usleep(TRY_PAUSE_US);
	}
	message_print(
		"waiting for the process that has locked %s; --no-cache reads it without waiting",
		origin->name);
	flock(origin->fd, LOCK_EX);
}

static int open_at(const char *path, const struct origin *origin, struct store **out,
		   struct error *err)
{
	enum place place = inspect(path, origin, out);

	if (place != PLACE_FREE)
		return place == PLACE_FRESH;
	wait_for_other_loads(origin);
	place = inspect(path, origin, out);

	int rc = place == PLACE_FREE && is_current(origin) ? make_at(path, origin, out, err)
							   : place == PLACE_FRESH;

	flock(origin->fd, LOCK_UN);
	return rc;
}

/* In a folder of the user's own, for a file whose folder cannot hold its cache. */
static char *spare_path(const struct origin *origin)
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

int cache_open(int fd, const char *name, cache_loader *load, struct store **out, struct error *err)
{
	AUTO(mem) char *key = cache_key(fd);
	AUTO(mem) char *beside = mem_printf("%s.db", name);
	AUTO(mem) char *folder = mem_string(name);
	struct origin origin = { .fd = fd, .name = name, .key = key, .load = load };
	struct stat status;

	if (!key || fstat(fd, &origin.status) < 0)
		return 0;

	/* Root could write in a folder that is marked read-only, but should not. */
	bool is_writable = stat(dirname(folder), &status) == 0 && (status.st_mode & 0222);
	int rc = is_writable ? open_at(beside, &origin, out, err) : 0;
	AUTO(mem) char *spare = rc == 0 ? spare_path(&origin) : NULL;

	return spare ? open_at(spare, &origin, out, err) : rc;
}
