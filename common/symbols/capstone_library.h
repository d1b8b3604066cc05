/*
 * Capstone. It is loaded on demand, as relocating its tables takes longer than a short report.
 * `make static` puts packaging/static_capstone.c in the place of capstone_library.c.
 */
#pragma once

#include <capstone.h>

#include "common/symbols/machine_code.h"

#define EACH_CAPSTONE_FUNCTION(apply)                                                   \
	apply(cs_open) apply(cs_close) apply(cs_option) apply(cs_malloc) apply(cs_free) \
		apply(cs_disasm) apply(cs_disasm_iter) apply(cs_reg_name) apply(cs_insn_group)
#define CAPSTONE_POINTER(name) __typeof__(name) *(name);

/* Valid once machine_code_load_decoder() has succeeded. */
extern struct capstone {
	EACH_CAPSTONE_FUNCTION(CAPSTONE_POINTER)
} capstone;
