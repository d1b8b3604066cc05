#include "analyzer/export/http.h"

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <dlfcn.h>
#include <strings.h>
#include <sys/param.h>

#include "common/base/buffer.h"
#include "common/base/clock.h"
#include "common/base/mem.h"

#define ATTEMPTS 6
#define FIRST_PAUSE_MS 250
#define LONGEST_PAUSE_S 60
#define TIMEOUT_S 10L
#define MAX_REPLY_BYTES 4096

struct http {
	char *url;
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
		error_describe(err, false, "--endpoint needs libcurl, which is not installed");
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

int http_open(const char *url, const char *const *headers, struct http **out, struct error *err)
{
	AUTO(http) struct http *http = mem_new(1, sizeof(*http));

	if (strncasecmp(url, "http://", 7) != 0 && strncasecmp(url, "https://", 8) != 0)
		return error_misuse(err,
				    "--endpoint takes a URL that starts with http:// or https://");

	const char *host = strstr(url, "//") + 2, *path = host + strcspn(host, "/");
	int rc = load_library(http, err);

	if (rc < 0)
		return rc;
	http->url = *path && path[1] ? mem_string(url)
				     : mem_printf("%.*s/v1/traces", (int)(path - url), url);
	http->headers = http->call.append(http->call.append(NULL, "Content-Type: application/json"),
					  "Expect:");
	for (; *headers; headers++)
		http->headers = http->call.append(http->headers, *headers);
	http->call.set(http->curl, CURLOPT_URL, http->url);
	http->call.set(http->curl, CURLOPT_HTTPHEADER, http->headers);
	http->call.set(http->curl, CURLOPT_USERAGENT, "percept/" PERCEPT_VERSION);
	http->call.set(http->curl, CURLOPT_TIMEOUT, TIMEOUT_S);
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
	free(http->url);
	free(http);
}

/* A success may still say that some spans were rejected. Those must not be sent again. */
static int check_partial_success(const struct http *http, struct error *err)
{
	const char *rejected = strstr(buffer_text(&http->reply), "\"rejectedSpans\"");

	if (rejected && strtol(rejected + strcspn(rejected, "0123456789"), NULL, 10) > 0)
		return error_set(err, -EREMOTEIO, "%s rejected some spans: %.300s", http->url,
				 http->reply.data);
	return 0;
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

		return error_set(err, may_pass ? -EAGAIN : -EIO, "cannot post to %s: %s", http->url,
				 http->failure);
	}
	http->call.get(http->curl, CURLINFO_RESPONSE_CODE, &status);
	http->call.get(http->curl, CURLINFO_RETRY_AFTER, pause_s);
	if (status / 100 == 2)
		return check_partial_success(http, err);
	return error_set(
		err, status == 429 || (status >= 502 && status <= 504) ? -EAGAIN : -EREMOTEIO,
		"%s answered with status %ld %.300s", http->url, status, buffer_text(&http->reply));
}

int http_post(void *context, struct slice body, struct error *err)
{
	struct http *http = context;
	int rc;

	http->call.set(http->curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body.size);
	http->call.set(http->curl, CURLOPT_POSTFIELDS, body.data);
	for (int attempt = 1;; attempt++) {
		int64_t pause_ms = FIRST_PAUSE_MS << (attempt - 1);
		curl_off_t asked_s = 0;

		rc = post_once(http, &asked_s, err);
		if (rc != -EAGAIN || attempt == ATTEMPTS || asked_s > LONGEST_PAUSE_S)
			break;
		/* The jitter keeps many senders from coming back at once. */
		pause_ms = asked_s ? asked_s * 1000
				   : pause_ms * 3 / 4 + clock_now_ns() % (pause_ms / 2);
		nanosleep(&(struct timespec){ pause_ms / 1000, pause_ms % 1000 * NS_PER_MS }, NULL);
	}
	return rc < 0 ? error_remedy(err, rc, "Check the endpoint, or write a file with -o.") : 0;
}
