/* Opens a trace of any format, known by its content, as one stream of typed events. */
#pragma once

#include "analyzer/ingest/event.h"
#include "common/base/cleanup.h"
#include "common/base/error.h"

struct source;

/* What each format implements. Its own state is a struct that starts with a struct source. */
struct source_format {
	/* As source_next_run(). One event at a time will do. */
	int (*next)(struct source *source, const struct event **out, struct error *err);
	double (*progress)(const struct source *source);
	void (*free)(struct source *source);
};

struct source {
	const struct source_format *format;
	/* What source_next() has left of a run. */
	const struct event *rest;
	int rest_count;
};

/*
 * Borrows `fd`, a file or a pipe at its start, which must outlive the source. `name` is for
 * messages. A file that is empty or is no trace is refused here, with the remedy.
 */
int source_open(int fd, const char *name, struct source **out, struct error *err);

/*
 * The number of events at *out, all valid until the next call. 0: no more. Negative: see err. It
 * cannot follow source_next() on one source.
 */
static inline int source_next_run(struct source *source, const struct event **out,
				  struct error *err)
{
	return source->format->next(source, out, err);
}

/* 1: *out is valid until the next call. 0: no more events. Negative: see err. */
static inline int source_next(struct source *source, const struct event **out, struct error *err)
{
	if (source->rest_count) {
		source->rest_count--;
		*out = source->rest++;
		return 1;
	}

	int rc = source_next_run(source, out, err);

	if (rc <= 0)
		return rc;
	source->rest = *out + 1;
	source->rest_count = rc - 1;
	return 1;
}

/* How much has been read, from 0 to 1; negative when that cannot be known. */
static inline double source_progress(const struct source *source)
{
	return source->format->progress(source);
}

static inline void source_free(struct source *source)
{
	if (source)
		source->format->free(source);
}
DEFINE_AUTO(source)
