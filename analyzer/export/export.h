/*
 * Other tools' formats. Each is in a file of its name, covers the store's focus, and streams: its
 * memory follows the threads, not the events. The caller checks the stream for write errors.
 */
#pragma once

#include <stdio.h>

#include "analyzer/derive/focus.h"
#include "analyzer/export/folder.h"
#include "analyzer/export/otlp_settings.h"
#include "analyzer/ingest/source.h"
#include "analyzer/report/code_names.h"

int export_perfetto(struct store *store, FILE *stream, struct error *err);
int export_chrome(struct store *store, FILE *stream, struct error *err);
int export_folded(struct store *store, FILE *stream, struct error *err);
/* These two hold the distinct stacks in memory. It is an error if the focus has none. */
int export_folded_stacks(struct store *store, enum code_weight weight, FILE *stream,
			 struct error *err);
int export_pprof(struct store *store, enum code_weight weight, FILE *stream, struct error *err);
/* These two fill a folder, with every recording in the focus. The caller commits it. */
int export_csv(struct store *store, struct folder *folder, struct error *err);
int export_clickhouse(struct store *store, struct folder *folder, struct error *err);

/* With a NULL `focus` it writes every event. Else the focus's store must hold only this source. */
int export_jsonl(struct source *source, const struct focus *focus, bool hides_arguments,
		 FILE *stream, struct error *err);

struct otlp_options {
	const char *traceparent; /* a W3C traceparent header, or NULL */
	otlp_pair_list resource; /* attributes that add to the recording's, or replace them */
	FILE *stream;		 /* gets one request with every span; or NULL */
	/* Without a stream, this gets requests of a few hundred spans each. */
	int (*post)(void *context, struct slice request, struct error *err);
	void *context;
};

int export_otlp(struct store *store, const struct otlp_options *options, struct error *err);
