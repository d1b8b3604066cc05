#include "common/base/cursor.h"
#include "common/tracefile/writer.h"
#include "tests/unit/common/bytes.h"

static void any_note_comes_back_and_no_part_of_one_does(void)
{
	for (uint64_t round = 0, seed = 1; round < 200; round++) {
		AUTO(buffer) struct buffer bytes = { 0 }, encoded = { 0 };
		struct note note = { .kind = round,
				     .value_count = round % 9,
				     .ts = INT64_MIN + (int64_t)round },
			    back = { 0 };

		for (unsigned i = 0; i < note.value_count; i++)
			note.values[i] =
				(int64_t)random_below(&seed, UINT64_MAX) >> random_below(&seed, 64);
		add_random_bytes(&bytes, &seed, round);
		note.bytes = buffer_slice(&bytes);
		note_encode(&note, &encoded);

		struct cursor in = cursor_of(buffer_slice(&encoded), false);

		CU_ASSERT(note_decode(&in, &back) && !in.left);
		ASSERT_INT(back.kind, note.kind);
		ASSERT_INT(back.ts, note.ts);
		ASSERT_BYTES(back.bytes, note.bytes);
		for (unsigned i = 0; i < NOTE_MAX_VALUES; i++)
			ASSERT_INT(back.values[i],
				   i < note.value_count ? note.values[i] : NOTE_UNKNOWN);
		in = cursor_of(
			(struct slice){ encoded.data, 1 + random_below(&seed, encoded.size - 1) },
			false);
		CU_ASSERT(!note_decode(&in, &back) && in.overrun);
	}
}

static void a_later_releases_extra_values_are_skipped(void)
{
	/* Kind 3 at time 5, ten values that start 0, -1, 1, and two bytes. */
	struct cursor in = cursor_of(BYTES("\3\12\12\0\1\2\3\4\5\6\7\10\11\2sh"), false);
	struct note note = { 0 };

	CU_ASSERT(note_decode(&in, &note));
	ASSERT_INT(note.ts, 5);
	ASSERT_INT(note.value_count, NOTE_MAX_VALUES);
	ASSERT_INT(note.values[1], -1);
	ASSERT_SLICE(note.bytes, "sh");
}

SUITE("tracefile_note", TEST(any_note_comes_back_and_no_part_of_one_does),
      TEST(a_later_releases_extra_values_are_skipped));
