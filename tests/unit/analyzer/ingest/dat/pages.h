/* Builds ring-buffer pages, as kernel/trace/ring_buffer.c lays them out, for a 64-bit kernel. */
#pragma once

#include "common/tracefile/encoder.h"
#include "tests/unit/analyzer/ingest/events.h"

#define TEST_PAGE_BYTES 512

/* The format of an event with the id 1, whose one field follows the eight common bytes. */
#define SOFTIRQ_EXIT_FORMAT \
	"name: softirq_exit\nID: 1\nformat:\n\tfield:unsigned int vec;\toffset:8;\tsize:4;\n"

/* A page with one softirq_exit, after `lost` events. */
static inline void add_softirq_page(struct encoder *out, uint64_t ts, uint32_t vector,
				    uint64_t lost)
{
	size_t end = out->bytes.size + TEST_PAGE_BYTES;

	encoder_number(out, ts, 8);
	encoder_number(out, 16 | (lost ? 3U << 30 : 0), 8);
	encoder_number(out, 3, 4); /* three words, and no time since the page's own */
	encoder_number(out, 1, 8);
	encoder_number(out, vector, 4);
	encoder_number(out, lost, 8);
	while (out->bytes.size < end)
		encoder_number(out, 0, 1);
}
