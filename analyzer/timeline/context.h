/* Looks up a change's `context` in the table _context. Ids are unique in the whole database. */
#pragma once

#include <stdint.h>

#include "analyzer/store/store.h"

/*
 * The interrupt that ended a wait: its handler's name, such as "nvidia", or else its softirq's,
 * such as "BLOCK". 1: the caller frees *name. 0: there is none, and *name is NULL. Negative: see
 * err.
 */
int context_interrupt(struct store *store, uint32_t context, char **name, struct error *err);
/* Likewise the request that the disk had completed: "read" or "write". */
int context_disk_request(struct store *store, uint32_t context, char **name, struct error *err);
