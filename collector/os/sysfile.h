/* The kernel's small text files, in /proc and /sys. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "common/base/array.h"
#include "common/base/buffer.h"
#include "common/base/cpulist.h"

typedef ARRAY(pid_t) pid_list;

/* Replaces the buffer's contents with the file's. False, with errno set, if it cannot be read. */
PRINTF_LIKE(2) bool sysfile_read(struct buffer *out, const char *path_format, ...);
/* The number after `key`, which must start a line of `text`; -1 if there is none. */
int64_t sysfile_number(const char *text, const char *key);
/* Appends the numbers among a folder's names: /proc, or a process's task folder. */
PRINTF_LIKE(2) void sysfile_list_ids(pid_list *out, const char *path_format, ...);
/* `which` is "online" or "possible". */
struct cpulist sysfile_cpus(const char *which);
/* Whether the pids that this process sees are those that events carry. */
bool sysfile_pids_are_global(void);
