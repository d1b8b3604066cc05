/* Splits a Perfetto trace into its packets, and unpacks those that hold compressed ones. */
#pragma once

#include <stdint.h>

#include "analyzer/ingest/stream.h"
#include "common/base/buffer.h"

/* Perfetto's own limit. scxtop writes all of a CPU's events as one packet. */
#define PACKETS_MAX_BYTES ((size_t)256 << 20)
/* Perfetto compresses about half a megabyte at a time. */
#define PACKETS_MAX_UNPACKED_BYTES ((size_t)64 << 20)

/* Set the stream, which it borrows, and zero the rest. */
struct packets {
	struct stream *stream;

	int64_t offset;	 /* where the next packet begins */
	bool is_cut;	 /* what follows `offset` is no whole packet */
	int64_t damaged; /* compressed packets that were left out, in whole or in part */
	struct buffer unpacked;
	struct slice waiting; /* in `unpacked` */
};

void packets_cleanup(struct packets *packets);

/* Whether a file that starts with `head` is made of packets. */
bool packets_detect(struct slice head);

/* 1: *out is a TracePacket, valid until the next call. 0: no more. Negative: see err. */
int packets_next(struct packets *packets, struct slice *out, struct error *err);
