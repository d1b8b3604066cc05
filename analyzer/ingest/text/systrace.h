/* Picks the ftrace text out of an Android systrace page, among its viewer and its other data. */
#pragma once

#include "common/base/slice.h"

enum page_place {
	PAGE_NONE, /* the file is not a page */
	PAGE_OUTSIDE,
	PAGE_BLOCK_START, /* in a block of data whose kind is not yet known */
	PAGE_TRACE,
};

/* Whether `line`, coming before any event, shows that the file is a page. */
bool page_begins(struct slice line);

/* Follows a page line by line. True for ftrace text, from which it cuts any markup. */
bool page_filter(enum page_place *place, struct slice *line);
