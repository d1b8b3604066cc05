#include "cli/serve/broadcast.h"

#include "collector/os/lock.h"
#include "common/base/mem.h"

/* It tells the browser to connect again after a second. */
#define GREETING "retry: 1000\n\n"

struct viewer {
	struct broadcast *broadcast;
	uint64_t next;
	struct buffer pending;
	size_t sent;
};

void broadcast_init(struct broadcast *broadcast)
{
	*broadcast = (struct broadcast){ .has_more = PTHREAD_COND_INITIALIZER };
	lock_init(&broadcast->lock);
}

void broadcast_send(struct broadcast *broadcast, const char *event, struct slice json)
{
	struct buffer text = { 0 };

	buffer_printf(&text, "event: %s\ndata: ", event);
	for (size_t i = 0; i < json.size; i++)
		if (json.data[i] != '\n')
			buffer_add_char(&text, json.data[i]);
	buffer_add_text(&text, "\n\n");

	LOCKED(broadcast);
	char **slot = &broadcast->events[broadcast->count++ % BROADCAST_KEPT];

	free(*slot);
	*slot = buffer_take(&text);
	pthread_cond_broadcast(&broadcast->has_more);
}

struct viewer *viewer_new(struct broadcast *broadcast)
{
	LOCKED(broadcast);

	if (broadcast->viewers == BROADCAST_MAX_VIEWERS)
		return NULL;

	struct viewer *viewer = mem_new(1, sizeof(*viewer));

	broadcast->viewers++;
	*viewer = (struct viewer){ broadcast, .next = broadcast->count };
	buffer_add_text(&viewer->pending, GREETING);
	for (uint64_t past = MIN(broadcast->count, BROADCAST_KEPT); past; past--)
		buffer_add_text(&viewer->pending,
				broadcast->events[(broadcast->count - past) % BROADCAST_KEPT]);
	return viewer;
}

void viewer_free(struct viewer *viewer)
{
	struct broadcast *broadcast = viewer->broadcast;
	LOCKED(broadcast);

	broadcast->viewers--;
	buffer_cleanup(&viewer->pending);
	free(viewer);
}

static bool take_next(struct viewer *viewer)
{
	struct broadcast *broadcast = viewer->broadcast;
	LOCKED(broadcast);

	while (viewer->next == broadcast->count)
		pthread_cond_wait(&broadcast->has_more, &broadcast->lock);
	if (broadcast->count - viewer->next > BROADCAST_KEPT)
		return false;
	buffer_cleanup(&viewer->pending);
	buffer_add_text(&viewer->pending, broadcast->events[viewer->next++ % BROADCAST_KEPT]);
	viewer->sent = 0;
	return true;
}

ssize_t viewer_read(struct viewer *viewer, char *bytes, size_t room)
{
	if (viewer->sent == viewer->pending.size && !take_next(viewer))
		return -1;

	size_t size = MIN(room, viewer->pending.size - viewer->sent);

	memcpy(bytes, viewer->pending.data + viewer->sent, size);
	viewer->sent += size;
	return (ssize_t)size;
}
