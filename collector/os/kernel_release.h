/* The kernel's version. Distributions backport features, so an older one may have them too. */
#pragma once

#include <stdbool.h>

/* `release` is as uname() gives it, such as "5.10.0-32-amd64". */
bool kernel_release_is_at_least(const char *release, long major, long minor);
