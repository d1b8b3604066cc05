#include "collector/samples/unwinder_user.h"

#define NOBODY 65534

/* The user whom all the processes belong to, or else root. */
static struct invoker owner_of(const pid_list *pids)
{
	AUTO(buffer) struct buffer status = { 0 };
	struct invoker owner = { 0 };

	ARRAY_EACH(pid, *pids) {
		sysfile_read(&status, "/proc/%d/status", *pid);

		int64_t uid = sysfile_number(buffer_text(&status), "Uid:");

		if (uid <= 0 || (owner.uid && owner.uid != uid))
			return (struct invoker){ 0 };
		owner.uid = (uid_t)uid;
		owner.gid = (gid_t)sysfile_number(buffer_text(&status), "Gid:");
	}
	return owner;
}

struct unwinder_user unwinder_user_choose(const struct scope_settings *scope,
					  const struct invoker *invoker)
{
	struct unwinder_user chosen = { .user = *invoker };

	if (geteuid())
		return chosen;
	if (!scope->command)
		chosen.user = owner_of(&scope->pids);
	if (!chosen.user.uid) {
		chosen.user = (struct invoker){ .uid = NOBODY, .gid = NOBODY };
		chosen.may_read_all = scope->command;
	}
	chosen.user.is_behind_sudo = true;
	return chosen;
}
