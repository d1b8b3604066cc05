#include "cli/page.h"

#include "analyzer/derive/focus.h"
#include "analyzer/store/query.h"
#include "cli/message.h"
#include "common/base/embedded.h"
#include "common/base/outfile.h"

/* Processes beyond the scope are anonymous, but a whole machine's recording has none such. */
static int warn_of_names(struct store *store, const struct html_options *options, struct error *err)
{
	const char *sql = embedded_text("schema/queries/whole_machine.sql");
	int64_t is_whole = 0;

	if (options->names_outsiders || focus_of(store)->has_selection)
		return 0;

	int rc = query_number(store, sql, &is_whole, err);

	if (rc == 0 && !is_whole && options->baseline)
		rc = query_number(options->baseline, sql, &is_whole, err);
	if (is_whole)
		message_print(
			"the scope is the whole machine, so the page names every process that "
			"it shows; --select makes the others anonymous");
	return rc;
}

int page_write(struct store *store, const struct html_options *options, const char *path,
	       struct error *err)
{
	AUTO(outfile) struct outfile *file = NULL;
	int rc = outfile_open(path, &file, err);

	if (rc == 0)
		rc = warn_of_names(store, options, err);
	if (rc == 0)
		rc = html_write(store, options, file->stream, err);
	if (rc == 0)
		rc = outfile_commit(file, err);
	if (rc == 0 && !outfile_is_stream(path))
		message_print("wrote %s", path);
	return rc;
}
