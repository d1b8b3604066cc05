#include "analyzer/store/lazy_tables.h"

#include "analyzer/store/internal.h"
#include "analyzer/store/schema.h"

void store_set_filler(struct store *store, struct table_filler filler)
{
	store->filler = filler;
}

void *store_filler_context(const struct store *store)
{
	return store->filler.context;
}

void store_add_lazy_tables(struct store *store, const char *definitions, unsigned group)
{
	struct definition definition;

	while (schema_next(&definitions, &definition))
		if (slice_equals(definition.kind, "TABLE"))
			*ARRAY_PUSH(store->lazy_tables) = (struct lazy_table){
				mem_copy(definition.name.data, definition.name.size), group
			};
}
