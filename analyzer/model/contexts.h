/*
 * A context is what is known of a change beyond its own fields. Today that is the interrupt that
 * ended a wait. Each distinct context is stored once, and changes refer to it by id.
 */
#pragma once

#include "common/base/array.h"
#include "common/base/idmap.h"
#include "common/base/slice.h"

struct context {
	char *interrupt; /* the handler's name, or the softirq's */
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
