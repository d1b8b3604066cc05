/* What a trace's packets say of the machine, of its clocks, and of the buffers that it went
 * through. */
#pragma once

#include "analyzer/ingest/perfetto/bundles.h"
#include "analyzer/ingest/reorder_buffer.h"
#include "common/base/protobuf_reader.h"

/* A zeroed one knows nothing. */
struct machine {
	char release[65], arch[65];
	uint64_t cpu_count;
	uint64_t boot_ns, raw_ns, unix_ns; /* one moment, on three clocks; 0 if not known */
	uint64_t overruns_at_start, overruns_at_end;
	/* The tracing service's buffer was full: it overwrote old packets, or refused new ones. */
	bool has_overwritten, has_discarded;
};

/* Takes any field of a TracePacket. */
void machine_read(struct machine *machine, struct protobuf_field field);

/* Added to an event's ts, it gives the time since boot. False if that is not known. */
bool machine_boot_offset(const struct machine *machine, const struct bundles *bundles,
			 int64_t *out);
/* The kernel's version as 100 * major + minor, or 0. */
int machine_kernel_version(const struct machine *machine);

/* Adds the facts that come before the events, and those that come after. */
void machine_describe(const struct machine *machine, const struct bundles *bundles,
		      struct reorder_buffer *out);
void machine_report_losses(const struct machine *machine, struct reorder_buffer *out);
