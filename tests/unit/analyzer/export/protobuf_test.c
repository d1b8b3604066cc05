#include "analyzer/export/protobuf.h"
#include "common/base/cleanup.h"
#include "tests/unit/suite.h"

static void assert_starts(const struct buffer *bytes, size_t size, const char *hex)
{
	AUTO(buffer) struct buffer text = { 0 };

	for (size_t i = 0; i < bytes->size && text.size < strlen(hex); i++)
		buffer_printf(&text, "%02x", (unsigned char)bytes->data[i]);
	ASSERT_TEXT(buffer_text(&text), hex);
	ASSERT_INT(bytes->size, size);
}

static void an_integer_takes_seven_bits_a_byte_and_a_negative_one_ten_bytes(void)
{
	AUTO(buffer) struct buffer out = { 0 };

	protobuf_integer(&out, 1, 150);
	protobuf_integer(&out, 16, -2);
	assert_starts(&out, 15, "0896018001feffffffffffffffff01");
}

static void bytes_and_messages_have_their_length_before_them(void)
{
	AUTO(buffer) struct buffer out = { 0 };
	size_t message = protobuf_begin(&out, 3);

	protobuf_bytes(&out, 2, slice_of("ab"));
	protobuf_end(&out, message);
	assert_starts(&out, 6, "1a0412026162");
}

/* The inner message has 128 bytes, and the outer one 131. */
static void a_long_message_moves_up_to_make_room_for_its_length(void)
{
	const char filler[126] = "abc";
	AUTO(buffer) struct buffer out = { 0 };
	size_t outer = protobuf_begin(&out, 1), inner = protobuf_begin(&out, 2);

	protobuf_bytes(&out, 3, (struct slice){ filler, sizeof(filler) });
	protobuf_end(&out, inner);
	protobuf_end(&out, outer);
	assert_starts(&out, 134, "0a83011280011a7e61626300");
}

static void a_fixed64_has_its_low_byte_first(void)
{
	AUTO(buffer) struct buffer out = { 0 };

	protobuf_fixed64(&out, 7, 0x0102030405060708);
	assert_starts(&out, 9, "390807060504030201");
}

static void a_field_is_found_unless_the_message_is_cut_short(void)
{
	const char *message = "\x08\x96\x01\x12\x02xy";

	ASSERT_INT(protobuf_find(slice_of(message), 1).integer, 150);
	CU_ASSERT(slice_equals(protobuf_find(slice_of(message), 2).bytes, "xy"));
	for (size_t size = 0; size < strlen(message); size++)
		ASSERT_INT(protobuf_find((struct slice){ message, size }, 2).number, 0);
}

SUITE("protobuf", TEST(a_fixed64_has_its_low_byte_first),
      TEST(a_field_is_found_unless_the_message_is_cut_short),
      TEST(an_integer_takes_seven_bits_a_byte_and_a_negative_one_ten_bytes),
      TEST(bytes_and_messages_have_their_length_before_them),
      TEST(a_long_message_moves_up_to_make_room_for_its_length));
