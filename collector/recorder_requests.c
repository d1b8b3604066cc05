/* What the collector does for each request on its control socket. */
#include "collector/control/control.h"
#include "collector/recorder_state.h"

static int mark(struct recorder *recorder, const struct visit *visit, struct error *err)
{
	struct slice bytes = visit->request.bytes, text = slice_until_nul(bytes);
	struct marker marker = { .kind = MARKER_USER,
				 .tid = recorder->scope.has_global_pids ? visit->pid : 0,
				 .text = text };

	if (text.size < bytes.size)
		marker.data =
			(struct slice){ bytes.data + text.size + 1, bytes.size - text.size - 1 };
	if (marker.text.size > MARKER_MAX_BYTES || marker.data.size > MARKER_MAX_BYTES)
		return error_misuse(err, "a mark's text and its data may each have %d bytes",
				    MARKER_MAX_BYTES);
	return instance_mark(recorder->instance, &marker, err);
}

static int snapshot(struct recorder *recorder, int fd, struct error *err)
{
	AUTO(note_buffer) struct note_buffer closing = { 0 };

	scope_sample(&recorder->scope);

	int64_t ts = keeper_flush(recorder);

	keeper_count(recorder);
	keeper_note_end(recorder, ts, STOP_SNAPSHOT, &closing);
	return journal_copy(recorder->journal, fd, &closing, err);
}

static int change_probes(struct recorder *recorder, const struct visit *visit, struct error *err)
{
	AUTO(probe_settings) struct probe_settings change = { 0 };

	if (visit->uid != geteuid()) {
		error_describe(err, false, "only the user who is recording may change its probes");
		return error_remedy(err, -EPERM, "Use sudo.");
	}

	int rc = probe_settings_unpack(&change, visit->request.bytes, err);

	if (rc < 0)
		return rc;
	scope_listen(&recorder->scope);
	return visit->request.kind == REQUEST_PROBE_ADD
		       ? probes_add(recorder->probes, &change, err)
		       : probes_remove(recorder->probes, &change, err);
}

static int do_long_job(struct recorder *recorder, const struct visit *visit, struct error *err)
{
	thread_lower_priority();

	int rc = visit->request.kind == REQUEST_SNAPSHOT
			 ? snapshot(recorder, visit->request.fd, err)
			 : change_probes(recorder, visit, err);

	thread_raise_priority();
	return rc;
}

void recorder_serve(struct recorder *recorder)
{
	AUTO(visit) struct visit visit;
	struct error err = { 0 };
	int rc = 0;

	if (!control_accept(recorder->session.listener, recorder->settings->invoker.uid, &visit))
		return;
	scope_note_self(&recorder->scope, visit.pid);
	switch (visit.request.kind) {
	case REQUEST_STOP:
		recorder->stopper = fd_take(&visit.connection);
		keeper_stop(recorder, STOP_REQUESTED);
		return;
	case REQUEST_MARK:
		rc = mark(recorder, &visit, &err);
		break;
	case REQUEST_SNAPSHOT:
	case REQUEST_PROBE_ADD:
	case REQUEST_PROBE_REMOVE:
		rc = do_long_job(recorder, &visit, &err);
		break;
	default:
		break;
	}
	if (visit.request.kind != REQUEST_MARK)
		keeper_count(recorder);

	struct session_state reply = recorder->state;

	reply.rc = rc;
	reply.err = err;
	control_reply(visit.connection, &reply);
}
