#include "analyzer/export/folder.h"

#include <sys/stat.h>

#include "common/base/mem.h"

int folder_open_file(const char *folder, const char *name, const char *extension,
		     struct outfile **out, struct error *err)
{
	AUTO(mem) char *path = mem_printf("%s/%s.%s", folder, name, extension);

	if (mkdir(folder, 0700) < 0 && errno != EEXIST) {
		int rc = error_errno(err, "cannot make the folder %s", folder);

		return error_remedy(err, rc, "Name one within a folder that you can write to.");
	}
	return outfile_open(path, out, err);
}
