/* The messages on a session's socket: one request, and one reply. */
#pragma once

#include "collector/control/session.h"
#include "common/base/buffer.h"

#define CONTROL_MAX_BYTES 65536

enum request_kind {
	REQUEST_STATUS,	      /* a text in the reply's `err` is a warning */
	REQUEST_STOP,	      /* the reply comes when the file is finished */
	REQUEST_MARK,	      /* bytes: the text, and if there is data, a NUL and the data */
	REQUEST_SNAPSHOT,     /* fd: an empty file, which is filled with a spool; bytes: none, or an
				 excerpt */
	REQUEST_PROBE_ADD,    /* bytes: from probe_settings_pack() */
	REQUEST_PROBE_REMOVE, /* the same */
	REQUEST_MARKER,	      /* from libpercept, which gets control_answer() */
};

/* The newest part of a flight recorder. */
struct excerpt {
	int64_t since_ts;
	int64_t mark_ts; /* or 0 for no mark */
	char mark[512];
};

struct request {
	enum request_kind kind;
	struct slice bytes;
	int fd; /* or -1 */
};

/* A request as the collector gets it. */
struct client_request {
	int connection;
	pid_t pid; /* 0 if it is in another pid namespace */
	uid_t uid;
	struct request request;
	struct buffer storage;
};

/*
 * Yields the reply's own rc, with its error. With *reply zeroed, -ENOENT says that nothing is
 * recording, and -ETIMEDOUT that the collector is suspended or stuck.
 */
int control_ask(struct session_location session, const struct request *request,
		struct session_state *reply, struct error *err);
/*
 * For the collector's own process. Once `ended_fd` is readable, the socket stays open with nobody
 * to answer until that process finishes the recording. So it gives up then, with -ENOENT.
 */
int control_ask_own(struct session_location session, const struct request *request, int ended_fd,
		    struct session_state *reply, struct error *err);

/*
 * False if no client is waiting, if it has hung up, or if it is neither this user nor
 * `invoker_uid`. Clean *client up in any case.
 */
bool control_accept(int listener, uid_t invoker_uid, struct client_request *client);
void control_reply(int connection, const struct session_state *reply);
/* Sends libpercept an answer (common/base/client_wire.h). `marker` may be -1. */
void control_answer(int connection, int32_t rc, int marker);
/* Closes the connection and the request's descriptor, unless they were set to -1. */
void client_request_cleanup(struct client_request *client);
