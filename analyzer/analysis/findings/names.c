#include "analyzer/analysis/findings/names.h"

#include "common/base/embedded.h"
#include "common/base/mem.h"

int name_read(struct name *name, struct store *store, uint32_t utid, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open(store, embedded_text("schema/queries/name.sql"), &query, err);

	if (rc < 0)
		return rc;
	query_bind_integer(query, ":utid", utid);
	rc = query_next(query, err);
	if (rc <= 0) {
		*name = (struct name){ mem_string("unknown"), mem_string("an unknown thread"),
				       mem_string("unknown"), .is_main = true };
		return rc;
	}
	name->label = mem_string(query_text(query, 0));
	name->tid = query_integer(query, 1);
	name->is_main = query_integer(query, 2);
	name->role = mem_string(query_text(query, 3));
	if (name->tid && (!name->is_main || query_integer(query, 4)))
		name->title = mem_printf("\"%s\" (%s %lld)", name->label,
					 name->is_main ? "pid" : "thread", (long long)name->tid);
	else
		name->title = mem_printf("\"%s\"", name->label);
	return 0;
}

void name_cleanup(struct name *name)
{
	free(name->label);
	free(name->title);
	free(name->role);
}
