/*
 * The views over the stored stacks. They have nothing to fill, and are a derivation so that an old
 * database gets them, and so that they read the copies that redact() makes.
 */
#include "analyzer/derive/tables/tables.h"

static int finish(void *state UNUSED, struct store *store UNUSED, const struct focus *focus UNUSED,
		  struct error *err UNUSED)
{
	return 0;
}

const struct derivation stacks_derivation = {
	.name = "stacks",
	.finish = finish,
};
