/*
 * `percept serve` is two processes. The backend records, with privilege. The server speaks HTTP and
 * analyses, with none, and all that it can have the backend do is listed here.
 */
#pragma once

#include <pthread.h>

#include "common/base/buffer.h"
#include "common/base/error.h"

/* Each process has its own copy, with its own ends of the sockets. */
struct bridge {
	int calls;	      /* a call from the server, and then its reply */
	int frames;	      /* from the backend: a line of JSON for each second */
	int spool;	      /* a file in memory, which both share */
	pthread_mutex_t lock; /* the server's threads call in turn */
};

enum call_kind {
	CALL_METRICS,	   /* replies with Prometheus's text */
	CALL_EXCERPT,	   /* fills the empty spool, from the time `number` */
	CALL_STATE,	   /* replies with JSON: what is traced and captured */
	CALL_FUNCTIONS,	   /* replies with JSON: the functions whose names hold `function` */
	CALL_PROBE_ADD,	   /* binary, function, signature */
	CALL_PROBE_REMOVE, /* binary, function */
	CALL_CAPTURE,	   /* begins anew to capture the calls that are slower than `number` */
};

struct bridge_call {
	enum call_kind kind;
	int64_t number;
	char binary[4096], function[1024], signature[256];
};

/* For the server. Yields the backend's outcome, and appends its reply; NULL expects none. */
int bridge_call(struct bridge *bridge, const struct bridge_call *call, struct buffer *reply,
		struct error *err);

/* The second half of that, by which the backend also hears how the server's start went. */
int bridge_take_reply(const struct bridge *bridge, struct buffer *reply, struct error *err);

/* For the backend. False if the server is gone. The call's texts end in a NUL. */
bool bridge_take_call(const struct bridge *bridge, struct bridge_call *call);
void bridge_reply(const struct bridge *bridge, int rc, struct slice reply, const struct error *err);
