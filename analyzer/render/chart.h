/*
 * Charts made of characters: blocks in UTF-8, or ASCII. A value that is NaN is unknown, and is
 * drawn as "?". Each piece appends exactly `width` columns with no colour, so it can be a cell.
 */
#pragma once

#include <stdint.h>

#include "analyzer/render/terminal.h"
#include "common/base/buffer.h"

/* Text under a chart, from a share of its time up to the next caption. */
struct caption {
	double from;
	int number;	  /* shown before the text, unless it is 0 */
	const char *text; /* untrusted */
};

/* Values over equal stretches of time. Any count suits any width: columns get the mean. */
struct series {
	const char *label; /* untrusted */
	const double *values;
	size_t count;
	size_t rows; /* its height in chart_print(); 0 draws an activity strip of shares */
	enum style style;
	const struct caption *captions; /* `count` of them in place of values, or NULL */
};

struct chart {
	const struct series *series;
	size_t series_count;
	int64_t from_ns, to_ns; /* for the time axis */
	double max;		/* a full column's value, shown at the right; 0 for the largest */
};

/* Prints the time axis, and each series beneath it, as wide as the terminal. */
void chart_print(const struct terminal *terminal, const struct chart *chart);

/* Times at round places, and at both ends: "0s      2s      4s    5.31s". */
void chart_add_axis(struct buffer *out, int64_t from_ns, int64_t to_ns, size_t width);
/* A stretch of time, with the digits that its length calls for: "61s-83s". */
void chart_add_times(struct buffer *out, int64_t from_ns, int64_t to_ns);
/* One row, 0 being the top, of the series as upright blocks: "▂▄██▆". */
void chart_add_blocks(struct buffer *out, const struct terminal *terminal,
		      const struct series *series, double max, size_t row, size_t width);
/* Shares from 0 to 1 as shades: "░▒██ ". */
void chart_add_strip(struct buffer *out, const struct terminal *terminal, const double *shares,
		     size_t count, size_t width);
/* A bar from the left for a share from 0 to 1: "███▌    ". A share above 0 is always seen. */
void chart_add_bar(struct buffer *out, const struct terminal *terminal, double share, size_t width);
/* A lifetime, between two shares of the whole time: "··████··". It is always seen. */
void chart_add_span(struct buffer *out, const struct terminal *terminal, double from, double to,
		    size_t width);
