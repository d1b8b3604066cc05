/* Writes the HTML page to a file, for `html` and for `run --html`. */
#pragma once

#include "analyzer/html/html.h"

int page_write(struct store *store, const struct html_options *options, const char *path,
	       struct error *err);
