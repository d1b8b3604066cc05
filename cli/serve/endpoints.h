/* What each path of `percept serve` does, apart from the event stream. docs/serve.md lists them. */
#pragma once

#include "cli/serve/analyst.h"

struct exchange {
	struct analyst *analyst;
	/* Yields a parameter of the URL, or NULL. */
	const char *(*parameter)(void *context, const char *name);
	void *context;
	struct buffer body; /* of the reply */
};

struct endpoint {
	const char *method, *path, *type;
	int (*run)(struct exchange *exchange, struct error *err);
	const char *file_name; /* for a download */
};

/* NULL if there is no such path. */
const struct endpoint *endpoint_find(const char *path);
