/* Leaves arguments, paths and addresses out of events, as schema/queries/redact.sql does of rows.
 */
#pragma once

#include "analyzer/ingest/event.h"
#include "common/base/array.h"
#include "common/base/interner.h"

/* A zeroed one is ready. */
struct event_redactor {
	struct event event;
	ARRAY(struct event_frame) frames;
	struct interner instances; /* of systemd's units */
	struct interner names;
};

void event_redactor_cleanup(struct event_redactor *redactor);
/* Yields what is left of the event, valid until the next call; or NULL if nothing is. */
const struct event *event_redact(struct event_redactor *redactor, const struct event *event);
