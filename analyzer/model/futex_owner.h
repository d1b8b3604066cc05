/* The lock that a futex is a word of. One lock may have several, and a runtime may give each thread
 * its own. */
#pragma once

#include "analyzer/ingest/event.h"
#include "common/base/buffer.h"

/* Appends a name for the object of the sample's wait, which is empty if the futex tells none. */
void futex_owner_add_name(struct buffer *out, const struct event_sample *sample);
