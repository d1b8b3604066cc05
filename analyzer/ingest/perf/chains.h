/* Names the addresses in perf's call chains, from the mappings that each process had then. */
#pragma once

#include "analyzer/ingest/event.h"
#include "analyzer/ingest/perf/header.h"
#include "analyzer/ingest/reorder_buffer.h"

struct perfdata_chains;

/* Borrows `header`. */
struct perfdata_chains *perfdata_chains_new(const struct perfdata_header *header);
void perfdata_chains_free(struct perfdata_chains *chains);

void perfdata_chains_map_kernel(struct perfdata_chains *chains,
				const struct perfdata_mapping *mapping);
void perfdata_chains_map(struct perfdata_chains *chains, int32_t pid,
			 const struct perfdata_mapping *mapping);
/* The process gets a copy of its parent's mappings; with the parent 0, it has none. */
void perfdata_chains_reset(struct perfdata_chains *chains, int32_t pid, int32_t parent_pid);

/*
 * These two set the frames of an EVENT_STACK and of an EVENT_SAMPLE, each valid until its next
 * call. False if there are none.
 */
bool perfdata_chains_kernel(struct perfdata_chains *chains, const struct perfdata_record *record,
			    struct event *event);
bool perfdata_chains_user(struct perfdata_chains *chains, const struct perfdata_record *record,
			  struct event *event);

/* Adds a warning for what could not be named. */
void perfdata_chains_report(const struct perfdata_chains *chains, struct reorder_buffer *out);
