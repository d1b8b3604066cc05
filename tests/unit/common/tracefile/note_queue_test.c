#include "common/tracefile/note_queue.h"
#include "tests/unit/common/bytes.h"

static void add(struct note_queue *queue, int64_t ts, const char *text)
{
	AUTO(buffer) struct buffer bytes = { 0 };

	note_encode(&(struct note){ .kind = NOTE_WARNING, .ts = ts, .bytes = slice_of(text) },
		    &bytes);
	CU_ASSERT(note_queue_add(queue, buffer_slice(&bytes)));
}

static void expect_next(struct note_queue *queue, int64_t ts, const char *text)
{
	struct note note;

	CU_ASSERT_FATAL(note_queue_next_ts(queue) == ts);
	note_queue_take(queue, &note);
	ASSERT_INT(note.ts, ts);
	ASSERT_SLICE(note.bytes, text);
}

static void notes_leave_by_time_while_more_arrive(void)
{
	AUTO(note_queue) struct note_queue queue = { 0 };

	add(&queue, 30, "third");
	add(&queue, -5, "first");
	expect_next(&queue, 0, "first");
	add(&queue, 30, "fourth");
	add(&queue, 20, "second");
	expect_next(&queue, 20, "second");
	expect_next(&queue, 30, "third");
	expect_next(&queue, 30, "fourth");
	CU_ASSERT_FALSE(note_queue_add(&queue, BYTES("\2\0")));
	ASSERT_INT(note_queue_next_ts(&queue), INT64_MAX);
}

SUITE("note_queue", TEST(notes_leave_by_time_while_more_arrive));
