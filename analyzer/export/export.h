/*
 * Other tools' formats. Each is in a file of its name, covers the store's focus, and streams: its
 * memory follows the threads, not the events. A failed write is left in the stream.
 */
#pragma once

#include <stdio.h>

#include "analyzer/derive/focus.h"
#include "analyzer/ingest/source.h"

int export_perfetto(struct store *store, FILE *stream, struct error *err);
int export_chrome(struct store *store, FILE *stream, struct error *err);
int export_folded(struct store *store, FILE *stream, struct error *err);
/* These two fill a folder, with every recording in the focus. */
int export_csv(struct store *store, const char *folder, struct error *err);
int export_clickhouse(struct store *store, const char *folder, struct error *err);

/* `focus` is of a store that holds this source alone, or NULL for everything. */
int export_jsonl(struct source *source, const struct focus *focus, FILE *stream, struct error *err);

struct otlp_options {
	const char *traceparent; /* W3C's; or NULL */
	FILE *stream;		 /* gets one request with every span; or NULL */
	/* Or this gets requests of a few hundred spans each. */
	int (*post)(void *context, struct slice request, struct error *err);
	void *context;
};

int export_otlp(struct store *store, const struct otlp_options *options, struct error *err);
