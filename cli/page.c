#include "cli/page.h"

#include "cli/message.h"
#include "common/base/outfile.h"

int page_write(struct store *store, const struct html_options *options, const char *path,
	       struct error *err)
{
	AUTO(outfile) struct outfile *file = NULL;
	int rc = outfile_open(path, &file, err);

	if (rc == 0)
		rc = html_write(store, options, file->stream, err);
	if (rc == 0)
		rc = outfile_commit(file, err);
	if (rc == 0 && !outfile_is_stream(path))
		message_print("wrote %s", path);
	return rc;
}
