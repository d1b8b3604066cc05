/* How the program was linked. `make static` puts packaging/static.c in the place of linkage.c. */
#pragma once

#include "common/base/error.h"

/* Fails if the program cannot load shared libraries. `job` is what needs `library`. */
int linkage_check_loading(const char *job, const char *library, struct error *err);
