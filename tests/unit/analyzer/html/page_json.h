/* A store's page data, as text. */
#pragma once

#include "analyzer/html/data.h"
#include "common/base/buffer_stream.h"
#include "tests/unit/suite.h"

static inline void page_json_add(struct buffer *out, struct store *store,
				 struct html_options options)
{
	AUTO(page_data) struct page_data data = { 0 };
	AUTO(buffer_stream) FILE *stream = buffer_open_stream(out);
	struct error err;

	CU_ASSERT_EQUAL_FATAL(page_data_make(&data, store, &options, &err), 0);
	page_data_write(&data, stream);
}
