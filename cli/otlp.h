/* `percept export --format otlp`, under the command line's and the environment's settings. */
#pragma once

#include <stdio.h>

#include "analyzer/store/store.h"
#include "cli/args.h"

/* Whether the spans go to a receiver: --endpoint names one, or a variable does and -o is absent. */
bool otlp_is_posted(const struct args *args);
int otlp_post(const struct args *args, struct store *store, struct error *err);
int otlp_write(struct store *store, FILE *stream, struct error *err);
