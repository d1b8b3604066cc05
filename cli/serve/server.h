/* The unprivileged half of `percept serve`, which is a child process. */
#pragma once

#include "cli/serve/access.h"
#include "cli/serve/bridge.h"

/* A zeroed one is not running. */
struct server {
	pid_t pid;
	struct bridge bridge; /* the backend's end */
};

/* Call it before any thread is started. Returns once it serves. The caller closes `listener`. */
int server_start(struct server *server, int listener, const struct access *access,
		 struct error *err);
/* Ends it, and waits for that. */
void server_cleanup(struct server *server);
