#include "common/base/spill.h"

#include <fcntl.h>
#include <stdatomic.h>

#define FIRST_TAIL_RECORDS 8
#define LEAST_BLOCK_BYTES 512
#define MOST_BLOCK_BYTES 4096
/* Blocks are halved until one for each list comes to no more than this. */
#define TAILS_BYTES ((size_t)64 << 20)
/* Full blocks are gathered, and written this much at a time. */
#define BATCH_BYTES ((size_t)64 << 10)

struct spill {
	size_t budget_bytes, block_bytes;
	uint32_t block_count;
	ARRAY(char *) batches; /* NULL for one that is in the file */
	int fd;
	atomic_bool has_failed;
};

struct spill *spill_new(size_t budget_bytes, size_t list_count)
{
	struct spill *spill = mem_new(1, sizeof(*spill));
	const char *folder = getenv("TMPDIR");

	spill->budget_bytes = budget_bytes;
	spill->block_bytes = MOST_BLOCK_BYTES;
	while (spill->block_bytes > LEAST_BLOCK_BYTES &&
	       spill->block_bytes * list_count > TAILS_BYTES)
		spill->block_bytes /= 2;
	spill->fd = open(folder && *folder ? folder : "/tmp", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
	return spill;
}

size_t spill_reading_bytes(const struct spill *spill, size_t list_count)
{
	size_t bytes = spill->block_count * spill->block_bytes;

	return MIN(list_count * spill->block_bytes, bytes - MIN(bytes, spill->budget_bytes));
}

void spill_free(struct spill *spill)
{
	if (!spill)
		return;
	fd_cleanup(&spill->fd);
	ARRAY_EACH(batch, spill->batches)
		free(*batch);
	free(spill->batches.items);
	free(spill);
}

int spill_check(const struct spill *spill, struct error *err)
{
	if (!spill->has_failed)
		return 0;
	error_describe(err, false, "cannot read a temporary file back");
	return error_remedy(err, -EIO, "Set TMPDIR to a folder on another disk.");
}

void spill_list_cleanup(struct spill_list *list)
{
	free(list->blocks.items);
	free(list->tail);
}

static void begin_batch(struct spill *spill)
{
	size_t count = spill->batches.count;
	char *bytes;

	if (count * BATCH_BYTES > spill->budget_bytes &&
	    pwrite(spill->fd, spill->batches.items[count - 1], BATCH_BYTES,
		   (off_t)((count - 1) * BATCH_BYTES)) == (ssize_t)BATCH_BYTES)
		bytes = MOVE(spill->batches.items[count - 1]);
	else
		bytes = mem_resize(NULL, 1, BATCH_BYTES);
	*ARRAY_PUSH(spill->batches) = bytes;
}

void spill_make_room(struct spill *spill, struct spill_list *list)
{
	size_t offset = spill->block_count * spill->block_bytes;

	if ((size_t)list->tail_capacity * SPILL_RECORD_BYTES < spill->block_bytes) {
		list->tail_capacity = MAX(2 * list->tail_capacity, FIRST_TAIL_RECORDS);
		list->tail = mem_resize(list->tail, list->tail_capacity, SPILL_RECORD_BYTES);
		return;
	}
	if (offset % BATCH_BYTES == 0)
		begin_batch(spill);
	memcpy(spill->batches.items[offset / BATCH_BYTES] + offset % BATCH_BYTES, list->tail,
	       spill->block_bytes);
	*ARRAY_PUSH(list->blocks) = spill->block_count++;
	list->tail_count = 0;
}

const void *spill_read(struct spill *spill, const struct spill_list *list, size_t block,
		       void **buffer, size_t *count)
{
	*count = block < list->blocks.count    ? spill->block_bytes / SPILL_RECORD_BYTES
		 : block == list->blocks.count ? list->tail_count
					       : 0;
	if (block >= list->blocks.count)
		return list->tail;

	size_t offset = list->blocks.items[block] * spill->block_bytes;
	const char *batch = spill->batches.items[offset / BATCH_BYTES];

	if (batch)
		return batch + offset % BATCH_BYTES;
	if (!*buffer)
		*buffer = mem_new(1, spill->block_bytes);
	if (pread(spill->fd, *buffer, spill->block_bytes, (off_t)offset) !=
	    (ssize_t)spill->block_bytes) {
		spill->has_failed = true;
		*count = 0;
	}
	return *buffer;
}
