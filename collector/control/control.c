#include "collector/control/control.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/time.h>

#include "collector/os/sysfile.h"
#include "common/base/cleanup.h"
#include "common/base/client_wire.h"
#include "common/base/clock.h"

#define RETRY_US 10000
/* For a collector to start or to finish, or to answer a request that takes it no time. */
#define TIMEOUT_NS (60 * NS_PER_S)
/* How often a client that waits looks whether the collector has been suspended. */
#define SUSPENSION_CHECK_MS 500

struct header {
	uint32_t protocol, kind;
};

union fd_cmsg {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(sizeof(int))];
};

_Static_assert(sizeof(CLIENT_MARKER_REQUEST) == sizeof(struct header), "it is read as a header");

static bool send_packet(int connection, struct iovec head, struct slice bytes, int fd)
{
	struct iovec parts[] = { head, { (void *)bytes.data, bytes.size } };
	union fd_cmsg cmsg = { .bytes = { 0 } };
	struct msghdr message = { .msg_iov = parts, .msg_iovlen = LENGTH_OF(parts) };

	if (fd >= 0) {
		message.msg_control = &cmsg;
		message.msg_controllen = sizeof(cmsg);
		cmsg.header.cmsg_len = CMSG_LEN(sizeof(int));
		cmsg.header.cmsg_level = SOL_SOCKET;
		cmsg.header.cmsg_type = SCM_RIGHTS;
		memcpy(CMSG_DATA(&cmsg.header), &fd, sizeof(int));
	}
	return sendmsg(connection, &message, MSG_NOSIGNAL) >= 0;
}

static bool send_request(int connection, const struct request *request)
{
	struct header header = { SESSION_PROTOCOL, request->kind };

	return send_packet(connection, (struct iovec){ &header, sizeof(header) }, request->bytes,
			   request->fd);
}

/* The state follows the name, which is in parentheses and may hold some of its own. */
static bool is_suspended(pid_t pid)
{
	AUTO(buffer) struct buffer text = { 0 };
	const char *name_end =
		sysfile_read(&text, "/proc/%d/stat", pid) ? strrchr(buffer_text(&text), ')') : NULL;

	return name_end && slice_starts_with(slice_of(name_end), ") T");
}

static int await_reply(int connection, int ended_fd, int64_t until_ts, struct error *err)
{
	struct pollfd fds[] = { { connection, POLLIN, 0 }, { ended_fd, POLLIN, 0 } };
	struct ucred peer = { 0 };

	getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof(peer) });
	while (poll(fds, 2, SUSPENSION_CHECK_MS) <= 0 || !fds[0].revents) {
		if (fds[1].revents)
			return error_set(err, -ENOENT, "recording has ended");
		if (is_suspended(peer.pid)) {
			error_describe(err, false,
				       "the collector (pid %d) is suspended, and cannot answer",
				       peer.pid);
			return error_remedy(err, -ETIMEDOUT, "Resume it: kill -CONT %d", peer.pid);
		}
		if (clock_now_ns() >= until_ts) {
			error_describe(err, false, "the collector (pid %d) has not answered in %s",
				       peer.pid, units_duration(TIMEOUT_NS).text);
			return error_remedy(err, -ETIMEDOUT,
					    "It is frozen, or waiting for its output. Try again.");
		}
	}
	return 0;
}

static int ask_once(struct session_location session, const struct request *request, int ended_fd,
		    int64_t until_ts, struct session_state *reply, struct error *err)
{
	AUTO(fd) int connection = session_connect(session, err);

	*reply = (struct session_state){ 0 };
	if (connection < 0)
		return connection;

	/* The other requests take as long as their file or their binary is large. */
	bool is_quick = request->kind == REQUEST_STATUS || request->kind == REQUEST_MARK;
	bool is_sent = send_request(connection, request);
	int rc = is_sent ? await_reply(connection, ended_fd, is_quick ? until_ts : INT64_MAX, err)
			 : 0;

	if (rc < 0)
		return rc;

	ssize_t size = is_sent ? recv(connection, reply, sizeof(*reply), 0) : 0;

	if (size <= 0)
		return error_set(err, -EAGAIN, "the collector does not answer");
	if (size != sizeof(*reply) || reply->protocol != SESSION_PROTOCOL) {
		error_describe(err, false, "the collector is from another release of percept");
		return error_remedy(err, -EPROTO, "Send it SIGTERM: it will finish its file.");
	}
	if (reply->rc < 0)
		*err = reply->err;
	return reply->rc;
}

int control_ask_own(struct session_location session, const struct request *request, int ended_fd,
		    struct session_state *reply, struct error *err)
{
	int64_t until_ts = clock_now_ns() + TIMEOUT_NS;
	int rc;

	if (request->bytes.size > CONTROL_MAX_BYTES)
		return error_misuse(err, "the request is over %d bytes long", CONTROL_MAX_BYTES);
	while ((rc = ask_once(session, request, ended_fd, until_ts, reply, err)) == -EAGAIN &&
	       !reply->protocol && clock_now_ns() < until_ts)
		usleep(RETRY_US);
	return rc;
}

int control_ask(struct session_location session, const struct request *request,
		struct session_state *reply, struct error *err)
{
	return control_ask_own(session, request, -1, reply, err);
}

static bool receive_request(struct client_request *client)
{
	struct header header = { 0 };
	struct iovec parts[] = { { &header, sizeof(header) },
				 { buffer_reserve(&client->storage, CONTROL_MAX_BYTES),
				   CONTROL_MAX_BYTES } };
	union fd_cmsg cmsg = { .bytes = { 0 } };
	struct msghdr message = { .msg_iov = parts,
				  .msg_iovlen = LENGTH_OF(parts),
				  .msg_control = &cmsg,
				  .msg_controllen = sizeof(cmsg) };
	ssize_t size = recvmsg(client->connection, &message, MSG_CMSG_CLOEXEC);

	if (cmsg.header.cmsg_type == SCM_RIGHTS)
		memcpy(&client->request.fd, CMSG_DATA(&cmsg.header), sizeof(int));
	if (size < (ssize_t)sizeof(header))
		return false;
	buffer_commit(&client->storage, size - sizeof(header));
	client->request.kind = header.protocol == SESSION_PROTOCOL ? header.kind : REQUEST_STATUS;
	if (memcmp(&header, CLIENT_MARKER_REQUEST, sizeof(header)) == 0)
		client->request.kind = REQUEST_MARKER;
	client->request.bytes = buffer_slice(&client->storage);
	return true;
}

bool control_accept(int listener, uid_t invoker_uid, struct client_request *client)
{
	const struct timeval timeout = { .tv_sec = 2 };
	struct ucred peer;
	socklen_t size = sizeof(peer);

	*client =
		(struct client_request){ .connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC),
					 .request.fd = -1 };
	if (getsockopt(client->connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) < 0 ||
	    (peer.uid != geteuid() && peer.uid != invoker_uid))
		return false;
	client->pid = peer.pid;
	client->uid = peer.uid;
	setsockopt(client->connection, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout));
	/* A client that gave up has reported a failure, so its request must not be carried out. */
	return receive_request(client) &&
	       poll(&(struct pollfd){ .fd = client->connection }, 1, 0) == 0;
}

void control_reply(int connection, const struct session_state *reply)
{
	send(connection, reply, sizeof(*reply), MSG_NOSIGNAL | MSG_DONTWAIT);
}

void control_answer(int connection, int32_t rc, int marker)
{
	send_packet(connection, (struct iovec){ &rc, sizeof(rc) }, slice_of(""), marker);
}

void client_request_cleanup(struct client_request *client)
{
	fd_cleanup(&client->connection);
	fd_cleanup(&client->request.fd);
	buffer_cleanup(&client->storage);
}
