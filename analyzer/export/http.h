/* Posts requests by OTLP/HTTP. libcurl is loaded only for this, so other commands start faster. */
#pragma once

#include "analyzer/export/otlp_settings.h"
#include "common/base/cleanup.h"
#include "common/base/error.h"
#include "common/base/slice.h"

struct http;

/* Borrows `settings`, which must outlive it. */
int http_open(const struct otlp_settings *settings, struct http **out, struct error *err);
void http_free(struct http *http);
DEFINE_AUTO(http)

/*
 * Posts a request in the settings' encoding, and retries with growing pauses where the OTLP
 * specification says to. `context` is a struct http.
 */
int http_post(void *context, struct slice json, struct error *err);
