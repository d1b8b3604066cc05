/* The latest server-sent events. Each viewer reads them at its own pace, and holds nobody up. */
#pragma once

#include <pthread.h>
#include <sys/types.h>

#include "common/base/buffer.h"

/* A new viewer gets this many past events, and one who falls further behind is dropped. */
#define BROADCAST_KEPT 150
#define BROADCAST_MAX_VIEWERS 16

struct broadcast {
	pthread_mutex_t lock;
	pthread_cond_t has_more;
	char *events[BROADCAST_KEPT]; /* by number % BROADCAST_KEPT */
	uint64_t count;
	unsigned viewers;
};

struct viewer;

void broadcast_init(struct broadcast *broadcast);
/* `json` may have several lines. */
void broadcast_send(struct broadcast *broadcast, const char *event, struct slice json);

/* NULL if there are too many. */
struct viewer *viewer_new(struct broadcast *broadcast);
void viewer_free(struct viewer *viewer);
/* Waits for some bytes, and yields how many; or -1 for a viewer who has fallen behind. */
ssize_t viewer_read(struct viewer *viewer, char *bytes, size_t room);
