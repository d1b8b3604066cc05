/* From an address to its place in the source, and to the functions that were inlined there. */
#pragma once

#include <elfutils/libdw.h>

#include "common/symbols/source_frame.h"

struct source_lines;

/* Borrows `dwarf`. A unit of compilation is read when an address first falls in it. */
struct source_lines *source_lines_new(Dwarf *dwarf);
void source_lines_free(struct source_lines *lines);

/*
 * Appends the inlined frames, innermost first, and then one for the function that holds them. It
 * may lack a name, and all but the innermost have the place of their call.
 */
void source_lines_find(struct source_lines *lines, uint64_t address, source_frame_list *out);
