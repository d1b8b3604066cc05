#include "analyzer/timeline/context.h"

#include "analyzer/store/query.h"
#include "common/base/mem.h"

static int read_text(struct store *store, const char *sql, uint32_t context, char **name,
		     struct error *err)
{
	AUTO(query) struct query *query = NULL;

	*name = NULL;
	if (!context)
		return 0;

	int rc = query_open(store, sql, &query, err);

	if (rc < 0)
		return rc;
	query_bind_integer(query, ":id", context);
	rc = query_next(query, err);
	if (rc > 0)
		*name = mem_string(query_text(query, 0));
	return rc;
}

int context_interrupt(struct store *store, uint32_t context, char **name, struct error *err)
{
	return read_text(store,
			 "SELECT interrupt FROM _context WHERE id = :id AND interrupt IS NOT NULL",
			 context, name, err);
}

int context_disk_request(struct store *store, uint32_t context, char **name, struct error *err)
{
	return read_text(
		store,
		"SELECT disk_request FROM _context WHERE id = :id AND disk_request IS NOT NULL",
		context, name, err);
}
