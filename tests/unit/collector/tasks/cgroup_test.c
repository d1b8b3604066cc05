#include "collector/tasks/cgroup.h"
#include "tests/unit/collector/fixture.h"
#include "tests/unit/suite.h"

#define EXT4 "22 1 8:1 / / rw shared:1 - ext4 /dev/sda1 rw\n"
#define VERSION_2 "30 22 0:26 / /sys/fs/cgroup/unified rw shared:4 - cgroup2 cgroup2 rw\n"
#define CPUSET "31 22 0:27 / /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset\n"
#define CPU_IN_CONTAINER \
	"32 22 0:28 /docker/ab /sys/fs/cgroup/cpu rw - cgroup cgroup rw,cpuacct,cpu\n"

static void expect_folder(const char *mountinfo, const char *membership, const char *expected)
{
	AUTO(mem) char *mounts = mem_string(mountinfo), *lines = mem_string(membership);
	AUTO(cgroup_mount) struct cgroup_mount mount = { 0 };

	cgroup_mount_parse(&mount, mounts);

	AUTO(mem) char *folder = mount.folder ? cgroup_parse_membership(&mount, lines) : NULL;

	ASSERT_TEXT(folder ? folder : "none", expected);
}

static void version_2_is_used_unless_version_1_has_the_cpu_controller(void)
{
	const char *membership = "4:cpuset:/set\n3:cpuacct,cpu:/docker/ab/web\n0::/user.slice\n";

	expect_folder(EXT4 VERSION_2 CPUSET, membership, "/sys/fs/cgroup/unified/user.slice");
	expect_folder(VERSION_2 CPUSET CPU_IN_CONTAINER, membership, "/sys/fs/cgroup/cpu/web");
	expect_folder(CPU_IN_CONTAINER VERSION_2, membership, "/sys/fs/cgroup/cpu/web");
	expect_folder(EXT4 CPUSET "damaged - line\n", membership, "none");
}

static void the_mounted_group_is_the_mount_point_itself(void)
{
	expect_folder(VERSION_2, "0::/\n", "/sys/fs/cgroup/unified");
	expect_folder(CPU_IN_CONTAINER, "3:cpu:/docker/ab\n", "/sys/fs/cgroup/cpu");
	expect_folder(CPU_IN_CONTAINER, "3:cpu:/docker/abc\n", "/sys/fs/cgroup/cpu/docker/abc");
	expect_folder(CPU_IN_CONTAINER, "damaged\n4:cpuset:/set\n", "none");
}

static void escapes_in_a_mounts_paths_are_decoded(void)
{
	expect_folder("30 22 0:26 /my\\040job /mnt/a\\040-\\040b\\011 rw - cgroup2 none rw\n",
		      "0::/my job/web\n", "/mnt/a - b\t/web");
	/* systemd puts backslashes in the names of its groups. */
	expect_folder("30 22 0:26 /a\\134x2db /mnt/\\134040 rw - cgroup2 none rw\n",
		      "0::/a\\x2db/web\n", "/mnt/\\040/web");
}

static void expect_quota(struct temp_folder *folder, const char *group, int64_t quota_us,
			 int64_t period_us)
{
	struct cgroup_quota quota = cgroup_read_quota(temp_folder_path(folder, group));

	ASSERT_INT(quota.quota_us, quota_us);
	ASSERT_INT(quota.period_us, period_us);
}

static void quotas_are_read_in_both_versions(void)
{
	AUTO(temp_folder) struct temp_folder folder = temp_folder_new();

	temp_folder_write(&folder, "two/cpu.max", "50000 100000\n");
	temp_folder_write(&folder, "two_free/cpu.max", "max 100000\n");
	temp_folder_write(&folder, "one/cpu.cfs_quota_us", "20000\n");
	temp_folder_write(&folder, "one/cpu.cfs_period_us", "250000\n");
	temp_folder_write(&folder, "one_free/cpu.cfs_quota_us", "-1\n");
	temp_folder_write(&folder, "one_free/cpu.cfs_period_us", "100000\n");
	expect_quota(&folder, "two", 50000, 100000);
	expect_quota(&folder, "one", 20000, 250000);
	expect_quota(&folder, "two_free", 0, 0);
	expect_quota(&folder, "one_free", 0, 0);
	expect_quota(&folder, "missing", 0, 0);
}

static void throttled_time_is_in_nanoseconds_in_both_versions(void)
{
	static const char *const stats[] = {
		"usage_usec 1\nnr_periods 9\nnr_throttled 4\nthrottled_usec 7\n",
		"nr_periods 9\nnr_throttled 4\nthrottled_time 7000\n",
	};

	for (size_t i = 0; i < LENGTH_OF(stats); i++) {
		AUTO(temp_folder) struct temp_folder folder = temp_folder_new();
		int64_t counters[CGROUP_COUNTERS] = { 0 };

		CU_ASSERT_FALSE(cgroup_read_throttling(folder.path, counters));
		temp_folder_write(&folder, "cpu.stat", stats[i]);
		CU_ASSERT(cgroup_read_throttling(folder.path, counters));
		ASSERT_INT(counters[CGROUP_PERIODS], 9);
		ASSERT_INT(counters[CGROUP_THROTTLED_PERIODS], 4);
		ASSERT_INT(counters[CGROUP_THROTTLED_NS], 7000);
	}
}

static void members_include_those_of_groups_below(void)
{
	AUTO(temp_folder) struct temp_folder folder = temp_folder_new();
	AUTO(array) pid_list pids = { 0 };
	int sum = 0;

	temp_folder_write(&folder, "web/cgroup.procs", "1\n20\n");
	temp_folder_write(&folder, "web/empty/cgroup.procs", "");
	temp_folder_write(&folder, "web/empty/deep/cgroup.procs", "300\n");
	temp_folder_write(&folder, "other/cgroup.procs", "4000\n");
	cgroup_list_members(temp_folder_path(&folder, "web"), &pids);
	ARRAY_EACH(pid, pids)
		sum += *pid;
	ASSERT_INT(pids.count, 3);
	ASSERT_INT(sum, 321);
}

static void only_a_folder_with_a_list_of_processes_is_a_group(void)
{
	AUTO(temp_folder) struct temp_folder folder = temp_folder_new();
	AUTO(mem) char *found = NULL, *missing = NULL;
	struct error err;

	temp_folder_write(&folder, "web/cgroup.procs", "");
	ASSERT_INT(cgroup_locate(temp_folder_path(&folder, "web/../web/"), &found, &err), 0);
	ASSERT_TEXT(found, temp_folder_path(&folder, "web"));
	ASSERT_INT(cgroup_locate(folder.path, &missing, &err), -ENOENT);
}

SUITE("cgroup", TEST(version_2_is_used_unless_version_1_has_the_cpu_controller),
      TEST(the_mounted_group_is_the_mount_point_itself),
      TEST(escapes_in_a_mounts_paths_are_decoded), TEST(quotas_are_read_in_both_versions),
      TEST(throttled_time_is_in_nanoseconds_in_both_versions),
      TEST(members_include_those_of_groups_below),
      TEST(only_a_folder_with_a_list_of_processes_is_a_group));
