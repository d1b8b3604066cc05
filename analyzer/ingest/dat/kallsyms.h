/* The kernel's function names, by address. A zeroed table is empty. */
#pragma once

#include "common/base/array.h"
#include "common/base/buffer.h"

struct kallsyms {
	struct buffer text; /* as /proc/kallsyms; call kallsyms_index() after filling it */
	ARRAY(struct kernel_symbol {
		uint64_t address;
		struct slice name;
	})
	symbols;
};

void kallsyms_cleanup(struct kallsyms *table);
void kallsyms_index(struct kallsyms *table);
/* The function that holds `address`; empty if none is known to. */
struct slice kallsyms_find(const struct kallsyms *table, uint64_t address);
