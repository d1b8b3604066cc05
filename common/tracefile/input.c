#include "common/tracefile/input.h"

#include <stdarg.h>
#include <stdio.h>

/* Bytes that do not compress grow a little, and a record wraps them. */
#define MAX_READ (TRACEFILE_MAX_SECTION + (1 << 20))

void input_describe_cut(struct error *err, const char *what)
{
	error_describe(err, false, "the trace is cut short in its %s", what);
	error_advise(err, "Copy it again in full, or record it again.");
}

void input_describe_damage(struct error *err, const char *what)
{
	error_describe(err, false, "the trace is damaged in its %s", what);
	error_advise(err, "Copy it again as a binary file, or record it again.");
}

void input_describe_excess(struct error *err, const char *format, ...)
{
	char excess[200];
	va_list args;

	va_start(args, format);
	vsnprintf(excess, sizeof(excess), format, args);
	va_end(args);
	error_describe(err, false, "the trace is past a limit: it has %s", excess);
	error_advise(err, "It is probably damaged: copy it again, or record it again.");
}

static int refuse_size(const char *what, struct error *err)
{
	return input_too_large(err, "more than %d MB in one piece of its %s",
			       TRACEFILE_MAX_SECTION_MB, what);
}

int input_read(const struct tracefile *file, struct extent extent, const char *what,
	       struct buffer *out, struct error *err)
{
	if (!input_holds(file, extent))
		return input_cut(err, what);
	if (extent.size > MAX_READ)
		return refuse_size(what, err);

	char *bytes = buffer_reserve(out, extent.size);

	for (size_t done = 0; done < extent.size;) {
		ssize_t got = pread(file->fd, bytes + done, extent.size - done,
				    (off_t)(extent.offset + done));

		if (got < 0 && errno != EINTR)
			return error_errno(err, "cannot read the trace's %s", what);
		if (got == 0)
			return input_cut(err, what);
		done += MAX(got, 0);
	}
	buffer_commit(out, extent.size);
	return 0;
}

int input_read_chunk(const struct tracefile *file, struct extent extent, const char *what,
		     struct buffer *out, struct error *err)
{
	AUTO(buffer) struct buffer chunk = { 0 };
	AUTO(unpacker) struct unpacker unpacker = { 0 };
	int rc = input_read(file, extent, what, &chunk, err);

	if (rc < 0)
		return rc;

	struct cursor in = input_cursor(file, &chunk);
	uint32_t packed_size = cursor_u32(&in);
	uint32_t plain_size = cursor_u32(&in);
	struct slice packed = cursor_bytes(&in, packed_size);

	if (plain_size > TRACEFILE_MAX_SECTION)
		return refuse_size(what, err);
	if (in.overrun ||
	    (plain_size && !unpacker_run(&unpacker, file->codec, packed, plain_size, out)))
		return input_damaged(err, what);
	return 0;
}

int input_read_header(const struct tracefile *file, uint64_t offset, const char *what,
		      struct section *section, struct error *err)
{
	AUTO(buffer) struct buffer header = { 0 };
	int rc = input_read(file, (struct extent){ offset, SECTION_HEADER_BYTES }, what, &header,
			    err);

	if (rc < 0)
		return rc;

	struct cursor in = input_cursor(file, &header);

	section->id = cursor_u16(&in);
	section->is_packed = cursor_u16(&in) & SECTION_IS_COMPRESSED;
	cursor_u32(&in); /* its description */
	section->body = (struct extent){ offset + SECTION_HEADER_BYTES, cursor_u64(&in) };
	return 0;
}

int input_read_section(const struct tracefile *file, uint64_t offset, uint16_t id, const char *what,
		       struct buffer *out, struct error *err)
{
	struct section section;
	int rc = input_read_header(file, offset, what, &section, err);

	if (rc < 0)
		return rc;
	if (section.id != id)
		return input_damaged(err, what);
	if (section.is_packed)
		return input_read_chunk(file, section.body, what, out, err);
	return input_read(file, section.body, what, out, err);
}
