/* The static program has Capstone linked in. */
#include "common/symbols/capstone_library.h"

#define LINKED(name) name,

struct capstone capstone = { EACH_CAPSTONE_FUNCTION(LINKED) };

int machine_code_load_decoder(struct error *err UNUSED)
{
	return 0;
}
