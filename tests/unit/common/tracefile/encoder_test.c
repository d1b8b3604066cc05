#include "common/tracefile/encoder.h"
#include "tests/unit/common/bytes.h"

static void sizes_are_filled_in_at_the_end(void)
{
	AUTO(encoder) struct encoder out = { .big_endian = true };
	size_t section = encoder_begin_section(&out, 0x0102, 1);

	encoder_option(&out, 8, 0x0304, 2);
	encoder_end_section(&out, section);
	ASSERT_BYTES(buffer_slice(&out.bytes), BYTES("\1\2\0\1\0\0\0\0\0\0\0\0\0\0\0\10"
						     "\0\10\0\0\0\2\3\4"));
}

static void the_checksum_is_crc32_without_its_own_field(void)
{
	/* 0x414fa339 is the well-known CRC-32 of this sentence, less the four dashes. */
	ASSERT_INT(record_checksum(slice_of("The quick brown ----fox jumps over the lazy dog")),
		   0x414fa339);
}

SUITE("tracefile_encoder", TEST(sizes_are_filled_in_at_the_end),
      TEST(the_checksum_is_crc32_without_its_own_field));
