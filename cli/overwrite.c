#include "cli/overwrite.h"

#include <string.h>
#include <sys/stat.h>

#include "common/base/mem.h"

static const char *const recording_suffixes[] = { "", ".part", ".old", ".part.old" };

/* A file that exists; or one that does not, as its folder and its name there. */
struct identity {
	struct stat status; /* zeroed if not even the folder exists */
	const char *name;
};

static struct identity identify(const char *path, int dash_fd)
{
	struct identity identity = { .name = "" };

	if ((strcmp(path, "-") == 0 ? fstat(dash_fd, &identity.status)
				    : stat(path, &identity.status)) == 0)
		return identity;

	const char *slash = strrchr(path, '/');

	identity.name = slash ? slash + 1 : path;

	AUTO(mem) char *folder = mem_printf("%.*s.", (int)(identity.name - path), path);

	stat(folder, &identity.status);
	return identity;
}

static bool is_same(struct identity a, struct identity b)
{
	return a.status.st_mode && a.status.st_dev == b.status.st_dev &&
	       a.status.st_ino == b.status.st_ino && strcmp(a.name, b.name) == 0;
}

int overwrite_check_input(const char *input, const char *output, struct error *err)
{
	if (!input || !output)
		return 0;

	struct identity read = identify(input, STDIN_FILENO);

	if (!S_ISREG(read.status.st_mode) || !is_same(read, identify(output, STDOUT_FILENO)))
		return 0;
	error_describe(err, true, "the output would replace %s, which is the input",
		       strcmp(input, "-") == 0 ? "the file at stdin" : input);
	return error_remedy(err, -EINVAL, "Give the output another name.");
}

int overwrite_check_trace(const char *trace, const char *output, struct error *err)
{
	AUTO(mem) char *part = trace ? mem_printf("%s.part", trace) : NULL;
	int rc = overwrite_check_input(trace, output, err);

	if (rc == 0)
		rc = overwrite_check_input(part, output, err);
	if (rc < 0 || !part || !output || access(part, F_OK) < 0 ||
	    !is_same(identify(trace, STDIN_FILENO), identify(output, STDOUT_FILENO)))
		return rc;
	error_describe(err, true, "the output would hide %s, which is the input", part);
	return error_remedy(err, -EINVAL, "Give the output another name.");
}

int overwrite_check_recording(const char *input, const char *recording, struct error *err)
{
	int rc = 0;

	for (size_t i = 0; recording && i < LENGTH_OF(recording_suffixes) && rc == 0; i++) {
		AUTO(mem) char *path = mem_printf("%s%s", recording, recording_suffixes[i]);

		rc = overwrite_check_input(input, path, err);
	}
	return rc;
}

int overwrite_check_outputs(const char *recording, const char *output, struct error *err)
{
	for (size_t i = 0; output && i < LENGTH_OF(recording_suffixes); i++) {
		AUTO(mem) char *path = mem_printf("%s%s", recording, recording_suffixes[i]);
		struct identity first = identify(path, STDOUT_FILENO);

		/* /dev/null can take any number of outputs. */
		if (S_ISCHR(first.status.st_mode) ||
		    !is_same(first, identify(output, STDOUT_FILENO)))
			continue;
		error_describe(err, true, "two outputs would go to %s, which is the recording's",
			       strcmp(path, "-") == 0 ? "stdout" : path);
		return error_remedy(err, -EINVAL, "Give one of them another name.");
	}
	return 0;
}
