/* The HTTP side of the server: its connections, its checks of each request, and its replies. */
#pragma once

#include "cli/serve/access.h"
#include "cli/serve/analyst.h"
#include "cli/serve/mhd.h"

#define HTTP_MAX_CLIENTS 64
#define HTTP_MAX_STRANGERS 24

struct http_server {
	const struct mhd *mhd;
	const struct access *access;
	struct analyst *analyst;
	pthread_mutex_t lock;
	/* The connections that have not yet shown the token. */
	struct stranger {
		const struct MHD_Connection *connection; /* or NULL */
		int fd;
		int64_t since_ts;
	} strangers[HTTP_MAX_STRANGERS];
};

/* Serves on the listening socket, with a thread for each connection, until the process ends. */
int http_server_start(struct http_server *server, int listener, struct error *err);
/* Drops the connections that are slow to show the token. Call it about once a second. */
void http_server_tick(struct http_server *server);
