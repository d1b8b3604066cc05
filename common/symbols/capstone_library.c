#include "common/symbols/capstone_library.h"

#include <dlfcn.h>

#include "common/base/cleanup.h"
#include "common/base/mem.h"

#define LOOK_UP(name) capstone.name = dlsym(library, #name);

struct capstone capstone;

int machine_code_load_decoder(struct error *err)
{
	if (capstone.cs_open)
		return 0;

	AUTO(mem) char *name = mem_printf("libcapstone.so.%d", CS_API_MAJOR);
	void *library = dlopen(name, RTLD_NOW);

	if (!library) {
		error_describe(err, false, "reading machine code needs Capstone: %s", dlerror());
		return error_remedy(err, -ENOENT, "Install libcapstone%d.", CS_API_MAJOR);
	}
	EACH_CAPSTONE_FUNCTION(LOOK_UP)
	return 0;
}
