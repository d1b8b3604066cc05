/* One offline page: the sources in page/, and the recording's figures as JSON. */
#pragma once

#include <stdio.h>

#include "analyzer/store/store.h"

struct html_options {
	bool names_outsiders, hides_arguments;
	struct store *baseline; /* or NULL */
};

/* The stores have their focus, and are left redacted (see redact()). A failed write is
 * left in the stream. */
int html_write(struct store *store, const struct html_options *options, FILE *stream,
	       struct error *err);
