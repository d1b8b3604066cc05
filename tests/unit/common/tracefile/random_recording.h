/* A spool of random contents, with a list of what was written to it. */
#pragma once

#include "common/base/array.h"
#include "common/tracefile/piece.h"
#include "tests/unit/common/bytes.h"

struct written_piece {
	struct piece piece; /* its bytes are `plain`: pages here are not compressed */
	struct buffer plain;
	uint64_t end;	 /* the spool's size after it */
	bool is_damaged; /* a test sets this, if whole pieces follow */
};

struct random_recording {
	struct buffer spool;
	uint64_t head_size;
	ARRAY(struct written_piece) written;
	bool has_end;
};

struct random_recording random_recording_write(uint64_t seed, size_t pieces);
void random_recording_cleanup(struct random_recording *recording);

/* The end of the last section that is whole in the spool's first `size` bytes. */
uint64_t random_recording_whole_size(const struct random_recording *recording, uint64_t size);

/* Asserts that `fd`, finished or not, holds just what is whole in the spool's first `size` bytes.
 */
void random_recording_expect(const struct random_recording *recording, uint64_t size, int fd);
