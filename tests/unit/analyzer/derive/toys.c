#include "tests/unit/analyzer/derive/toys.h"

#include <err.h>

#include "analyzer/store/query.h"
#include "tests/unit/analyzer/model/lines.h"

static int insert_epoch(struct store *store, const struct focus *focus, const char *target,
			struct error *err)
{
	AUTO(mem)
	char *sql = mem_printf("INSERT INTO %s SELECT number + %lld FROM epoch", target,
			       (long long)(focus->end_ts - focus->start_ts));

	return store_run(store, sql, err);
}

static int finish_base(void *state UNUSED, struct store *store, const struct focus *focus,
		       struct error *err)
{
	return insert_epoch(store, focus, "worst_delay (rank)", err);
}

static int finish_dependant(void *state UNUSED, struct store *store,
			    const struct focus *focus UNUSED, struct error *err)
{
	return query_run_for(store, 0,
			     "INSERT INTO delay_cause (dur) SELECT -rank FROM worst_delay ORDER BY "
			     "rowid DESC LIMIT 1",
			     err);
}

static int finish_large(void *state UNUSED, struct store *store, const struct focus *focus,
			struct error *err)
{
	return insert_epoch(store, focus, "concurrency_level (dur)", err);
}

void toys_init(struct toys *toys)
{
	*toys = (struct toys){
		.base = { .name = "worst", .size = 1, .finish = finish_base },
		.dependant = { .name = "culprits",
			       .needs = toys->needs,
			       .size = 1,
			       .finish = finish_dependant },
		.large = { .name = "concurrency",
			   .is_large = true,
			   .size = 1,
			   .finish = finish_large },
		.needs = { &toys->base },
		.list = { &toys->dependant, &toys->base, &toys->large },
	};
}

struct store *toys_create(const char *path, const struct toys *toys, int recordings)
{
	static const char *const stories[] = { SWITCH(0, 0, "R", 1) END(10),
					       SWITCH(0, 0, "R", 1) END(20) };
	struct store *store = scratch_create(path);
	struct error error;

	if (derive_attach(store, toys->list, true, &error) < 0)
		errx(1, "%s", error.text);
	for (int i = 0; i < recordings; i++)
		story_add(store, stories[i % 2]);
	RUN_SQL(store, "CREATE TABLE epoch AS SELECT 100 AS number");
	return store;
}

struct store *toys_open(const char *path, const struct toys *toys)
{
	struct store *store;
	struct error error;

	if (store_open(path, &store, &error) < 0 ||
	    derive_attach(store, toys->list, false, &error) < 0)
		errx(1, "%s", error.text);
	return store;
}
