#include "collector/spool/journal.h"

#include <pthread.h>
#include <sys/sendfile.h>

#include "collector/os/lock.h"
#include "collector/spool/ring.h"
#include "common/base/clock.h"

/* Room under --max-size for the end notes, and for the finished file's larger head. */
#define END_BYTES 4096
#define END_BYTES_PER_CPU 32

struct journal {
	pthread_mutex_t lock;
	struct journal_settings settings;
	const struct tracefile_header *header;
	int fd;
	struct tracefile_writer *writer;
	struct flight_ring ring; /* in use if it has a capacity */
	bool has_start_notes;
	int64_t checkpoint_ts;
	int64_t bytes_since_move; /* or since the last attempt at one */
	bool is_spool_behind;	  /* a flight recorder goes on without its spool */
	enum journal_state state;
	int failure_code;
	struct error failure; /* why the state is JOURNAL_FAILED, or the spool is behind */
};

int journal_new(int fd, const struct tracefile_header *header, struct journal_settings settings,
		struct journal **out, struct error *err)
{
	struct tracefile_writer *writer;
	int rc = tracefile_writer_new(fd, header, &writer, err);

	if (rc < 0)
		return rc;
	*out = mem_new(1, sizeof(**out));
	**out = (struct journal){ .settings = settings,
				  .header = header,
				  .fd = fd,
				  .writer = writer,
				  .ring.capacity = settings.ring_bytes };
	lock_init(&(*out)->lock);
	return 0;
}

void journal_free(struct journal *journal)
{
	if (!journal)
		return;
	tracefile_writer_free(journal->writer);
	flight_ring_cleanup(&journal->ring);
	pthread_mutex_destroy(&journal->lock);
	free(journal);
}

static bool would_pass_limit(const struct journal *journal, const struct piece *piece)
{
	uint64_t limit = journal->settings.max_bytes;

	return limit && journal->checkpoint_ts &&
	       tracefile_writer_size(journal->writer) + piece->bytes.size + END_BYTES +
			       (uint64_t)END_BYTES_PER_CPU * journal->header->cpu_count >
		       limit;
}

static void write_to_spool(struct journal *journal, const struct piece *piece)
{
	int rc = piece_write(piece, journal->writer, &journal->failure);

	if (rc < 0 && journal->ring.capacity) {
		journal->is_spool_behind = true;
	} else if (rc < 0) {
		journal->state = JOURNAL_FAILED;
		journal->failure_code = rc;
	}
}

static void publish(struct journal *journal, const struct piece *piece)
{
	const struct tap *tap = &journal->settings.tap;

	if (journal->state != JOURNAL_OPEN)
		return;
	if (would_pass_limit(journal, piece))
		journal->state = JOURNAL_AT_LIMIT;
	else if (!journal->is_spool_behind)
		write_to_spool(journal, piece);
	if (journal->state == JOURNAL_OPEN && piece->kind == PIECE_CHECKPOINT)
		journal->checkpoint_ts = piece->ts;
	journal->bytes_since_move += (int64_t)(sizeof(*piece) + piece->bytes.size);
	if (tap->take)
		tap->take(tap->context, piece);
}

static void add(struct journal *journal, const struct piece *piece, bool is_permanent)
{
	LOCKED(journal);

	publish(journal, piece);
	if (journal->ring.capacity && piece->kind != PIECE_CHECKPOINT)
		flight_ring_add(&journal->ring, piece, is_permanent);
}

void journal_add(struct journal *journal, const struct piece *piece)
{
	add(journal, piece, piece->kind != PIECE_PAGES && piece->kind != PIECE_SAMPLES);
}

static void add_notes(struct journal *journal, struct buffer *notes, bool is_permanent)
{
	if (notes->size)
		add(journal, &(struct piece){ .kind = PIECE_NOTES, .bytes = buffer_slice(notes) },
		    is_permanent);
	buffer_truncate(notes, 0);
}

void journal_add_notes(struct journal *journal, struct note_buffer *notes)
{
	add_notes(journal, &notes->permanent, true);
	add_notes(journal, &notes->timed, false);
}

void journal_fail(struct journal *journal, const struct error *cause)
{
	LOCKED(journal);

	journal->state = JOURNAL_FAILED;
	journal->failure = *cause;
}

enum journal_state journal_state(struct journal *journal, struct error *cause)
{
	LOCKED(journal);

	if (journal->state == JOURNAL_FAILED)
		*cause = journal->failure;
	return journal->state;
}

bool journal_ran_out_of_space(struct journal *journal)
{
	LOCKED(journal);

	return error_is_disk_full(journal->failure_code);
}

int64_t journal_size(struct journal *journal)
{
	LOCKED(journal);

	return journal->ring.capacity ? journal->ring.bytes
				      : (int64_t)tracefile_writer_size(journal->writer);
}

int64_t journal_checkpoint_ts(struct journal *journal)
{
	LOCKED(journal);

	return journal->checkpoint_ts;
}

bool journal_wants_segment(struct journal *journal)
{
	LOCKED(journal);

	flight_ring_trim(&journal->ring);
	return journal->ring.capacity &&
	       (flight_ring_wants_segment(&journal->ring) ||
		(journal->settings.has_short_segments &&
		 flight_ring_wants_short_segment(&journal->ring, clock_now_ns())));
}

void journal_begin_segment(struct journal *journal)
{
	LOCKED(journal);

	flight_ring_begin_segment(&journal->ring);
}

void journal_add_start_notes(struct journal *journal, int64_t ts, struct slice notes)
{
	const struct piece piece = { .kind = PIECE_NOTES, .ts = ts, .bytes = notes };
	LOCKED(journal);

	if (!journal->has_start_notes)
		publish(journal, &piece);
	journal->has_start_notes = true;
	if (journal->ring.capacity)
		flight_ring_set_start_notes(&journal->ring, &piece);
}

bool journal_wants_new_spool(struct journal *journal)
{
	LOCKED(journal);

	return journal->ring.capacity && journal->state == JOURNAL_OPEN &&
	       journal->bytes_since_move > journal->ring.capacity / 4 * 3;
}

static int write_pieces(const piece_list *pieces, struct tracefile_writer *writer,
			struct error *err)
{
	int rc = 0;

	for (size_t i = 0; i < pieces->count && rc == 0; i++)
		rc = piece_write(pieces->items[i], writer, err);
	return rc;
}

/*
 * The drains keep running meanwhile. That is safe, because they only add pieces, and only this
 * thread drops any.
 */
static int write_ring(struct journal *journal, int fd, int64_t since_ts,
		      struct tracefile_writer **writer, struct ring_place *end, struct error *err)
{
	AUTO(array) piece_list pieces = { 0 };

	{
		LOCKED(journal);

		flight_ring_trim(&journal->ring);
		*end = flight_ring_list(&journal->ring, since_ts, &pieces);
	}

	int rc = tracefile_writer_new(fd, journal->header, writer, err);

	return rc < 0 ? rc : write_pieces(&pieces, *writer, err);
}

int journal_move(struct journal *journal, int fd, struct error *err)
{
	AUTO(tracefile_writer) struct tracefile_writer *writer = NULL;
	AUTO(array) piece_list latecomers = { 0 };
	struct ring_place end;
	int rc = write_ring(journal, fd, INT64_MIN, &writer, &end, err);
	LOCKED(journal);

	flight_ring_list_after(&journal->ring, end, &latecomers);
	if (rc == 0)
		rc = write_pieces(&latecomers, writer, err);
	if (rc == 0)
		rc = tracefile_add_checkpoint(writer, journal->checkpoint_ts, err);
	if (rc < 0)
		return rc;
	tracefile_writer_free(journal->writer);
	journal->writer = MOVE(writer);
	journal->fd = fd;
	journal->bytes_since_move = 0;
	journal->is_spool_behind = false;
	return 0;
}

void journal_leave_spool(struct journal *journal, const struct error *cause)
{
	LOCKED(journal);

	journal->is_spool_behind = true;
	journal->bytes_since_move = 0;
	if (journal->state != JOURNAL_FAILED)
		journal->failure = *cause;
}

bool journal_spool_is_behind(struct journal *journal, struct error *cause)
{
	LOCKED(journal);

	if (journal->is_spool_behind)
		*cause = journal->failure;
	return journal->is_spool_behind;
}

void journal_annotate_spool(struct journal *journal, struct slice notes)
{
	LOCKED(journal);

	tracefile_add_notes(journal->writer, notes, &(struct error){ 0 });
}

static int write_end(struct tracefile_writer *writer, const struct note_buffer *end_notes,
		     struct error *err)
{
	int rc = tracefile_add_notes(writer, buffer_slice(&end_notes->permanent), err);

	if (rc == 0)
		rc = tracefile_add_notes(writer, buffer_slice(&end_notes->timed), err);
	return rc < 0 ? rc : tracefile_add_end(writer, err);
}

static int copy_spool(struct journal *journal, int fd, struct tracefile_writer **writer,
		      struct error *err)
{
	int64_t size = journal_size(journal);

	for (off_t done = 0; done < size;)
		if (sendfile(fd, journal->fd, &done, size - done) <= 0)
			return error_errno(err, "cannot copy the recording");
	*writer = tracefile_writer_resume(fd, size);
	return 0;
}

int journal_copy(struct journal *journal, int fd, int64_t since_ts,
		 const struct note_buffer *end_notes, struct error *err)
{
	AUTO(tracefile_writer) struct tracefile_writer *writer = NULL;
	int rc = journal->ring.capacity ? write_ring(journal, fd, since_ts, &writer,
						     &(struct ring_place){ 0 }, err)
					: copy_spool(journal, fd, &writer, err);

	return rc < 0 ? rc : write_end(writer, end_notes, err);
}

int journal_close(struct journal *journal, const struct note_buffer *end_notes, struct error *err)
{
	LOCKED(journal);

	return write_end(journal->writer, end_notes, err);
}
