#include "cli/serve/server.h"

#include <linux/capability.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "cli/serve/http.h"
#include "collector/os/lock.h"
#include "collector/os/threads.h"

#define NOBODY 65534

/* Root becomes nobody, also under sudo: the server has no need of the user's files. */
static int give_up_privilege(struct error *err)
{
	const struct invoker nobody = { .is_behind_sudo = !geteuid(),
					.uid = NOBODY,
					.gid = NOBODY };
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };
	int rc = invoker_become(&nobody, err);

	if (rc == 0 &&
	    (syscall(SYS_capset, &header, none) < 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 ||
	     prctl(PR_SET_DUMPABLE, 0) < 0))
		return error_errno(err, "cannot give up privilege");
	return rc;
}

static void relay_frames(struct http_server *http, int frames)
{
	FILE *stream = fdopen(frames, "r");
	AUTO(mem) char *line = NULL;
	size_t room = 0;

	for (ssize_t size; stream && (size = getline(&line, &room, stream)) > 0;) {
		broadcast_send(http->analyst->broadcast, "second", (struct slice){ line, size });
		http_server_tick(http);
	}
}

/* It reports its start as a reply, and ends when the backend's frames do. */
__attribute__((noreturn)) static void become_server(struct bridge *bridge, int listener,
						    const struct access *access)
{
	struct broadcast broadcast;
	struct analyst analyst;
	struct mhd mhd;
	struct http_server http = { .mhd = &mhd, .access = access, .analyst = &analyst };
	struct error err = { 0 };
	pthread_t thread;

	prctl(PR_SET_NAME, "percept-serve");
	(void)!chdir("/");
	/* Otherwise each connection's thread keeps the memory of the page that it froze. */
	mallopt(M_ARENA_MAX, 1);
	lock_init(&bridge->lock);
	broadcast_init(&broadcast);
	analyst_init(&analyst, bridge, &broadcast);
	{
		LOCKED(bridge);
		int rc = mhd_load(&mhd, &err);

		if (rc == 0)
			rc = give_up_privilege(&err);
		if (rc == 0)
			rc = http_server_start(&http, listener, &err);
		if (rc == 0)
			rc = thread_start(&thread, "percept-analyst", analyst_run, &analyst, &err);
		bridge_reply(bridge, rc, slice_of(""), &err);
	}
	relay_frames(&http, bridge->frames);
	_exit(0);
}

int server_start(struct server *server, int listener, const struct access *access,
		 struct error *err)
{
	int spool = memfd_create("percept-excerpt", MFD_CLOEXEC), calls[2], frames[2];

	if (spool < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, calls) < 0 ||
	    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, frames) < 0 ||
	    (server->pid = fork()) < 0)
		return error_errno(err, "cannot start the server");

	int own = !server->pid;

	close(calls[!own]);
	close(frames[!own]);
	server->bridge =
		(struct bridge){ .calls = calls[own], .frames = frames[own], .spool = spool };
	if (!server->pid)
		become_server(&server->bridge, listener, access);
	return bridge_take_reply(&server->bridge, NULL, err);
}

void server_cleanup(struct server *server)
{
	if (server->pid <= 0)
		return;
	close(server->bridge.calls);
	close(server->bridge.frames);
	close(server->bridge.spool);
	waitpid(server->pid, NULL, 0);
}
