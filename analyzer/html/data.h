/* The page's data: a JSON object, whose shape page/model/data.js describes. */
#pragma once

#include "analyzer/html/html.h"
#include "analyzer/html/lanes.h"
#include "common/base/buffer.h"

struct page_data {
	struct buffer tables; /* the object, up to its lanes */
	struct lanes *lanes;
};

/* `data` is zeroed. It redacts the stores as `options` say. */
int page_data_make(struct page_data *data, struct store *store, const struct html_options *options,
		   struct error *err);
void page_data_write(const struct page_data *data, FILE *stream);
void page_data_cleanup(struct page_data *data);
