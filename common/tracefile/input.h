/* Bounded reads from an open trace.dat, and the errors that its parsers share. */
#pragma once

#include "common/base/cursor.h"
#include "common/tracefile/reader.h"

/* -ENODATA: the file ends within `what`. */
#define input_cut(err, what) (input_describe_cut(err, what), -ENODATA)
/* -EBADMSG: `what` makes no sense. */
#define input_damaged(err, what) (input_describe_damage(err, what), -EBADMSG)
/* -EFBIG: the file has more than percept reads. The text follows "it has". */
#define input_too_large(err, ...) (input_describe_excess(err, __VA_ARGS__), -EFBIG)

void input_describe_cut(struct error *err, const char *what);
void input_describe_damage(struct error *err, const char *what);
PRINTF_LIKE(2) void input_describe_excess(struct error *err, const char *format, ...);

static inline bool input_holds(const struct tracefile *file, struct extent extent)
{
	return extent.offset <= file->size && extent.size <= file->size - extent.offset;
}

static inline struct cursor input_cursor(const struct tracefile *file, const struct buffer *bytes)
{
	return cursor_of(buffer_slice(bytes), file->big_endian);
}

struct section {
	uint16_t id;
	bool is_packed;
	struct extent body;
};

/* Each of these that has `out` appends to it. `what` names the bytes in an error. */
int input_read(const struct tracefile *file, struct extent extent, const char *what,
	       struct buffer *out, struct error *err);
/* Unpacks the chunk that `extent` starts with. */
int input_read_chunk(const struct tracefile *file, struct extent extent, const char *what,
		     struct buffer *out, struct error *err);
int input_read_header(const struct tracefile *file, uint64_t offset, const char *what,
		      struct section *section, struct error *err);
/* The body of the section at `offset`, unpacked. It must have that id. */
int input_read_section(const struct tracefile *file, uint64_t offset, uint16_t id, const char *what,
		       struct buffer *out, struct error *err);
