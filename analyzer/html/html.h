/* Writes one page that works offline. It holds the sources in page/ and the recording's figures. */
#pragma once

#include <stdio.h>

#include "analyzer/store/store.h"

struct html_options {
	bool names_outsiders, hides_arguments;
	struct store *baseline; /* a recording to compare with, or NULL */
};

/*
 * The stores must have their focus set. They stay redacted afterwards (see redact()). The caller
 * checks the stream for write errors.
 */
int html_write(struct store *store, const struct html_options *options, FILE *stream,
	       struct error *err);
/* The page of `percept serve`, which has the same modules, and asks the server for its figures. */
void html_write_live(FILE *stream);
