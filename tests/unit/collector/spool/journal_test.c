#include <fcntl.h>
#include <sys/mman.h>

#include "collector/spool/journal.h"
#include "common/tracefile/note_queue.h"
#include "tests/unit/collector/fixture.h"
#include "tests/unit/suite.h"

static int new_file(void)
{
	return memfd_create("spool", MFD_CLOEXEC);
}

static struct journal *begin(int fd, struct journal_settings settings)
{
	struct journal *journal = NULL;

	if (journal_new(fd, &fixture_header, settings, &journal, &(struct error){ 0 }) < 0)
		abort();
	journal_begin_segment(journal);
	return journal;
}

static void add_checkpoint(struct journal *journal, int64_t ts)
{
	journal_add(journal, &(struct piece){ .kind = PIECE_CHECKPOINT, .ts = ts });
}

/* The notes stand for any content: `padding` makes a piece large, and its number tells it apart. */
static void add_numbered(struct journal *journal, int64_t number, size_t padding)
{
	AUTO(note_buffer) struct note_buffer notes = { 0 };
	AUTO(buffer) struct buffer noise = { 0 };

	for (uint64_t seed = number; noise.size < padding;)
		buffer_add_char(&noise, (char)random_below(&seed, 256));
	note_buffer_add(&notes,
			&(struct note){ NOTE_ARGV, 1, number, { number }, buffer_slice(&noise) });
	journal_add_notes(journal, &notes);
	ASSERT_INT(notes.timed.size, 0);
}

static void add_start_notes(struct journal *journal, int64_t number)
{
	AUTO(note_buffer) struct note_buffer notes = { 0 };

	note_buffer_add(&notes, &(struct note){ NOTE_START, 1, number, { number }, { 0 } });
	journal_add_start_notes(journal, 0, buffer_slice(&notes.timed));
}

/* Reads the file back. A numbered note is "N ", start notes are "startN ", and a fact is "fact ".
 */
static void expect_file(int fd, const char *expected, int64_t checkpoint_ts, bool has_end)
{
	AUTO(tracefile) struct tracefile *file = NULL;
	AUTO(note_queue) struct note_queue queue = { 0 };
	AUTO(buffer) struct buffer text = { 0 };
	struct error err = { 0 };

	if (tracefile_open(fd, &file, &err) < 0 || note_queue_read(&queue, file, &err) < 0) {
		ASSERT_TEXT(err.text, "a readable file");
		return;
	}
	while (note_queue_next_ts(&queue) != INT64_MAX) {
		struct note note;

		note_queue_take(&queue, &note);
		if (note.kind == NOTE_FACT)
			buffer_add_text(&text, "fact ");
		else
			buffer_printf(&text, "%s%lld ", note.kind == NOTE_START ? "start" : "",
				      (long long)note.values[0]);
	}
	ASSERT_TEXT(buffer_text(&text), expected);
	ASSERT_INT(file->checkpoint, checkpoint_ts);
	ASSERT_INT(file->has_end, has_end);
}

static void what_is_added_can_be_read_back_before_and_after_the_end(void)
{
	AUTO(fd) int fd = new_file();
	AUTO(note_buffer) struct note_buffer end_notes = { 0 };
	struct journal *journal = begin(fd, (struct journal_settings){ 0 });

	add_start_notes(journal, 1);
	add_numbered(journal, 2, 0);
	add_checkpoint(journal, 50);
	expect_file(fd, "start1 2 ", 50, false);
	ASSERT_INT(journal_size(journal), lseek(fd, 0, SEEK_END));
	CU_ASSERT_FALSE(journal_wants_segment(journal));
	note_buffer_pair(&end_notes, NOTE_STOP, 60, 3, 0);
	ASSERT_INT(journal_close(journal, &end_notes, &(struct error){ 0 }), 0);
	expect_file(fd, "start1 2 3 ", 50, true);
	journal_free(journal);
}

static void at_the_size_limit_even_small_pieces_are_refused(void)
{
	AUTO(fd) int fd = new_file();
	struct journal *journal = begin(fd, (struct journal_settings){ .max_bytes = 30000 });
	struct error err;

	add_checkpoint(journal, 10);
	add_numbered(journal, 1, 10000);
	add_numbered(journal, 2, 10000);
	add_checkpoint(journal, 20);
	ASSERT_INT(journal_state(journal, &err), JOURNAL_OPEN);
	add_numbered(journal, 3, 10000);
	add_numbered(journal, 4, 0);
	add_checkpoint(journal, 30);
	ASSERT_INT(journal_state(journal, &err), JOURNAL_AT_LIMIT);
	ASSERT_INT(journal_checkpoint_ts(journal), 20);
	ASSERT_INT(journal_close(journal, &(struct note_buffer){ 0 }, &err), 0);
	expect_file(fd, "1 2 ", 20, true);
	CU_ASSERT(lseek(fd, 0, SEEK_END) <= 30000);
	journal_free(journal);
}

static void the_size_limit_waits_for_the_first_checkpoint(void)
{
	AUTO(fd) int fd = new_file();
	struct journal *journal = begin(fd, (struct journal_settings){ .max_bytes = 100 });

	add_numbered(journal, 1, 1000);
	add_checkpoint(journal, 10);
	add_numbered(journal, 2, 0);
	expect_file(fd, "1 ", 10, false);
	journal_free(journal);
}

static void a_failed_write_ends_the_recording_at_its_last_checkpoint(void)
{
	AUTO(fd) int fd = memfd_create("spool", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	struct journal *journal = begin(fd, (struct journal_settings){ 0 });
	struct error cause = { 0 };

	add_numbered(journal, 1, 0);
	add_checkpoint(journal, 10);
	ASSERT_INT(fcntl(fd, F_ADD_SEALS, F_SEAL_WRITE), 0);
	add_numbered(journal, 2, 0);
	add_checkpoint(journal, 20);
	ASSERT_INT(journal_state(journal, &cause), JOURNAL_FAILED);
	CU_ASSERT_PTR_NOT_NULL(strstr(cause.text, strerror(EPERM)));
	CU_ASSERT_FALSE(journal_ran_out_of_space(journal));
	ASSERT_INT(journal_checkpoint_ts(journal), 10);
	expect_file(fd, "1 ", 10, false);
	journal_free(journal);
}

static void tap_piece(void *text, const struct piece *piece)
{
	buffer_add_text(text, piece->kind == PIECE_CHECKPOINT ? "checkpoint " : "notes ");
}

static void the_tap_sees_each_piece_until_a_failure(void)
{
	AUTO(fd) int fd = new_file();
	AUTO(buffer) struct buffer seen = { 0 };
	struct journal *journal =
		begin(fd, (struct journal_settings){ .tap = { tap_piece, &seen } });

	add_numbered(journal, 1, 0);
	add_checkpoint(journal, 10);
	journal_fail(journal, &(struct error){ .text = "broken" });
	add_numbered(journal, 2, 0);
	ASSERT_TEXT(buffer_text(&seen), "notes checkpoint ");
	journal_free(journal);
}

static void a_snapshot_is_whole_and_leaves_the_spool_open(void)
{
	AUTO(fd) int fd = new_file(), copy = new_file();
	AUTO(note_buffer) struct note_buffer end_notes = { 0 };
	struct journal *journal = begin(fd, (struct journal_settings){ 0 });

	add_numbered(journal, 1, 0);
	add_checkpoint(journal, 10);
	note_buffer_fact(&end_notes, "stop_reason", "snapshot");
	ASSERT_INT(journal_copy(journal, copy, INT64_MIN, &end_notes, &(struct error){ 0 }), 0);
	add_numbered(journal, 2, 0);
	expect_file(copy, "fact 1 ", 10, true);
	expect_file(fd, "1 2 ", 10, false);
	journal_free(journal);
}

/* Three segments of 3000 bytes fit in a ring of 10000, and four do not. */
static void a_flight_recorder_drops_old_segments_but_no_fact(void)
{
	AUTO(fd) int fd = new_file(), copy = new_file(), moved = new_file();
	AUTO(note_buffer) struct note_buffer facts = { 0 };
	struct journal *journal = begin(fd, (struct journal_settings){ .ring_bytes = 10000 });
	struct error err;

	note_buffer_fact(&facts, "kernel", "6.1");
	journal_add_notes(journal, &facts);
	for (int64_t number = 1; number <= 5; number++) {
		if (number > 1)
			journal_begin_segment(journal);
		add_start_notes(journal, number);
		CU_ASSERT_FALSE(journal_wants_segment(journal));
		add_numbered(journal, number, 3000);
		CU_ASSERT(journal_wants_segment(journal));
	}
	add_checkpoint(journal, 10);
	expect_file(fd, "fact start1 1 2 3 4 5 ", 10, false);
	ASSERT_INT(journal_copy(journal, copy, INT64_MIN, &(struct note_buffer){ 0 }, &err), 0);
	expect_file(copy, "fact start3 3 4 5 ", 0, true);

	CU_ASSERT(journal_wants_new_spool(journal));
	ASSERT_INT(journal_move(journal, moved, &err), 0);
	CU_ASSERT_FALSE(journal_wants_new_spool(journal));
	add_numbered(journal, 6, 0);
	expect_file(moved, "fact start3 3 4 5 6 ", 10, false);
	journal_free(journal);
}

static void a_flight_recorder_goes_on_without_its_spool_until_it_has_a_new_one(void)
{
	AUTO(fd) int fd = memfd_create("spool", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	AUTO(fd) int copy = new_file(), full = open("/dev/full", O_RDWR), moved = new_file();
	struct journal *journal = begin(fd, (struct journal_settings){ .ring_bytes = 10000 });
	struct error err = { 0 };

	add_numbered(journal, 1, 0);
	add_checkpoint(journal, 10);
	CU_ASSERT_FALSE(journal_spool_is_behind(journal, &err));
	ASSERT_INT(fcntl(fd, F_ADD_SEALS, F_SEAL_WRITE), 0);
	add_numbered(journal, 2, 8000);
	add_checkpoint(journal, 20);
	ASSERT_INT(journal_state(journal, &err), JOURNAL_OPEN);
	CU_ASSERT(journal_spool_is_behind(journal, &err) && strstr(err.text, strerror(EPERM)));
	expect_file(fd, "1 ", 10, false);
	ASSERT_INT(journal_copy(journal, copy, INT64_MIN, &(struct note_buffer){ 0 }, &err), 0);
	expect_file(copy, "1 2 ", 0, true);

	CU_ASSERT(journal_wants_new_spool(journal));
	ASSERT_INT(journal_move(journal, full, &err), -ENOSPC);
	journal_leave_spool(journal, &err);
	CU_ASSERT_FALSE(journal_wants_new_spool(journal));
	ASSERT_INT(journal_move(journal, moved, &err), 0);
	CU_ASSERT_FALSE(journal_spool_is_behind(journal, &err));
	add_numbered(journal, 3, 0);
	expect_file(moved, "1 2 3 ", 20, false);
	journal_free(journal);
}

SUITE("journal", TEST(what_is_added_can_be_read_back_before_and_after_the_end),
      TEST(at_the_size_limit_even_small_pieces_are_refused),
      TEST(the_size_limit_waits_for_the_first_checkpoint),
      TEST(a_failed_write_ends_the_recording_at_its_last_checkpoint),
      TEST(the_tap_sees_each_piece_until_a_failure),
      TEST(a_snapshot_is_whole_and_leaves_the_spool_open),
      TEST(a_flight_recorder_drops_old_segments_but_no_fact),
      TEST(a_flight_recorder_goes_on_without_its_spool_until_it_has_a_new_one));
