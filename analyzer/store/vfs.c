#include "analyzer/store/vfs.h"

#include <fcntl.h>

#include "analyzer/store/descriptor_file.h"
#include "common/base/mem.h"

struct vfs {
	sqlite3_vfs base; /* a copy of `system`, with three methods changed */
	sqlite3_vfs *system;
	char name[32];
	int fd;
	sqlite3_file *database; /* once it is open */
};

static bool has_name(const struct vfs *vfs)
{
	int has_moved = 0;

	if (vfs->database)
		vfs->database->pMethods->xFileControl(vfs->database, SQLITE_FCNTL_HAS_MOVED,
						      &has_moved);
	return vfs->fd < 0 && !has_moved;
}

static int open_file(sqlite3_vfs *base, const char *name, sqlite3_file *file, int flags,
		     int *out_flags)
{
	struct vfs *vfs = (struct vfs *)base;

	if (flags & SQLITE_OPEN_MAIN_DB && vfs->fd >= 0)
		return descriptor_file_open(vfs->fd, file);

	int result = vfs->system->xOpen(vfs->system, name, file, flags, out_flags);

	if (result != SQLITE_OK)
		return result;
	if (flags & SQLITE_OPEN_MAIN_DB)
		vfs->database = file;
	/* Only a check after the opening proves that the journal is this database's. */
	if (!(flags & SQLITE_OPEN_MAIN_JOURNAL) || has_name(vfs))
		return SQLITE_OK;
	file->pMethods->xClose(file);
	file->pMethods = NULL;
	return SQLITE_CANTOPEN;
}

static int find_file(sqlite3_vfs *base, const char *name, int flags, int *is_there)
{
	struct vfs *vfs = (struct vfs *)base;
	int result = vfs->system->xAccess(vfs->system, name, flags, is_there);

	*is_there = result == SQLITE_OK && *is_there && has_name(vfs);
	return result;
}

static int delete_file(sqlite3_vfs *base, const char *name, int sync_folder)
{
	struct vfs *vfs = (struct vfs *)base;
	int result =
		has_name(vfs) ? vfs->system->xDelete(vfs->system, name, sync_folder) : SQLITE_OK;

	/* vfs_replace() may have removed it. */
	return result == SQLITE_IOERR_DELETE_NOENT ? SQLITE_OK : result;
}

struct vfs *vfs_new(int fd)
{
	struct vfs *vfs = mem_new(1, sizeof(*vfs));
	sqlite3_vfs *system = sqlite3_vfs_find(NULL);

	*vfs = (struct vfs){ .base = *system, .system = system, .fd = fd };
	snprintf(vfs->name, sizeof(vfs->name), "percept-%p", (void *)vfs);
	vfs->base.zName = vfs->name;
	vfs->base.szOsFile = MAX(system->szOsFile, (int)sizeof(struct descriptor_file));
	vfs->base.xOpen = open_file;
	vfs->base.xAccess = find_file;
	vfs->base.xDelete = delete_file;
	sqlite3_vfs_register(&vfs->base, false);
	return vfs;
}

const char *vfs_name(const struct vfs *vfs)
{
	return vfs->name;
}

void vfs_free(struct vfs *vfs)
{
	sqlite3_vfs_unregister(&vfs->base);
	free(vfs);
}

int vfs_replace(struct outfile *file, struct error *err)
{
	AUTO(mem) char *journal = mem_printf("%s-journal", file->path);
	AUTO(fd) int locked = fcntl(fileno(file->stream), F_DUPFD_CLOEXEC, 3);
	struct flock whole = { .l_type = F_WRLCK };

	/* A connection to the new file waits for this lock before it looks for a journal. */
	fcntl(locked, F_OFD_SETLK, &whole);

	int rc = outfile_commit(file, err);

	if (rc == 0)
		unlink(journal);
	whole.l_type = F_UNLCK;
	fcntl(locked, F_OFD_SETLK, &whole);
	return rc;
}
