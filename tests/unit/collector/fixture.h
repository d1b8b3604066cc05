/* What the collector's tests share. None of it needs privilege or tracefs. */
#pragma once

#include <sys/types.h>

#include "collector/spool/note_buffer.h"
#include "common/base/array.h"
#include "common/base/cleanup.h"
#include "common/tracefile/writer.h"
#include "tests/unit/suite.h"

/* A new folder, which is removed with all that is in it. */
struct temp_folder {
	char *path;
	ARRAY(char *) strings;
};

struct temp_folder temp_folder_new(void);
void temp_folder_cleanup(struct temp_folder *folder);
/* The strings that these yield last as long as the folder. */
const char *temp_folder_path(struct temp_folder *folder, const char *name);
/* The file's contents, or NULL. */
const char *temp_folder_read(struct temp_folder *folder, const char *name);
/* The names in the folder, sorted, each followed by a space. */
const char *temp_folder_list(struct temp_folder *folder);
/* Makes any missing folders in `name` too. */
void temp_folder_write(struct temp_folder *folder, const char *name, const char *text);

/* A forked process that sleeps until it is cleaned up. */
struct child {
	pid_t pid;
	int pipe_fd;
};

/* Returns once the child has taken the name. */
struct child child_start(const char *name);
void child_cleanup(struct child *child);

/* The header of a recording with two CPUs. */
extern const struct tracefile_header fixture_header;

/*
 * Appends encoded notes as "kind(values)bytes;", without their times. A NUL in the bytes is written
 * as "=". For example: "fact()hostname=box;scope(12,2);".
 */
void notes_text(struct slice notes, struct buffer *out);
/* Compares the notes in a buffer with that text, and empties the buffer. */
#define ASSERT_NOTES(notes, expected) assert_notes(notes, expected, __FILE__, __LINE__)
void assert_notes(struct buffer *notes, const char *expected, const char *file, int line);
