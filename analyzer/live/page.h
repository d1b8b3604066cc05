/* Lays a frame out as lines of text that fit a screen. */
#pragma once

#include "analyzer/live/frame.h"
#include "analyzer/render/terminal.h"

struct page_options {
	size_t height;
	const char *sort;   /* a column of the threads */
	const char *filter; /* only the threads and processes whose names hold this */
	bool whole_window;  /* ten minutes in the charts, and not a second for each column */
};

/* A line that starts with this is a heading. */
#define PAGE_HEADING '\001'

void page_print(const struct terminal *terminal, const struct tally *tally,
		const struct frame *frame, const struct page_options *options);
