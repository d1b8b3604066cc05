#include "analyzer/timeline/context.h"

#include "analyzer/store/query.h"
#include "common/base/mem.h"

int context_interrupt(struct store *store, uint32_t context, char **name, struct error *err)
{
	AUTO(query) struct query *query = NULL;

	*name = NULL;
	if (!context)
		return 0;

	int rc = query_open(
		store, "SELECT interrupt FROM _context WHERE id = :id AND interrupt IS NOT NULL",
		&query, err);

	if (rc < 0)
		return rc;
	query_bind_integer(query, ":id", context);
	rc = query_next(query, err);
	if (rc > 0)
		*name = mem_string(query_text(query, 0));
	return rc;
}
