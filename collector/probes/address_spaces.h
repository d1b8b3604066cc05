/*
 * Follows the address spaces of the processes in scope, so that a caller in one file of a function
 * in another can be named. For each process that maps a probed file, it notes where its other
 * files lie.
 */
#pragma once

#include "collector/probes/objects.h"

struct address_spaces;

/* Borrows `objects`. Without `whole_machine` it follows scanned processes and their children. */
struct address_spaces *address_spaces_new(struct objects *objects, struct probe_note_sink sink,
					  bool whole_machine);
void address_spaces_free(struct address_spaces *spaces);
DEFINE_AUTO(address_spaces)

/* Reads a process's present maps. Do it again when another file is probed. */
void address_spaces_scan(struct address_spaces *spaces, int32_t pid);
/* Catches up with what was mapped since the last call. */
void address_spaces_poll(struct address_spaces *spaces);
