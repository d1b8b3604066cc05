#include "collector/control/session.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "common/base/cleanup.h"
#include "common/base/mem.h"

#define ROOT_FOLDER "/run/percept"
#define MAX_NAME_BYTES 64
#define BACKLOG 128

static int check_name(const char *name, struct error *err)
{
	bool is_plain = *name && *name != '.' && strlen(name) <= MAX_NAME_BYTES;

	for (const char *at = name; *at; at++)
		is_plain &= (isascii(*at) && isalnum(*at)) || strchr("._-", *at);
	if (is_plain)
		return 0;
	error_describe(err, true, "\"%s\" cannot name a session", name);
	return error_remedy(err, -EINVAL,
			    "Use up to %d letters, digits, dots, dashes and underscores.",
			    MAX_NAME_BYTES);
}

/* The folder does not depend on the environment, so that a login shell and a cron job agree. */
struct session_location session_locate(const char *name)
{
	struct session_location location = { name, ROOT_FOLDER, geteuid() ? ROOT_FOLDER : NULL };

	if (geteuid() || faccessat(AT_FDCWD, "/run", W_OK, AT_EACCESS) < 0)
		snprintf(location.folder, sizeof(location.folder), "/tmp/percept-%u", geteuid());
	return location;
}

static bool is_private(const char *folder, uid_t owner)
{
	struct stat status;

	return lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == owner &&
	       !(status.st_mode & (S_IWGRP | S_IWOTH));
}

static struct sockaddr_un address_of(const char *path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	snprintf(address.sun_path, sizeof(address.sun_path), "%s", path);
	return address;
}

static bool read_state(int lock, struct session_state *state)
{
	return pread(lock, state, sizeof(*state), 0) == sizeof(*state) &&
	       state->protocol == SESSION_PROTOCOL;
}

static bool is_held(int lock)
{
	struct flock query = { .l_type = F_WRLCK };

	return fcntl(lock, F_OFD_GETLK, &query) == 0 && query.l_type != F_UNLCK;
}

static int refuse(int lock, const char *name, struct error *err)
{
	struct session_state state;

	/* The winner of a race may not have written yet. */
	for (int wait = 0; wait < 100 && !read_state(lock, &state); wait++)
		usleep(10000);
	if (read_state(lock, &state))
		error_describe(err, false,
			       "already started: session \"%s\" is recording to %s (pid %d)", name,
			       state.file, state.pid);
	else
		error_describe(err, false, "already started: session \"%s\" is recording", name);
	return error_remedy(
		err, -EBUSY,
		"End it with \"percept stop%s%s\", or record beside it with --session NAME.",
		strcmp(name, SESSION_DEFAULT) != 0 ? " --session " : "",
		strcmp(name, SESSION_DEFAULT) != 0 ? name : "");
}

static int take_lock(const char *path, const char *name, struct error *err)
{
	for (;;) {
		AUTO(fd) int lock = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
		struct stat status;

		if (lock < 0)
			return error_errno(err, "cannot make %s", path);
		if (fcntl(lock, F_OFD_SETLK, &(struct flock){ .l_type = F_WRLCK }) < 0)
			return refuse(lock, name, err);
		/* Its last holder may have removed it since it was opened. */
		if (fstat(lock, &status) == 0 && !status.st_nlink)
			continue;
		(void)!ftruncate(lock, 0);
		return fd_take(&lock);
	}
}

static int start_listening(struct session *session, const struct invoker *invoker,
			   struct error *err)
{
	const struct sockaddr_un address = address_of(session->socket_path);
	mode_t mask = umask(0177);

	unlink(session->socket_path);
	session->listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	int rc = bind(session->listener, (const struct sockaddr *)&address, sizeof(address));

	umask(mask);
	if (rc < 0 || lchown(session->socket_path, invoker->uid, -1) < 0 ||
	    listen(session->listener, BACKLOG) < 0)
		return error_errno(err, "cannot listen on %s", session->socket_path);
	return 0;
}

int session_acquire(struct session *session, struct session_location location,
		    const struct invoker *invoker, struct error *err)
{
	const char *folder = location.folder, *name = location.name;
	AUTO(mem) char *lock_path = mem_printf("%s/%s.lock", folder, name);
	int rc = check_name(name, err);

	if (rc < 0)
		return rc;
	if (mkdir(folder, 0700) < 0 && errno != EEXIST)
		return error_errno(err, "cannot make %s", folder);
	if (!is_private(folder, geteuid())) {
		error_describe(err, false, "%s is not a folder of this user's alone", folder);
		return error_remedy(err, -EPERM, "Remove it.");
	}
	/* The invoker may pass through it to the socket, so that the command can make marks. */
	if (invoker->is_behind_sudo)
		chmod(folder, 0711);

	int lock = take_lock(lock_path, name, err);

	if (lock < 0)
		return lock;
	*session = (struct session){ MOVE(lock_path), mem_printf("%s/%s.sock", folder, name), lock,
				     -1 };
	return start_listening(session, invoker, err);
}

void session_publish(const struct session *session, const struct session_state *state)
{
	(void)!pwrite(session->lock, state, sizeof(*state), 0);
}

void session_release(struct session *session, bool keep_state)
{
	if (!session->lock_path)
		return;
	unlink(session->socket_path);
	fd_cleanup(&session->listener);
	if (!keep_state)
		unlink(session->lock_path);
	close(session->lock);
	free(session->lock_path);
	free(session->socket_path);
	*session = (struct session){ 0 };
}

static int connect_in(const char *folder, uid_t owner, const char *name)
{
	AUTO(mem) char *path = mem_printf("%s/%s.sock", folder, name);
	const struct sockaddr_un address = address_of(path);

	if (!is_private(folder, owner))
		return -ENOENT;

	/* A blocking connect() would wait for ever on a stuck collector's full backlog. */
	AUTO(fd) int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd >= 0 && connect(fd, (const struct sockaddr *)&address, sizeof(address)) == 0)
		return fd_take(&fd);
	return errno == EAGAIN ? -EAGAIN : -ENOENT;
}

static int open_lock(const struct session_location *location, char **path)
{
	const char *folder = location->folder;

	*path = mem_printf("%s/%s.lock", folder, location->name);
	return is_private(folder, geteuid()) ? open(*path, O_RDWR | O_NOFOLLOW | O_CLOEXEC) : -1;
}

int session_connect(struct session_location location, struct error *err)
{
	const char *name = location.name;
	AUTO(mem) char *lock_path = NULL;
	int fd = check_name(name, err);

	if (fd < 0)
		return fd;
	fd = connect_in(location.folder, geteuid(), name);
	if (fd == -ENOENT && location.root_folder)
		fd = connect_in(location.root_folder, 0, name);
	if (fd >= 0)
		return fd;

	AUTO(fd) int lock = open_lock(&location, &lock_path);

	if (fd == -EAGAIN || (lock >= 0 && is_held(lock)))
		return error_set(err, -EAGAIN, "the collector of session \"%s\" does not answer",
				 name);
	error_describe(err, false, "not started: session \"%s\" is not recording", name);
	return error_remedy(err, -ENOENT, "Begin with \"percept start FILE\".%s",
			    geteuid() ? " If root started it, use sudo." : "");
}

bool session_read_last(struct session_location location, bool forget, struct session_state *out)
{
	AUTO(mem) char *path = NULL;
	AUTO(fd) int lock = open_lock(&location, &path);

	if (lock < 0 || is_held(lock) || !read_state(lock, out))
		return false;
	if (forget && fcntl(lock, F_OFD_SETLK, &(struct flock){ .l_type = F_WRLCK }) == 0)
		unlink(path);
	return true;
}
