/* Names the other end of a pipe or a socket. Only the sampled processes are searched. */
#pragma once

#include "collector/samples/sampled_tasks.h"

/* A zeroed one is ready. */
struct peers {
	ARRAY(struct peer {
		char *name;
		int64_t until_ts; /* after which it is looked up again */
	})
	known;
	struct idmap peer_of_end;
	int64_t search_debt_ts; /* searches have used up their share of the time until then */
};

/* The descriptor at which a thread waits. */
struct channel_end {
	int32_t pid, tid;
	int fd;
	const char *link; /* "pipe:[INODE]" or "socket:[INODE]" */
};

void peers_cleanup(struct peers *peers);

/* "gzip (pid 123)", or else the link. A name is valid until the next call. */
const char *peers_of_pipe(struct peers *peers, const struct sampled_tasks *tasks,
			  const struct channel_end *end, bool is_reading);
/* "127.0.0.1:5432", a socket file or a process; for a listener its own address; or else the link.
 */
const char *peers_of_socket(struct peers *peers, const struct sampled_tasks *tasks,
			    const struct channel_end *end);
