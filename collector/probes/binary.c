#include "collector/probes/binary.h"

#include <fcntl.h>

static char *find_file(const char *name)
{
	struct stat status;

	return stat(name, &status) == 0 && !S_ISDIR(status.st_mode) ? realpath(name, NULL) : NULL;
}

static char *search(const char *variable, const char *name)
{
	char *found = NULL;

	for (const char *at = getenv(variable); at && *at && !found; at += strspn(at, ":")) {
		int size = (int)strcspn(at, ":");
		AUTO(mem) char *path = mem_printf("%.*s/%s", size, at, name);

		found = find_file(path);
		at += size;
	}
	return found;
}

int binary_locate(const char *name, char **path, struct error *err)
{
	errno = EISDIR;
	*path = find_file(name);
	if (!*path && strchr(name, '/'))
		return error_errno(err, "cannot open %s", name);
	if (!*path)
		*path = search("PATH", name);
	if (!*path)
		*path = search("LD_LIBRARY_PATH", name);
	if (*path)
		return 0;
	error_describe(err, false, "cannot find %s here, in PATH or in LD_LIBRARY_PATH", name);
	return error_remedy(err, -ENOENT, "give its path; ldd PROGRAM shows those of libraries");
}

int binary_open(const char *name, struct binary **out, struct error *err)
{
	AUTO(binary) struct binary *binary = mem_new(1, sizeof(*binary));

	binary->fd = -1;
	int rc = binary_locate(name, &binary->path, err);

	if (rc < 0)
		return rc;
	binary->fd = open(binary->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (binary->fd < 0 || fstat(binary->fd, &binary->status) < 0)
		return error_errno(err, "cannot open %s", name);
	if (!S_ISREG(binary->status.st_mode))
		return error_set(err, -ENOEXEC, "%s is not a regular file", name);
	rc = elf_file_read(binary->fd, name, &binary->elf, err);
	if (rc < 0)
		return rc;
	*out = MOVE(binary);
	return 0;
}

void binary_free(struct binary *binary)
{
	if (!binary)
		return;
	fd_cleanup(&binary->fd);
	elf_file_free(binary->elf);
	free(binary->path);
	free(binary);
}

int binary_check(const struct binary *binary, struct error *err)
{
	if (binary->elf->is_go && !binary->elf->has_go_registers) {
		error_describe(err, false,
			       "%s is a Go program with no symbols, or from before Go 1.18",
			       binary->path);
		return error_remedy(err, -ENOTSUP,
				    "build it with a later Go, and without -ldflags=-s");
	}
	if (!binary->elf->is_native)
		return error_set(err, -ENOTSUP,
				 "%s is not 64-bit code for this machine (x86-64 and arm64 can be "
				 "traced)",
				 binary->path);
	return 0;
}
