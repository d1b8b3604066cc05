/*
 * A mark takes no lock, so a descriptor that a thread may be about to write to is never closed: its
 * number could go to another file. It is pointed at /dev/null, and the next recording uses it
 * again.
 */
#include "client/marker.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "client/percept.h"
#include "common/base/client_wire.h"

/* As common/tracefile/marker.c reads them. */
#define MAX_MARK_BYTES 4096
#define PART_BYTES 900
#define LINE_BYTES (PART_BYTES + 64)
/* A collector that is suspended holds the first mark up for no longer than this. */
#define ANSWER_TIMEOUT_S 2

struct sink {
	_Atomic int fd;
	_Atomic bool is_open;
};

static struct sink own = { -1, false }, outer = { -1, false };
static pthread_once_t once = PTHREAD_ONCE_INIT;
static pid_t pid;

int percept_receive(int socket, int *marker)
{
	int32_t answer = 0;
	union {
		struct cmsghdr header;
		char bytes[CMSG_SPACE(sizeof(int))];
	} control = { .bytes = { 0 } };
	struct msghdr message = { .msg_iov = &(struct iovec){ &answer, sizeof(answer) },
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = sizeof(control) };
	ssize_t size = TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC));

	*marker = -1;
	if (control.header.cmsg_type == SCM_RIGHTS)
		memcpy(marker, CMSG_DATA(&control.header), sizeof(int));
	return size == sizeof(answer) ? answer : -EPIPE;
}

static void note_pid(void)
{
	pid = getpid();
}

static void find_outer_recording(void)
{
	const char *path = secure_getenv(CLIENT_SOCKET_VARIABLE);
	const struct timeval timeout = { .tv_sec = ANSWER_TIMEOUT_S };
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int saved = errno, marker = -1;
	int fd = path ? socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0) : -1;

	note_pid();
	pthread_atfork(NULL, NULL, note_pid);
	if (fd >= 0) {
		snprintf(address.sun_path, sizeof(address.sun_path), "%s", path);
		setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout));
		setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout));
		if (connect(fd, (const struct sockaddr *)&address, sizeof(address)) == 0 &&
		    send(fd, CLIENT_MARKER_REQUEST, sizeof(CLIENT_MARKER_REQUEST), MSG_NOSIGNAL) >
			    0)
			percept_receive(fd, &marker);
		close(fd);
	}
	outer.fd = marker;
	outer.is_open = marker >= 0;
	errno = saved;
}

/* The kernel cannot remove a trace instance while its marker is open. */
static void release(struct sink *sink)
{
	int nothing = atomic_exchange(&sink->is_open, false)
			      ? open("/dev/null", O_WRONLY | O_CLOEXEC)
			      : -1;

	if (nothing >= 0) {
		dup3(nothing, sink->fd, O_CLOEXEC);
		close(nothing);
	}
}

int percept_marker_attach(int fd)
{
	int kept = own.fd < 0 ? fcntl(fd, F_DUPFD_CLOEXEC, 3) : dup3(fd, own.fd, O_CLOEXEC);
	int rc = kept < 0 ? -errno : 0;

	close(fd);
	if (rc == 0) {
		own.fd = kept;
		own.is_open = true;
	}
	return rc;
}

void percept_marker_detach(void)
{
	release(&own);
}

/* NULL if nothing records. */
static struct sink *find_sink(void)
{
	pthread_once(&once, find_outer_recording);
	return own.is_open ? &own : outer.is_open ? &outer : NULL;
}

/* The kernel says EBADF while it takes no events: the recording has ended, or its buffer is full.
 */
static int send_line(const struct sink *sink, const char *line, int size)
{
	int saved = errno;
	int rc = write(sink->fd, line, size) < 0 && errno != EBADF ? -errno : 0;

	errno = saved;
	return rc;
}

int percept_mark(const char *text)
{
	const struct sink *sink = find_sink();
	char body[3 * MAX_MARK_BYTES + 1], line[LINE_BYTES];
	int size = 0, rc = 0;

	if (!text || !sink)
		return text ? 0 : -EINVAL;
	if (strnlen(text, MAX_MARK_BYTES + 1) > MAX_MARK_BYTES)
		return -EMSGSIZE;
	for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
		if (*at < ' ' || *at == '%' || *at == '|')
			size += snprintf(body + size, sizeof(body) - size, "%%%02X", *at);
		else
			body[size++] = (char)*at;
	}
	body[size] = '\0';

	int parts = MAX(howmany(size, PART_BYTES), 1);

	for (int part = 0; part < parts && rc == 0; part++)
		rc = send_line(sink, line,
			       snprintf(line, sizeof(line), "percept: mark 0 %d/%d %.*s\n",
					part + 1, parts, PART_BYTES,
					&body[(size_t)part * PART_BYTES]));
	return rc;
}

int percept_span_begin(const char *name)
{
	const struct sink *sink = find_sink();
	char line[LINE_BYTES];

	if (!name || !sink)
		return name ? 0 : -EINVAL;
	return send_line(sink, line,
			 snprintf(line, sizeof(line), "B|%d|%.*s\n", pid,
				  (int)MIN(strcspn(name, "\n"), PART_BYTES), name));
}

int percept_span_end(void)
{
	const struct sink *sink = find_sink();
	char line[32];

	return sink ? send_line(sink, line, snprintf(line, sizeof(line), "E|%d\n", pid)) : 0;
}
