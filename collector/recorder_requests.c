#include "collector/recorder_requests.h"

#include "collector/checkpoint.h"
#include "collector/control/control.h"
#include "collector/mirror.h"
#include "common/base/clock.h"

static void note_mark(struct recorder *recorder, pid_t pid, const struct marker *marker)
{
	AUTO(buffer) struct buffer bytes = { 0 };

	buffer_add(&bytes, marker->text.data, marker->text.size);
	if (marker->data.data)
		buffer_add(&bytes, marker->data.data, marker->data.size);
	note_buffer_add(&recorder->notes,
			&(struct note){ .kind = NOTE_MARK,
					.value_count = marker->data.data ? 2 : 1,
					.ts = clock_now_ns(),
					.values = { pid, (int64_t)marker->text.size },
					.bytes = buffer_slice(&bytes) });
}

static int mark(struct recorder *recorder, const struct client_request *client, struct error *err)
{
	struct slice bytes = client->request.bytes, text = slice_until_nul(bytes);
	struct marker marker = { .kind = MARKER_USER,
				 .tid = recorder->scope.has_global_pids ? client->pid : 0,
				 .text = text };

	if (text.size < bytes.size)
		marker.data =
			(struct slice){ bytes.data + text.size + 1, bytes.size - text.size - 1 };
	if (marker.text.size > MARKER_MAX_BYTES || marker.data.size > MARKER_MAX_BYTES)
		return error_misuse(err, "a mark's text and its data may each have %d bytes",
				    MARKER_MAX_BYTES);
	if (!recorder->rootless)
		return instance_mark(recorder->instance, &marker, err);
	note_mark(recorder, client->pid, &marker);
	return 0;
}

/* Yields the time up to which the journal then has everything. */
static int64_t catch_up(struct recorder *recorder)
{
	sampler_flush(recorder->sampler);
	if (recorder->rootless) {
		rootless_read(recorder->rootless, recorder->journal);
		rootless_flush(recorder->rootless, recorder->journal);
		recorder_update_counts(recorder);
		return recorder->rootless->reached_ts;
	}
	scope_sample(&recorder->scope);
	cgroup_watch_sample(&recorder->cgroups, &recorder->notes);

	int64_t ts = checkpoint_now(recorder);

	recorder_update_counts(recorder);
	return ts;
}

static int snapshot(struct recorder *recorder, const struct request *request, struct error *err)
{
	AUTO(note_buffer) struct note_buffer end_notes = { 0 };
	struct excerpt excerpt = { .since_ts = INT64_MIN };

	if (request->bytes.size == sizeof(excerpt))
		memcpy(&excerpt, request->bytes.data, sizeof(excerpt));
	if (excerpt.mark_ts)
		note_buffer_add(&end_notes,
				&(struct note){ .kind = NOTE_MARK,
						.ts = excerpt.mark_ts,
						.bytes = slice_until_nul((struct slice){
							excerpt.mark, sizeof(excerpt.mark) }) });
	recorder_note_end(recorder, recorder->end_ts ?: catch_up(recorder), STOP_SNAPSHOT,
			  &end_notes);
	return journal_copy(recorder->journal, request->fd, excerpt.since_ts, &end_notes, err);
}

static int change_probes(struct recorder *recorder, const struct client_request *client,
			 struct error *err)
{
	AUTO(probe_settings) struct probe_settings change = { 0 };

	if (recorder->rootless) {
		error_describe(err, false,
			       "probes need tracefs, which is closed to this recording");
		return error_remedy(err, -EPERM, "Record with sudo.");
	}
	if (client->uid != geteuid()) {
		error_describe(err, false, "only the user who is recording may change its probes");
		return error_remedy(err, -EPERM, "Use sudo.");
	}

	int rc = probe_settings_unpack(&change, client->request.bytes, err);

	if (rc < 0)
		return rc;
	scope_read_connector(&recorder->scope);
	return client->request.kind == REQUEST_PROBE_ADD
		       ? probes_add(recorder->probes, &change, err)
		       : probes_remove(recorder->probes, &change, err);
}

/* These requests take long, and the workload should not have to wait for them. */
static int serve_at_normal_priority(struct recorder *recorder, const struct client_request *client,
				    struct error *err)
{
	thread_lower_priority();

	int rc = client->request.kind == REQUEST_SNAPSHOT
			 ? snapshot(recorder, &client->request, err)
			 : change_probes(recorder, client, err);

	thread_raise_priority();
	return rc;
}

void recorder_requests_serve(struct recorder *recorder)
{
	AUTO(client_request) struct client_request client;
	struct error err = { 0 };
	int rc = 0;

	if (!control_accept(recorder->session.listener, recorder->settings->invoker.uid, &client))
		return;
	if (client.request.kind == REQUEST_MARKER) {
		if (recorder->rootless)
			control_answer(client.connection, -EACCES, -1);
		else
			control_answer(client.connection, 0, recorder->instance->marker);
		return;
	}
	scope_note_self(&recorder->scope, client.pid);
	switch (client.request.kind) {
	case REQUEST_STOP:
		recorder->stop_client_fd = fd_take(&client.connection);
		recorder_request_stop(recorder, STOP_REQUESTED);
		return;
	case REQUEST_MARK:
		rc = mark(recorder, &client, &err);
		break;
	case REQUEST_SNAPSHOT:
	case REQUEST_PROBE_ADD:
	case REQUEST_PROBE_REMOVE:
		rc = serve_at_normal_priority(recorder, &client, &err);
		break;
	default:
		mirror_is_behind(recorder, &err);
		break;
	}
	if (client.request.kind != REQUEST_MARK)
		recorder_update_counts(recorder);

	struct session_state reply = recorder->state;

	reply.rc = rc;
	reply.err = err;
	control_reply(client.connection, &reply);
}

/* Any other client gets no answer, so it tries again, and finds the session gone. */
void recorder_requests_serve_ended(struct recorder *recorder)
{
	AUTO(client_request) struct client_request client;
	struct session_state reply = recorder->state;

	if (!control_accept(recorder->session.listener, recorder->settings->invoker.uid, &client) ||
	    client.request.kind != REQUEST_SNAPSHOT)
		return;
	reply.rc = snapshot(recorder, &client.request, &reply.err);
	control_reply(client.connection, &reply);
}
