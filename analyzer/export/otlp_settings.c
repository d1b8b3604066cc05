#include "analyzer/export/otlp_settings.h"

#include <ctype.h>
#include <strings.h>
#include <sys/param.h>

#define PREFIX "OTEL_EXPORTER_OTLP_"
#define TRACES_PATH "/v1/traces"
#define BLANKS " \t"
/* What RFC 9110 allows in a header's name, besides letters and digits. */
#define NAME_PUNCTUATION "!#$%&'*+-.^_`|~"

struct variable {
	const char *name, *value; /* the value is NULL if it is unset */
};

static struct variable variable_of(const char *name)
{
	const char *value = getenv(name);

	return (struct variable){ name, value && *value ? value : NULL };
}

static struct variable first_set(const char *name, const char *other_name)
{
	struct variable first = variable_of(name);

	return first.value ? first : variable_of(other_name);
}

#define OPTION(suffix) first_set(PREFIX "TRACES_" suffix, PREFIX suffix)

/* The value is not quoted, as it may hold a password. */
static void ignore(struct otlp_settings *settings, struct variable variable, const char *wanted)
{
	*ARRAY_PUSH(settings->warnings) =
		mem_printf("%s is ignored: it takes %s.", variable.name, wanted);
}

static void pairs_cleanup(otlp_pair_list *pairs)
{
	ARRAY_EACH(pair, *pairs) {
		free(pair->key);
		free(pair->value);
	}
	free(pairs->items);
	*pairs = (otlp_pair_list){ 0 };
}

static void put_pair(otlp_pair_list *pairs, const char *key, const char *value,
		     int (*compare)(const char *, const char *))
{
	ARRAY_EACH(pair, *pairs) {
		if (compare(pair->key, key) == 0) {
			free(pair->value);
			pair->value = mem_string(value);
			return;
		}
	}
	*ARRAY_PUSH(*pairs) = (struct otlp_pair){ mem_string(key), mem_string(value) };
}

static char *trim(char *text)
{
	size_t size = strlen(text);

	while (size && strchr(BLANKS, text[size - 1]))
		text[--size] = '\0';
	return text + strspn(text, BLANKS);
}

/* Decodes each %XX in place. False if one is malformed, or is a NUL. */
static bool decode(char *text)
{
	for (const char *at = text; (*text = *at); at++, text++) {
		if (*at != '%')
			continue;
		if (!isxdigit((unsigned char)at[1]) || !isxdigit((unsigned char)at[2]))
			return false;
		*text = (char)strtol((const char[]){ at[1], at[2], '\0' }, NULL, 16);
		if (!*text)
			return false;
		at += 2;
	}
	return true;
}

static bool put_attribute(otlp_pair_list *pairs, const char *key, const char *value)
{
	if (*key)
		put_pair(pairs, key, value, strcmp);
	return *key;
}

static bool put_header(otlp_pair_list *pairs, const char *name, const char *value)
{
	for (const char *at = name; *at; at++)
		if (!isalnum((unsigned char)*at) && !strchr(NAME_PUNCTUATION, *at))
			return false;
	if (!*name || strpbrk(value, "\r\n"))
		return false;
	put_pair(pairs, name, value, strcasecmp);
	return true;
}

/* The form is that of W3C Baggage. One bad pair discards them all. */
static void read_pairs(struct otlp_settings *settings, struct variable variable,
		       bool (*put)(otlp_pair_list *, const char *, const char *),
		       otlp_pair_list *out)
{
	AUTO(mem) char *copy = mem_string(variable.value ? variable.value : "");

	for (char *rest = copy, *value; (value = strsep(&rest, ","));) {
		char *key = trim(strsep(&value, "="));

		if (!*key && !value)
			continue;
		value = value ? trim(value) : NULL;
		if (!value || !decode(key) || !decode(value) || !put(out, key, value)) {
			pairs_cleanup(out);
			ignore(settings, variable,
			       "key=value pairs with commas between, and %2C for a comma or %25 "
			       "for a "
			       "percent sign");
			return;
		}
	}
}

void otlp_settings_read_resource(struct otlp_settings *settings)
{
	const char *service = variable_of("OTEL_SERVICE_NAME").value;

	read_pairs(settings, variable_of("OTEL_RESOURCE_ATTRIBUTES"), put_attribute,
		   &settings->resource);
	if (service)
		put_attribute(&settings->resource, "service.name", service);
}

/* The length of a URL without its query and fragment, and without the slashes before those. */
static size_t base_length(const char *url)
{
	size_t size = strcspn(url, "?#");

	while (size && url[size - 1] == '/')
		size--;
	return size;
}

static bool ends_with_traces_path(const char *url)
{
	size_t size = base_length(url), path_size = strlen(TRACES_PATH);

	return size > path_size && strncmp(url + size - path_size, TRACES_PATH, path_size) == 0;
}

static bool is_http_url(const char *url)
{
	return (strncasecmp(url, "http://", 7) == 0 || strncasecmp(url, "https://", 8) == 0) &&
	       strcspn(strstr(url, "//") + 2, "/?#") > 0;
}

static int read_url(struct otlp_settings *settings, const char *endpoint, struct error *err)
{
	struct variable variable =
		endpoint ? (struct variable){ NULL, endpoint } : OPTION("ENDPOINT");
	const char *url = variable.value;

	if (!url || !is_http_url(url))
		return error_misuse(err, "%s takes a URL that starts with http:// or https://",
				    endpoint ? "--endpoint" : variable.name);

	bool is_base = endpoint ? !ends_with_traces_path(url)
				: strcmp(variable.name, PREFIX "ENDPOINT") == 0;

	settings->url_variable = variable.name;
	settings->url = is_base ? mem_printf("%.*s" TRACES_PATH "%s", (int)base_length(url), url,
					     url + strcspn(url, "?#"))
				: mem_string(url);
	return 0;
}

static bool is(struct variable variable, const char *word)
{
	return variable.value && strcasecmp(variable.value, word) == 0;
}

static int read_protocol(struct otlp_settings *settings, struct error *err)
{
	struct variable protocol = OPTION("PROTOCOL");

	/* With --endpoint, gRPC is what some other receiver speaks. */
	if (is(protocol, "grpc") && settings->url_variable) {
		error_describe(err, false, "%s is grpc, and percept posts only by HTTP",
			       protocol.name);
		return error_remedy(
			err, -EPROTONOSUPPORT,
			"Give --endpoint the receiver's HTTP address (its port is usually "
			"4318), or write a file with -o.");
	}
	settings->uses_protobuf = is(protocol, "http/protobuf");
	if (protocol.value && !settings->uses_protobuf && !is(protocol, "http/json"))
		ignore(settings, protocol, "http/json or http/protobuf");
	return 0;
}

static void read_compression(struct otlp_settings *settings)
{
	struct variable compression = OPTION("COMPRESSION");

	settings->uses_gzip = is(compression, "gzip");
	if (compression.value && !settings->uses_gzip && !is(compression, "none"))
		ignore(settings, compression, "gzip or none");
}

static void read_timeout(struct otlp_settings *settings)
{
	struct variable timeout = OPTION("TIMEOUT");

	settings->timeout_ms = OTLP_TIMEOUT_UNSET;
	if (!timeout.value)
		return;
	if (timeout.value[strspn(timeout.value, "0123456789")])
		ignore(settings, timeout, "a whole number of milliseconds");
	else
		settings->timeout_ms = MIN(strtoll(timeout.value, NULL, 10), INT32_MAX);
}

bool otlp_environment_has_endpoint(void)
{
	return OPTION("ENDPOINT").value;
}

int otlp_settings_read_receiver(struct otlp_settings *settings, const char *endpoint,
				struct error *err)
{
	int rc = read_url(settings, endpoint, err);

	if (rc < 0)
		return rc;
	read_pairs(settings, OPTION("HEADERS"), put_header, &settings->headers);
	read_compression(settings);
	read_timeout(settings);
	settings->certificate = OPTION("CERTIFICATE").value;
	settings->client_certificate = OPTION("CLIENT_CERTIFICATE").value;
	settings->client_key = OPTION("CLIENT_KEY").value;
	return read_protocol(settings, err);
}

int otlp_settings_add_header(struct otlp_settings *settings, const char *line, struct error *err)
{
	AUTO(mem) char *copy = mem_string(line);
	char *value = copy, *name = strsep(&value, ":");

	if (!value || !put_header(&settings->headers, trim(name), trim(value)))
		return error_misuse(err, "--header takes one line of the form \"Name: value\"");
	return 0;
}

void otlp_settings_cleanup(struct otlp_settings *settings)
{
	pairs_cleanup(&settings->resource);
	pairs_cleanup(&settings->headers);
	ARRAY_EACH(warning, settings->warnings)
		free(*warning);
	free(settings->warnings.items);
	free(settings->url);
}
