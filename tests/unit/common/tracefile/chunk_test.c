#include "common/tracefile/chunk.h"

#include <zlib.h>

#include "common/base/cursor.h"
#include "common/tracefile/writer.h"
#include "tests/unit/common/bytes.h"

static void a_chunk_unpacks_to_its_stated_size_or_not_at_all(void)
{
	AUTO(tracefile_packer) struct tracefile_packer *packer = tracefile_packer_new();
	AUTO(encoder) struct encoder chunk = { .big_endian = true };
	AUTO(unpacker) struct unpacker unpacker = { 0 };
	AUTO(buffer) struct buffer out = { 0 };
	struct error err;

	ASSERT_INT(chunk_pack(packer, slice_of("some pages"), &chunk, &err), 0);

	struct cursor in = cursor_of(buffer_slice(&chunk.bytes), true);

	ASSERT_INT(cursor_u32(&in), chunk.bytes.size - CHUNK_HEADER_BYTES);
	ASSERT_INT(cursor_u32(&in), 10);

	struct slice packed = cursor_rest(&in);

	CU_ASSERT(unpacker_run(&unpacker, CODEC_ZSTD, packed, 10, &out));
	CU_ASSERT_FALSE(unpacker_run(&unpacker, CODEC_ZSTD, packed, 9, &out));
	CU_ASSERT_FALSE(unpacker_run(&unpacker, CODEC_ZSTD, packed, 11, &out));
	CU_ASSERT_FALSE(unpacker_run(&unpacker, CODEC_NONE, packed, 10, &out));
	ASSERT_SLICE(buffer_slice(&out), "some pages");
}

static void one_packer_takes_large_and_small_batches_in_turn(void)
{
	AUTO(tracefile_packer) struct tracefile_packer *packer = tracefile_packer_new();
	AUTO(unpacker) struct unpacker unpacker = { 0 };
	static const int counts[] = { 20000, 10, 20000 };
	struct error err;

	for (size_t i = 0; i < LENGTH_OF(counts); i++) {
		AUTO(buffer) struct buffer pages = { 0 }, out = { 0 };
		struct slice chunk;

		for (int event = 0; event < counts[i]; event++)
			buffer_printf(&pages, "switch to %d;", event % 97);
		ASSERT_INT(tracefile_pack(packer, buffer_slice(&pages), &chunk, &err), 0);
		CU_ASSERT(unpacker_run(&unpacker, CODEC_ZSTD,
				       (struct slice){ chunk.data + CHUNK_HEADER_BYTES,
						       chunk.size - CHUNK_HEADER_BYTES },
				       pages.size, &out));
		ASSERT_SLICE(buffer_slice(&out), pages.data);
	}
}

static void zlib_chunks_are_read_too(void)
{
	AUTO(unpacker) struct unpacker unpacker = { 0 };
	AUTO(buffer) struct buffer out = { 0 };
	char packed[64];
	uLongf size = sizeof(packed);

	ASSERT_INT(compress((Bytef *)packed, &size, (const Bytef *)"pages", 5), Z_OK);
	CU_ASSERT(unpacker_run(&unpacker, CODEC_ZLIB, (struct slice){ packed, size }, 5, &out));
	CU_ASSERT_FALSE(
		unpacker_run(&unpacker, CODEC_ZLIB, (struct slice){ packed, size }, 6, &out));
	ASSERT_SLICE(buffer_slice(&out), "pages");
}

SUITE("tracefile_chunk", TEST(a_chunk_unpacks_to_its_stated_size_or_not_at_all),
      TEST(one_packer_takes_large_and_small_batches_in_turn), TEST(zlib_chunks_are_read_too));
