/* The page's data: a JSON object, whose shape page/model/data.js describes. */
#pragma once

#include "analyzer/html/html.h"
#include "common/base/buffer.h"

/* Appends the whole object. It redacts the stores as `options` say. */
int html_add_data(struct buffer *out, struct store *store, const struct html_options *options,
		  struct error *err);
/*
 * Appends the members "grain_ns", "lanes", "cpu_lanes" and "delays". The table shown_thread, which
 * schema/page/shown.sql makes, must exist.
 */
int html_add_lanes(struct buffer *out, struct store *store, struct error *err);
