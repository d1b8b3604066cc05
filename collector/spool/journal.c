#include "collector/spool/journal.h"

#include <pthread.h>
#include <sys/sendfile.h>

#include "collector/os/lock.h"
#include "collector/spool/ring.h"

/* Room under --max-size for the end notes, and for the finished file's larger head. */
#define END_BYTES 4096
#define END_BYTES_PER_CPU 32
#define SEGMENTS_IN_NEW_SPOOL 2

struct journal {
	pthread_mutex_t lock;
	struct journal_settings settings;
	const struct tracefile_header *header;
	int fd;
	struct tracefile_writer *writer;
	struct flight_ring ring; /* in use if it has a capacity */
	bool has_start_notes;
	int64_t checkpoint_ts, moved_bytes;
	enum journal_state state;
	struct error failure;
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

static void publish(struct journal *journal, const struct piece *piece)
{
	const struct tap *tap = &journal->settings.tap;

	if (journal->state != JOURNAL_OPEN)
		return;
	if (would_pass_limit(journal, piece))
		journal->state = JOURNAL_AT_LIMIT;
	else if (piece_write(piece, journal->writer, &journal->failure) < 0)
		journal->state = JOURNAL_FAILED;
	else if (piece->kind == PIECE_CHECKPOINT)
		journal->checkpoint_ts = piece->ts;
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
	add(journal, piece, piece->kind != PIECE_PAGES);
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
	return journal->ring.capacity && flight_ring_wants_segment(&journal->ring);
}

void journal_begin_segment(struct journal *journal)
{
	LOCKED(journal);

	flight_ring_begin_segment(&journal->ring);
}

void journal_add_start_notes(struct journal *journal, struct slice notes)
{
	const struct piece piece = { .kind = PIECE_NOTES, .bytes = notes };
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
	       (int64_t)tracefile_writer_size(journal->writer) - journal->moved_bytes >
		       journal->ring.capacity / 4 * 3;
}

static int write_pieces(const struct journal *journal, const piece_list *pieces, int fd,
			struct tracefile_writer **writer, struct error *err)
{
	int rc = tracefile_writer_new(fd, journal->header, writer, err);

	for (size_t i = 0; i < pieces->count && rc == 0; i++)
		rc = piece_write(pieces->items[i], *writer, err);
	return rc;
}

int journal_move(struct journal *journal, int fd, bool whole_ring, struct error *err)
{
	AUTO(tracefile_writer) struct tracefile_writer *writer = NULL;
	AUTO(array) piece_list pieces = { 0 };
	LOCKED(journal);

	flight_ring_trim(&journal->ring);
	flight_ring_list(&journal->ring, whole_ring ? SIZE_MAX : SEGMENTS_IN_NEW_SPOOL, &pieces);

	int rc = write_pieces(journal, &pieces, fd, &writer, err);

	if (rc == 0)
		rc = tracefile_add_checkpoint(writer, journal->checkpoint_ts, err);
	if (rc < 0)
		return rc;
	tracefile_writer_free(journal->writer);
	journal->moved_bytes = (int64_t)tracefile_writer_size(writer);
	journal->writer = MOVE(writer);
	journal->fd = fd;
	return 0;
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

/*
 * The drains keep running meanwhile. That is safe, because they only add pieces, and only this
 * thread drops any.
 */
int journal_copy(struct journal *journal, int fd, const struct note_buffer *end_notes,
		 struct error *err)
{
	AUTO(tracefile_writer) struct tracefile_writer *writer = NULL;
	AUTO(array) piece_list pieces = { 0 };

	if (journal->ring.capacity) {
		LOCKED(journal);

		flight_ring_trim(&journal->ring);
		flight_ring_list(&journal->ring, SIZE_MAX, &pieces);
	}

	int rc = journal->ring.capacity ? write_pieces(journal, &pieces, fd, &writer, err)
					: copy_spool(journal, fd, &writer, err);

	return rc < 0 ? rc : write_end(writer, end_notes, err);
}

int journal_close(struct journal *journal, const struct note_buffer *end_notes, struct error *err)
{
	LOCKED(journal);

	return write_end(journal->writer, end_notes, err);
}
