#include "common/base/cursor.h"
#include "tests/unit/common/bytes.h"

static void numbers_are_read_in_either_byte_order(void)
{
	struct slice bytes = BYTES("\1\2\1\2\3\4\1\2\3\4\5\6\7\10");
	struct cursor little = cursor_of(bytes, false), big = cursor_of(bytes, true);

	ASSERT_INT(cursor_u16(&little), 0x0201);
	ASSERT_INT(cursor_u32(&little), 0x04030201);
	ASSERT_INT(cursor_u64(&little), 0x0807060504030201);
	ASSERT_INT(cursor_u16(&big), 0x0102);
	ASSERT_INT(cursor_u32(&big), 0x01020304);
	ASSERT_INT(cursor_u64(&big), 0x0102030405060708);
	CU_ASSERT(!little.overrun && !little.left);
}

static void after_an_overrun_every_read_gives_nothing(void)
{
	struct cursor in = cursor_of(BYTES("ab\0cde"), false);

	ASSERT_TEXT(cursor_string(&in), "ab");
	ASSERT_TEXT(cursor_string(&in), "");
	ASSERT_INT(cursor_u8(&in), 0);
	ASSERT_INT(cursor_u64(&in), 0);
	CU_ASSERT(in.overrun);
}

static void a_varint_has_at_most_ten_bytes(void)
{
	struct cursor in =
		cursor_of(BYTES("\xac\x02\x81\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01"), false);

	ASSERT_INT(cursor_varint(&in), 300);
	CU_ASSERT_FALSE(in.overrun);
	ASSERT_INT(cursor_varint(&in), 0);
	CU_ASSERT(in.overrun);
}

SUITE("cursor", TEST(numbers_are_read_in_either_byte_order),
      TEST(after_an_overrun_every_read_gives_nothing), TEST(a_varint_has_at_most_ten_bytes));
