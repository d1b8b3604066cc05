/* fnmatch(), for lists of globs that are tried on thousands of names. */
#pragma once

#include <fnmatch.h>
#include <stdbool.h>

/* `flags` are fnmatch()'s. */
bool glob_matches(const char *glob, const char *text, int flags);
