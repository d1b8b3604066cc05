#include "collector/control/control.h"

#include <sys/socket.h>
#include <sys/time.h>

#include "common/base/cleanup.h"
#include "common/base/clock.h"

#define RETRY_US 10000
#define PATIENCE_NS (60 * NS_PER_S)

struct header {
	uint32_t protocol, kind;
};

union descriptor_room {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(sizeof(int))];
};

static bool send_request(int connection, const struct request *request)
{
	struct header header = { SESSION_PROTOCOL, request->kind };
	struct iovec parts[] = { { &header, sizeof(header) },
				 { (void *)request->bytes.data, request->bytes.size } };
	union descriptor_room room = { .bytes = { 0 } };
	struct msghdr message = { .msg_iov = parts, .msg_iovlen = LENGTH_OF(parts) };

	if (request->fd >= 0) {
		message.msg_control = &room;
		message.msg_controllen = sizeof(room);
		room.header.cmsg_len = CMSG_LEN(sizeof(int));
		room.header.cmsg_level = SOL_SOCKET;
		room.header.cmsg_type = SCM_RIGHTS;
		memcpy(CMSG_DATA(&room.header), &request->fd, sizeof(int));
	}
	return sendmsg(connection, &message, MSG_NOSIGNAL) >= 0;
}

static int ask_once(const char *session, const struct request *request, struct session_state *reply,
		    struct error *err)
{
	AUTO(fd) int connection = session_connect(session, err);

	*reply = (struct session_state){ 0 };
	if (connection < 0)
		return connection;

	ssize_t size =
		send_request(connection, request) ? recv(connection, reply, sizeof(*reply), 0) : 0;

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

int control_ask(const char *session, const struct request *request, struct session_state *reply,
		struct error *err)
{
	int64_t until_ts = clock_now_ns() + PATIENCE_NS;
	int rc;

	if (request->bytes.size > CONTROL_MAX_BYTES)
		return error_misuse(err, "the request is over %d bytes long", CONTROL_MAX_BYTES);
	while ((rc = ask_once(session, request, reply, err)) == -EAGAIN && !reply->protocol &&
	       clock_now_ns() < until_ts)
		usleep(RETRY_US);
	return rc;
}

static bool receive_request(struct visit *visit)
{
	struct header header = { 0 };
	struct iovec parts[] = { { &header, sizeof(header) },
				 { buffer_reserve(&visit->storage, CONTROL_MAX_BYTES),
				   CONTROL_MAX_BYTES } };
	union descriptor_room room = { .bytes = { 0 } };
	struct msghdr message = { .msg_iov = parts,
				  .msg_iovlen = LENGTH_OF(parts),
				  .msg_control = &room,
				  .msg_controllen = sizeof(room) };
	ssize_t size = recvmsg(visit->connection, &message, MSG_CMSG_CLOEXEC);

	if (room.header.cmsg_type == SCM_RIGHTS)
		memcpy(&visit->request.fd, CMSG_DATA(&room.header), sizeof(int));
	if (size < (ssize_t)sizeof(header))
		return false;
	buffer_commit(&visit->storage, size - sizeof(header));
	visit->request.kind = header.protocol == SESSION_PROTOCOL ? header.kind : REQUEST_STATUS;
	visit->request.bytes = buffer_slice(&visit->storage);
	return true;
}

bool control_accept(int listener, uid_t guest, struct visit *visit)
{
	const struct timeval patience = { .tv_sec = 2 };
	struct ucred peer;
	socklen_t size = sizeof(peer);

	*visit = (struct visit){ .connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC),
				 .request.fd = -1 };
	if (getsockopt(visit->connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) < 0 ||
	    (peer.uid != geteuid() && peer.uid != guest))
		return false;
	visit->pid = peer.pid;
	visit->uid = peer.uid;
	setsockopt(visit->connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	return receive_request(visit);
}

void control_reply(int connection, const struct session_state *reply)
{
	send(connection, reply, sizeof(*reply), MSG_NOSIGNAL | MSG_DONTWAIT);
}

void visit_cleanup(struct visit *visit)
{
	fd_cleanup(&visit->connection);
	fd_cleanup(&visit->request.fd);
	buffer_cleanup(&visit->storage);
}
