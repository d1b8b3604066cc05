#include "analyzer/export/http.h"

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <dlfcn.h>
#include <sys/param.h>
#define ZLIB_CONST
#include <zlib.h>

#include "analyzer/export/otlp_protobuf.h"
#include "common/base/buffer.h"
#include "common/base/clock.h"
#include "common/base/linkage.h"
#include "common/base/mem.h"

#define ATTEMPTS 6
#define FIRST_PAUSE_MS 250
#define LONGEST_PAUSE_S 60
/* For each try, where the settings give no limit for them all. */
#define TRY_TIMEOUT_MS 10000L
/* This asks zlib for a gzip header. */
#define GZIP_WINDOW_BITS (MAX_WBITS + 16)
#define MAX_REPLY_BYTES 4096

struct http {
	const struct otlp_settings *settings;
	CURL *curl;
	struct curl_slist *headers;
	struct buffer reply;
	char failure[CURL_ERROR_SIZE];
	struct {
		__typeof__(curl_easy_init) *init;
		__typeof__(curl_easy_setopt) *set;
		__typeof__(curl_easy_perform) *perform;
		__typeof__(curl_easy_getinfo) *get;
		__typeof__(curl_easy_cleanup) *cleanup;
		__typeof__(curl_slist_append) *append;
		__typeof__(curl_slist_free_all) *free_list;
	} call;
};

static int load_library(struct http *http, struct error *err)
{
	void *library = dlopen("libcurl.so.4", RTLD_NOW);

	if (!library)
		library = dlopen("libcurl-gnutls.so.4", RTLD_NOW);
	if (!library) {
		error_describe(err, false, "posting spans needs libcurl, which is not installed");
		return error_remedy(err, -ENOENT,
				    "Install libcurl4, or write a file with -o and post that.");
	}
	http->call.init = dlsym(library, "curl_easy_init");
	http->call.set = dlsym(library, "curl_easy_setopt");
	http->call.perform = dlsym(library, "curl_easy_perform");
	http->call.get = dlsym(library, "curl_easy_getinfo");
	http->call.cleanup = dlsym(library, "curl_easy_cleanup");
	http->call.append = dlsym(library, "curl_slist_append");
	http->call.free_list = dlsym(library, "curl_slist_free_all");
	http->curl = http->call.init ? http->call.init() : NULL;
	return http->curl ? 0 : error_set(err, -EIO, "libcurl does not start");
}

static size_t keep_reply(char *data, size_t size, size_t count, void *reply)
{
	if (((struct buffer *)reply)->size < MAX_REPLY_BYTES)
		buffer_add(reply, data, size * count);
	return size * count;
}

/* libcurl drops "Name:", and sends "Name;" as a header with no value. */
static void add_header(struct http *http, const char *name, const char *value)
{
	AUTO(mem) char *line = mem_printf("%s%s%s", name, *value ? ": " : ";", value);

	http->headers = http->call.append(http->headers, line);
}

static void add_headers(struct http *http)
{
	const struct otlp_settings *settings = http->settings;

	http->headers = http->call.append(NULL, "Expect:");
	add_header(http, "Content-Type",
		   settings->uses_protobuf ? "application/x-protobuf" : "application/json");
	if (settings->uses_gzip)
		add_header(http, "Content-Encoding", "gzip");
	ARRAY_EACH(header, settings->headers)
		add_header(http, header->key, header->value);
}

static void set_certificates(struct http *http)
{
	const struct otlp_settings *settings = http->settings;

	if (settings->certificate) {
		http->call.set(http->curl, CURLOPT_CAINFO, settings->certificate);
		http->call.set(http->curl, CURLOPT_CAPATH, NULL);
	}
	http->call.set(http->curl, CURLOPT_SSLCERT, settings->client_certificate);
	http->call.set(http->curl, CURLOPT_SSLKEY, settings->client_key);
}

int http_open(const struct otlp_settings *settings, struct http **out, struct error *err)
{
	AUTO(http) struct http *http = mem_new(1, sizeof(*http));
	int rc = linkage_check_loading("posting spans", "libcurl", err) ?: load_library(http, err);

	if (rc < 0)
		return rc;
	http->settings = settings;
	add_headers(http);
	set_certificates(http);
	http->call.set(http->curl, CURLOPT_URL, settings->url);
	http->call.set(http->curl, CURLOPT_HTTPHEADER, http->headers);
	http->call.set(http->curl, CURLOPT_USERAGENT, "percept/" PERCEPT_VERSION);
	http->call.set(http->curl, CURLOPT_WRITEFUNCTION, keep_reply);
	http->call.set(http->curl, CURLOPT_WRITEDATA, &http->reply);
	http->call.set(http->curl, CURLOPT_ERRORBUFFER, http->failure);
	*out = MOVE(http);
	return 0;
}

void http_free(struct http *http)
{
	if (!http)
		return;
	if (http->curl) {
		http->call.cleanup(http->curl);
		http->call.free_list(http->headers);
	}
	buffer_cleanup(&http->reply);
	free(http);
}

static uint64_t rejected_spans(const struct http *http)
{
	if (http->settings->uses_protobuf)
		return otlp_protobuf_rejected_spans(buffer_slice(&http->reply));

	const char *field = strstr(buffer_text(&http->reply), "\"rejectedSpans\"");

	return field ? strtoull(field + strcspn(field, "0123456789"), NULL, 10) : 0;
}

/* A success may still say that some spans were rejected. Those must not be sent again. */
static int check_partial_success(const struct http *http, struct error *err)
{
	if (!rejected_spans(http))
		return 0;
	return error_set(err, -EREMOTEIO, "%s rejected some spans: %.300s", http->settings->url,
			 http->reply.data);
}

/* -EAGAIN: it is worth another try, after *pause_s if that is not 0. */
static int post_once(struct http *http, curl_off_t *pause_s, struct error *err)
{
	long status = 0;

	buffer_truncate(&http->reply, 0);

	CURLcode code = http->call.perform(http->curl);

	if (code != CURLE_OK) {
		bool may_pass = code == CURLE_COULDNT_CONNECT || code == CURLE_OPERATION_TIMEDOUT ||
				code == CURLE_GOT_NOTHING || code == CURLE_SEND_ERROR ||
				code == CURLE_RECV_ERROR;

		return error_set(err, may_pass ? -EAGAIN : -EIO, "cannot post to %s: %s",
				 http->settings->url, http->failure);
	}
	http->call.get(http->curl, CURLINFO_RESPONSE_CODE, &status);
	http->call.get(http->curl, CURLINFO_RETRY_AFTER, pause_s);
	if (status / 100 == 2)
		return check_partial_success(http, err);
	return error_set(err,
			 status == 429 || (status >= 502 && status <= 504) ? -EAGAIN : -EREMOTEIO,
			 "%s answered with status %ld %.300s", http->settings->url, status,
			 buffer_text(&http->reply));
}

static int post_with_retries(struct http *http, struct error *err)
{
	int64_t timeout_ms = http->settings->timeout_ms;
	int64_t deadline_ts =
		timeout_ms > 0 ? clock_now_ns() + timeout_ms * NS_PER_MS : INT64_MAX / 2;

	for (int attempt = 1;; attempt++) {
		int64_t pause_ms = FIRST_PAUSE_MS << (attempt - 1);
		curl_off_t asked_s = 0;

		http->call.set(http->curl, CURLOPT_TIMEOUT_MS,
			       timeout_ms == OTLP_TIMEOUT_UNSET
				       ? TRY_TIMEOUT_MS
				       : MAX(clock_ms_until(deadline_ts), 1L));

		int rc = post_once(http, &asked_s, err);

		if (rc != -EAGAIN || attempt == ATTEMPTS || asked_s > LONGEST_PAUSE_S)
			return rc;
		/* The jitter keeps many senders from coming back at once. */
		pause_ms = asked_s ? asked_s * 1000
				   : pause_ms * 3 / 4 + clock_now_ns() % (pause_ms / 2);
		if (pause_ms >= clock_ms_until(deadline_ts))
			return rc;
		nanosleep(&(struct timespec){ pause_ms / 1000, pause_ms % 1000 * NS_PER_MS }, NULL);
	}
}

static int add_gzip(struct buffer *out, struct slice bytes, struct error *err)
{
	z_stream stream = { .next_in = (const Bytef *)bytes.data, .avail_in = bytes.size };

	if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
			 MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		return error_set(err, -ENOMEM, "zlib does not start");
	/* With this much room, one call does it all. */
	stream.avail_out = deflateBound(&stream, bytes.size);
	stream.next_out = (Bytef *)buffer_reserve(out, stream.avail_out);
	deflate(&stream, Z_FINISH);
	buffer_commit(out, stream.total_out);
	deflateEnd(&stream);
	return 0;
}

int http_post(void *context, struct slice json, struct error *err)
{
	struct http *http = context;
	AUTO(buffer) struct buffer binary = { 0 }, packed = { 0 };
	struct slice body = json;

	if (http->settings->uses_protobuf) {
		otlp_protobuf_add_request(&binary, json);
		body = buffer_slice(&binary);
	}
	if (http->settings->uses_gzip) {
		if (add_gzip(&packed, body, err) < 0)
			return -ENOMEM;
		body = buffer_slice(&packed);
	}
	http->call.set(http->curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body.size);
	http->call.set(http->curl, CURLOPT_POSTFIELDS, body.data);

	int rc = post_with_retries(http, err);

	return rc < 0 ? error_remedy(err, rc,
				     "Check the endpoint and the OTEL_EXPORTER_OTLP_* variables, "
				     "or write a "
				     "file with -o.")
		      : 0;
}
