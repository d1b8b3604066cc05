/*
 * The sampler's end of the socket to the unwinder. It never blocks: while the unwinder is busy with
 * a large file, messages wait here. What comes back is checked, and goes to the journal.
 */
#pragma once

#include "collector/samples/messages.h"
#include "collector/spool/journal.h"
#include "common/base/array.h"

/* Set the first two, and zero the rest. */
struct unwinder_link {
	int socket;
	struct journal *journal;
	struct buffer waiting, replies;
	size_t sent;	/* of `waiting` */
	ARRAY(int) fds; /* not yet sent */
	uint64_t flushes_asked, flushes_done;
	int64_t unflushed_samples, flushing_samples; /* which are lost if the unwinder is */
	bool is_broken;
};

void unwinder_link_cleanup(struct unwinder_link *link);

/* Queues the message, with the two runs of bytes after it. Takes `fd`, which may be -1. */
void unwinder_link_add(struct unwinder_link *link, struct message message, struct slice first,
		       struct slice second, int fd);
/* For a message that has no bytes and no descriptor. */
void unwinder_link_tell(struct unwinder_link *link, struct message message);

static inline size_t unwinder_link_backlog(const struct unwinder_link *link)
{
	return link->waiting.size - link->sent;
}

/* Each does what it can at once. */
void unwinder_link_send(struct unwinder_link *link);
void unwinder_link_receive(struct unwinder_link *link);
