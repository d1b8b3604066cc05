/*
 * A context is what is known of a change beyond its own fields. Today that is the interrupt that
 * ended a wait, and whether the disk had been reading or writing. Each distinct context is stored
 * once, and changes refer to it by id.
 */
#pragma once

#include "common/base/array.h"
#include "common/base/idmap.h"
#include "common/base/slice.h"

enum disk_request {
	DISK_UNKNOWN,
	DISK_READ,
	DISK_WRITE, /* or a flush */
};

struct context {
	char *interrupt; /* the handler's name, or the softirq's; or NULL */
	enum disk_request request;
};

/* A zeroed one is empty. */
struct contexts {
	uint32_t id_base;	    /* the last id that earlier recordings of the database use */
	ARRAY(struct context) list; /* a context's id is id_base, plus its index, plus 1 */
	struct idmap by_hash;	    /* the index, plus 1 */
};

void contexts_cleanup(struct contexts *contexts);
/* The id for an interrupt of that name. 0 if the name is empty, or there are too many. */
uint32_t contexts_intern_interrupt(struct contexts *contexts, struct slice name);
/* The id for that request, with the interrupt of the context `id`, which may be 0. */
uint32_t contexts_intern_request(struct contexts *contexts, uint32_t id, enum disk_request request);
