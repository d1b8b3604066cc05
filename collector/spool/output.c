#include "collector/spool/output.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>

#include "collector/spool/stream.h"
#include "common/base/mem.h"
#include "common/base/outfile.h"

#define RESERVE_BYTES 16384

static const char *temporary_folder(void)
{
	const char *folder = getenv("TMPDIR");

	return folder && *folder ? folder : "/tmp";
}

int output_scratch(const char *path, struct error *err)
{
	AUTO(mem)
	char *name = path ? mem_printf("%s.XXXXXX", path)
			  : mem_printf("%s/percept.XXXXXX", temporary_folder());
	int fd = mkostemp(name, O_CLOEXEC);

	if (fd < 0) {
		int rc = error_errno(err, "cannot write %s", path ? path : dirname(name));

		return error_remedy(err, rc, "%s a folder that you can write to.",
				    path ? "Name a file in" : "Set TMPDIR to");
	}
	unlink(name);
	return fd;
}

static void keep_as_old(const char *from, const char *path)
{
	AUTO(mem) char *old = mem_printf("%s.old", path);
	struct stat status;

	if (lstat(from, &status) == 0 && (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode)))
		rename(from, old);
}

static int create_locked(const char *path)
{
	int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (fd >= 0)
		flock(fd, LOCK_EX);
	return fd;
}

static int create_part(struct output *output, const char *given, struct error *err)
{
	AUTO(fd) int earlier = open(output->part, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

	if (earlier >= 0 && flock(earlier, LOCK_EX | LOCK_NB) < 0) {
		error_describe(err, false, "already started: another session is recording to %s",
			       output->path);
		return error_remedy(err, -EBUSY, "Name another file.");
	}
	/* A FILE.part that a dead collector left is a recording too, and so it is kept. */
	keep_as_old(output->part, access(output->path, F_OK) == 0 ? output->part : output->path);
	output->spool = create_locked(output->part);
	if (output->spool < 0) {
		int rc = error_errno(err, "cannot write %s", given);

		return error_remedy(err, rc, "Name a file in a folder that you can write to.");
	}
	output->reserve = output_scratch(output->part, &(struct error){ 0 });
	if (output->reserve >= 0)
		posix_fallocate(output->reserve, 0, RESERVE_BYTES);
	return 0;
}

static int open_files(struct output *output, const char *path, struct error *err)
{
	if (path && !outfile_is_stream(path)) {
		AUTO(mem) char *folder = getcwd(NULL, 0);

		output->path = *path == '/' || !folder
				       ? mem_string(path)
				       : mem_printf("%s/%s", folder[1] ? folder : "", path);
		output->part = mem_printf("%s.part", output->path);
		return create_part(output, path, err);
	}

	int rc = path ? output->stream = stream_open(path, err) : 0;

	if (rc >= 0)
		rc = output->spool = output_scratch(NULL, err);
	return rc < 0 ? rc : 0;
}

int output_open(struct output *output, const char *path, const struct invoker *invoker,
		struct error *err)
{
	*output = (struct output){ .invoker = invoker, .stream = -1, .spool = -1, .reserve = -1 };
	invoker_begin_acting(invoker);

	int rc = open_files(output, path, err);

	invoker_end_acting(invoker);
	return rc;
}

void output_cleanup(struct output *output)
{
	if (!output->invoker)
		return;
	fd_cleanup(&output->stream);
	fd_cleanup(&output->spool);
	fd_cleanup(&output->reserve);
	free(output->path);
	free(output->part);
	*output = (struct output){ 0 };
}

void output_keep_old(struct output *output)
{
	if (!output->path)
		return;
	invoker_begin_acting(output->invoker);
	keep_as_old(output->path, output->path);
	invoker_end_acting(output->invoker);
}

/* FILE.part may have been removed or moved, and its name taken by another recording. */
static bool spool_is_part(const struct output *output)
{
	struct stat spool, part;

	return output->part && fstat(output->spool, &spool) == 0 &&
	       lstat(output->part, &part) == 0 && spool.st_dev == part.st_dev &&
	       spool.st_ino == part.st_ino;
}

void output_discard(struct output *output)
{
	if (!spool_is_part(output))
		return;
	invoker_begin_acting(output->invoker);
	unlink(output->part);
	invoker_end_acting(output->invoker);
}

void output_release_reserve(struct output *output)
{
	fd_cleanup(&output->reserve);
	output->reserve = -1;
}

static char *next_part_name(const char *part)
{
	return part ? mem_printf("%s.new", part) : NULL;
}

void output_remove_part(const char *part)
{
	AUTO(mem) char *next = next_part_name(part);

	unlink(next);
	unlink(part);
}

int output_new_spool(struct output *output, struct error *err)
{
	AUTO(mem) char *next = next_part_name(output->part);
	int fd;

	invoker_begin_acting(output->invoker);
	if (next) {
		unlink(next);
		fd = create_locked(next);
		fd = fd < 0 ? error_errno(err, "cannot write %s", next) : fd;
	} else {
		fd = output_scratch(NULL, err);
	}
	invoker_end_acting(output->invoker);
	return fd;
}

void output_adopt_spool(struct output *output, int fd, bool is_good)
{
	AUTO(mem) char *next = next_part_name(output->part);

	invoker_begin_acting(output->invoker);
	if (next && is_good)
		rename(next, output->part);
	else if (next)
		unlink(next);
	invoker_end_acting(output->invoker);
	close(is_good ? output->spool : fd);
	if (is_good)
		output->spool = fd;
}

void output_adopt_unnamed(struct output *output, int fd)
{
	output_discard(output);
	close(output->spool);
	output->spool = fd;
}

static int finish_here(int spool, const char *path, struct tracefile_finished *result,
		       struct error *err)
{
	AUTO(outfile) struct outfile *file = NULL;
	int rc = outfile_open(path, &file, err);

	if (rc == 0)
		rc = tracefile_finish(spool, fileno(file->stream), result, err);
	if (rc == 0 && file->temporary)
		keep_as_old(path, path);
	return rc < 0 ? rc : outfile_commit(file, err);
}

/* The invoker can alter the spool, so it is parsed with their rights and never as root. */
int output_finish_as(const struct invoker *invoker, int spool, const char *path,
		     struct tracefile_finished *result, struct error *err)
{
	struct shared {
		int rc;
		struct tracefile_finished result;
		struct error err;
	} * shared;

	if (!invoker->is_behind_sudo)
		return finish_here(spool, path, result, err);
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	if (shared == MAP_FAILED)
		return error_errno(err, "cannot share memory");
	shared->rc = error_set(&shared->err, -ECHILD, "the process that was writing it died");

	pid_t pid = fork();

	if (pid == 0) {
		int rc = invoker_become(invoker, &shared->err);

		shared->rc = rc < 0 ? rc : finish_here(spool, path, &shared->result, &shared->err);
		_exit(0);
	}
	while (pid > 0 && waitpid(pid, NULL, 0) < 0 && errno == EINTR)
		;

	int rc = shared->rc;

	*result = shared->result;
	if (rc < 0)
		*err = shared->err;
	munmap(shared, sizeof(*shared));
	return rc;
}

/* Yields the path of a new, finished recording in that folder, or NULL. */
static char *rescue_in(const struct output *output, const char *folder)
{
	AUTO(mem)
	char *path = mem_printf("%s/percept-rescued-%d-%lld.dat", folder, getpid(),
				(long long)time(NULL));

	if (outfile_is_stream(path) ||
	    output_finish_as(output->invoker, output->spool, path,
			     &(struct tracefile_finished){ 0 }, &(struct error){ 0 }) < 0)
		return NULL;
	return MOVE(path);
}

/* The descriptor is all that is left of the recording. /dev/shm has room when no disk does. */
static void rescue(const struct output *output, struct error *err)
{
	AUTO(mem) char *path = rescue_in(output, temporary_folder());

	if (!path)
		path = rescue_in(output, "/dev/shm");
	if (path)
		error_advise(err, "What was recorded is saved as %s. Move it to a lasting place.",
			     path);
	else
		error_advise(err,
			     "It could not be saved in %s or /dev/shm either, and is lost. Make "
			     "room, and record again.",
			     temporary_folder());
}

int output_finish(struct output *output, struct tracefile_finished *result, struct error *err)
{
	int rc = 0;

	if (output->path)
		rc = output_finish_as(output->invoker, output->spool, output->path, result, err);
	/* The invoker cannot alter a spool that has no name, so root may parse it. */
	else if (output->stream >= 0)
		rc = tracefile_finish_paced(output->spool, output->stream, stream_wait, result,
					    err);
	if (rc == 0 && !result->damage.places)
		output_discard(output);
	/* A reader that has closed its pipe wants no more. */
	if (rc == 0 || rc == -EPIPE)
		return rc;
	if (output->path)
		error_prefix(err, "cannot finish %s", output->path);
	if (spool_is_part(output))
		error_advise(err,
			     "What was recorded is safe in %s, which reports can read. Mend that, "
			     "then run \"percept recover\" on it.",
			     output->part);
	else
		rescue(output, err);
	return rc;
}
