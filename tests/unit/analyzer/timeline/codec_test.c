#include "analyzer/timeline/codec.h"

#include "analyzer/ingest/event.h"
#include "tests/unit/analyzer/timeline/sample.h"

#define BYTES(text) ((struct slice){ text, sizeof(text) - 1 })

static const struct codec_limits wide = { 0, 1 << 26, 8192, 0, 1LL << 62 };

/* A number of up to that many bits, with small ones as likely as large. */
static uint64_t random_bits(uint64_t *seed, unsigned bits)
{
	return random_below(seed, 1ULL << random_below(seed, bits + 1));
}

static struct change random_change(uint64_t *seed)
{
	struct change change = { .utid = 1 + random_bits(seed, 25) };

	change.other = random_bits(seed, 26);
	change.cpu = (int16_t)random_bits(seed, 13);
	change.detail = (int16_t)random_bits(seed, 16);
	change.state = random_below(seed, STATE_CPU_KNOWN);
	change.left = random_below(seed, TASK_DEAD + 1);
	change.source = random_below(seed, WAKE_SOURCE_COUNT);
	change.flags = random_below(seed, 16);
	return change;
}

/* Many repeat an earlier one but for the time, or but for the time and the context. */
static change_list random_changes(uint64_t seed, size_t count)
{
	change_list changes = { 0 };

	for (size_t i = 0; i < count; i++) {
		struct change change = i && random_below(&seed, 4)
					       ? changes.items[random_below(&seed, MIN(i, 20))]
					       : random_change(&seed);

		change.ts = (int64_t)random_bits(&seed, 62);
		if (random_below(&seed, 2))
			change.context = random_bits(&seed, 32);
		*ARRAY_PUSH(changes) = change;
	}
	return changes;
}

static void changes_come_back_as_they_were(void)
{
	for (uint64_t seed = 0; seed < 50; seed++) {
		AUTO(array)
		change_list changes = random_changes(seed, 1 + seed * seed * 8), back = { 0 };
		AUTO(buffer) struct buffer bytes = { 0 };

		codec_encode(changes.items, changes.count, 0, &bytes);
		CU_ASSERT(codec_decode(buffer_slice(&bytes), &wide, &back));
		CU_ASSERT(back.count == changes.count &&
			  changes_are_equal(back.items, changes.items, back.count));
	}
}

static void a_repeat_may_be_any_time_later_or_earlier_up_to_the_limit(void)
{
	AUTO(array) change_list changes = { 0 }, back = { 0 };
	AUTO(buffer) struct buffer bytes = { 0 };
	struct change change = { 1 << 30, 7, .state = STATE_SLEEPING };
	struct codec_limits limits = wide;

	for (int bits = 29; bits >= 0; bits--) {
		const int64_t steps[] = { 1 << bits, -(1 << bits), (1 << bits) - 1 };

		for (size_t i = 0; i < LENGTH_OF(steps); i++) {
			change.ts += steps[i];
			*ARRAY_PUSH(changes) = change;
		}
	}
	/* The latest change is last. */
	change.ts += 1 << 19;
	*ARRAY_PUSH(changes) = change;
	codec_encode(changes.items, changes.count, 0, &bytes);
	limits.end_ts = change.ts;
	CU_ASSERT(codec_decode(buffer_slice(&bytes), &limits, &back));
	CU_ASSERT(back.count == changes.count &&
		  changes_are_equal(back.items, changes.items, back.count));
	limits.end_ts--;
	CU_ASSERT_FALSE(codec_decode(buffer_slice(&bytes), &limits, &back));
}

#define ZEROES "\0\0\0\0\0\0\0\0"

static const struct change three[] = {
	{ 100, 7, 9, 2, 3, STATE_SLEEPING, TASK_SLEEPING, WAKE_TASK, 0, 0 },
	{ 99, 7, 9, 2, 3, STATE_SLEEPING, TASK_SLEEPING, WAKE_TASK, 0, 0 },
	{ 104, 7, 0, CHANGE_NO_CPU, 0, STATE_RUNNABLE, 0, WAKE_IRQ, CHANGE_WOKEN, 300 },
};

static void expect_three(struct slice bytes)
{
	AUTO(array) change_list changes = { 0 };

	CU_ASSERT(codec_decode(bytes, &wide, &changes));
	CU_ASSERT(changes.count == 3 && changes_are_equal(changes.items, three, 3));
}

/* The bytes were written by hand from the descriptions in the source. They must decode for ever. */
static void the_bytes_of_formats_1_to_4_decode(void)
{
	expect_three(BYTES("\x85\x07\x09\x03\x03\x94\x30\xc8\x01"
			   "\x05\x01"
			   "\x80\x07\x00\x00\x00\xd2\x82\x02\xac\x02\x0a"));
}

static void the_bytes_of_format_5_decode_and_are_what_is_written(void)
{
	const struct slice expected = BYTES("\x00\x03\x02\x64"
					    "\x01\x01\x01\x01\x02\x02\x01"
					    "\x07\x09\x03\x03\x14\x18\x00\x00"
					    "\x07\x00\x00\x00\x52\x01\x2c\x01"
					    "\x00\x00\x00\x01\x01\x0a" ZEROES);
	AUTO(buffer) struct buffer bytes = { 0 };

	expect_three(expected);
	codec_encode(three, LENGTH_OF(three), 0, &bytes);
	CU_ASSERT(bytes.size == expected.size &&
		  memcmp(bytes.data, expected.data, bytes.size) == 0);
}

static void a_form_is_stored_once_however_many_take_turns(void)
{
	static struct change changes[TIMELINE_CHUNK];
	AUTO(buffer) struct buffer bytes = { 0 };
	const size_t forms = 1000;

	for (size_t i = 0; i < LENGTH_OF(changes); i++)
		changes[i] = (struct change){ (int64_t)i, 1 + i % forms, .state = STATE_RUNNING };
	codec_encode(changes, LENGTH_OF(changes), 0, &bytes);
	/* A head; a utid, a CPU and a word for each form; a number and a time for each change. */
	ASSERT_INT(bytes.size, 13 + forms * (2 + 1 + 1) + LENGTH_OF(changes) * (2 + 1) + 8);
}

/* One change, with a byte for each field but the context. */
#define BLOCK(ts, form, change) \
	BYTES("\x00\x01\x01" ts "\x01\x01\x01\x01\x01\x00\x01" form change ZEROES)

static void a_block_with_anything_out_of_range_is_refused(void)
{
	const struct codec_limits limits = { 0, 8, 2, 0, 50 };
	const struct slice sound = BLOCK("\x01", "\x01\x00\x01\x00\x01", "\x00\x00");
	const struct slice damaged[] = {
		BLOCK("\x01", "\x01\x00\x01\x00\x01", "\x01\x00"), /* the form's number */
		BLOCK("\x01", "\x08\x00\x01\x00\x01", "\x00\x00"), /* the thread */
		BLOCK("\x01", "\x01\x08\x01\x00\x01", "\x00\x00"), /* the waker */
		BLOCK("\x01", "\x01\x00\x03\x00\x01", "\x00\x00"), /* the CPU */
		BLOCK("\x01", "\x01\x00\x01\x00\x0f", "\x00\x00"), /* the state */
		BLOCK("\x33", "\x01\x00\x01\x00\x01", "\x00\x00"), /* the first time */
		BLOCK("\x01", "\x01\x00\x01\x00\x01", "\x00\x03"), /* a time before the start */
		BYTES("\x00\x01\x02\x01\x00\x00\x00\x00\x00\x00\x00\x00" ZEROES), /* the forms */
		BYTES("\x00\x01\x01\x01\x09\x00\x00\x00\x00\x00\x00" ZEROES ZEROES
			      ZEROES), /* a length */
	};
	AUTO(array) change_list changes = { 0 };

	CU_ASSERT(codec_decode(sound, &limits, &changes));
	for (size_t i = 0; i < LENGTH_OF(damaged); i++)
		ASSERT_INT(codec_decode(damaged[i], &limits, &changes) ? (int)i : -1, -1);
	for (size_t size = 1; size < sound.size; size++)
		CU_ASSERT_FALSE(
			codec_decode((struct slice){ sound.data, size }, &limits, &changes));
}

/* The sanitizers see any read beyond the bytes. */
static void whatever_a_changed_byte_gives_is_within_the_limits(void)
{
	AUTO(array) change_list changes = random_changes(7, 300), back = { 0 };
	AUTO(buffer) struct buffer bytes = { 0 };
	uint64_t seed = 7;

	codec_encode(changes.items, changes.count, 0, &bytes);
	for (int i = 0; i < 2000; i++) {
		AUTO(mem) char *copy = mem_copy(bytes.data, bytes.size);
		size_t beyond = 0;

		copy[random_below(&seed, i % 2 ? 24 : bytes.size)] = (char)random_bits(&seed, 8);
		back.count = 0;
		if (!codec_decode((struct slice){ copy, bytes.size }, &wide, &back))
			continue;
		ARRAY_EACH(change, back)
			beyond += MAX(change->utid, change->other) >= wide.utid_limit ||
				  change->cpu >= (int)wide.cpu_limit ||
				  change->state >= STATE_COUNT || change->ts < 0 ||
				  change->ts > wide.end_ts;
		ASSERT_INT(beyond, 0);
	}
}

static void so_is_a_change_of_formats_1_to_4(void)
{
	const struct codec_limits limits = { 0, 8, 2, 0, 50 };
	const struct slice damaged[] = {
		BYTES("\x80\x01\x00\x01\x00\x01\x02\x05\x02"), /* a slot that was never set */
		BYTES("\x80\x08\x00\x01\x00\x01\x02"),	       /* the thread */
		BYTES("\x80\x01\x08\x01\x00\x01\x02"),	       /* the waker */
		BYTES("\x80\x01\x00\x03\x00\x01\x02"),	       /* the CPU */
		BYTES("\x80\x01\x00\x00\x00\x01\x02"),	       /* running on no CPU */
		BYTES("\x80\x00\x00\x01\x00\x01\x02"),	       /* a CPU with a thread's state */
		BYTES("\x80\x01\x00\x01\x00\x0f\x02"),	       /* the state */
		BYTES("\x80\x01\x00\x01\x00\x01\x66"),	       /* the time */
		BYTES("\x80\x01\x00\x01\x00\x01"),	       /* cut short */
		BYTES("\x80\x01\x00\x01\x00\x81\x80\x02\x80\x80\x80\x80\x10\x02"), /* the context */
	};
	AUTO(array) change_list changes = { 0 };

	CU_ASSERT(codec_decode(BYTES("\x80\x01\x00\x01\x00\x01\x02"), &limits, &changes));
	for (size_t i = 0; i < LENGTH_OF(damaged); i++)
		ASSERT_INT(codec_decode(damaged[i], &limits, &changes) ? (int)i : -1, -1);
}

static void patches_replace_and_insert_by_time_and_then_by_arrival(void)
{
	const struct patch patches[] = {
		{ 1, true, { 15, .utid = 3 } },
		{ 1, true, { 12, .utid = 4 } },
		{ 1, true, { 15, .utid = 5 } },
		{ 1, false, { 20, .utid = 6 } },
		{ TIMELINE_CHUNK + 1, false, { 20, .utid = 7, .context = 9 } },
		{ 2, true, { 25, .utid = 8 } },
	};
	const struct change expected[] = {
		{ 10, .utid = 1 }, patches[1].change, patches[0].change,
		patches[2].change, patches[4].change, patches[5].change
	};
	AUTO(array) change_list chunk = { 0 };
	AUTO(buffer) struct buffer bytes = { 0 }, beyond = { 0 };

	*ARRAY_PUSH(chunk) = expected[0];
	*ARRAY_PUSH(chunk) = (struct change){ 20, .utid = 2 };
	for (size_t i = 0; i < LENGTH_OF(patches); i++)
		codec_encode_patch(&patches[i], &bytes);
	CU_ASSERT(codec_apply_patches(buffer_slice(&bytes), &wide, &chunk));
	CU_ASSERT(chunk.count == 6 && changes_are_equal(chunk.items, expected, 6));
	codec_encode_patch(&(struct patch){ 6, false, expected[0] }, &beyond);
	CU_ASSERT_FALSE(codec_apply_patches(buffer_slice(&beyond), &wide, &chunk));
}

SUITE("codec", TEST(changes_come_back_as_they_were), TEST(the_bytes_of_formats_1_to_4_decode),
      TEST(the_bytes_of_format_5_decode_and_are_what_is_written),
      TEST(a_repeat_may_be_any_time_later_or_earlier_up_to_the_limit),
      TEST(a_form_is_stored_once_however_many_take_turns),
      TEST(a_block_with_anything_out_of_range_is_refused),
      TEST(whatever_a_changed_byte_gives_is_within_the_limits),
      TEST(so_is_a_change_of_formats_1_to_4),
      TEST(patches_replace_and_insert_by_time_and_then_by_arrival));
