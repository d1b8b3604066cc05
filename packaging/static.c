/*
 * What only the static program has. It must never load one of the server's shared libraries: they
 * would bring in a second C library, of another version than its own.
 */
#include <nss.h>

#include "common/base/linkage.h"

int linkage_check_loading(const char *job, const char *library, struct error *err)
{
	error_describe(err, false, "%s needs %s, which this static build of percept cannot load",
		       job, library);
	return error_remedy(err, -ENOTSUP, "Use a percept from \"make\" or \"make deb\" for that.");
}

/* The linker sends every call of dlopen() here, those of libdw and SQLite too. */
void *refuse_loading(const char *file, int flags) __asm__("__wrap_dlopen");

void *refuse_loading(const char *file UNUSED, int flags UNUSED)
{
	return NULL;
}

/* glibc has the reader of /etc/passwd and /etc/group built in, and would load any other. */
__attribute__((constructor)) static void look_up_users_in_files(void)
{
	__nss_configure_lookup("passwd", "files");
	__nss_configure_lookup("group", "files");
	__nss_configure_lookup("initgroups", "files");
}
