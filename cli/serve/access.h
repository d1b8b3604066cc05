/* Where `percept serve` listens, and who may ask it. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/invoker.h"

#define ACCESS_DEFAULT_ADDRESS "127.0.0.1:7470"
/* A client is dropped after this long without progress, or without showing the token. */
#define ACCESS_TIMEOUT_S 10

struct access {
	char host[256]; /* as --listen gave it, with no brackets */
	int port;
	bool is_loopback;
	char token[257];
};

/* Takes HOST:PORT, [HOST]:PORT, HOST or PORT. Yields the listening socket. */
int access_listen(struct access *access, const char *address, struct error *err);
/* Reads the token from the file, as the invoker; or for NULL, makes a random one. */
int access_set_token(struct access *access, const char *path, const struct invoker *invoker,
		     struct error *err);
void access_add_url(struct buffer *out, const struct access *access);

/* These take a request's headers and its token, each of which may be NULL. */
bool access_allows_site(const struct access *access, const char *host, const char *origin);
bool access_allows_token(const struct access *access, const char *token, const char *authorization);
