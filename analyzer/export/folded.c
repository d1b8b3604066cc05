#include "analyzer/export/export.h"
#include "analyzer/store/query.h"
#include "common/base/embedded.h"
#include "common/base/text.h"

int export_folded(struct store *store, FILE *stream, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	AUTO(buffer) struct buffer line = { 0 };
	int rc = query_open(store, embedded_text("schema/exports/folded.sql"), &query, err);

	while (rc >= 0 && (rc = query_next(query, err)) > 0) {
		buffer_truncate(&line, 0);
		text_add_printable(&line, query_bytes(query, 0));
		fprintf(stream, "%s %lld\n", buffer_text(&line),
			(long long)query_integer(query, 1));
	}
	return rc;
}
