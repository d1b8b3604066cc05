/* Encodes samples as common/tracefile/sample.h lays them out. A zeroed writer is ready. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/idmap.h"
#include "common/tracefile/sample.h"

struct sample_writer {
	/* Frames' numbers are valid until this changes, which it does only between records. */
	uint64_t generation;
	struct idmap texts, frames, stacks; /* from a hash of the definition to its number */
	struct buffer record, scratch;
	int64_t sequence, fresh_sequence;
	size_t defined_bytes;
};

/* A text may be NULL. */
struct sample_frame {
	const char *function, *module, *file;
	int32_t line;
	bool is_inlined;
	int64_t late_name;
};

struct sample {
	int64_t ts, period_ns;
	int32_t tid;
	unsigned flags;		/* enum sample_flag */
	const uint32_t *frames; /* innermost first */
	size_t count;
	const char *call, *object, *operation;
	enum sample_object object_kind;
};

void sample_writer_cleanup(struct sample_writer *writer);

/* Yields the frame's number, and defines it if it is new. */
uint32_t sample_writer_frame(struct sample_writer *writer, const struct sample_frame *frame);
void sample_writer_add(struct sample_writer *writer, const struct sample *sample);
/*
 * Call it once writer->record, if it has any bytes, has been stored. The next record is fresh if
 * that is asked for, and now and then in any case.
 */
void sample_writer_end_record(struct sample_writer *writer, bool wants_fresh);
