/* The page's data: a JSON object, whose shape page/data.js describes. */
#pragma once

#include "analyzer/html/html.h"
#include "common/base/buffer.h"

/* data.c */
int html_add_data(struct buffer *out, struct store *store, const struct html_options *options,
		  struct error *err);
/* lanes.c: the members "grain_ns", "lanes", "cpu_lanes" and "delays". Needs the table shown_thread.
 */
int html_add_lanes(struct buffer *out, struct store *store, struct error *err);
