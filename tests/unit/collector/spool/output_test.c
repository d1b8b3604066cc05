#include <fcntl.h>
#include <sys/stat.h>

#include "collector/spool/output.h"
#include "common/tracefile/reader.h"
#include "tests/unit/collector/fixture.h"
#include "tests/unit/suite.h"

static const struct invoker no_sudo;

static int open_in(struct temp_folder *folder, struct output *output)
{
	return output_open(output, temp_folder_path(folder, "a.dat"), &no_sudo,
			   &(struct error){ 0 });
}

static void fill_spool(int fd)
{
	AUTO(tracefile_writer) struct tracefile_writer *writer = NULL;
	struct error err;

	CU_ASSERT(tracefile_writer_new(fd, &fixture_header, &writer, &err) == 0 &&
		  tracefile_add_end(writer, &err) == 0);
}

static bool is_finished_recording(const char *path)
{
	AUTO(fd) int fd = open(path, O_RDONLY | O_CLOEXEC);
	AUTO(tracefile) struct tracefile *file = NULL;

	return tracefile_open(fd, &file, &(struct error){ 0 }) == 0 && !file->is_spool;
}

static void a_recording_grows_as_a_part_and_ends_as_a_private_file(void)
{
	AUTO(temp_folder) struct temp_folder folder = temp_folder_new();
	AUTO(output) struct output output = { 0 };
	struct tracefile_finished finished = { 0 };
	struct stat status = { 0 };

	ASSERT_INT(open_in(&folder, &output), 0);
	ASSERT_TEXT(temp_folder_list(&folder), "a.dat.part ");
	fill_spool(output.spool);
	ASSERT_INT(output_finish(&output, &finished, &(struct error){ 0 }), 0);
	ASSERT_TEXT(temp_folder_list(&folder), "a.dat ");
	CU_ASSERT(is_finished_recording(output.path));
	ASSERT_INT(stat(output.path, &status), 0);
	ASSERT_INT(status.st_mode & 0777, 0600);
	ASSERT_INT(finished.size, status.st_size);
}

static void an_earlier_file_moves_only_when_the_new_one_is_wanted(void)
{
	AUTO(temp_folder) struct temp_folder folder = temp_folder_new();
	AUTO(output) struct output output = { 0 };

	temp_folder_write(&folder, "a.dat", "earlier");
	ASSERT_INT(open_in(&folder, &output), 0);
	ASSERT_TEXT(temp_folder_list(&folder), "a.dat a.dat.part ");
	output_keep_old(&output);
	output_discard(&output);
	ASSERT_TEXT(temp_folder_list(&folder), "a.dat.old ");
	ASSERT_TEXT(temp_folder_read(&folder, "a.dat.old"), "earlier");
}

static void the_part_of_a_dead_collector_is_kept(void)
{
	for (int has_file = 0; has_file < 2; has_file++) {
		AUTO(temp_folder) struct temp_folder folder = temp_folder_new();
		AUTO(output) struct output output = { 0 };

		temp_folder_write(&folder, "a.dat.part", "left");
		if (has_file)
			temp_folder_write(&folder, "a.dat", "earlier");
		ASSERT_INT(open_in(&folder, &output), 0);
		ASSERT_TEXT(temp_folder_read(&folder, has_file ? "a.dat.part.old" : "a.dat.old"),
			    "left");
	}
}

static void a_second_collector_is_refused_and_harms_nothing(void)
{
	AUTO(temp_folder) struct temp_folder folder = temp_folder_new();
	AUTO(output) struct output first = { 0 }, second = { 0 };

	ASSERT_INT(open_in(&folder, &first), 0);
	ASSERT_INT(open_in(&folder, &second), -EBUSY);
	output_discard(&second);
	ASSERT_TEXT(temp_folder_list(&folder), "a.dat.part ");
}

static void a_failed_finish_leaves_the_part_and_says_so(void)
{
	AUTO(temp_folder) struct temp_folder folder = temp_folder_new();
	AUTO(output) struct output output = { 0 };
	struct error err = { 0 };

	ASSERT_INT(open_in(&folder, &output), 0);
	ASSERT_INT(write(output.spool, "junk", 4), 4);
	CU_ASSERT(output_finish(&output, &(struct tracefile_finished){ 0 }, &err) < 0);
	ASSERT_TEXT(temp_folder_list(&folder), "a.dat.part ");
	CU_ASSERT_PTR_NOT_NULL(strstr(err.remedy, temp_folder_path(&folder, "a.dat.part")));
}

static void a_part_whose_name_another_has_taken_is_finished_and_harms_nothing(void)
{
	AUTO(temp_folder) struct temp_folder folder = temp_folder_new();
	AUTO(output) struct output output = { 0 };

	ASSERT_INT(open_in(&folder, &output), 0);
	fill_spool(output.spool);
	ASSERT_INT(unlink(output.part), 0);
	temp_folder_write(&folder, "a.dat.part", "another's");
	ASSERT_INT(output_finish(&output, &(struct tracefile_finished){ 0 }, &(struct error){ 0 }),
		   0);
	CU_ASSERT(is_finished_recording(output.path));
	ASSERT_TEXT(temp_folder_list(&folder), "a.dat a.dat.part ");
}

static void a_damaged_part_is_kept_beside_the_finished_file(void)
{
	AUTO(temp_folder) struct temp_folder folder = temp_folder_new();
	AUTO(output) struct output output = { 0 };

	ASSERT_INT(open_in(&folder, &output), 0);
	fill_spool(output.spool);
	ASSERT_INT(pwrite(output.spool, "junk", 4, lseek(output.spool, -4, SEEK_END)), 4);
	ASSERT_INT(output_finish(&output, &(struct tracefile_finished){ 0 }, &(struct error){ 0 }),
		   0);
	ASSERT_TEXT(temp_folder_list(&folder), "a.dat a.dat.part ");
}

static void a_new_spool_replaces_the_old_only_if_it_is_good(void)
{
	for (int is_good = 0; is_good < 2; is_good++) {
		AUTO(temp_folder) struct temp_folder folder = temp_folder_new();
		AUTO(output) struct output output = { 0 };

		ASSERT_INT(open_in(&folder, &output), 0);
		ASSERT_INT(write(output.spool, "old", 3), 3);

		int fd = output_new_spool(&output, &(struct error){ 0 });

		ASSERT_INT(write(fd, "new", 3), 3);
		output_adopt_spool(&output, fd, is_good);
		ASSERT_INT(write(output.spool, "er", 2), 2);
		ASSERT_TEXT(temp_folder_list(&folder), "a.dat.part ");
		ASSERT_TEXT(temp_folder_read(&folder, "a.dat.part"), is_good ? "newer" : "older");
	}
}

static void a_pipe_gets_the_finished_recording(void)
{
	AUTO(temp_folder) struct temp_folder folder = temp_folder_new();
	AUTO(output) struct output output = { 0 };
	const char *path = temp_folder_path(&folder, "a.dat");
	struct tracefile_finished finished = { 0 };
	char bytes[65536];

	ASSERT_INT(mkfifo(path, 0600), 0);

	AUTO(fd) int reader = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	ASSERT_INT(open_in(&folder, &output), 0);
	fill_spool(output.spool);
	ASSERT_INT(output_finish(&output, &finished, &(struct error){ 0 }), 0);

	ssize_t size = read(reader, bytes, sizeof(bytes));

	ASSERT_INT(size, finished.size);
	CU_ASSERT(size > 0 && tracefile_detect((struct slice){ bytes, size }));
	ASSERT_TEXT(temp_folder_list(&folder), "a.dat ");
}

static void a_missing_folder_is_an_error(void)
{
	AUTO(temp_folder) struct temp_folder folder = temp_folder_new();
	AUTO(output) struct output output = { 0 };
	const char *path = temp_folder_path(&folder, "none/a.dat");
	struct error err = { 0 };

	ASSERT_INT(output_open(&output, path, &no_sudo, &err), -ENOENT);
	CU_ASSERT_PTR_NOT_NULL(strstr(err.text, path));
}

SUITE("output", TEST(a_recording_grows_as_a_part_and_ends_as_a_private_file),
      TEST(an_earlier_file_moves_only_when_the_new_one_is_wanted),
      TEST(the_part_of_a_dead_collector_is_kept),
      TEST(a_second_collector_is_refused_and_harms_nothing),
      TEST(a_failed_finish_leaves_the_part_and_says_so),
      TEST(a_part_whose_name_another_has_taken_is_finished_and_harms_nothing),
      TEST(a_damaged_part_is_kept_beside_the_finished_file),
      TEST(a_new_spool_replaces_the_old_only_if_it_is_good),
      TEST(a_pipe_gets_the_finished_recording), TEST(a_missing_folder_is_an_error));
