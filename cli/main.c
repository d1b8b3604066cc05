#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>

#include "analyzer/render/terminal.h"
#include "cli/help.h"
#include "cli/message.h"
#include "common/base/invoker.h"
#include "common/base/workers.h"

/*
 * A file opened in the place of a closed stdout would receive what is printed. Using a stand-in
 * fails as using the closed descriptor would, and a command that percept runs finds it closed.
 */
static void reserve_standard_descriptors(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 &&
		    open("/dev/null", (fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC) < 0)
			exit(STATUS_FAILURE);
}

/* Under sudo, files are parsed as the invoking user, unless only root can read them. */
static int shed_privilege(const struct command *command, const struct args *args, struct error *err)
{
	const struct invoker invoker = invoker_find();

	if (command->group == GROUP_RECORD || !invoker.is_behind_sudo ||
	    invoker_cannot_read(&invoker, args_operand(args, 0, DEFAULT_RECORDING)))
		return 0;
	ARRAY_EACH(operand, args->operands)
		if (invoker_cannot_read(&invoker, *operand))
			return 0;
	return invoker_become(&invoker, err);
}

static int set_threads(struct error *err)
{
	const char *text = getenv("PERCEPT_THREADS");
	char *end;

	if (!text || !*text)
		return 0;

	long count = strtol(text, &end, 10);

	if (*end || count < 1 || count > MAX_WORKERS) {
		error_describe(err, true, "PERCEPT_THREADS is not a number from 1 to %d",
			       MAX_WORKERS);
		return error_remedy(err, -EINVAL, "Unset it to have a thread for each CPU.");
	}
	workers_set_count(count);
	return 0;
}

/* A reader's passes each take and free large blocks. Unmapping those would interrupt every thread.
 */
static void keep_freed_memory(void)
{
	mallopt(M_MMAP_THRESHOLD, 4 << 20);
	mallopt(M_TRIM_THRESHOLD, 32 << 20);
}

static int perform(const struct command *command, char **argv, struct error *err)
{
	AUTO(args) struct args args = { 0 };
	int rc = set_threads(err) ?: command_parse(command, argv, &args, err);

	if (command->group != GROUP_RECORD)
		keep_freed_memory();
	if (rc == 0 && args_has(&args, "help"))
		help_print_command(stdout, command);
	else if (rc == 0 && (rc = shed_privilege(command, &args, err)) == 0)
		rc = command->run(&args, err);
	if (rc < 0 && err->misuse && !err->remedy[0])
		return error_remedy(err, rc, "See \"percept help %s\".", command->name);
	return rc;
}

static int dispatch(char **argv, struct error *err)
{
	const struct command *command;
	const char *name = argv[0];

	if (!name) {
		help_print_overview(stderr);
		return STATUS_MISUSE;
	}
	if (strcmp(name, "--version") == 0 || strcmp(name, "-V") == 0 ||
	    strcmp(name, "version") == 0) {
		puts("percept " PERCEPT_VERSION);
		return STATUS_OK;
	}
	if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0)
		name = "help";
	int rc = command_find(name, &command, err);

	return rc < 0 ? rc : perform(command, argv, err);
}

static bool reader_has_left(void)
{
	struct pollfd output = { .fd = STDOUT_FILENO };

	return poll(&output, 1, 0) > 0 && (output.revents & (POLLERR | POLLHUP));
}

/*
 * Output that was lost is a failure. A reader that left early, as `head` does, is no news to the
 * user: SIGPIPE ends percept silently, and where that signal is ignored the outcome is the same.
 */
static int finish_output(int rc, struct error *err)
{
	bool flushed = fflush(stdout) == 0;
	int cause = errno;

	if (flushed && !ferror(stdout))
		return rc;
	if (reader_has_left())
		return 128 + SIGPIPE;
	if (rc < 0)
		return rc;
	if (flushed)
		return error_set(err, -EIO, "cannot write all of the output");
	return error_set(err, -EIO, "cannot write the output: %s", strerror(cause));
}

int main(int argc, char **argv)
{
	struct error err = { 0 };

	/* Otherwise another thread's heap grows by a system call for each page. */
	mallopt(M_TOP_PAD, 1 << 20);
	reserve_standard_descriptors();
	terminal_use_locale();
	int rc = finish_output(dispatch(argv + (argc > 0), &err), &err);

	if (rc >= 0)
		return rc;
	message_error(&err);
	return err.misuse ? STATUS_MISUSE : STATUS_FAILURE;
}
