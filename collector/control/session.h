/*
 * A session is a name under which one recording runs at a time. It has a lock file, which also
 * keeps the last word on the recording, and a control socket. Both are in a folder that only their
 * user can write: /run/percept for root.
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

/* A zeroed one is not held. */
struct session {
	char *lock_path, *socket_path;
	int lock, listener;
};

/* Takes the lock and listens. Under sudo, the socket belongs to the invoker. */
int session_acquire(struct session *session, const char *name, const struct invoker *invoker,
		    struct error *err);
void session_publish(const struct session *session, const struct session_state *state);
/* With `keep_state`, what was last published stays for a later `percept stop`. */
void session_release(struct session *session, bool keep_state);

/* Connects to the collector. -ENOENT: there is none. -EAGAIN: it is starting or finishing. */
int session_connect(const char *name, struct error *err);
/* What a collector that is gone has left. With `forget`, it is told only this once. */
bool session_read_last(const char *name, bool forget, struct session_state *out);
