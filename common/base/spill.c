#include "common/base/spill.h"

#include <fcntl.h>
#include <stdatomic.h>

#define FIRST_TAIL_RECORDS 8

struct spill {
	size_t budget_bytes;
	int fd;
	int64_t size;
	atomic_bool has_failed;
};

struct spill *spill_new(size_t budget_bytes)
{
	struct spill *spill = mem_new(1, sizeof(*spill));
	const char *folder = getenv("TMPDIR");

	spill->budget_bytes = budget_bytes;
	spill->fd = open(folder && *folder ? folder : "/tmp", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
	return spill;
}

void spill_free(struct spill *spill)
{
	if (spill)
		fd_cleanup(&spill->fd);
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
	ARRAY_EACH(block, list->blocks)
		free(block->records);
	free(list->blocks.items);
	free(list->tail);
}

void spill_make_room(struct spill *spill, struct spill_list *list)
{
	if (list->tail_capacity < SPILL_BLOCK_RECORDS) {
		list->tail_capacity = MAX(2 * list->tail_capacity, FIRST_TAIL_RECORDS);
		list->tail = mem_resize(list->tail, list->tail_capacity, SPILL_RECORD_BYTES);
		return;
	}

	struct spill_block *block = ARRAY_PUSH(list->blocks);

	list->tail_count = 0;
	if (spill->budget_bytes < SPILL_BLOCK_BYTES &&
	    pwrite(spill->fd, list->tail, SPILL_BLOCK_BYTES, spill->size) ==
		    (ssize_t)SPILL_BLOCK_BYTES) {
		block->offset = spill->size;
		spill->size += SPILL_BLOCK_BYTES;
		return;
	}
	spill->budget_bytes -= MIN(spill->budget_bytes, SPILL_BLOCK_BYTES);
	block->records = list->tail;
	list->tail = mem_resize(NULL, 1, SPILL_BLOCK_BYTES);
}

const void *spill_read(struct spill *spill, const struct spill_list *list, size_t block,
		       void **buffer, size_t *count)
{
	*count = block < list->blocks.count    ? SPILL_BLOCK_RECORDS
		 : block == list->blocks.count ? list->tail_count
					       : 0;
	if (block >= list->blocks.count)
		return list->tail;

	const struct spill_block *full = &list->blocks.items[block];

	if (full->records)
		return full->records;
	if (!*buffer)
		*buffer = mem_new(1, SPILL_BLOCK_BYTES);
	if (pread(spill->fd, *buffer, SPILL_BLOCK_BYTES, full->offset) !=
	    (ssize_t)SPILL_BLOCK_BYTES) {
		spill->has_failed = true;
		*count = 0;
	}
	return *buffer;
}
