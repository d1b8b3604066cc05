/* Picks the ftrace text out of an Android systrace page, among its viewer and its other data. */
#pragma once

#include "common/base/slice.h"

enum systrace_place {
	SYSTRACE_NONE, /* the file is not a page */
	SYSTRACE_OUTSIDE,
	SYSTRACE_BLOCK_START, /* in a block of data whose kind is not yet known */
	SYSTRACE_TRACE,
};

/* Whether `line`, coming before any event, shows that the file is a page. */
bool systrace_begins(struct slice line);

/* Follows a page line by line. True for ftrace text, from which it cuts any markup. */
bool systrace_filter(enum systrace_place *place, struct slice *line);
