/* Each case runs in a child, since it changes the environment and the process's rights. */
#include "common/base/invoker.h"

#include <sys/wait.h>

#include "tests/unit/common/bytes.h"

#define USER_ID 54321

static bool holds_under_sudo(const char *uid, bool (*check)(const struct invoker *))
{
	int status = -1;
	pid_t child = fork();

	if (child == 0) {
		setenv("SUDO_UID", uid, 1);
		setenv("SUDO_GID", "777", 1);

		struct invoker invoker = invoker_find();

		_exit(!check(&invoker));
	}
	return waitpid(child, &status, 0) == child && status == 0;
}

static bool is_this_user(const struct invoker *invoker)
{
	return !invoker->is_behind_sudo && invoker->uid == geteuid();
}

static void an_id_that_sudo_would_not_set_is_ignored(void)
{
	const char *const ids[] = { "", "0", "-5", "12x", "4294967295", "99999999999" };

	for (size_t i = 0; i < LENGTH_OF(ids); i++)
		CU_ASSERT(holds_under_sudo(ids[i], is_this_user));
}

static bool loses_roots_files_for_a_while(const struct invoker *invoker)
{
	char path[] = "/tmp/percept-test-XXXXXX";
	AUTO(fd) int fd = mkstemp(path);
	bool is_refused = invoker_cannot_read(invoker, path);

	/* Only root can remove its file from a sticky folder. */
	return unlink(path) == 0 && is_refused && !invoker_cannot_read(invoker, path);
}

static bool loses_root_for_good(const struct invoker *invoker)
{
	struct error err;

	return invoker_become(invoker, &err) == 0 && getuid() == USER_ID && getegid() == 777 &&
	       setuid(0) < 0;
}

static void only_root_takes_the_invokers_rights(void)
{
	if (geteuid() != 0) {
		CU_ASSERT(holds_under_sudo("54321", is_this_user));
		return;
	}
	CU_ASSERT(holds_under_sudo("54321", loses_roots_files_for_a_while));
	CU_ASSERT(holds_under_sudo("54321", loses_root_for_good));
}

SUITE("invoker", TEST(an_id_that_sudo_would_not_set_is_ignored),
      TEST(only_root_takes_the_invokers_rights));
