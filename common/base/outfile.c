#include "common/base/outfile.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>

#include "common/base/mem.h"

/* A signal handler has no argument, so the unfinished files have to be listed globally. */
static const char *volatile unfinished[8];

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

static int open_descriptor(struct outfile *file)
{
	if (strcmp(file->path, "-") == 0)
		return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
	if (outfile_is_stream(file->path))
		return open(file->path, O_WRONLY | O_APPEND | O_CLOEXEC);
	AUTO(mem) char *temporary = mem_printf("%s.XXXXXX", file->path);
	int fd = mkostemp(temporary, O_CLOEXEC);

	if (fd >= 0) {
		file->temporary = MOVE(temporary);
		catch_fatal_signals();
		replace_unfinished(NULL, file->temporary);
	}
	return fd;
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

int outfile_commit(struct outfile *file, struct error *err)
{
	bool failed = ferror(file->stream);

	if (fclose(MOVE(file->stream)) != 0 || failed ||
	    (file->temporary && rename(file->temporary, file->path) < 0)) {
		int rc = error_errno(err, "cannot write %s", file->path);

		return error_remedy(err, rc, "Make room there, or write it somewhere else.");
	}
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
	if (file->temporary) {
		unlink(file->temporary);
		replace_unfinished(file->temporary, NULL);
	}
	free(file->temporary);
	free(file->path);
	free(file);
}
