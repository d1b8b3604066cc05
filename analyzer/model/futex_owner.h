/* The lock that a futex is a word of. One lock may have several, and a runtime may give each thread
 * its own. */
#pragma once

#include "analyzer/ingest/event.h"
#include "common/base/buffer.h"

enum futex_layout {
	LAYOUT_PLAIN,
	LAYOUT_PAIR,	  /* its waiters sleep on either half of one 64-bit word */
	LAYOUT_BARE_PAIR, /* likewise, and that word is all of it */
	LAYOUT_PER_THREAD,
};

/* It depends on the sample's stack alone, and is slow to find. */
enum futex_layout futex_owner_layout(const struct event_sample *sample);
/* Appends a name for the object of a wait, which is empty if the futex tells none. */
void futex_owner_add_name(struct buffer *out, struct slice futex, enum futex_layout layout);
