#include "common/base/outfile.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>

#include "common/base/mem.h"

/*
 * A signal handler has no argument, so the unfinished files that have names are listed globally.
 * There is room for an export with a file for each table.
 */
static const char *volatile unfinished[128];

static void remove_unfinished(void)
{
	for (size_t i = 0; i < LENGTH_OF(unfinished); i++)
		if (unfinished[i])
			unlink(unfinished[i]);
}

static void remove_and_die(int number)
{
	remove_unfinished();
	signal(number, SIG_DFL);
	raise(number);
}

static void catch_fatal_signals(void)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP, SIGXFSZ };
	static bool done;

	if (done)
		return;
	done = true;
	atexit(remove_unfinished);
	for (size_t i = 0; i < LENGTH_OF(numbers); i++) {
		struct sigaction action;

		if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL) {
			action.sa_handler = remove_and_die;
			sigaction(numbers[i], &action, NULL);
		}
	}
}

static void replace_unfinished(const char *old, const char *new)
{
	for (size_t i = 0; i < LENGTH_OF(unfinished); i++)
		if (unfinished[i] == old) {
			unfinished[i] = new;
			return;
		}
}

/* /dev/stdout and /dev/fd/N are symlinks that the user means us to follow. */
bool outfile_is_stream(const char *path)
{
	struct stat status;

	return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0 ||
	       strncmp(path, "/dev/fd/", 8) == 0 ||
	       (lstat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode));
}

/* With its slash; "" for the working folder. */
static int folder_size(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? (int)(slash + 1 - path) : 0;
}

static int open_unnamed(struct outfile *file)
{
	AUTO(mem) char *folder = mem_printf("%.*s.", folder_size(file->path), file->path);
	AUTO(fd) int fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
	AUTO(mem) char *link = mem_printf("/proc/self/fd/%d", fd);

	if (fd < 0 || access(link, F_OK) < 0)
		return -1;
	file->temporary = MOVE(link);
	file->is_unnamed = true;
	return fd_take(&fd);
}

static int open_named(struct outfile *file)
{
	AUTO(mem) char *temporary = mem_printf("%s.XXXXXX", file->path);
	int fd = mkostemp(temporary, O_CLOEXEC);

	if (fd >= 0) {
		file->temporary = MOVE(temporary);
		catch_fatal_signals();
		replace_unfinished(NULL, file->temporary);
	}
	return fd;
}

static int open_descriptor(struct outfile *file)
{
	if (strcmp(file->path, "-") == 0)
		return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
	if (outfile_is_stream(file->path))
		return open(file->path, O_WRONLY | O_APPEND | O_CLOEXEC);

	int fd = open_unnamed(file);

	return fd < 0 ? open_named(file) : fd;
}

int outfile_open(const char *path, struct outfile **out, struct error *err)
{
	AUTO(outfile) struct outfile *file = mem_new(1, sizeof(*file));

	file->path = mem_string(path);
	int fd = open_descriptor(file);

	file->stream = fd < 0 ? NULL : fdopen(fd, "w");
	if (!file->stream) {
		int rc = error_errno(err, "cannot write %s", path);

		fd_cleanup(&fd);
		return error_remedy(err, rc, "Name a file in a folder that you can write to.");
	}
	*out = MOVE(file);
	return 0;
}

static int cannot_write(const struct outfile *file, struct error *err)
{
	int rc = error_errno(err, "cannot write %s", file->path);

	return error_remedy(err, rc, "%s it somewhere else.",
			    error_is_disk_full(rc) ? "Make room there, or write" : "Write");
}

int outfile_flush(struct outfile *file, struct error *err)
{
	return fflush(file->stream) != 0 || ferror(file->stream) ? cannot_write(file, err) : 0;
}

/* A link cannot replace a file, so for an instant the whole output has a name of its own. */
static int give_name(const struct outfile *file, struct error *err)
{
	struct stat status;

	if (linkat(AT_FDCWD, file->temporary, AT_FDCWD, file->path, AT_SYMLINK_FOLLOW) == 0)
		return 0;
	if (errno != EEXIST || fstat(fileno(file->stream), &status) < 0)
		return cannot_write(file, err);

	AUTO(mem)
	char *name = mem_printf("%.*s.percept-%llu", folder_size(file->path), file->path,
				(unsigned long long)status.st_ino);

	if (linkat(AT_FDCWD, file->temporary, AT_FDCWD, name, AT_SYMLINK_FOLLOW) < 0)
		return cannot_write(file, err);
	if (rename(name, file->path) == 0)
		return 0;

	int rc = cannot_write(file, err);

	unlink(name);
	return rc;
}

int outfile_commit(struct outfile *file, struct error *err)
{
	int rc = outfile_flush(file, err);

	if (rc == 0 && file->is_unnamed)
		rc = give_name(file, err);
	if (rc < 0)
		return rc;
	if (fclose(MOVE(file->stream)) != 0 ||
	    (file->temporary && !file->is_unnamed && rename(file->temporary, file->path) < 0))
		return cannot_write(file, err);
	replace_unfinished(file->temporary, NULL);
	free(MOVE(file->temporary));
	return 0;
}

void outfile_free(struct outfile *file)
{
	if (!file)
		return;
	if (file->stream)
		fclose(file->stream);
	if (file->temporary && !file->is_unnamed) {
		unlink(file->temporary);
		replace_unfinished(file->temporary, NULL);
	}
	free(file->temporary);
	free(file->path);
	free(file);
}
