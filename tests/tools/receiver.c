/*
 * receiver STATUS...: an HTTP server on loopback. It prints its port, and then answers one request
 * with each status in turn. Each request goes to the file request-N.
 */
#include <arpa/inet.h>
#include <err.h>
#include <stdio.h>

#include "common/base/buffer.h"
#include "common/base/cleanup.h"
#include "common/base/mem.h"

#define READ_BYTES 65536

static bool is_whole(const struct buffer *request)
{
	const char *text = buffer_text(request), *body = strstr(text, "\r\n\r\n"),
		   *length = strcasestr(text, "content-length:");

	return body && length &&
	       strlen(body + 4) >= strtoul(length + strlen("content-length:"), NULL, 10);
}

int main(int argc, char **argv)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	socklen_t size = sizeof(address);
	int listener = socket(AF_INET, SOCK_STREAM, 0);

	if (bind(listener, (struct sockaddr *)&address, size) < 0 || listen(listener, 1) < 0 ||
	    getsockname(listener, (struct sockaddr *)&address, &size) < 0)
		err(1, "cannot listen");
	printf("%d\n", ntohs(address.sin_port));
	fclose(stdout);
	alarm(60);
	for (int i = 1; i < argc; i++) {
		AUTO(fd) int connection = accept(listener, NULL, NULL);
		AUTO(mem) char *path = mem_printf("request-%d", i);
		AUTO(buffer) struct buffer request = { 0 };
		FILE *file = fopen(path, "w");

		for (ssize_t got; !is_whole(&request) &&
				  (got = read(connection, buffer_reserve(&request, READ_BYTES),
					      READ_BYTES)) > 0;)
			buffer_commit(&request, got);
		if (!file || fputs(buffer_text(&request), file) < 0 || fclose(file) != 0)
			err(1, "%s", path);
		dprintf(connection,
			"HTTP/1.1 %s Status\r\nConnection: close\r\nContent-Length: 2\r\n\r\n{}",
			argv[i]);
	}
	return 0;
}
