/* Runs `percept start` with the caller as its scope. common/base/client_wire.h has the exchange. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

#include "client/marker.h"
#include "client/percept.h"

/* The number that the control socket has in percept. */
#define CONTROL_FD 3

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static int control = -1; /* while this process has a recording */

/* A child's marks go on, but only the parent can end its recording. */
static void disown_in_child(void)
{
	if (control >= 0)
		close(control);
	control = -1;
	pthread_mutex_init(&lock, NULL);
}

static void watch_forks(void)
{
	pthread_atfork(NULL, NULL, disown_in_child);
}

/* percept goes into the background at once, so the caller is left with no child. */
static int spawn(char *const *argv, int socket)
{
	posix_spawn_file_actions_t actions;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, socket, CONTROL_FD);

	int cause = posix_spawnp(&pid, "percept", &actions, NULL, argv, environ);

	if (cause == ENOENT)
		cause = posix_spawn(&pid, PERCEPT_PROGRAM, &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	if (!cause)
		TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
	return -cause;
}

static int run_percept(const char *file, const char *options, int socket)
{
	char pid[16], session[32], control_fd[16], path[4096];
	const char *own[] = { "percept", "start",	 path, "--control-fd", control_fd, "--pid",
			      pid,	 "--until-exit", pid,  "--session",    session };
	wordexp_t words = { .we_offs = sizeof(own) / sizeof(own[0]) };

	snprintf(pid, sizeof(pid), "%d", getpid());
	snprintf(session, sizeof(session), "pid-%s", pid);
	snprintf(control_fd, sizeof(control_fd), "%d", CONTROL_FD);
	if (snprintf(path, sizeof(path), "%s%s", *file == '-' ? "./" : "", file) >=
	    (int)sizeof(path))
		return -ENAMETOOLONG;
	if (wordexp(options, &words, WRDE_DOOFFS | WRDE_NOCMD) != 0)
		return -EINVAL;
	memcpy(words.we_wordv, own, sizeof(own));

	int rc = spawn(words.we_wordv, socket);

	wordfree(&words);
	return rc;
}

static int start(const char *file, const char *options)
{
	int ends[2], marker = -1;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return -errno;

	int rc = run_percept(file, options, ends[1]);

	close(ends[1]);
	if (rc == 0)
		rc = percept_receive(ends[0], &marker);
	if (rc == 0)
		rc = percept_marker_attach(marker);
	if (rc == 0)
		control = ends[0];
	else
		close(ends[0]);
	/* percept hangs up with no answer when it cannot read its command line. */
	return rc == -EPIPE ? -EINVAL : rc;
}

int percept_start(const char *file, const char *options)
{
	if (!file)
		return -EINVAL;
	/* In a set-user-ID program, PATH is the user's. */
	if (getauxval(AT_SECURE))
		return -EPERM;
	pthread_once(&once, watch_forks);
	pthread_mutex_lock(&lock);

	int rc = control < 0 ? start(file, options ? options : "") : -EBUSY;

	pthread_mutex_unlock(&lock);
	return rc;
}

int percept_stop(void)
{
	int rc = -ENOENT;

	pthread_mutex_lock(&lock);
	if (control >= 0) {
		percept_marker_detach();
		shutdown(control, SHUT_WR);
		rc = percept_receive(control, &(int){ 0 });
		close(control);
		control = -1;
	}
	pthread_mutex_unlock(&lock);
	return rc;
}
