#include "common/base/invoker.h"

#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "common/base/cleanup.h"

static bool read_id(const char *variable, unsigned *id)
{
	const char *text = getenv(variable);

	if (!text || !*text || strlen(text) > 10 || text[strspn(text, "0123456789")])
		return false;

	unsigned long long value = strtoull(text, NULL, 10);

	*id = (unsigned)value;
	return value < (uid_t)-1;
}

struct invoker invoker_find(void)
{
	struct invoker invoker = { .uid = geteuid(), .gid = getegid() };
	unsigned uid, gid;

	if (invoker.uid != 0 || !read_id("SUDO_UID", &uid) || !uid)
		return invoker;

	const struct passwd *entry = getpwuid(uid);

	if (!read_id("SUDO_GID", &gid))
		gid = entry ? entry->pw_gid : uid;
	invoker = (struct invoker){ .is_behind_sudo = true, .uid = uid, .gid = gid };
	if (entry) {
		snprintf(invoker.name, sizeof(invoker.name), "%s", entry->pw_name);
		snprintf(invoker.home, sizeof(invoker.home), "%s", entry->pw_dir);
		invoker.group_count = INVOKER_MAX_GROUPS;
		getgrouplist(invoker.name, gid, invoker.groups, &invoker.group_count);
		invoker.group_count = MIN(invoker.group_count, INVOKER_MAX_GROUPS);
	}
	return invoker;
}

int invoker_become(const struct invoker *invoker, struct error *err)
{
	if (invoker->is_behind_sudo && (setgroups(invoker->group_count, invoker->groups) < 0 ||
					setresgid(invoker->gid, invoker->gid, invoker->gid) < 0 ||
					setresuid(invoker->uid, invoker->uid, invoker->uid) < 0))
		return error_errno(err, "cannot give up root for user %u", invoker->uid);
	return 0;
}

/* The C library's setgroups() would change every thread. */
static void set_own_groups(int count, const gid_t *groups)
{
#ifdef SYS_setgroups32
	syscall(SYS_setgroups32, count, groups);
#else
	syscall(SYS_setgroups, count, groups);
#endif
}

void invoker_begin_acting(const struct invoker *invoker)
{
	if (!invoker->is_behind_sudo)
		return;
	set_own_groups(invoker->group_count, invoker->groups);
	setfsgid(invoker->gid);
	setfsuid(invoker->uid);
}

void invoker_end_acting(const struct invoker *invoker)
{
	int cause = errno;

	if (!invoker->is_behind_sudo)
		return;
	setfsuid(geteuid());
	setfsgid(getegid());
	set_own_groups(0, NULL);
	errno = cause;
}

bool invoker_cannot_read(const struct invoker *invoker, const char *path)
{
	struct stat status;

	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
		return false;
	invoker_begin_acting(invoker);

	AUTO(fd) int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	invoker_end_acting(invoker);
	return fd < 0;
}
