#include "collector/samples/perf_ring.h"

#include <sys/mman.h>

bool perf_ring_map(struct perf_ring *ring, int fd, int cpu, size_t size)
{
	void *control = mmap(NULL, getpagesize() + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (control == MAP_FAILED)
		return false;
	*ring = (struct perf_ring){ .fd = fd,
				    .cpu = cpu,
				    .control = control,
				    .data = (char *)control + getpagesize(),
				    .size = size };
	return true;
}

void perf_ring_cleanup(struct perf_ring *ring)
{
	munmap(ring->control, getpagesize() + ring->size);
	close(ring->fd);
	buffer_cleanup(&ring->wrapped);
	buffer_cleanup(&ring->peeked);
}

uint64_t perf_ring_head(const struct perf_ring *ring)
{
	return __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
}

struct perf_record perf_ring_read(const struct perf_ring *ring, uint64_t *place,
				  struct buffer *copy)
{
	const char *data = ring->data;
	size_t at = *place & (ring->size - 1);
	struct perf_event_header header;

	/* Records are aligned to the header's size, so a header never wraps. */
	memcpy(&header, data + at, sizeof(header));
	*place += MAX(header.size, sizeof(header));
	if (at + header.size <= ring->size)
		return perf_record_parse((struct slice){ data + at, header.size });
	buffer_truncate(copy, 0);
	buffer_add(copy, data + at, ring->size - at);
	buffer_add(copy, data, at + header.size - ring->size);
	return perf_record_parse(buffer_slice(copy));
}

void perf_ring_release(struct perf_ring *ring)
{
	__atomic_store_n(&ring->control->data_tail, ring->read_to, __ATOMIC_RELEASE);
}
