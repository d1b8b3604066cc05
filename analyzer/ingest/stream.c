#include "analyzer/ingest/stream.h"

#include <fcntl.h>
#include <iconv.h>
#include <poll.h>
#include <stdint.h>
#include <sys/stat.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "analyzer/ingest/text/systrace_json.h"
#include "common/base/mem.h"

#define CHUNK_BYTES ((size_t)128 * 1024)
/* More than any one character or header needs before a decoder can take a step. */
#define DECODER_NEEDS 64

struct stream {
	char *data;
	size_t start, end, capacity;
	bool ended;

	int fd;
	off_t file_size, file_read;

	enum wrapper wrapper;
	struct stream *inner;
	bool started, within_frame;
	z_stream zlib;
	ZSTD_DStream *zstd;
	iconv_t utf16;
	struct systrace_json json;
};

/* One step of a decoder. It moves both ranges past what it has used. */
struct step {
	struct slice in;
	char *out;
	size_t room;
};

struct stream *stream_new(int fd)
{
	struct stream *stream = mem_new(1, sizeof(*stream));
	struct stat status;

	stream->fd = fd;
	if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
		stream->file_size = status.st_size;
	return stream;
}

struct stream *stream_unwrap(struct stream *inner, enum wrapper wrapper)
{
	struct stream *stream = mem_new(1, sizeof(*stream));

	stream->inner = inner;
	stream->wrapper = wrapper;
	return stream;
}

void stream_free(struct stream *stream)
{
	if (!stream)
		return;
	if (stream->started && stream->wrapper == WRAPPER_ZSTD)
		ZSTD_freeDStream(stream->zstd);
	else if (stream->started && stream->wrapper == WRAPPER_UTF16)
		iconv_close(stream->utf16);
	else if (stream->started)
		inflateEnd(&stream->zlib);
	stream_free(stream->inner);
	free(stream->data);
	free(stream);
}

/* Where the zlib data starts in the output of `atrace -z`, or 0. */
static size_t atrace_offset(struct slice head)
{
	static const char title[] = "TRACE:\n\x78\x9c";
	const char *at = memmem(head.data, MIN(head.size, 64), title, sizeof(title) - 1);

	return at ? (size_t)(at - head.data) + strlen("TRACE:\n") : 0;
}

/* iconv's name for the encoding, known by a byte order mark or by ASCII with NULs between. */
static const char *utf16_encoding(struct slice head)
{
	const char *c = head.data;

	if (slice_starts_with(head, "\xff\xfe"))
		return "UTF-16LE";
	if (slice_starts_with(head, "\xfe\xff"))
		return "UTF-16BE";
	if (head.size < 16)
		return NULL;
	bool big_endian = !c[0];

	for (size_t i = 0; i < 16; i += 2)
		if (c[i + !big_endian] || (unsigned char)c[i + big_endian] < '\t')
			return NULL;
	return big_endian ? "UTF-16BE" : "UTF-16LE";
}

enum wrapper stream_wrapper(struct slice head)
{
	if (head.size < 2)
		return WRAPPER_NONE;
	if (slice_starts_with(head, "\x1f\x8b"))
		return WRAPPER_GZIP;
	/* The second is the skippable frame that pzstd begins with. */
	if (slice_starts_with(head, "\x28\xb5\x2f\xfd") || slice_starts_with(head, "P*M\x18"))
		return WRAPPER_ZSTD;
	if (atrace_offset(head))
		return WRAPPER_ATRACE;
	if (utf16_encoding(head))
		return WRAPPER_UTF16;
	return systrace_json_detect(head) ? WRAPPER_JSON_TRACE : WRAPPER_NONE;
}

enum wrapper stream_last_wrapper(const struct stream *stream)
{
	return stream->wrapper;
}

static void advance(struct step *step, size_t used, size_t made)
{
	step->in.data += used;
	step->in.size -= used;
	step->out += made;
	step->room -= made;
}

static int start_decoder(struct stream *stream, struct step *step, struct error *err)
{
	if (stream->wrapper == WRAPPER_ZSTD) {
		stream->zstd = ZSTD_createDStream();
		stream->started = stream->zstd != NULL;
	} else if (stream->wrapper == WRAPPER_UTF16) {
		stream->utf16 = iconv_open("UTF-8", utf16_encoding(step->in));
		stream->started = (intptr_t)stream->utf16 != -1;
	} else {
		if (stream->wrapper == WRAPPER_ATRACE)
			advance(step, atrace_offset(step->in), 0);
		/* 32 accepts the headers of both gzip and zlib. */
		stream->started = inflateInit2(&stream->zlib, MAX_WBITS + 32) == Z_OK;
	}
	return stream->started ? 0 : error_set(err, -ENOMEM, "cannot start a decoder for it");
}

static int step_zlib(struct stream *stream, struct step *step, struct error *err)
{
	z_stream *zlib = &stream->zlib;

	/* Tapes and devices pad the last member with zeros, and terminals with newlines. */
	while (!stream->within_frame && step->in.size && strchr("\r\n", step->in.data[0]))
		advance(step, 1, 0);
	if (!stream->within_frame && !step->in.size)
		return 0;
	zlib->next_in = (const Bytef *)step->in.data;
	zlib->avail_in = step->in.size;
	zlib->next_out = (Bytef *)step->out;
	zlib->avail_out = step->room;
	int rc = inflate(zlib, Z_NO_FLUSH);

	if (rc != Z_OK && rc != Z_STREAM_END && rc != Z_BUF_ERROR)
		return error_set(err, -EBADMSG, "its gzip data is damaged (%s)",
				 zlib->msg ? zlib->msg : "no reason given");
	advance(step, step->in.size - zlib->avail_in, step->room - zlib->avail_out);
	stream->within_frame = rc != Z_STREAM_END;
	if (rc == Z_STREAM_END)
		inflateReset(zlib);
	return 0;
}

static int step_zstd(struct stream *stream, struct step *step, struct error *err)
{
	ZSTD_inBuffer in = { step->in.data, step->in.size, 0 };
	ZSTD_outBuffer out = { step->out, step->room, 0 };

	if (!stream->within_frame && !in.size)
		return 0;
	size_t rc = ZSTD_decompressStream(stream->zstd, &out, &in);

	if (ZSTD_isError(rc))
		return error_set(err, -EBADMSG, "its zstd data cannot be unpacked (%s)",
				 ZSTD_getErrorName(rc));
	advance(step, in.pos, out.pos);
	stream->within_frame = rc != 0;
	return 0;
}

static int step_utf16(struct stream *stream, struct step *step, struct error *err)
{
	char *in = (char *)step->in.data;
	size_t before = step->in.size;

	if (!before)
		return 0;
	iconv(stream->utf16, &in, &step->in.size, &step->out, &step->room);
	step->in.data = in;
	if (step->in.size == before)
		return error_set(err, -EBADMSG, "it starts as UTF-16 text but does not go on so");
	return 0;
}

static int run_decoder(struct stream *stream, struct step *step, struct error *err)
{
	int rc = stream->started ? 0 : start_decoder(stream, step, err);

	if (rc < 0)
		return rc;
	if (stream->wrapper == WRAPPER_ZSTD)
		return step_zstd(stream, step, err);
	if (stream->wrapper == WRAPPER_UTF16)
		return step_utf16(stream, step, err);
	return step_zlib(stream, step, err);
}

static int fill_by_decoding(struct stream *stream, struct error *err)
{
	struct slice in;
	int rc = stream_peek(stream->inner, DECODER_NEEDS, &in, err);

	if (rc < 0)
		return rc;
	struct step step = { in, stream->data + stream->end, CHUNK_BYTES };

	rc = run_decoder(stream, &step, err);
	if (rc < 0)
		return error_remedy(err, rc, "Copy it again from where it was made.");
	stream_skip(stream->inner, in.size - step.in.size);
	stream->end += CHUNK_BYTES - step.room;
	stream->ended = !in.size && step.room == CHUNK_BYTES;
	if (!stream->ended || !stream->within_frame)
		return 0;
	rc = error_set(err, -EBADMSG, "its compressed data is cut short");
	return error_remedy(err, rc,
			    "Copy it again, or unpack what there is with `%s <FILE >PART`.",
			    stream->wrapper == WRAPPER_ZSTD ? "zstdcat" : "zcat");
}

static int fill_from_json(struct stream *stream, struct error *err)
{
	struct slice in;
	int rc = stream_peek(stream->inner, SYSTRACE_JSON_NEEDS, &in, err);

	if (rc < 0)
		return rc;
	stream->ended = !in.size;
	if (stream->ended)
		return systrace_json_finish(&stream->json, err);
	struct slice rest = in;

	stream->end +=
		systrace_json_read(&stream->json, &rest, stream->data + stream->end, CHUNK_BYTES);
	stream_skip(stream->inner, in.size - rest.size);
	return 0;
}

static int fill_from_file(struct stream *stream, struct error *err)
{
	ssize_t got = read(stream->fd, stream->data + stream->end, CHUNK_BYTES);

	if (got < 0 && errno == EAGAIN) {
		poll(&(struct pollfd){ .fd = stream->fd, .events = POLLIN }, 1, -1);
		return 0;
	}
	if (got < 0)
		return errno == EINTR ? 0 : error_errno(err, "read failed");
	stream->end += got;
	stream->file_read += got;
	stream->ended = !got;
	return 0;
}

static void make_room(struct stream *stream)
{
	if (stream->start) {
		stream->end -= stream->start;
		memmove(stream->data, stream->data + stream->start, stream->end);
		stream->start = 0;
	}
	if (stream->capacity - stream->end < CHUNK_BYTES) {
		stream->capacity = 2 * (stream->end + CHUNK_BYTES);
		stream->data = mem_resize(stream->data, stream->capacity, 1);
	}
}

int stream_peek(struct stream *stream, size_t size, struct slice *out, struct error *err)
{
	while (stream->end - stream->start < size && !stream->ended) {
		make_room(stream);
		int rc = !stream->inner				 ? fill_from_file(stream, err)
			 : stream->wrapper == WRAPPER_JSON_TRACE ? fill_from_json(stream, err)
								 : fill_by_decoding(stream, err);

		if (rc < 0)
			return rc;
	}
	*out = (struct slice){ stream->data + stream->start, stream->end - stream->start };
	return 0;
}

void stream_skip(struct stream *stream, size_t size)
{
	stream->start += size;
}

double stream_progress(const struct stream *stream)
{
	if (stream->inner)
		return stream_progress(stream->inner);
	return stream->file_size ? MIN((double)stream->file_read / stream->file_size, 1) : -1;
}

static int cannot_save(const char *folder, struct error *err)
{
	int rc = error_errno(err, "cannot keep a copy in %s", folder);

	return error_remedy(err, rc, "Set TMPDIR to a folder with room, or give an unpacked file.");
}

int stream_save(struct stream *stream, struct error *err)
{
	const char *folder = getenv("TMPDIR");

	folder = folder && *folder ? folder : "/tmp";
	AUTO(mem) char *path = mem_printf("%s/percept-XXXXXX", folder);
	AUTO(fd) int fd = mkostemp(path, O_CLOEXEC);

	if (fd < 0 || unlink(path) < 0)
		return cannot_save(folder, err);
	for (off_t offset = 0;;) {
		struct slice bytes;
		int rc = stream_peek(stream, 1, &bytes, err);

		if (rc < 0)
			return rc;
		if (!bytes.size)
			break;
		ssize_t written = pwrite(fd, bytes.data, bytes.size, offset);

		if (written < 0)
			return cannot_save(folder, err);
		stream_skip(stream, written);
		offset += written;
	}
	return fd_take(&fd);
}
