#include "cli/serve/mhd.h"

#include <dlfcn.h>

int mhd_load(struct mhd *mhd, struct error *err)
{
	void *library = dlopen("libmicrohttpd.so.12", RTLD_NOW);

	if (!library) {
		error_describe(err, false, "serving needs libmicrohttpd: %s", dlerror());
		return error_remedy(err, -ENOENT, "Install libmicrohttpd12.");
	}
	mhd->start_daemon = dlsym(library, "MHD_start_daemon");
	mhd->lookup_connection_value = dlsym(library, "MHD_lookup_connection_value");
	mhd->get_connection_info = dlsym(library, "MHD_get_connection_info");
	mhd->create_response_from_buffer = dlsym(library, "MHD_create_response_from_buffer");
	mhd->create_response_from_callback = dlsym(library, "MHD_create_response_from_callback");
	mhd->add_response_header = dlsym(library, "MHD_add_response_header");
	mhd->queue_response = dlsym(library, "MHD_queue_response");
	mhd->destroy_response = dlsym(library, "MHD_destroy_response");
	return 0;
}
