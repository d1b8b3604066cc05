#include "collector/tracefs/control_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <tracefs.h>

#include "common/base/mem.h"

int control_file_open(struct tracefs_instance *instance, const char *file, int flags)
{
	char *path = tracefs_instance_get_file(instance, file);
	int fd = path ? open(path, flags | O_CLOEXEC) : -1, cause = errno;

	tracefs_put_tracing_file(path);
	errno = cause;
	return fd;
}

static bool write_text(struct tracefs_instance *instance, const char *file, int flags,
		       const char *text)
{
	AUTO(fd) int fd = control_file_open(instance, file, O_WRONLY | flags);

	return fd >= 0 && (!*text || write(fd, text, strlen(text)) >= 0);
}

bool control_file_replace(struct tracefs_instance *instance, const char *file, const char *text)
{
	return write_text(instance, file, O_TRUNC, text);
}

bool control_file_append(struct tracefs_instance *instance, const char *file, const char *text)
{
	return write_text(instance, file, O_APPEND, text);
}

char *control_file_of_event(const char *system, const char *event, const char *file)
{
	return mem_printf("events/%s/%s/%s", system, event, file);
}
