/*
 * Prometheus counters with bounded labels. Up to SERIES_MAX sets of labels have a series each, and
 * the rest share one whose labels are "(other)". A series that has not grown for ten minutes is
 * dropped, which makes room for the programs that run now.
 */
#pragma once

#include "common/base/array.h"
#include "common/base/buffer.h"

#define SERIES_MAX 100
#define SERIES_VALUES 20

struct series {
	char *labels; /* as they are written between the braces */
	int64_t used_ts;
	int64_t values[SERIES_VALUES];
};

/* A zeroed set is empty. */
struct series_set {
	ARRAY(struct series) all;
};

void series_set_cleanup(struct series_set *set);
/* The values to add to, valid until the next call. The names are untrusted; a NULL one is no label.
 */
int64_t *series_values(struct series_set *set, const char *program, const char *cgroup, int64_t ts);
void series_expire(struct series_set *set, int64_t ts);

/* Appends a metric's HELP and TYPE lines. */
void series_add_heading(struct buffer *out, const char *name, const char *type, const char *help);
/* Appends a counter, from one value of each series. One named "..._seconds_total" has nanoseconds.
 */
void series_add_counter(struct buffer *out, const struct series_set *set, size_t value,
			const char *name, const char *help);
