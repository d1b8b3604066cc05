/*
 * SQLite's file methods on a descriptor, for a database that has no name yet. Nobody else can open
 * such a file, so it needs no locks.
 */
#pragma once

#include <sqlite3.h>

#include "common/base/buffer.h"

struct descriptor_file {
	sqlite3_file base;
	int fd;
	int last_errno;
	struct buffer pending; /* adjacent pages that are not written yet */
	sqlite3_int64 pending_offset;
};

/* Fills in `out`, which has room for a struct descriptor_file and gets a copy of `fd`. */
int descriptor_file_open(int fd, sqlite3_file *out);
