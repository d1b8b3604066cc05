#include "collector/tasks/throttle_watch.h"
#include "tests/unit/collector/fixture.h"
#include "tests/unit/suite.h"

static void write_group(struct temp_folder *folder, const char *group, const char *max, int periods)
{
	AUTO(mem)
	char *procs = mem_printf("%s/cgroup.procs", group),
	     *quota = mem_printf("%s/cpu.max", group);
	AUTO(mem) char *stat = mem_printf("%s/cpu.stat", group);
	AUTO(mem)
	char *counters = mem_printf("nr_periods %d\nnr_throttled %d\nthrottled_usec %d\n", periods,
				    periods / 2, periods);

	temp_folder_write(folder, procs, "");
	temp_folder_write(folder, quota, max);
	temp_folder_write(folder, stat, counters);
}

/* The middle group has the largest quota in microseconds, but the smallest share of a CPU. */
static void the_ancestor_with_the_smallest_share_is_the_limit(void)
{
	AUTO(temp_folder) struct temp_folder folder = temp_folder_new();
	AUTO(throttle_watch) struct throttle_watch watch = { 0 };
	AUTO(note_buffer) struct note_buffer notes = { 0 };
	const char *leaf = temp_folder_path(&folder, "a/b/c");
	AUTO(mem)
	char *facts = mem_printf(
		"fact()cgroup=%s;fact()cpu_quota_ns=100000000;fact()cpu_period_ns=1000000000;",
		leaf);

	write_group(&folder, "a", "20000 100000\n", 0);
	write_group(&folder, "a/b", "100000 1000000\n", 0);
	write_group(&folder, "a/b/c", "50000 100000\n", 0);
	throttle_watch_follow(&watch, leaf, 0, &notes);
	ASSERT_TEXT(watch.limited, temp_folder_path(&folder, "a/b"));
	ASSERT_NOTES(&notes.permanent, facts);
	throttle_watch_follow(&watch, leaf, 0, &notes);
	ASSERT_NOTES(&notes.permanent, "");
}

static void totals_start_at_zero_and_carry_over_to_another_group(void)
{
	AUTO(temp_folder) struct temp_folder folder = temp_folder_new();
	AUTO(throttle_watch) struct throttle_watch watch = { 0 };
	AUTO(note_buffer) struct note_buffer notes = { 0 };

	write_group(&folder, "a", "1000 2000\n", 100);
	write_group(&folder, "b", "1000 2000\n", 5000);
	throttle_watch_follow(&watch, temp_folder_path(&folder, "a"), 0, &notes);
	ASSERT_NOTES(&notes.timed, "throttle(0,0,0);");
	write_group(&folder, "a", "1000 2000\n", 110);
	throttle_watch_follow(&watch, temp_folder_path(&folder, "b"), 0, &notes);
	ASSERT_NOTES(&notes.timed, "throttle(10,5,10000);throttle(10,5,10000);");
	write_group(&folder, "b", "1000 2000\n", 5004);
	throttle_watch_sample(&watch, &notes);
	ASSERT_NOTES(&notes.timed, "throttle(14,7,14000);");

	/* A group that is removed and made again counts from zero. */
	write_group(&folder, "b", "1000 2000\n", 0);
	throttle_watch_sample(&watch, &notes);
	ASSERT_NOTES(&notes.timed, "throttle(14,7,14000);");
}

static void a_group_without_a_quota_has_no_samples(void)
{
	AUTO(temp_folder) struct temp_folder folder = temp_folder_new();
	AUTO(throttle_watch) struct throttle_watch watch = { 0 };
	AUTO(note_buffer) struct note_buffer notes = { 0 };

	write_group(&folder, "a", "max 100000\n", 100);
	throttle_watch_follow(&watch, temp_folder_path(&folder, "a"), 0, &notes);
	throttle_watch_sample(&watch, &notes);
	ASSERT_TEXT(watch.group, temp_folder_path(&folder, "a"));
	ASSERT_NOTES(&notes.timed, "");
}

SUITE("throttle_watch", TEST(the_ancestor_with_the_smallest_share_is_the_limit),
      TEST(totals_start_at_zero_and_carry_over_to_another_group),
      TEST(a_group_without_a_quota_has_no_samples));
