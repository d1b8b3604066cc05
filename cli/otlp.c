#include "cli/otlp.h"

#include "analyzer/export/export.h"
#include "analyzer/export/http.h"
#include "cli/message.h"

static int export_spans(struct store *store, struct otlp_settings *settings,
			struct otlp_options options, struct error *err)
{
	otlp_settings_read_resource(settings);
	ARRAY_EACH(warning, settings->warnings)
		message_print("warning: %s", *warning);
	options.traceparent = getenv("TRACEPARENT");
	options.resource = settings->resource;
	return export_otlp(store, &options, err);
}

bool otlp_is_posted(const struct args *args)
{
	return args_has(args, "endpoint") ||
	       (!args_has(args, "output") && otlp_environment_has_endpoint());
}

int otlp_post(const struct args *args, struct store *store, struct error *err)
{
	AUTO(otlp_settings) struct otlp_settings settings = { 0 };
	AUTO(http) struct http *http = NULL;
	int rc = otlp_settings_read_receiver(&settings, args_value(args, "endpoint"), err);

	ARRAY_EACH(option, args->options)
		if (rc == 0 && strcmp(option->name, "header") == 0)
			rc = otlp_settings_add_header(&settings, option->value, err);
	if (rc == 0)
		rc = http_open(&settings, &http, err);
	if (rc == 0)
		rc = export_spans(store, &settings,
				  (struct otlp_options){ .post = http_post, .context = http }, err);
	if (rc == 0 && settings.url_variable)
		message_print("posted the spans to %s; \"-o -\" only prints them",
			      settings.url_variable);
	return rc;
}

int otlp_write(struct store *store, FILE *stream, struct error *err)
{
	AUTO(otlp_settings) struct otlp_settings settings = { 0 };

	return export_spans(store, &settings, (struct otlp_options){ .stream = stream }, err);
}
