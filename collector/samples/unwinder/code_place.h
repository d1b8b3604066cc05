/* An address in a process, as a place in the file that is mapped there. */
#pragma once

#include "collector/samples/unwinder/code_space.h"
#include "common/symbols/machine_code.h"

struct code_place {
	const struct code_mapping *mapping;
	struct code_module *code; /* NULL for JIT code, or for a file that cannot be read */
	uint64_t offset;	  /* in the file */
	uint64_t address;	  /* as linked, if there is `code` */
	/* A walk sets these, and they are valid until its next step. */
	const char *name;  /* of the function, or NULL */
	struct site *site; /* if there is `code` */
};

/* The mapping must hold `pc`. */
struct code_place code_place_in(struct modules *modules, const struct code_mapping *mapping,
				uint64_t pc);
/* Reads instructions into `room`, from `before` bytes ahead of a place that has `code`. */
struct machine_code code_place_read(const struct code_place *place, uint64_t before, char *room,
				    size_t size);
