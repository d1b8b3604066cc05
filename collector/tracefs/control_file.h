/*
 * Opens and writes the files of tracefs. libtracefs has calls for this only from version 1.1, and
 * its reads are in every version. A NULL instance is the top folder.
 */
#pragma once

#include <stdbool.h>

struct tracefs_instance;

/* A descriptor that closes on exec, or -1 with errno set. */
int control_file_open(struct tracefs_instance *instance, const char *file, int flags);

/* Both are false, with errno set, if the kernel refuses. An empty text only clears the file. */
bool control_file_replace(struct tracefs_instance *instance, const char *file, const char *text);
bool control_file_append(struct tracefs_instance *instance, const char *file, const char *text);

/* The name of one of an event's files, for the calls above. The caller frees it. */
char *control_file_of_event(const char *system, const char *event, const char *file);
