#include <fcntl.h>
#include <stdio.h>

#include "collector/samples/open_files.h"
#include "common/base/clock.h"
#include "tests/unit/suite.h"

struct looker {
	struct open_files files;
	struct close_watch watch;
	struct buffer target;
};

static void looker_cleanup(struct looker *looker)
{
	open_files_cleanup(&looker->files);
	close_watch_cleanup(&looker->watch);
	buffer_cleanup(&looker->target);
}

static enum look look(struct looker *looker, int fd, int64_t sample_ts)
{
	return open_files_look(&looker->files, &looker->watch, getpid(), fd, sample_ts,
			       &looker->target);
}

static void a_file_is_trusted_between_two_looks_unless_it_was_closed(void)
{
	AUTO(looker) struct looker looker = { 0 };
	char path[] = "/tmp/percept-test.XXXXXX";
	int fd = mkstemp(path);
	int64_t before = clock_now_ns();

	ASSERT_INT(look(&looker, fd, before), LOOK_TRUE_NOW);
	ASSERT_TEXT(buffer_text(&looker.target), path);
	ASSERT_INT(look(&looker, fd, before), LOOK_TRUE_NOW);
	ASSERT_INT(look(&looker, fd, clock_now_ns()), LOOK_TRUE_THEN);
	close(fd);

	int64_t meanwhile = clock_now_ns();

	ASSERT_INT(open(path, O_RDONLY), fd);
	ASSERT_INT(look(&looker, fd, meanwhile), LOOK_TRUE_NOW);
	close(fd);
	ASSERT_INT(look(&looker, fd, meanwhile), LOOK_FAILED);
	remove(path);
}

static void another_pipe_at_the_same_number_is_not_trusted(void)
{
	AUTO(looker) struct looker looker = { 0 };
	int ends[2];

	for (int turn = 0; turn < 2; turn++) {
		int64_t before = clock_now_ns();

		ASSERT_INT(pipe(ends), 0);
		ASSERT_INT(look(&looker, ends[0], before), LOOK_TRUE_NOW);
		ASSERT_INT(look(&looker, ends[0], clock_now_ns()), LOOK_TRUE_THEN);
		close(ends[0]);
		close(ends[1]);
	}
}

SUITE("open_files", TEST(a_file_is_trusted_between_two_looks_unless_it_was_closed),
      TEST(another_pipe_at_the_same_number_is_not_trusted));
