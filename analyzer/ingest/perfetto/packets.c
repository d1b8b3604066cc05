#include "analyzer/ingest/perfetto/packets.h"

#include <inttypes.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "analyzer/ingest/perfetto/fields.h"
#include "common/base/protobuf_reader.h"

#define PACKET_TAG (TRACE_PACKET << 3 | WIRE_LENGTH)
#define MAX_HEADER_BYTES 11
#define STEP_BYTES 65536
#define DETECT_PACKETS 2
#define DETECT_BYTES 256

void packets_cleanup(struct packets *packets)
{
	buffer_cleanup(&packets->unpacked);
}

/* Takes a packet's tag and length off `in`. */
static bool take_header(struct slice *in, uint64_t *size)
{
	uint64_t tag;

	return protobuf_take_varint(in, &tag) && tag == PACKET_TAG &&
	       protobuf_take_varint(in, size);
}

static bool has_control_byte(struct slice head)
{
	for (size_t i = 0; i < MIN(head.size, DETECT_BYTES); i++)
		if ((unsigned char)head.data[i] < '\t')
			return true;
	return false;
}

/* The tag is a newline, so text may begin like a packet. It then fails to go on as one. */
bool packets_detect(struct slice head)
{
	struct slice rest = head;
	uint64_t size;

	for (int count = 0; count < DETECT_PACKETS && rest.size; count++) {
		if (!take_header(&rest, &size))
			return false;
		size = MIN(size, rest.size);
		rest = (struct slice){ rest.data + size, rest.size - size };
	}
	return has_control_byte(head);
}

static bool unpack_deflate(struct slice in, struct buffer *out)
{
	z_stream zlib = { .next_in = (const Bytef *)in.data, .avail_in = in.size };
	/* 32 accepts the headers of both gzip and zlib. */
	int rc = inflateInit2(&zlib, MAX_WBITS + 32);

	while (rc == Z_OK && out->size < PACKETS_MAX_UNPACKED_BYTES) {
		zlib.next_out = (Bytef *)buffer_reserve(out, STEP_BYTES);
		zlib.avail_out = STEP_BYTES;
		rc = inflate(&zlib, Z_NO_FLUSH);
		buffer_commit(out, STEP_BYTES - zlib.avail_out);
	}
	inflateEnd(&zlib);
	return rc == Z_STREAM_END;
}

static bool unpack_zstd(struct slice bytes, struct buffer *out)
{
	ZSTD_DStream *zstd = ZSTD_createDStream();
	ZSTD_inBuffer in = { bytes.data, bytes.size, 0 };
	bool is_whole = false;

	while (zstd && !is_whole && out->size < PACKETS_MAX_UNPACKED_BYTES) {
		ZSTD_outBuffer step = { buffer_reserve(out, STEP_BYTES), STEP_BYTES, 0 };
		size_t rc = ZSTD_decompressStream(zstd, &step, &in);

		if (ZSTD_isError(rc) || (rc && in.pos == in.size && !step.pos))
			break;
		buffer_commit(out, step.pos);
		is_whole = !rc && in.pos == in.size;
	}
	ZSTD_freeDStream(zstd);
	return is_whole;
}

/* The field that holds compressed packets, or a zeroed one. */
static struct protobuf_field compressed_field(struct slice packet)
{
	struct protobuf_field field;

	while (protobuf_next(&packet, &field))
		if (field.number == PACKET_DEFLATED_PACKETS || field.number == PACKET_ZSTD_PACKETS)
			return field;
	return (struct protobuf_field){ 0 };
}

static void unpack(struct packets *packets, struct protobuf_field field)
{
	buffer_truncate(&packets->unpacked, 0);
	if (field.number == PACKET_ZSTD_PACKETS ? unpack_zstd(field.bytes, &packets->unpacked)
						: unpack_deflate(field.bytes, &packets->unpacked))
		packets->waiting = buffer_slice(&packets->unpacked);
	else
		packets->damaged++;
}

static bool next_unpacked(struct packets *packets, struct slice *out)
{
	struct protobuf_field field;

	if (!packets->waiting.size)
		return false;
	if (protobuf_next(&packets->waiting, &field) && field.number == TRACE_PACKET &&
	    !compressed_field(field.bytes).number) {
		*out = field.bytes;
		return true;
	}
	packets->damaged++;
	packets->waiting.size = 0;
	return false;
}

static int next_in_file(struct packets *packets, struct slice *out, struct error *err)
{
	struct slice bytes;
	uint64_t size;
	int rc = stream_peek(packets->stream, MAX_HEADER_BYTES, &bytes, err);

	if (rc < 0 || !bytes.size)
		return rc;
	struct slice rest = bytes;

	packets->is_cut = !take_header(&rest, &size);
	if (packets->is_cut)
		return 0;
	if (size > PACKETS_MAX_BYTES) {
		error_describe(err, false,
			       "the packet at byte %" PRId64 " is over the limit of %zu MB",
			       packets->offset, PACKETS_MAX_BYTES >> 20);
		return error_remedy(err, -EBADMSG, "Copy it again, or record a shorter trace.");
	}
	size_t header = bytes.size - rest.size;

	rc = stream_peek(packets->stream, header + size, &bytes, err);
	packets->is_cut = rc == 0 && bytes.size < header + size;
	if (rc < 0 || packets->is_cut)
		return rc;
	*out = (struct slice){ bytes.data + header, size };
	stream_skip(packets->stream, header + size);
	packets->offset += (int64_t)(header + size);
	return 1;
}

int packets_next(struct packets *packets, struct slice *out, struct error *err)
{
	while (!next_unpacked(packets, out)) {
		int rc = next_in_file(packets, out, err);

		if (rc <= 0)
			return rc;
		struct protobuf_field field = compressed_field(*out);

		if (!field.number)
			break;
		unpack(packets, field);
	}
	return 1;
}
