#include "collector/os/kernel_release.h"

#include <stdlib.h>

bool kernel_release_is_at_least(const char *release, long major, long minor)
{
	char *rest;
	long its_major = strtol(release, &rest, 10);
	long its_minor = *rest == '.' ? strtol(rest + 1, NULL, 10) : 0;

	return its_major > major || (its_major == major && its_minor >= minor);
}
