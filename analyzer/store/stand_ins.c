/*
 * A statement's plan is a tree, in which the loops with one parent lie within each other:
 *
 *	SCAN s VIRTUAL TABLE INDEX 0:computed		once
 *	SCAN w VIRTUAL TABLE INDEX 0:computed		for each row of s
 */
#include "analyzer/store/stand_ins.h"

enum {
	PLAN_ID,
	PLAN_PARENT,
	PLAN_TEXT = 3
};

struct plan_node {
	int id;
	bool repeats;  /* it may run more than once */
	bool has_loop; /* among its children so far */
};

/* Anything after a loop is taken to lie within it. */
static bool scans_once(sqlite3_stmt *plan, bool must_narrow)
{
	AUTO(array) ARRAY(struct plan_node) ancestors = { 0 };
	int result;

	(void)ARRAY_PUSH(ancestors);
	while ((result = sqlite3_step(plan)) == SQLITE_ROW) {
		const char *text = (const char *)sqlite3_column_text(plan, PLAN_TEXT) ?: "";

		while (ancestors.count > 1 && ancestors.items[ancestors.count - 1].id !=
						      sqlite3_column_int(plan, PLAN_PARENT))
			ancestors.count--;

		struct plan_node *parent = &ancestors.items[ancestors.count - 1];
		bool is_union = strstr(text, "MULTI-INDEX");
		bool repeats = parent->repeats || parent->has_loop || is_union ||
			       strstr(text, "CORRELATED") || strstr(text, "RECURSIVE");

		if (strstr(text, ":" STAND_IN_SCAN) &&
		    (repeats || (must_narrow && !strstr(text, ":" NARROWED_SCAN))))
			return false;
		parent->has_loop |= is_union || slice_starts_with(slice_of(text), "SCAN") ||
				    slice_starts_with(slice_of(text), "SEARCH");
		*ARRAY_PUSH(ancestors) =
			(struct plan_node){ sqlite3_column_int(plan, PLAN_ID), repeats, false };
	}
	return result == SQLITE_DONE;
}

/* Finds those whose lazy tables the statement reads, and whether those all have their rows. */
static int find_read(struct store *store, sqlite3_stmt *statement, stand_in_set *out,
		     bool *are_filled, struct error *err)
{
	AUTO(array) table_read_list reads = { 0 };
	int rc = lazy_tables_list_reads(store, statement, &reads, err);

	*out = 0;
	*are_filled = true;
	ARRAY_EACH(read, reads) {
		for (size_t i = 0; i < store->stand_ins.count; i++) {
			if (strcmp(read->table->name, store->stand_ins.items[i]->lazy_table) != 0)
				continue;
			*out |= 1U << i;
			*are_filled &=
				store->filler.ready(store->filler.context) >> read->table->group &
				1;
		}
	}
	return rc;
}

/* It fails where a view of that name is temporary too, as it is once another focus has filled it.
 */
static bool create(struct store *store, const struct virtual_table *table)
{
	AUTO(mem)
	char *sql = mem_printf("CREATE VIRTUAL TABLE temp.%s USING " STAND_IN_MODULE, table->name,
			       table->name);

	return store_run(store, sql, &(struct error){ 0 }) == 0;
}

void stand_ins_drop(struct store *store, stand_in_set set)
{
	for (size_t i = 0; set >> i; i++) {
		AUTO(mem)
		char *sql = mem_printf("DROP TABLE temp.%s", store->stand_ins.items[i]->name);

		if (set >> i & 1)
			store_run(store, sql, &(struct error){ 0 });
	}
}

static bool do_pay(struct store *store, sqlite3_stmt *statement, stand_in_set set, bool are_filled)
{
	AUTO(statement) sqlite3_stmt *plan = NULL;
	struct error ignored;
	stand_in_set still_read;
	bool unused;

	return find_read(store, statement, &still_read, &unused, &ignored) == 0 &&
	       !(still_read & set) &&
	       statement_explain(store, "EXPLAIN QUERY PLAN", statement, &plan, &ignored) == 0 &&
	       scans_once(plan, are_filled);
}

int stand_ins_create(struct store *store, sqlite3_stmt *statement, stand_in_set *out,
		     struct error *err)
{
	stand_in_set wanted, created = 0;
	bool are_filled;
	int rc = find_read(store, statement, &wanted, &are_filled, err);

	*out = 0;
	if (rc < 0 || !wanted)
		return rc;
	for (size_t i = 0; wanted >> i; i++)
		if (wanted >> i & 1 && create(store, store->stand_ins.items[i]))
			created |= 1U << i;
	if (!created || !do_pay(store, statement, created, are_filled)) {
		stand_ins_drop(store, created);
		return 0;
	}
	*out = created;
	for (size_t i = 0; created >> i && rc == 0; i++)
		if (created >> i & 1 && store->stand_ins.items[i]->prepare)
			rc = store->stand_ins.items[i]->prepare(store, err);
	return rc;
}
