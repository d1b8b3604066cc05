#include "analyzer/store/descriptor_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/compiler.h"

#define SECTOR_BYTES 4096
/* The kernel takes half the time for this much at once, as against page by page. More gains little.
 */
#define MOST_PENDING_BYTES (32 << 10)

static int fd_of(const sqlite3_file *file)
{
	return ((const struct descriptor_file *)file)->fd;
}

static int fail(sqlite3_file *file, int code)
{
	((struct descriptor_file *)file)->last_errno = errno;
	return code;
}

static int write_now(sqlite3_file *file, struct slice bytes, sqlite3_int64 offset)
{
	for (ssize_t done = 0, written; (size_t)done < bytes.size; done += written) {
		written = pwrite(fd_of(file), bytes.data + done, bytes.size - done, offset + done);
		if (written <= 0)
			return fail(file, SQLITE_IOERR_WRITE);
	}
	return SQLITE_OK;
}

/* After a failure the pages stay pending, so no commit can succeed without them. */
static int write_pending(sqlite3_file *file)
{
	struct descriptor_file *own = (struct descriptor_file *)file;
	int result = write_now(file, buffer_slice(&own->pending), own->pending_offset);

	if (result == SQLITE_OK)
		buffer_truncate(&own->pending, 0);
	return result;
}

static int close_file(sqlite3_file *file)
{
	close(fd_of(file));
	buffer_cleanup(&((struct descriptor_file *)file)->pending);
	return SQLITE_OK;
}

static int read_at(sqlite3_file *file, void *out, int size, sqlite3_int64 offset)
{
	const struct descriptor_file *own = (struct descriptor_file *)file;
	int result = offset + size > own->pending_offset &&
				     offset < own->pending_offset + (sqlite3_int64)own->pending.size
			     ? write_pending(file)
			     : SQLITE_OK;

	if (result != SQLITE_OK)
		return result;

	ssize_t got = pread(fd_of(file), out, size, offset);

	if (got < 0)
		return fail(file, SQLITE_IOERR_READ);
	memset((char *)out + got, 0, size - got);
	return got < size ? SQLITE_IOERR_SHORT_READ : SQLITE_OK;
}

static int write_at(sqlite3_file *file, const void *data, int size, sqlite3_int64 offset)
{
	struct descriptor_file *own = (struct descriptor_file *)file;
	/* A run ends at a multiple of its size, so the kernel can keep it in one piece. */
	bool goes_on = offset == own->pending_offset + (sqlite3_int64)own->pending.size &&
		       offset % MOST_PENDING_BYTES;
	int result = goes_on ? SQLITE_OK : write_pending(file);

	if (result != SQLITE_OK)
		return result;
	own->pending_offset = offset - (sqlite3_int64)own->pending.size;
	buffer_add(&own->pending, data, size);
	return SQLITE_OK;
}

static int truncate_to(sqlite3_file *file, sqlite3_int64 size)
{
	int result = write_pending(file);

	if (result != SQLITE_OK)
		return result;
	return ftruncate(fd_of(file), size) < 0 ? fail(file, SQLITE_IOERR_TRUNCATE) : SQLITE_OK;
}

static int measure(sqlite3_file *file, sqlite3_int64 *out)
{
	struct stat status;
	int result = write_pending(file);

	if (result != SQLITE_OK)
		return result;
	if (fstat(fd_of(file), &status) < 0)
		return fail(file, SQLITE_IOERR_FSTAT);
	*out = status.st_size;
	return SQLITE_OK;
}

static int do_nothing(UNUSED sqlite3_file *file, UNUSED int how)
{
	return SQLITE_OK;
}

static int is_reserved(UNUSED sqlite3_file *file, int *out)
{
	*out = 0;
	return SQLITE_OK;
}

static int control(sqlite3_file *file, int operation, void *argument)
{
	/* Each commit and rollback sends this, even with synchronous = OFF. */
	if (operation == SQLITE_FCNTL_SYNC)
		return write_pending(file);
	if (operation != SQLITE_FCNTL_LAST_ERRNO)
		return SQLITE_NOTFOUND;
	*(int *)argument = ((struct descriptor_file *)file)->last_errno;
	return SQLITE_OK;
}

static int sector_size(UNUSED sqlite3_file *file)
{
	return SECTOR_BYTES;
}

static int characteristics(UNUSED sqlite3_file *file)
{
	return 0;
}

int descriptor_file_open(int fd, sqlite3_file *out)
{
	static const sqlite3_io_methods methods = {
		.iVersion = 1,
		.xClose = close_file,
		.xRead = read_at,
		.xWrite = write_at,
		.xTruncate = truncate_to,
		.xSync = do_nothing,
		.xFileSize = measure,
		.xLock = do_nothing,
		.xUnlock = do_nothing,
		.xCheckReservedLock = is_reserved,
		.xFileControl = control,
		.xSectorSize = sector_size,
		.xDeviceCharacteristics = characteristics,
	};
	int copy = fcntl(fd, F_DUPFD_CLOEXEC, 3);

	*(struct descriptor_file *)out =
		(struct descriptor_file){ { copy < 0 ? NULL : &methods }, .fd = copy };
	return copy < 0 ? SQLITE_CANTOPEN : SQLITE_OK;
}
