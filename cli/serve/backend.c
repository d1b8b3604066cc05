#include "cli/serve/backend.h"

#include <malloc.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/socket.h>

#include "analyzer/live/counters.h"
#include "analyzer/live/seconds.h"
#include "analyzer/live/stream.h"
#include "cli/recording.h"
#include "cli/serve/mapped.h"
#include "common/base/text.h"
#include "common/base/units.h"

#define WINDOW_BYTES (64 << 20)
#define FLUSH_NS NS_PER_S
#define CAPTURED_CALLS 20
#define TRIM_SECONDS 10

struct backend {
	struct settings *settings;
	struct bridge *bridge;
	bool allows_probes;
	struct feed *feed;
	struct monitor *monitor;
	struct counters counters;
	struct recorder *recorder;
	struct probe_settings traced; /* what was asked for, on the command line or by the page */
};

void backend_free(struct backend *backend)
{
	if (!backend)
		return;
	recorder_free(backend->recorder);
	counters_cleanup(&backend->counters);
	monitor_free(backend->monitor);
	feed_free(backend->feed);
	probe_settings_cleanup(&backend->traced);
	free(backend);
}

static int copy_requests(const struct probe_settings *from, struct probe_settings *to,
			 struct error *err)
{
	AUTO(buffer) struct buffer bytes = { 0 };

	probe_settings_pack(from, &bytes);
	return probe_settings_unpack(to, buffer_slice(&bytes), err);
}

int backend_start(struct settings *settings, struct bridge *bridge, bool allows_probes,
		  struct backend **out, struct error *err)
{
	AUTO(backend) struct backend *backend = mem_new(1, sizeof(*backend));

	*backend = (struct backend){ settings, bridge, allows_probes, feed_new(),
				     .monitor = monitor_new() };
	settings->tap = (struct tap){ feed_put, backend->feed };
	settings->ring_bytes = WINDOW_BYTES;
	settings->has_short_segments = true;
	settings->profile |= PROFILE_IO;
	settings->flush_ns = FLUSH_NS;

	int rc = copy_requests(&settings->probes, &backend->traced, err);

	if (rc == 0)
		rc = recorder_start(settings, &backend->recorder, err);
	if (rc < 0)
		return rc;
	feed_set_layout(backend->feed, recorder_header(backend->recorder));
	*out = MOVE(backend);
	return 0;
}

static void send_second(void *context, int64_t ts)
{
	struct backend *backend = context;
	AUTO(frame) struct frame frame = frame_of(backend->monitor, ts);
	AUTO(buffer) struct buffer line = { 0 };

	counters_add_second(&backend->counters, backend->monitor, ts);
	stream_add_frame(&line, backend->monitor, &frame);
	send(backend->bridge->frames, line.data, line.size, MSG_NOSIGNAL);
	/* What the ring drops lies between what it keeps, where free() returns nothing. */
	if (frame.second % TRIM_SECONDS == 0)
		malloc_trim(0);
}

static void count_event(void *context, const struct event *event)
{
	struct backend *backend = context;

	counters_take(&backend->counters, backend->monitor, event);
}

static int ask_collector(const struct backend *backend, struct request request, struct error *err)
{
	return control_ask_own(session_locate(backend->settings->session), &request,
			       recorder_ended(backend->recorder), &(struct session_state){ 0 },
			       err);
}

static void add_state(const struct backend *backend, struct buffer *out)
{
	const struct monitor *monitor = backend->monitor;

	buffer_printf(out,
		      "{\"allows_probes\":%s,\"slower_than_ns\":%lld,\"capture_limit\":%lld,"
		      "\"captured\":%zu,\"traced\":[",
		      backend->allows_probes ? "true" : "false", (long long)monitor->slower_than_ns,
		      (long long)monitor->slow_limit, monitor->slow.count);
	ARRAY_EACH(request, backend->traced.requests) {
		buffer_printf(out, "%s{\"binary\":",
			      request == backend->traced.requests.items ? "" : ",");
		text_add_json(out, slice_of(request->binary));
		buffer_add_text(out, ",\"function\":");
		text_add_json(out, slice_of(request->pattern));
		buffer_add_char(out, '}');
	}
	buffer_add_text(out, "]}");
}

static bool is_request_of(const struct probe_request *request, const struct bridge_call *call)
{
	return strcmp(request->binary, call->binary) == 0 &&
	       strcmp(request->pattern, call->function) == 0;
}

static void forget_request(struct probe_settings *traced, const struct bridge_call *call)
{
	AUTO(probe_settings) struct probe_settings gone = { 0 };
	size_t kept = 0;

	ARRAY_EACH(request, traced->requests) {
		if (is_request_of(request, call))
			*ARRAY_PUSH(gone.requests) = *request;
		else
			traced->requests.items[kept++] = *request;
	}
	traced->requests.count = kept;
}

static int change_probe(struct backend *backend, struct bridge_call *call, struct error *err)
{
	bool adds = call->kind == CALL_PROBE_ADD, is_traced = false;
	struct probe_request request = { call->binary, call->function, call->signature,
					 .where = (char[]){ "" } };
	const struct probe_settings change = { .requests = { .items = &request, .count = 1 } };
	AUTO(buffer) struct buffer bytes = { 0 };

	ARRAY_EACH(known, backend->traced.requests)
		is_traced |= is_request_of(known, call);
	if (adds == is_traced)
		return error_misuse(err, "%s is %s", call->function,
				    adds ? "traced already" : "not traced");

	int rc = adds ? mapped_check(backend->monitor, call->binary, err) : 0;

	if (rc == 0)
		rc = probe_request_check(&request, err);
	probe_settings_pack(&change, &bytes);
	if (rc == 0)
		rc = ask_collector(
			backend,
			(struct request){ adds ? REQUEST_PROBE_ADD : REQUEST_PROBE_REMOVE,
					  buffer_slice(&bytes), -1 },
			err);
	/* A guard may have turned the probe off already. */
	if (!adds)
		forget_request(&backend->traced, call);
	return rc < 0 || !adds ? rc : copy_requests(&change, &backend->traced, err);
}

static int answer(struct backend *backend, struct bridge_call *call, struct buffer *reply,
		  struct error *err)
{
	const struct excerpt excerpt = { .since_ts = call->number };
	struct slice bytes = { (const char *)&excerpt, sizeof(excerpt) };

	if (call->kind == CALL_EXCERPT)
		return ask_collector(
			backend,
			(struct request){ REQUEST_SNAPSHOT, bytes, backend->bridge->spool }, err);
	if (call->kind == CALL_METRICS) {
		counters_print(reply, &backend->counters, backend->monitor);
	} else if (call->kind == CALL_STATE) {
		add_state(backend, reply);
	} else if (call->kind == CALL_CAPTURE) {
		monitor_capture(backend->monitor, call->number, CAPTURED_CALLS);
	} else if (!backend->allows_probes) {
		error_describe(err, false, "this server's page may not trace functions");
		return error_remedy(err, -EPERM, "Start percept serve with --allow-probes.");
	} else if (call->kind == CALL_FUNCTIONS) {
		mapped_find_functions(backend->monitor, &backend->settings->invoker, call->function,
				      reply);
	} else {
		return change_probe(backend, call, err);
	}
	return 0;
}

/* False if the server is gone. */
static bool serve_call(struct backend *backend)
{
	AUTO(buffer) struct buffer reply = { 0 };
	struct error err = { 0 };
	struct bridge_call call;

	if (!bridge_take_call(backend->bridge, &call))
		return false;

	int rc = answer(backend, &call, &reply, &err);

	bridge_reply(backend->bridge, rc, buffer_slice(&reply), &err);
	return true;
}

int backend_run(struct backend *backend, int signals, struct error *err)
{
	enum {
		FEED,
		CALLS,
		SIGNALS,
		ENDED
	};
	struct pollfd fds[] = {
		[FEED] = { feed_descriptor(backend->feed), POLLIN, 0 },
		[CALLS] = { backend->bridge->calls, POLLIN, 0 },
		[SIGNALS] = { signals, POLLIN, 0 },
		[ENDED] = { recorder_ended(backend->recorder), POLLIN, 0 },
	};
	const struct seconds_sink sink = { send_second, count_event, backend };
	struct signalfd_siginfo info;
	struct session_state outcome;
	int rc = 0;

	while (rc == 0) {
		if (poll(fds, LENGTH_OF(fds), -1) < 0)
			continue;
		if (fds[ENDED].revents ||
		    (fds[SIGNALS].revents && read(signals, &info, sizeof(info)) > 0 &&
		     recording_signal_stops((int)info.ssi_signo)))
			break;
		if (fds[FEED].revents)
			rc = seconds_catch_up(backend->feed, backend->monitor, &sink, false, err);
		if (rc == 0 && fds[CALLS].revents && !serve_call(backend))
			rc = error_set(err, -EPIPE, "the process that serves HTTP has died");
	}
	recorder_finish(backend->recorder, STOP_SIGNAL, false, &outcome);
	return rc == 0 && outcome.rc < 0 ? recording_print_outcome(&outcome, err) : rc;
}
