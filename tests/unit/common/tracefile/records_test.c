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

static void a_changed_bit_ends_the_spool_before_its_section(void)
{
	AUTO(random_recording) struct random_recording recording = random_recording_write(4, 12);
	uint64_t seed = 4;

	for (int round = 0; round < 300; round++) {
		uint64_t at = recording.head_size +
			      random_below(&seed, recording.spool.size - recording.head_size);
		char changed = (char)(recording.spool.data[at] ^ 1 << random_below(&seed, 8));
		AUTO(fd) int fd = memory_file(buffer_slice(&recording.spool));

		ASSERT_INT(pwrite(fd, &changed, 1, (off_t)at), 1);
		random_recording_expect(&recording, at, fd);
	}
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
      TEST(a_changed_bit_ends_the_spool_before_its_section),
      TEST(a_chunk_of_an_unknown_instance_is_damage));
