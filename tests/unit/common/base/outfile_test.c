#include "common/base/outfile.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "common/base/mem.h"
#include "tests/unit/common/bytes.h"

struct folder {
	char name[32];
	char *output;
};

static struct folder folder_new(void)
{
	struct folder folder = { .name = "/tmp/percept-test-XXXXXX" };

	CU_ASSERT_FATAL(mkdtemp(folder.name) != NULL);
	folder.output = mem_printf("%s/output", folder.name);
	return folder;
}

/* Fails the test if a temporary file was left. */
static void folder_cleanup(struct folder *folder)
{
	unlink(folder->output);
	ASSERT_INT(rmdir(folder->name), 0);
	free(folder->output);
}

static struct outfile *begin(const char *path, const char *text)
{
	struct outfile *file = NULL;
	struct error err;

	if (outfile_open(path, &file, &err) < 0)
		abort();
	fputs(text, file->stream);
	return file;
}

static void expect_text(const char *path, const char *expected)
{
	AUTO(fd) int fd = open(path, O_RDONLY);
	AUTO(buffer) struct buffer text = { 0 };

	add_file_bytes(&text, fd);
	ASSERT_SLICE(buffer_slice(&text), expected);
}

static void an_output_appears_only_when_it_is_committed(void)
{
	AUTO(folder) struct folder folder = folder_new();
	AUTO(outfile) struct outfile *file = begin(folder.output, "whole");
	struct stat status;
	struct error err;

	ASSERT_INT(stat(folder.output, &status), -1);
	ASSERT_INT(outfile_commit(file, &err), 0);
	outfile_free(begin(folder.output, "abandoned"));
	expect_text(folder.output, "whole");
	CU_ASSERT(stat(folder.output, &status) == 0 && (status.st_mode & 0777) == 0600);
}

static void a_symlink_is_replaced_and_not_followed(void)
{
	AUTO(folder) struct folder folder = folder_new();
	struct error err;

	ASSERT_INT(symlink("target", folder.output), 0);

	AUTO(outfile) struct outfile *file = begin(folder.output, "ours");

	ASSERT_INT(outfile_commit(file, &err), 0);
	ASSERT_INT(readlink(folder.output, (char[8]){ 0 }, 8), -1);
	expect_text(folder.output, "ours");
}

static void a_fatal_signal_leaves_nothing(void)
{
	AUTO(folder) struct folder folder = folder_new();
	int status = 0;
	pid_t child = fork();

	if (child == 0) {
		AUTO(outfile) struct outfile *file = begin(folder.output, "half");

		raise(SIGKILL);
		_exit(0);
	}
	CU_ASSERT(waitpid(child, &status, 0) == child && WTERMSIG(status) == SIGKILL);
	ASSERT_INT(access(folder.output, F_OK), -1);
}

static void failures_name_the_file(void)
{
	AUTO(outfile) struct outfile *full = begin("/dev/full", "text"), *none = NULL;
	struct error err;

	CU_ASSERT_PTR_NULL_FATAL(full->temporary);
	ASSERT_INT(outfile_commit(full, &err), -ENOSPC);
	ASSERT_CONTAINS(err.text, "cannot write /dev/full");
	ASSERT_INT(outfile_open("/dev/null/a", &none, &err), -ENOTDIR);
	ASSERT_CONTAINS(err.text, "cannot write /dev/null/a");
}

SUITE("outfile", TEST(an_output_appears_only_when_it_is_committed),
      TEST(a_symlink_is_replaced_and_not_followed), TEST(a_fatal_signal_leaves_nothing),
      TEST(failures_name_the_file));
