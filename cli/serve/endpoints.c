#include "cli/serve/endpoints.h"

#include "analyzer/html/html.h"
#include "common/base/buffer_stream.h"
#include "common/base/units.h"

#define DEFAULT_SPAN_NS (10 * NS_PER_S)
#define MAX_SPAN_NS (600 * NS_PER_S)
#define HTML "text/html; charset=utf-8"
#define JSON "application/json"

static int read_duration(const struct exchange *exchange, const char *name, int64_t *ns,
			 struct error *err)
{
	const char *text = exchange->parameter(exchange->context, name);

	if (!text || (units_parse_duration(text, ns) && *ns <= MAX_SPAN_NS))
		return 0;
	return error_misuse(err, "\"%s\" takes a time of up to 10m, such as 5ms or 10s", name);
}

static int read_text(const struct exchange *exchange, const char *name, char *out, size_t room,
		     struct error *err)
{
	const char *text = exchange->parameter(exchange->context, name) ?: "";

	return (size_t)snprintf(out, room, "%s", text) < room
		       ? 0
		       : error_misuse(err, "\"%s\" may have %zu bytes", name, room - 1);
}

static int call_backend(struct exchange *exchange, enum call_kind kind, struct error *err)
{
	struct bridge_call call = { .kind = kind };
	int rc = read_text(exchange, "binary", call.binary, sizeof(call.binary), err);

	if (rc == 0)
		rc = read_text(exchange, "function", call.function, sizeof(call.function), err);
	if (rc == 0)
		rc = read_text(exchange, "sig", call.signature, sizeof(call.signature), err);
	if (rc == 0)
		rc = read_duration(exchange, "slower_than", &call.number, err);
	return rc < 0 ? rc : bridge_call(exchange->analyst->bridge, &call, &exchange->body, err);
}

static int get_page(struct exchange *exchange, struct error *err UNUSED)
{
	AUTO(buffer_stream) FILE *stream = buffer_open_stream(&exchange->body);

	html_write_live(stream);
	return 0;
}

static int get_metrics(struct exchange *exchange, struct error *err)
{
	analyst_add_metrics(exchange->analyst, &exchange->body);
	return call_backend(exchange, CALL_METRICS, err);
}

static int get_state(struct exchange *exchange, struct error *err)
{
	return call_backend(exchange, CALL_STATE, err);
}

static int get_functions(struct exchange *exchange, struct error *err)
{
	return call_backend(exchange, CALL_FUNCTIONS, err);
}

/* Every viewer is told of the new state, and it is the reply too. */
static int change(struct exchange *exchange, enum call_kind kind, struct error *err)
{
	int rc = call_backend(exchange, kind, err);

	if (get_state(exchange, &(struct error){ 0 }) == 0)
		broadcast_send(exchange->analyst->broadcast, "state",
			       buffer_slice(&exchange->body));
	return rc;
}

static int post_trace(struct exchange *exchange, struct error *err)
{
	return change(exchange, CALL_PROBE_ADD, err);
}

static int post_untrace(struct exchange *exchange, struct error *err)
{
	return change(exchange, CALL_PROBE_REMOVE, err);
}

static int post_capture(struct exchange *exchange, struct error *err)
{
	return change(exchange, CALL_CAPTURE, err);
}

static int get_frozen(struct exchange *exchange, struct error *err)
{
	int64_t span_ns = DEFAULT_SPAN_NS;
	int rc = read_duration(exchange, "last", &span_ns, err);

	return rc < 0 ? rc : analyst_freeze(exchange->analyst, span_ns, &exchange->body, err);
}

static int get_recording(struct exchange *exchange, struct error *err)
{
	int64_t span_ns = DEFAULT_SPAN_NS;
	int rc = read_duration(exchange, "last", &span_ns, err);

	return rc < 0 ? rc : analyst_download(exchange->analyst, span_ns, &exchange->body, err);
}

static const struct endpoint endpoints[] = {
	{ "GET", "/", HTML, get_page, NULL },
	{ "GET", "/events", "text/event-stream", NULL, NULL },
	{ "GET", "/metrics", "text/plain; version=0.0.4; charset=utf-8", get_metrics, NULL },
	{ "GET", "/state", JSON, get_state, NULL },
	{ "GET", "/functions", JSON, get_functions, NULL },
	{ "POST", "/trace", JSON, post_trace, NULL },
	{ "POST", "/untrace", JSON, post_untrace, NULL },
	{ "POST", "/capture", JSON, post_capture, NULL },
	{ "GET", "/freeze", HTML, get_frozen, NULL },
	{ "GET", "/recording", "application/octet-stream", get_recording, "percept.dat" },
};

const struct endpoint *endpoint_find(const char *path)
{
	for (size_t i = 0; i < LENGTH_OF(endpoints); i++)
		if (strcmp(endpoints[i].path, path) == 0)
			return &endpoints[i];
	return NULL;
}
