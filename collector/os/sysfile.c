#include "collector/os/sysfile.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>

#include "common/base/cleanup.h"

#define READ_BYTES 16384
/* The kernel gives its first pid namespace a fixed inode. */
#define INITIAL_PID_NAMESPACE 0xEFFFFFFCU

bool sysfile_read(struct buffer *out, const char *path_format, ...)
{
	char path[PATH_MAX];
	va_list arguments;
	ssize_t size = -1;

	va_start(arguments, path_format);
	vsnprintf(path, sizeof(path), path_format, arguments);
	va_end(arguments);
	buffer_truncate(out, 0);

	AUTO(fd) int fd = open(path, O_RDONLY | O_CLOEXEC);

	while (fd >= 0 && (size = read(fd, buffer_reserve(out, READ_BYTES), READ_BYTES)) > 0)
		buffer_commit(out, size);
	return size == 0;
}

int64_t sysfile_number(const char *text, const char *key)
{
	for (const char *at = text; (at = strstr(at, key)); at++)
		if (at == text || at[-1] == '\n')
			return strtoll(at + strlen(key), NULL, 10);
	return -1;
}

void sysfile_list_ids(pid_list *out, const char *path_format, ...)
{
	char path[PATH_MAX];
	va_list arguments;

	va_start(arguments, path_format);
	vsnprintf(path, sizeof(path), path_format, arguments);
	va_end(arguments);

	DIR *folder = opendir(path);

	if (!folder)
		return;
	for (const struct dirent *entry; (entry = readdir(folder));) {
		pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);

		if (id > 0)
			*ARRAY_PUSH(*out) = id;
	}
	closedir(folder);
}

struct cpulist sysfile_cpus(const char *which)
{
	AUTO(buffer) struct buffer text = { 0 };
	struct cpulist cpus = { 0 };

	if (sysfile_read(&text, "/sys/devices/system/cpu/%s", which) &&
	    cpulist_parse(&cpus, buffer_text(&text)))
		return cpus;
	for (long cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); cpu++)
		cpulist_add(&cpus, cpu);
	return cpus;
}

bool sysfile_pids_are_global(void)
{
	struct stat status;

	/* A kernel without pid namespaces has no such file. */
	if (stat("/proc/self/ns/pid", &status) < 0)
		return access("/proc/self", F_OK) == 0;
	return status.st_ino == INITIAL_PID_NAMESPACE;
}
