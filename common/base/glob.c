#include "common/base/glob.h"

#include <string.h>

/*
 * In a UTF-8 locale, fnmatch() begins by widening both of its strings. Most names are ruled out far
 * sooner, as they lack the glob's first plain letters.
 */
bool glob_matches(const char *glob, const char *text, int flags)
{
	size_t stars = glob[0] == '*' && glob[1] != '(';
	size_t size = flags & FNM_CASEFOLD ? 0 : strcspn(glob + stars, "*?[\\@+!");

	if (stars ? !memmem(text, strlen(text), glob + 1, size) : strncmp(text, glob, size) != 0)
		return false;
	return fnmatch(glob, text, flags) == 0;
}
