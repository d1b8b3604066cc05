#include "common/tracefile/reader.h"
#include "tests/unit/common/tracefile/random_recording.h"

static void a_spool_can_be_cut_at_any_byte(void)
{
	AUTO(random_recording) struct random_recording recording = random_recording_write(3, 6);

	for (uint64_t size = recording.head_size; size <= recording.spool.size; size++) {
		AUTO(fd) int fd = memory_file((struct slice){ recording.spool.data, size });

		random_recording_expect(&recording, size, fd);
	}
}

static struct damage damage_of(int fd)
{
	AUTO(tracefile) struct tracefile *file = NULL;

	ASSERT_INT(tracefile_open(fd, &file, &(struct error){ 0 }), 0);
	return file ? file->damage : (struct damage){ 0 };
}

static void flip_bit(int fd, uint64_t at, uint64_t bit)
{
	char byte = 0;

	ASSERT_INT(pread(fd, &byte, 1, (off_t)at), 1);
	byte = (char)(byte ^ 1 << bit);
	ASSERT_INT(pwrite(fd, &byte, 1, (off_t)at), 1);
}

/* Damages each piece but the last with a chance of one in five, as often in its header as not. */
static struct damage damage_some(struct random_recording *recording, int fd, uint64_t *seed)
{
	struct damage damage = { 0 };

	for (size_t i = 0; i + 1 < recording->written.count; i++) {
		struct written_piece *written = &recording->written.items[i];
		uint64_t start = i ? written[-1].end : recording->head_size;
		uint64_t reach =
			random_below(seed, 2) ? SECTION_HEADER_BYTES : written->end - start;

		written->is_damaged = !random_below(seed, 5);
		if (!written->is_damaged)
			continue;
		flip_bit(fd, start + random_below(seed, reach), random_below(seed, 8));
		damage.places += !i || !written[-1].is_damaged;
		damage.bytes += written->end - start;
	}
	return damage;
}

static void a_changed_bit_costs_its_piece_alone_and_is_a_loss_on_every_cpu(void)
{
	for (uint64_t round = 0, seed = 4; round < 200; round++) {
		AUTO(random_recording)
		struct random_recording recording = random_recording_write(round, round ? 20 : 600);
		AUTO(fd) int fd = memory_file(buffer_slice(&recording.spool));
		AUTO(fd) int out = memory_file(slice_of(""));
		struct damage damage = damage_some(&recording, fd, &seed);
		struct tracefile_finished finished = { 0 };

		random_recording_expect(&recording, recording.spool.size, fd);
		ASSERT_INT(tracefile_finish(fd, out, &finished, &(struct error){ 0 }), 0);
		random_recording_expect(&recording, recording.spool.size, out);
		ASSERT_INT(finished.damage.places, damage.places);
		ASSERT_INT(finished.damage.bytes, damage.bytes);
	}
}

static void a_last_piece_that_is_changed_is_damage_and_one_that_is_cut_is_not(void)
{
	AUTO(random_recording) struct random_recording recording = random_recording_write(3, 6);
	uint64_t start = recording.written.items[4].end, end = recording.written.items[5].end;
	AUTO(fd) int fd = memory_file((struct slice){ recording.spool.data, end });

	flip_bit(fd, end - 1, 0);
	ASSERT_INT(damage_of(fd).bytes, end - start);
	random_recording_expect(&recording, start, fd);
	while (end-- > start) {
		ASSERT_INT(ftruncate(fd, (off_t)end), 0);
		ASSERT_INT(damage_of(fd).places, 0);
	}
}

/* Each header claims the rest of the file, so checking them all would read 2 TB. */
static void the_search_gives_up_on_a_file_of_false_headers(void)
{
	const uint64_t size = 8 << 20;
	AUTO(random_recording) struct random_recording recording = random_recording_write(0, 0);
	AUTO(encoder) struct encoder spool = { .big_endian = HOST_IS_BIG_ENDIAN };

	encoder_bytes(&spool, (struct slice){ recording.spool.data, recording.head_size });
	for (uint64_t left = size; left; left -= SECTION_HEADER_BYTES)
		encoder_section_header(&spool, ID_RECORD_CHUNK, 0, left - SECTION_HEADER_BYTES);

	AUTO(fd) int fd = memory_file(buffer_slice(&spool.bytes));

	ASSERT_INT(damage_of(fd).bytes, size);
}

static void a_chunk_of_an_unknown_instance_is_damage(void)
{
	AUTO(random_recording) struct random_recording recording = random_recording_write(0, 0);
	AUTO(fd) int fd = memory_file(buffer_slice(&recording.spool));
	AUTO(tracefile_writer)
	struct tracefile_writer *writer = tracefile_writer_resume(fd, recording.head_size);
	AUTO(tracefile) struct tracefile *file = NULL;
	struct error err;

	ASSERT_INT(tracefile_add_chunk(writer, TRACEFILE_CALLS + 1, 0, slice_of("any chunk"), &err),
		   0);
	ASSERT_INT(tracefile_open(fd, &file, &err), -EBADMSG);
}

SUITE("tracefile_records", TEST(a_spool_can_be_cut_at_any_byte),
      TEST(a_changed_bit_costs_its_piece_alone_and_is_a_loss_on_every_cpu),
      TEST(a_last_piece_that_is_changed_is_damage_and_one_that_is_cut_is_not),
      TEST(the_search_gives_up_on_a_file_of_false_headers),
      TEST(a_chunk_of_an_unknown_instance_is_damage));
