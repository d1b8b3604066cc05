#include "collector/samples/unwinder_link.h"

#include <sys/socket.h>

#include "common/base/cursor.h"
#include "common/tracefile/layout.h"

#define READ_BYTES 65536

void unwinder_link_cleanup(struct unwinder_link *link)
{
	ARRAY_EACH(fd, link->fds)
		close(*fd);
	free(link->fds.items);
	buffer_cleanup(&link->waiting);
	buffer_cleanup(&link->replies);
	fd_cleanup(&link->socket);
	*link = (struct unwinder_link){ .socket = -1 };
}

void unwinder_link_add(struct unwinder_link *link, struct message message, struct slice first,
		       struct slice second, int fd)
{
	message.size = first.size + second.size;
	message.has_fd = fd >= 0;
	if (message.has_fd)
		*ARRAY_PUSH(link->fds) = fd;
	buffer_add(&link->waiting, &message, sizeof(message));
	buffer_add(&link->waiting, first.data, first.size);
	buffer_add(&link->waiting, second.data, second.size);
	link->unflushed_samples += message.kind == MESSAGE_SAMPLE;
	if (message.kind != MESSAGE_FLUSH)
		return;
	link->flushes_asked++;
	link->flushing_samples += link->unflushed_samples;
	link->unflushed_samples = 0;
}

void unwinder_link_tell(struct unwinder_link *link, struct message message)
{
	unwinder_link_add(link, message, slice_of(""), slice_of(""), -1);
}

/* While more descriptors wait than one call can carry, each call takes a single byte. */
static bool send_some(struct unwinder_link *link)
{
	union {
		struct cmsghdr header;
		char bytes[CMSG_SPACE(MESSAGE_MAX_FDS * sizeof(int))];
	} control = { 0 };
	size_t count = MIN(link->fds.count, MESSAGE_MAX_FDS);
	struct iovec bytes = { link->waiting.data + link->sent,
			       count < link->fds.count ? 1 : unwinder_link_backlog(link) };
	struct msghdr message = { .msg_iov = &bytes, .msg_iovlen = 1 };

	if (count) {
		control.header.cmsg_len = CMSG_LEN(count * sizeof(int));
		control.header.cmsg_level = SOL_SOCKET;
		control.header.cmsg_type = SCM_RIGHTS;
		memcpy(control.bytes + CMSG_LEN(0), link->fds.items, count * sizeof(int));
		message.msg_control = &control;
		message.msg_controllen = CMSG_SPACE(count * sizeof(int));
	}

	ssize_t sent = sendmsg(link->socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL);

	if (sent < 0) {
		link->is_broken |= errno != EAGAIN && errno != EINTR;
		return false;
	}
	link->sent += sent;
	for (size_t i = 0; i < count; i++)
		close(link->fds.items[i]);
	link->fds.count -= count;
	if (count)
		memmove(link->fds.items, link->fds.items + count, link->fds.count * sizeof(int));
	return true;
}

void unwinder_link_send(struct unwinder_link *link)
{
	while (unwinder_link_backlog(link) && send_some(link))
		;

	size_t left = unwinder_link_backlog(link);

	if (link->sent <= left)
		return;
	memmove(link->waiting.data, link->waiting.data + link->sent, left);
	buffer_truncate(&link->waiting, left);
	link->sent = 0;
}

static bool are_late_names(struct slice notes)
{
	struct cursor in = cursor_of(notes, false);
	struct note note;

	while (note_decode(&in, &note))
		if (note.kind != NOTE_LATE_NAME)
			return false;
	return !in.overrun;
}

/* The unwinder reads untrusted files, so it may add nothing to a recording but samples. */
static bool accept_reply(struct unwinder_link *link, uint32_t kind, struct slice bytes)
{
	if (kind == REPLY_FLUSHED && link->flushes_done < link->flushes_asked) {
		if (++link->flushes_done == link->flushes_asked)
			link->flushing_samples = 0;
	} else if (kind == REPLY_SAMPLES && bytes.size > CHUNK_HEADER_BYTES) {
		journal_add(link->journal,
			    &(struct piece){ .kind = PIECE_SAMPLES, .bytes = bytes });
	} else if (kind == REPLY_LATE_NAMES && are_late_names(bytes)) {
		AUTO(note_buffer) struct note_buffer notes = { 0 };

		buffer_add(&notes.timed, bytes.data, bytes.size);
		journal_add_notes(link->journal, &notes);
	} else {
		return false;
	}
	return true;
}

void unwinder_link_receive(struct unwinder_link *link)
{
	struct buffer *replies = &link->replies;
	ssize_t size =
		recv(link->socket, buffer_reserve(replies, READ_BYTES), READ_BYTES, MSG_DONTWAIT);
	struct reply reply;
	size_t done = 0;

	if (size <= 0) {
		link->is_broken |= !size || (errno != EAGAIN && errno != EINTR);
		return;
	}
	buffer_commit(replies, size);
	while (!link->is_broken && replies->size - done >= sizeof(reply)) {
		memcpy(&reply, replies->data + done, sizeof(reply));
		link->is_broken = reply.size > REPLY_MAX_BYTES;
		if (link->is_broken || replies->size - done - sizeof(reply) < reply.size)
			break;
		done += sizeof(reply);
		link->is_broken = !accept_reply(link, reply.kind,
						(struct slice){ replies->data + done, reply.size });
		done += reply.size;
	}
	memmove(replies->data, replies->data + done, replies->size - done);
	buffer_truncate(replies, replies->size - done);
}
