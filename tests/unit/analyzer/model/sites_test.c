#include "analyzer/model/sites.h"

#include "tests/unit/suite.h"

static int16_t find(struct sites *sites, const char *const *names)
{
	struct slice functions[8];
	size_t count = 0;

	for (; names[count]; count++)
		functions[count] = slice_of(names[count]);
	return sites_find(sites, functions, count);
}

#define FIND(sites, ...) find(sites, (const char *const[]){ __VA_ARGS__, NULL })

static void a_calls_purpose_names_it_before_its_means(void)
{
	AUTO(sites) struct sites sites = { 0 };

	ASSERT_INT(FIND(&sites, "__schedule", "schedule", "mutex_lock", "ext4_sync_file"), 1);
	ASSERT_TEXT(sites.list.items[0].name, "fsync");
	ASSERT_TEXT(sites.list.items[0].function, "mutex_lock");
}

static void a_workers_loop_is_idle_only_at_the_top(void)
{
	AUTO(sites) struct sites sites = { 0 };

	ASSERT_INT(FIND(&sites, "schedule", "worker_thread", "kthread"), 1);
	ASSERT_INT(FIND(&sites, "schedule", "gpu_fence", "worker_thread"), 2);
	ASSERT_TEXT(sites.list.items[0].name, "idle worker");
	ASSERT_TEXT(sites.list.items[1].name, "gpu_fence");
}

static void stacks_with_one_function_and_name_share_a_site(void)
{
	AUTO(sites) struct sites sites = { 0 };

	ASSERT_INT(FIND(&sites, "futex_wait", "a"), 1);
	ASSERT_INT(FIND(&sites, "futex_wait", "b"), 1);
	ASSERT_INT(FIND(&sites, "futex_wait", "a"), 1);
	ASSERT_INT(FIND(&sites, "__schedule", "schedule"), 0);
}

SUITE("sites", TEST(a_calls_purpose_names_it_before_its_means),
      TEST(a_workers_loop_is_idle_only_at_the_top),
      TEST(stacks_with_one_function_and_name_share_a_site));
