/*
 * A collector holds a file of each of its instances open, so the kernel refuses to remove them
 * while it lives. Whatever has one of our names and can be removed is therefore an orphan, in
 * whichever session or pid namespace it was made.
 */
#include "collector/tracefs/tracing.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <sys/random.h>
#include <tracefs.h>

#include "collector/os/sysfile.h"
#include "collector/tracefs/uprobe.h"
#include "common/base/clock.h"

#define NAME_PREFIX "percept-"
#define TOKEN_DIGITS 8
/* A killed process's descriptors are released a moment after its pipe to the watchdog. */
#define BUSY_TIMEOUT_NS (2 * NS_PER_S)
#define BUSY_PAUSE_US 5000
/* A daemon may hold a file for days, and the kernel does not tell when it lets go. */
#define HELD_PAUSE_S 1

static int explain_absence(struct error *err)
{
	AUTO(buffer) struct buffer systems = { 0 };

	if (sysfile_read(&systems, "/proc/filesystems") && !strstr(systems.data, "tracefs")) {
		error_describe(err, false, "this kernel has no tracefs");
		return error_remedy(err, -ENODEV, "Use a kernel built with CONFIG_FTRACE.");
	}
	if (geteuid()) {
		error_describe(
			err, false,
			"tracefs is not mounted, and this user has no permission to mount it");
		return error_remedy(err, -EPERM, "Run percept with sudo; see \"percept doctor\".");
	}
	error_describe(err, false, "tracefs is not mounted, and cannot be mounted here");
	return error_remedy(err, -EPERM,
			    "In a container, add --privileged, or bind the host's "
			    "/sys/kernel/tracing into it.");
}

bool tracing_is_locked_down(void)
{
	AUTO(buffer) struct buffer modes = { 0 };

	/* The lower mode, "integrity", leaves tracefs alone. */
	return sysfile_read(&modes, "/sys/kernel/security/lockdown") &&
	       strstr(buffer_text(&modes), "[confidentiality]");
}

int tracing_check_access(struct error *err)
{
	if (tracing_is_locked_down()) {
		error_describe(err, false,
			       "the kernel is in lockdown (confidentiality), which closes tracefs "
			       "even to root");
		return error_remedy(err, -EPERM,
				    "Boot with lockdown=integrity, which allows tracing.");
	}
	if (!tracefs_tracing_dir())
		return explain_absence(err);

	AUTO(mem) char *instances = mem_printf("%s/instances", tracing_folder());
	AUTO(mem) char *prepared = mem_printf("%s/" GROUP_INSTANCE "/tracing_on", instances);

	if (faccessat(AT_FDCWD, prepared, W_OK, AT_EACCESS) == 0 ||
	    faccessat(AT_FDCWD, instances, W_OK | X_OK, AT_EACCESS) == 0)
		return 0;
	if (errno == ENOENT)
		return explain_absence(err);

	int rc = error_errno(err, "no permission to trace: cannot write %s", instances);

	return error_remedy(err, rc, "%s; see \"percept doctor\".",
			    geteuid() ? "Run percept with sudo" : "Mount tracefs read-write");
}

const char *tracing_folder(void)
{
	return tracefs_tracing_dir();
}

char *tracing_new_name(void)
{
	uint32_t token;

	if (getrandom(&token, sizeof(token), GRND_NONBLOCK) < 0)
		token = (uint32_t)clock_now_ns();
	return mem_printf(NAME_PREFIX "%d-%08x", getpid(), token);
}

/* The length of "percept-PID-TOKEN", with `separator` for each dash, at the start; or 0. */
static size_t match_name(const char *text, char separator)
{
	size_t at = strlen(NAME_PREFIX) - 1;

	if (strncmp(text, NAME_PREFIX, at) != 0 || text[at++] != separator)
		return 0;
	at += strspn(text + at, "0123456789");
	if (text[at++] != separator || strspn(text + at, "0123456789abcdef") != TOKEN_DIGITS)
		return 0;
	return at + TOKEN_DIGITS;
}

static bool remove_instance(const char *name, const char *suffix, int64_t until_ts)
{
	AUTO(mem) char *path = mem_printf("%s/instances/%s%s", tracing_folder(), name, suffix);

	while (rmdir(path) < 0) {
		if (errno != EBUSY || clock_now_ns() >= until_ts)
			return errno == ENOENT;
		usleep(BUSY_PAUSE_US);
	}
	return true;
}

static bool remove_calls(const char *name, int64_t until_ts)
{
	AUTO(mem) char *group = uprobe_group_name(name);

	return remove_instance(name, CALLS_INSTANCE_SUFFIX, until_ts) &&
	       uprobe_remove_group(group, &(struct error){ 0 }) == 0;
}

bool tracing_remove(const char *name)
{
	int64_t until_ts = clock_now_ns() + BUSY_TIMEOUT_NS;
	bool has_removed_calls = remove_calls(name, until_ts);

	if (remove_instance(name, "", until_ts))
		return has_removed_calls;

	/*
	 * Someone has one of its files open, such as the marker for --spans. Disabling its events
	 * at least ends their cost.
	 */
	AUTO(mem) char *path = mem_printf("%s/instances/%s/events/enable", tracing_folder(), name);
	AUTO(fd) int fd = open(path, O_WRONLY | O_CLOEXEC);

	if (fd >= 0)
		(void)!write(fd, "0", 1);
	return false;
}

void tracing_remove_when_free(const char *name)
{
	AUTO(mem) char *path = mem_printf("%s/instances/%s", tracing_folder(), name);

	while (rmdir(path) < 0 && errno == EBUSY)
		sleep(HELD_PAUSE_S);
}

static void remove_if_orphan(const char *text, char separator)
{
	AUTO(mem) char *name = mem_copy(text, match_name(text, separator));

	for (char *at = name; (at = strchr(at, '_'));)
		*at = '-';
	/* While the main instance is busy, the rest is in use too. */
	if (*name && remove_instance(name, "", 0))
		remove_calls(name, 0);
}

void tracing_remove_orphans(void)
{
	AUTO(mem) char *pattern = mem_printf("%s/instances/" NAME_PREFIX "*", tracing_folder());
	AUTO(buffer) struct buffer probes = { 0 };
	glob_t found = { 0 };

	glob(pattern, GLOB_NOSORT, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		remove_if_orphan(strrchr(found.gl_pathv[i], '/') + 1, '-');
	globfree(&found);

	/* A line is "p:GROUP/EVENT ...". */
	sysfile_read(&probes, "%s/uprobe_events", tracing_folder());
	for (const char *at = buffer_text(&probes); (at = strstr(at, ":percept_"));)
		remove_if_orphan(++at, '_');
}
