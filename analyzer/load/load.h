/* Runs a source's events through the model, into a store, as one more recording. */
#pragma once

#include "analyzer/ingest/source.h"
#include "analyzer/store/store.h"

struct load_options {
	const char *name; /* of the file, for recording.file and for messages */
	/* Called now and then with source_progress(), and with -1 after the last event. May be
	 * NULL. */
	void (*progress)(void *context, double share);
	void *context;
};

int load_recording(struct store *store, struct source *source, const struct load_options *options,
		   struct error *err);
