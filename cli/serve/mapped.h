/* The programs and libraries that the scope has mapped: all that the live page may probe. */
#pragma once

#include "analyzer/live/monitor.h"
#include "common/base/invoker.h"

/* Fails unless the scope has the file at that path mapped. */
int mapped_check(const struct monitor *monitor, const char *path, struct error *err);
/*
 * Appends JSON: the first functions whose names hold `text`, in those files that the invoker can
 * read; and whether there may be more.
 */
void mapped_find_functions(const struct monitor *monitor, const struct invoker *invoker,
			   const char *text, struct buffer *out);
