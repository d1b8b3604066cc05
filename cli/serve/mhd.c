#include "cli/serve/mhd.h"

#include <dlfcn.h>

int mhd_load(struct mhd *mhd, struct error *err)
{
	void *library = dlopen("libmicrohttpd.so.12", RTLD_NOW);

	if (!library) {
		error_describe(err, false, "serving needs libmicrohttpd: %s", dlerror());
		return error_remedy(err, -ENOENT, "Install libmicrohttpd12.");
	}
#define MHD_FIND(name) mhd->name = dlsym(library, "MHD_" #name);
	MHD_CALLS(MHD_FIND)
	return 0;
}
