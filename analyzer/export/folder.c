#include "analyzer/export/folder.h"

#include <sys/stat.h>

static int flush_all(struct folder *folder, struct error *err)
{
	int rc = 0;

	for (size_t i = 0; i < folder->files.count && rc == 0; i++)
		rc = outfile_flush(folder->files.items[i], err);
	return rc;
}

int folder_add(struct folder *folder, const char *name, const char *extension, FILE **out,
	       struct error *err)
{
	AUTO(mem) char *path = mem_printf("%s/%s.%s", folder->path, name, extension);
	struct outfile *file = NULL;
	/* Once the disk is full, the tables that are left need not be computed. */
	int rc = flush_all(folder, err);

	if (rc < 0)
		return rc;
	if (mkdir(folder->path, 0700) == 0) {
		folder->is_new = true;
	} else if (errno != EEXIST) {
		rc = error_errno(err, "cannot make the folder %s", folder->path);
		return error_remedy(err, rc, "Name one within a folder that you can write to.");
	}
	rc = outfile_open(path, &file, err);
	if (rc < 0)
		return rc;
	*ARRAY_PUSH(folder->files) = file;
	*out = file->stream;
	return 0;
}

int folder_commit(struct folder *folder, struct error *err)
{
	int rc = flush_all(folder, err);

	for (size_t i = 0; i < folder->files.count && rc == 0; i++)
		rc = outfile_commit(folder->files.items[i], err);
	if (rc == 0)
		folder->is_new = false;
	return rc;
}

void folder_cleanup(struct folder *folder)
{
	ARRAY_EACH(file, folder->files) {
		if (folder->is_new)
			unlink((*file)->path);
		outfile_free(*file);
	}
	if (folder->is_new)
		rmdir(folder->path);
	free(folder->files.items);
}
