/*
 * The compressed records are pieces of one zstd stream. A record in that stream may begin in one
 * piece and end in the next, with plain records between the two.
 */
#include "analyzer/ingest/perf/reader.h"

#include <zstd.h>

#include "analyzer/ingest/stream.h"
#include "common/base/buffer.h"

#define UNPACK_BYTES ((size_t)128 * 1024)

struct perfdata_reader {
	int fd;
	struct stream *stream;
	bool big_endian, ended_early;
	uint64_t offset, size, left; /* of the section of records */

	ZSTD_DStream *zstd;
	ZSTD_inBuffer packed; /* borrowed from the stream */
	bool may_unpack_more;
	struct buffer unpacked;
	size_t unpacked_at;
};

struct perfdata_reader *perfdata_reader_new(int fd, const struct perfdata_header *header)
{
	struct perfdata_reader *reader = mem_new(1, sizeof(*reader));

	reader->fd = fd;
	reader->big_endian = header->attrs.big_endian;
	reader->offset = header->data_offset;
	reader->size = reader->left = header->data_size;
	return reader;
}

void perfdata_reader_free(struct perfdata_reader *reader)
{
	if (!reader)
		return;
	stream_free(reader->stream);
	ZSTD_freeDStream(reader->zstd);
	buffer_cleanup(&reader->unpacked);
	free(reader);
}

static int end_early(struct perfdata_reader *reader)
{
	reader->ended_early = true;
	return 0;
}

static int peek(struct perfdata_reader *reader, uint64_t size, struct slice *out, struct error *err)
{
	if (size < PERF_HEADER_BYTES || size > reader->left || size > PERF_MAX_SECTION_BYTES)
		return end_early(reader);

	int rc = stream_peek(reader->stream, size, out, err);

	if (rc < 0)
		return rc;
	if (out->size < size)
		return end_early(reader);
	out->size = size;
	return 1;
}

static void skip(struct perfdata_reader *reader, size_t size)
{
	stream_skip(reader->stream, size);
	reader->left -= size;
}

static int start_stream(struct perfdata_reader *reader, struct error *err)
{
	if (lseek(reader->fd, (off_t)(reader->offset + reader->size - reader->left), SEEK_SET) < 0)
		return error_errno(err, "cannot reach its records");
	reader->stream = stream_new(reader->fd);
	return 0;
}

/* A CPU's hardware trace follows its record, and may be of any size. */
static int skip_hardware_trace(struct perfdata_reader *reader, uint64_t size)
{
	if (size > reader->left)
		return end_early(reader);
	reader->left -= size;
	stream_free(MOVE(reader->stream));
	return 1;
}

static int next_in_file(struct perfdata_reader *reader, struct slice *out, struct error *err)
{
	if (!reader->left)
		return reader->unpacked_at < reader->unpacked.size ? end_early(reader) : 0;

	int rc = reader->stream ? 0 : start_stream(reader, err);

	if (rc == 0)
		rc = peek(reader, PERF_HEADER_BYTES, out, err);
	if (rc > 0)
		rc = peek(reader, load_u16(out->data + 6, reader->big_endian), out, err);
	if (rc <= 0)
		return rc;

	struct cursor in = cursor_of(*out, reader->big_endian);
	uint32_t type = cursor_u32(&in);

	cursor_u32(&in);
	if (type == PERF_TOOL_TRACING_DATA)
		rc = peek(reader, out->size + (uint64_t)cursor_u32(&in), out, err);
	if (rc <= 0)
		return rc;
	skip(reader, out->size);
	if (type != PERF_TOOL_AUXTRACE)
		return 1;
	out->size = 0;
	return skip_hardware_trace(reader, cursor_u64(&in));
}

/* Whether the record is a piece of the compressed stream, which is then the next to unpack. */
static bool take_piece(struct perfdata_reader *reader, struct slice record)
{
	struct cursor in = cursor_of(record, reader->big_endian);
	uint32_t type = cursor_u32(&in);

	if (type != PERF_TOOL_COMPRESSED && type != PERF_TOOL_COMPRESSED_PADDED)
		return false;
	cursor_u32(&in);

	struct slice piece = type == PERF_TOOL_COMPRESSED ? cursor_rest(&in)
							  : cursor_bytes(&in, cursor_u64(&in));

	if (!reader->zstd)
		reader->zstd = ZSTD_createDStream();
	reader->packed = (ZSTD_inBuffer){ piece.data, piece.size, 0 };
	reader->may_unpack_more = true;
	reader->ended_early |= in.overrun || !reader->zstd;
	return true;
}

static void unpack(struct perfdata_reader *reader)
{
	struct buffer *unpacked = &reader->unpacked;
	size_t rest = unpacked->size - reader->unpacked_at;

	if (rest)
		memmove(unpacked->data, unpacked->data + reader->unpacked_at, rest);
	buffer_truncate(unpacked, rest);
	reader->unpacked_at = 0;

	ZSTD_outBuffer out = { buffer_reserve(unpacked, UNPACK_BYTES), UNPACK_BYTES, 0 };

	reader->ended_early |=
		ZSTD_isError(ZSTD_decompressStream(reader->zstd, &out, &reader->packed));
	buffer_commit(unpacked, out.pos);
	reader->may_unpack_more = reader->packed.pos < reader->packed.size || out.pos == out.size;
}

static bool next_unpacked(struct perfdata_reader *reader, struct slice *out)
{
	const char *at = buffer_text(&reader->unpacked) + reader->unpacked_at;
	size_t left = reader->unpacked.size - reader->unpacked_at;

	if (left < PERF_HEADER_BYTES)
		return false;
	*out = (struct slice){ at, load_u16(at + 6, reader->big_endian) };
	if (out->size < PERF_HEADER_BYTES)
		return end_early(reader);
	if (out->size > left)
		return false;
	reader->unpacked_at += out->size;
	return true;
}

int perfdata_reader_next(struct perfdata_reader *reader, struct slice *out, struct error *err)
{
	while (!reader->ended_early) {
		if (next_unpacked(reader, out))
			return 1;
		if (reader->ended_early)
			break;
		if (reader->may_unpack_more) {
			unpack(reader);
			continue;
		}

		int rc = next_in_file(reader, out, err);

		if (rc <= 0 || (out->size && !take_piece(reader, *out)))
			return rc;
	}
	return 0;
}

bool perfdata_reader_ended_early(const struct perfdata_reader *reader)
{
	return reader->ended_early;
}

double perfdata_reader_progress(const struct perfdata_reader *reader)
{
	return reader->size ? 1 - (double)reader->left / (double)reader->size : 1;
}
