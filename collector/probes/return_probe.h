/*
 * Decides where the kernel's return probe may be used. It is the cheapest way to see a return, and
 * sees every tail call through. But it replaces the return address on the stack, which kills a
 * program that unwinds, moves or switches its stacks. Elsewhere return_sites.h takes its place.
 */
#pragma once

#include "common/symbols/elf_file.h"

/* `release` is the kernel's, as uname() gives it. `has_filter`: some entries will not be stored. */
bool return_probe_suits(const struct elf_file *elf, const char *release, bool has_filter);
