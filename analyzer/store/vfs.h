/*
 * How one connection reaches its files: as SQLite does by itself, but safe against the database
 * being replaced or removed while it is open.
 *
 * SQLite finds a database's journal by name, as DB-journal. Say that A has x.db open, B puts a new
 * x.db in its place, and C begins to write that. A then sees a journal, but no lock on its own
 * file. It takes that for a crash, copies the new database's pages into the old one, and deletes
 * C's journal. So here a connection whose file has lost its name leaves that name's journal alone.
 * It goes on reading the file that it opened, and SQLite refuses it any further write.
 */
#pragma once

#include "common/base/outfile.h"

struct vfs;

/* With an `fd` that is not -1, the database is that file, whatever name SQLite is given. */
struct vfs *vfs_new(int fd);
/* For sqlite3_open_v2(). */
const char *vfs_name(const struct vfs *vfs);
/* Call it once the connection is closed. */
void vfs_free(struct vfs *vfs);

/* Commits a database, such that it never meets the journal of the one that it replaces. */
int vfs_replace(struct outfile *file, struct error *err);
