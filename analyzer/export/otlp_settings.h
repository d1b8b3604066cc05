/*
 * What OpenTelemetry's environment variables and the command line say about an export. As the
 * specification asks, an empty variable is unset, OTEL_EXPORTER_OTLP_TRACES_X replaces
 * OTEL_EXPORTER_OTLP_X, and a value that makes no sense is ignored with a warning.
 */
#pragma once

#include <stdint.h>

#include "common/base/array.h"
#include "common/base/error.h"

#define OTLP_TIMEOUT_UNSET (-1)

struct otlp_pair {
	char *key, *value;
};

typedef ARRAY(struct otlp_pair) otlp_pair_list; /* no two have the same key */

/* A zeroed one is ready. Its const strings point into the environment. */
struct otlp_settings {
	otlp_pair_list resource;
	char *url;
	const char *url_variable; /* where it came from; NULL for the command line */
	otlp_pair_list headers;
	const char *certificate, *client_certificate, *client_key; /* paths, or NULL */
	int64_t timeout_ms; /* for a batch with all its tries; 0 is no limit */
	bool uses_gzip, uses_protobuf;
	ARRAY(char *) warnings;
};

/* Reads OTEL_RESOURCE_ATTRIBUTES and OTEL_SERVICE_NAME. */
void otlp_settings_read_resource(struct otlp_settings *settings);
bool otlp_environment_has_endpoint(void);
/*
 * Reads where and how to post. `endpoint` replaces the environment's, and may be NULL only if that
 * has one: there is no default.
 */
int otlp_settings_read_receiver(struct otlp_settings *settings, const char *endpoint,
				struct error *err);
/* Adds "Name: value", in place of any header of that name. */
int otlp_settings_add_header(struct otlp_settings *settings, const char *line, struct error *err);
void otlp_settings_cleanup(struct otlp_settings *settings);
