#include <fcntl.h>

#include "tests/unit/common/tracefile/random_recording.h"

/* Finishes the spool's first `size` bytes, and reads the result back. */
static void check_finished(const struct random_recording *recording, uint64_t size)
{
	AUTO(fd) int spool = memory_file((struct slice){ recording->spool.data, size });
	AUTO(fd) int out = memory_file(slice_of(""));
	struct tracefile_finished result = { 0 };
	struct error err;

	ASSERT_INT(tracefile_finish(spool, out, &result, &err), 0);
	ASSERT_INT(result.had_end, recording->has_end && size == recording->spool.size);
	ASSERT_INT(result.dropped_bytes, size - random_recording_whole_size(recording, size));
	ASSERT_INT(result.size, lseek(out, 0, SEEK_END));
	random_recording_expect(recording, size, out);
	ASSERT_INT(tracefile_finish(out, -1, &result, &err), -EALREADY);
}

static void a_finished_file_holds_all_that_was_written(void)
{
	for (uint64_t seed = 0; seed < 40; seed++) {
		/* The last is large enough to be written out in several steps. */
		AUTO(random_recording)
		struct random_recording recording =
			random_recording_write(seed, seed < 39 ? seed : 1500);

		check_finished(&recording, recording.spool.size);
	}
}

static void a_cut_spool_keeps_every_whole_section(void)
{
	for (uint64_t round = 0, seed = 7; round < 10; round++) {
		AUTO(random_recording)
		struct random_recording recording = random_recording_write(round, 20);

		check_finished(&recording, recording.head_size);
		check_finished(&recording, recording.spool.size - 1);
		ARRAY_EACH(written, recording.written) {
			check_finished(&recording, written->end);
			check_finished(&recording, written->end - 1 - random_below(&seed, 25));
		}
	}
}

static void a_full_disk_is_reported(void)
{
	AUTO(random_recording) struct random_recording recording = random_recording_write(1, 3);
	AUTO(fd) int spool = memory_file(buffer_slice(&recording.spool));
	AUTO(fd) int full = open("/dev/full", O_WRONLY);
	struct tracefile_finished result;
	struct error err;

	ASSERT_INT(tracefile_finish(spool, full, &result, &err), -ENOSPC);
}

SUITE("tracefile_finish", TEST(a_finished_file_holds_all_that_was_written),
      TEST(a_cut_spool_keeps_every_whole_section), TEST(a_full_disk_is_reported));
