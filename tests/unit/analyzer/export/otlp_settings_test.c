#include "analyzer/export/otlp_settings.h"
#include "tests/unit/analyzer/capture.h"

#define OTLP "OTEL_EXPORTER_OTLP_"
#define WITH(...) ((const char *[]){ __VA_ARGS__, NULL })
#define ANY_URL "http://host.invalid"

/* Reads the settings in an environment of only these variables. Nothing is posted. */
static int read_in(const char **variables, const char *endpoint, struct otlp_settings *settings,
		   struct error *err)
{
	char **saved = environ;

	environ = (char **)variables;
	otlp_settings_read_resource(settings);

	int rc = otlp_settings_read_receiver(settings, endpoint, err);

	environ = saved;
	return rc;
}

static struct otlp_settings settings_in(const char **variables, const char *endpoint)
{
	struct otlp_settings settings = { 0 };
	struct error err;

	ASSERT_INT(read_in(variables, endpoint, &settings, &err), 0);
	return settings;
}

static void assert_url(const char **variables, const char *endpoint, const char *expected)
{
	AUTO(otlp_settings) struct otlp_settings settings = settings_in(variables, endpoint);

	ASSERT_TEXT(settings.url, expected);
}

static void assert_pairs(otlp_pair_list pairs, const char *expected)
{
	AUTO(buffer) struct buffer text = { 0 };

	ARRAY_EACH(pair, pairs)
		buffer_printf(&text, "[%s|%s]", pair->key, pair->value);
	ASSERT_TEXT(buffer_text(&text), expected);
}

static void only_a_base_url_gets_the_traces_path(void)
{
	assert_url(WITH(OTLP "ENDPOINT=http://c:4318"), NULL, "http://c:4318/v1/traces");
	assert_url(WITH(OTLP "ENDPOINT=http://c/my/"), NULL, "http://c/my/v1/traces");
	assert_url(WITH(OTLP "ENDPOINT=https://c/my?a=/b"), NULL, "https://c/my/v1/traces?a=/b");
	assert_url(WITH(OTLP "ENDPOINT=http://c", OTLP "TRACES_ENDPOINT=http://t/x"), NULL,
		   "http://t/x");
	assert_url(WITH(OTLP "ENDPOINT=http://c", OTLP "TRACES_ENDPOINT="), NULL,
		   "http://c/v1/traces");
	assert_url(WITH(OTLP "TRACES_ENDPOINT=http://t"), "http://f/my", "http://f/my/v1/traces");
	assert_url(WITH("A=b"), "http://f/v1/traces?a", "http://f/v1/traces?a");
}

static void there_is_no_default_and_only_http_and_https_are_accepted(void)
{
	AUTO(otlp_settings) struct otlp_settings settings = { 0 };
	struct error err;

	ASSERT_INT(read_in(WITH(OTLP "ENDPOINT=c:4318"), NULL, &settings, &err), -EINVAL);
	ASSERT_CONTAINS(err.text, OTLP "ENDPOINT takes a URL that starts with http:// or https://");
	ASSERT_INT(read_in(WITH("A=b"), "http:///", &settings, &err), -EINVAL);
	ASSERT_CONTAINS(err.text, "--endpoint takes");
	ASSERT_INT(read_in(WITH("A=b"), NULL, &settings, &err), -EINVAL);
	CU_ASSERT(!settings.url);
}

static void pairs_are_trimmed_and_then_decoded_and_the_last_wins(void)
{
	AUTO(otlp_settings)
	struct otlp_settings settings = settings_in(
		WITH("OTEL_RESOURCE_ATTRIBUTES=a=0, a = %20x+%2c%2541= ,,A=,service.name=old,",
		     "OTEL_SERVICE_NAME=new%20", OTLP "HEADERS=general=1",
		     OTLP "TRACES_HEADERS=Key=1,key=2,other=3"),
		ANY_URL);
	struct error err;

	assert_pairs(settings.resource, "[a| x+,%41=][A|][service.name|new%20]");
	ASSERT_INT(otlp_settings_add_header(&settings, "OTHER: a:b", &err), 0);
	ASSERT_INT(otlp_settings_add_header(&settings, "no colon", &err), -EINVAL);
	assert_pairs(settings.headers, "[Key|2][other|a:b]");
	ASSERT_INT(settings.warnings.count, 0);
}

static void a_bad_value_is_ignored_with_a_warning_that_does_not_quote_it(void)
{
	static const char *const bad[] = { OTLP "HEADERS=a=1,secret",
					   OTLP "HEADERS=a=secret%0D%0Ab: 1",
					   OTLP "HEADERS=a b=secret",
					   "OTEL_RESOURCE_ATTRIBUTES=a=secret%2",
					   "OTEL_RESOURCE_ATTRIBUTES=a=secret%00",
					   "OTEL_RESOURCE_ATTRIBUTES=a=1,=secret",
					   OTLP "TIMEOUT=-1",
					   OTLP "TRACES_TIMEOUT=10s",
					   OTLP "COMPRESSION=zstd",
					   OTLP "PROTOCOL=smoke" };

	for (size_t i = 0; i < LENGTH_OF(bad); i++) {
		AUTO(otlp_settings)
		struct otlp_settings settings = settings_in(WITH(bad[i]), ANY_URL);

		CU_ASSERT_FATAL(settings.warnings.count == 1);
		CU_ASSERT(strncmp(settings.warnings.items[0], bad[i], strcspn(bad[i], "=")) == 0);
		CU_ASSERT(!strstr(settings.warnings.items[0], "secret"));
		CU_ASSERT(!settings.headers.count && !settings.resource.count);
		CU_ASSERT(!settings.uses_gzip && !settings.uses_protobuf);
		ASSERT_INT(settings.timeout_ms, OTLP_TIMEOUT_UNSET);
	}
}

static void words_may_be_in_any_case_and_the_traces_variable_wins(void)
{
	AUTO(otlp_settings)
	struct otlp_settings settings =
		settings_in(WITH(OTLP "COMPRESSION=GZip", OTLP "PROTOCOL=grpc",
				 OTLP "TRACES_PROTOCOL=HTTP/protobuf", OTLP "TIMEOUT=5",
				 OTLP "TRACES_TIMEOUT=0", OTLP "ENDPOINT=" ANY_URL),
			    NULL);

	CU_ASSERT(settings.uses_gzip && settings.uses_protobuf);
	ASSERT_INT(settings.timeout_ms, 0);
}

static void grpc_does_not_stop_a_post_to_an_endpoint_on_the_command_line(void)
{
	assert_url(WITH(OTLP "PROTOCOL=grpc"), ANY_URL, ANY_URL "/v1/traces");
}

SUITE("otlp_settings", TEST(only_a_base_url_gets_the_traces_path),
      TEST(there_is_no_default_and_only_http_and_https_are_accepted),
      TEST(pairs_are_trimmed_and_then_decoded_and_the_last_wins),
      TEST(a_bad_value_is_ignored_with_a_warning_that_does_not_quote_it),
      TEST(words_may_be_in_any_case_and_the_traces_variable_wins),
      TEST(grpc_does_not_stop_a_post_to_an_endpoint_on_the_command_line));
