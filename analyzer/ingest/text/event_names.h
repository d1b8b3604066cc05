/* Finds the name of the event on a line, and counts events by name. */
#pragma once

#include "analyzer/ingest/text/body.h"
#include "analyzer/ingest/text/columns.h"
#include "analyzer/ingest/thief_events.h"
#include "common/base/idmap.h"

struct event_name {
	char *text;
	size_t size;
	int64_t count;
	const struct body_kind *kind;
	const struct thief_event *thief; /* or NULL */
};

/* A zeroed one is empty. */
struct event_names {
	ARRAY(struct event_name) all;
	struct idmap by_hash;
};

void event_names_cleanup(struct event_names *names);

/*
 * The entry for the line that `columns` came from, valid until the next call, and the text after
 * the name. NULL if the line names no event.
 */
struct event_name *event_names_find(struct event_names *names, const struct columns *columns,
				    struct slice *body);

/* Adds an EVENT_COUNT for each name that has been counted. */
void event_names_report(const struct event_names *names, struct reorder_buffer *reorder);
