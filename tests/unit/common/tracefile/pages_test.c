#include "tests/support/page_reader.h"
#include "tests/unit/common/bytes.h"

/* Reads a stream of `stated_size` bytes, and writes down each batch's size or error. */
static void expect_batches(struct slice bytes, uint64_t stated_size, bool is_packed,
			   const char *expected)
{
	AUTO(fd) int fd = memory_file(bytes);
	struct tracefile file = { .fd = fd, .size = bytes.size, .codec = CODEC_ZSTD };
	struct tracefile_stream stream = { .page_size = 4096,
					   .is_packed = is_packed,
					   .data.size = stated_size };
	AUTO(page_reader)
	struct page_reader reader = { .finder = { .file = &file, .stream = &stream } };
	AUTO(buffer) struct buffer story = { 0 };
	struct error err;

	for (int rc; (rc = page_reader_next(&reader, &err));) {
		if (rc > 0)
			buffer_printf(&story, "%zu ", reader.pages.size);
		else
			buffer_add_text(&story, rc == -ENODATA	 ? "cut "
						: rc == -EBADMSG ? "damaged "
								 : "refused ");
	}
	ASSERT_TEXT(buffer_text(&story), expected);
}

static void plain_pages_come_whole_up_to_a_cut(void)
{
	AUTO(mem) char *zeros = mem_new(40, 4096);

	expect_batches((struct slice){ zeros, 40 * 4096 }, 40 * 4096, false, "131072 32768 ");
	expect_batches((struct slice){ zeros, 10000 }, 40 * 4096, false, "8192 cut ");
}

static void reading_goes_on_after_a_damaged_chunk(void)
{
	AUTO(tracefile_packer) struct tracefile_packer *packer = tracefile_packer_new();
	AUTO(encoder) struct encoder out = { 0 };
	size_t ends[3];
	struct error err;

	encoder_number(&out, 3, 4);
	for (size_t i = 0; i < 3; i++) {
		ASSERT_INT(chunk_pack(packer, (struct slice){ "abc", i + 1 }, &out, &err), 0);
		ends[i] = out.bytes.size;
	}
	expect_batches(buffer_slice(&out.bytes), ends[2], true, "1 2 3 ");
	expect_batches(buffer_slice(&out.bytes), ends[2] - 4, true, "1 2 3 ");
	expect_batches(buffer_slice(&out.bytes), ends[0] - 4, true, "1 cut ");
	expect_batches((struct slice){ out.bytes.data, ends[2] - 1 }, ends[2], true, "1 2 cut ");
	expect_batches((struct slice){ out.bytes.data, 2 }, ends[2], true, "cut ");
	out.bytes.data[ends[1] - 1] ^= 1;
	expect_batches(buffer_slice(&out.bytes), ends[2], true, "1 damaged 3 ");
	store_number(out.bytes.data + ends[0] + 4, UINT32_MAX, 4, false);
	expect_batches(buffer_slice(&out.bytes), ends[2], true, "1 refused ");
}

SUITE("tracefile_pages", TEST(plain_pages_come_whole_up_to_a_cut),
      TEST(reading_goes_on_after_a_damaged_chunk));
