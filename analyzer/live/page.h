/* Lays a frame out as lines of text that fit a screen. */
#pragma once

#include "analyzer/live/frame.h"
#include "analyzer/render/terminal.h"

struct page_options {
	size_t height;
	const char *sort;   /* a column of the table of threads */
	const char *filter; /* shows only the rows whose names contain this */
	bool whole_window;  /* the charts span ten minutes, and not one second a column */
};

/* A line that starts with this is a heading. */
#define PAGE_HEADING '\001'

void page_print(const struct terminal *terminal, const struct monitor *monitor,
		const struct frame *frame, const struct page_options *options);
