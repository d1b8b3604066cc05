#include "cli/serve/bridge.h"

#include <sys/socket.h>

#include "collector/os/lock.h"

struct reply_head {
	int rc;
	size_t size;
	struct error err;
};

static bool send_all(int fd, const void *bytes, size_t size)
{
	return send(fd, bytes, size, MSG_NOSIGNAL) == (ssize_t)size;
}

static bool receive_all(int fd, void *bytes, size_t size)
{
	return !size || recv(fd, bytes, size, MSG_WAITALL) == (ssize_t)size;
}

int bridge_take_reply(const struct bridge *bridge, struct buffer *reply, struct error *err)
{
	struct reply_head head;

	if (!receive_all(bridge->calls, &head, sizeof(head)) ||
	    (head.size &&
	     (!reply || !receive_all(bridge->calls, buffer_reserve(reply, head.size), head.size))))
		return error_set(err, -EPIPE, "the other half of percept serve has ended");
	if (head.size)
		buffer_commit(reply, head.size);
	if (head.rc < 0)
		*err = head.err;
	return head.rc;
}

int bridge_call(struct bridge *bridge, const struct bridge_call *call, struct buffer *reply,
		struct error *err)
{
	LOCKED(bridge);

	send_all(bridge->calls, call, sizeof(*call));
	return bridge_take_reply(bridge, reply, err);
}

bool bridge_take_call(const struct bridge *bridge, struct bridge_call *call)
{
	if (!receive_all(bridge->calls, call, sizeof(*call)))
		return false;
	call->binary[sizeof(call->binary) - 1] = '\0';
	call->function[sizeof(call->function) - 1] = '\0';
	call->signature[sizeof(call->signature) - 1] = '\0';
	return true;
}

void bridge_reply(const struct bridge *bridge, int rc, struct slice reply, const struct error *err)
{
	struct reply_head head;

	/* Its padding goes to a process with less privilege. */
	memset(&head, 0, sizeof(head));
	head.rc = rc;
	head.size = reply.size;
	head.err = *err;
	if (send_all(bridge->calls, &head, sizeof(head)))
		send_all(bridge->calls, reply.data, reply.size);
}
