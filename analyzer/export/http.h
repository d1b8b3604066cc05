/* Posts requests by OTLP/HTTP. libcurl is loaded only for this, so other commands start faster. */
#pragma once

#include "common/base/cleanup.h"
#include "common/base/error.h"
#include "common/base/slice.h"

struct http;

/* A URL with no path gets /v1/traces. `headers` are "Name: value", up to a NULL. */
int http_open(const char *url, const char *const *headers, struct http **out, struct error *err);
void http_free(struct http *http);
DEFINE_AUTO(http)

/* Retries with growing pauses where the OTLP specification says to. `context` is a struct http. */
int http_post(void *context, struct slice body, struct error *err);
