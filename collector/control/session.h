/*
 * A session is a name under which one recording runs at a time. It has a lock file, which also
 * holds the recording's last published state, and a control socket. Both are in a folder that only
 * their user can write: /run/percept for root.
 */
#pragma once

#include <limits.h>
#include <stdint.h>

#include "common/base/invoker.h"

#define SESSION_DEFAULT "default"
/* Changes with the layout of struct session_state or of the control messages. */
#define SESSION_PROTOCOL 1

struct session_state {
	uint32_t protocol;
	pid_t pid;
	char file[PATH_MAX];
	int64_t elapsed_ns, events, lost, bytes, functions;
	char stop_reason[32]; /* empty until it has ended */
	int rc;		      /* negative: `err` says what went wrong */
	struct error err;
};

struct session_location {
	const char *name;
	char folder[64];	 /* this user's; short enough for a socket's address */
	const char *root_folder; /* where a client looks next, or NULL */
};

/* A zeroed session is not held. */
struct session {
	char *lock_path, *socket_path;
	int lock, listener;
};

/* Where this user finds the session of that name. Borrows the name. */
struct session_location session_locate(const char *name);

/* Takes the lock and listens. Under sudo, the socket belongs to the invoker. */
int session_acquire(struct session *session, struct session_location location,
		    const struct invoker *invoker, struct error *err);
void session_publish(const struct session *session, const struct session_state *state);
/* With `keep_state`, what was last published stays for a later `percept stop`. */
void session_release(struct session *session, bool keep_state);

/*
 * Yields a non-blocking connection to the collector. -ENOENT: there is none. -EAGAIN: it is
 * starting or finishing, or too many clients are waiting for it.
 */
int session_connect(struct session_location location, struct error *err);
/* Reads the state that a collector left when it ended. With `forget`, also removes it. */
bool session_read_last(struct session_location location, bool forget, struct session_state *out);
