#include "analyzer/ingest/stream.h"

#include <zlib.h>
#include <zstd.h>

#include "common/base/mem.h"
#include "tests/unit/common/bytes.h"

static void add_deflated(struct buffer *out, struct slice plain, bool as_gzip)
{
	size_t room = plain.size + 4096;
	z_stream zlib = { .next_in = (Bytef *)plain.data,
			  .avail_in = plain.size,
			  .next_out = (Bytef *)buffer_reserve(out, room),
			  .avail_out = room };

	deflateInit2(&zlib, 6, Z_DEFLATED, MAX_WBITS + (as_gzip ? 16 : 0), 8, Z_DEFAULT_STRATEGY);
	ASSERT_INT(deflate(&zlib, Z_FINISH), Z_STREAM_END);
	buffer_commit(out, zlib.total_out);
	deflateEnd(&zlib);
}

static void add_zstd(struct buffer *out, struct slice plain)
{
	size_t room = ZSTD_compressBound(plain.size);

	buffer_commit(out,
		      ZSTD_compress(buffer_reserve(out, room), room, plain.data, plain.size, 1));
}

/* Unwraps `bytes`, which must give `plain` or else the error `reason`. */
static void expect_unwrapped(struct slice bytes, struct slice plain, const char *reason)
{
	AUTO(fd) int fd = memory_file(bytes);
	AUTO(buffer) struct buffer found = { 0 };
	struct error err = { 0 };

	CU_ASSERT_FATAL(stream_wrapper(bytes) != WRAPPER_NONE);

	AUTO(stream) struct stream *stream = stream_unwrap(stream_new(fd), stream_wrapper(bytes));
	AUTO(fd) int saved = stream_save(stream, &err);

	if (reason) {
		ASSERT_INT(saved, -EBADMSG);
		ASSERT_CONTAINS(err.text, reason);
		return;
	}
	add_file_bytes(&found, saved);
	ASSERT_BYTES(buffer_slice(&found), plain);
	CU_ASSERT(stream_progress(stream) == 1);
}

static void joined_members_of_any_size_unpack_as_one(void)
{
	AUTO(buffer) struct buffer plain = { 0 }, gzip = { 0 }, zstd = { 0 };
	const size_t sizes[] = { 1, 300000, 0, 70 };
	uint64_t seed = 5;

	for (size_t i = 0; i < LENGTH_OF(sizes); i++) {
		add_random_bytes(&plain, &seed, sizes[i]);

		struct slice member = { plain.data + plain.size - sizes[i], sizes[i] };

		add_deflated(&gzip, member, true);
		add_zstd(&zstd, member);
	}
	buffer_add(&gzip, "\r\n\0\0", 4);
	expect_unwrapped(buffer_slice(&gzip), buffer_slice(&plain), NULL);
	expect_unwrapped(buffer_slice(&zstd), buffer_slice(&plain), NULL);
}

static void cut_or_changed_data_is_an_error(void)
{
	AUTO(buffer) struct buffer gzip = { 0 }, zstd = { 0 };
	struct slice text = slice_of("some lines of a trace");

	add_deflated(&gzip, text, true);
	add_zstd(&zstd, text);
	expect_unwrapped((struct slice){ gzip.data, gzip.size - 1 }, text, "cut short");
	expect_unwrapped((struct slice){ zstd.data, zstd.size - 1 }, text, "cut short");
	gzip.data[gzip.size - 6] ^= 1;
	buffer_add_text(&zstd, "not a frame");
	expect_unwrapped(buffer_slice(&gzip), text, "its gzip data is damaged");
	expect_unwrapped(buffer_slice(&zstd), text, "its zstd data cannot be unpacked");
}

static void atrace_output_is_inflated_after_its_title(void)
{
	AUTO(buffer) struct buffer file = { 0 };

	buffer_add_text(&file, "capturing trace... done\nTRACE:\n");
	add_deflated(&file, slice_of("# tracer: nop\n"), false);
	expect_unwrapped(buffer_slice(&file), slice_of("# tracer: nop\n"), NULL);
}

static void utf16_becomes_utf8(void)
{
	expect_unwrapped(BYTES("\xff\xfez\0\xe9\0"), slice_of("\uFEFFzé"), NULL);
	expect_unwrapped(BYTES("\xfe\xff\0z"), slice_of("\uFEFFz"), NULL);
	expect_unwrapped(BYTES("#\0 \0t\0r\0a\0c\0e\0r\0"), slice_of("# tracer"), NULL);
	expect_unwrapped(BYTES("\0#\0 \0t\0r\0a\0c\0e\0r"), slice_of("# tracer"), NULL);
	expect_unwrapped(BYTES("\xff\xfez\0\0\xdcz\0"), slice_of(""), "does not go on so");
	expect_unwrapped(BYTES("\xfe\xff\xd8\x3d\xde\0\x20\xac"), slice_of("\uFEFF\U0001F600€"),
			 NULL);
	expect_unwrapped(BYTES("\xfe\xff\xd8\x3d\0z"), slice_of(""), "does not go on so");
	expect_unwrapped(BYTES("\xfe\xff\0z\0"), slice_of(""), "does not go on so");
	ASSERT_INT(stream_wrapper(slice_of("# tracer: nop\n#\n# TASK")), WRAPPER_NONE);
}

SUITE("stream", TEST(joined_members_of_any_size_unpack_as_one),
      TEST(cut_or_changed_data_is_an_error), TEST(atrace_output_is_inflated_after_its_title),
      TEST(utf16_becomes_utf8));
