#include "common/base/embedded.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *embedded_text(const char *path)
{
	for (const struct embedded_file *file = embedded_files; file->path; file++)
		if (strcmp(file->path, path) == 0)
			return file->text;
	fprintf(stderr, "percept: bug: %s is not built in\n", path);
	abort();
}
