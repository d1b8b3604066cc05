/* Writes the calls of traced functions, and spans. */
#include "analyzer/model/calls.h"

#include "analyzer/load/load_part.h"
#include "analyzer/store/query.h"
#include "analyzer/store/rows.h"
#include "common/base/embedded.h"

struct call_writer {
	struct load *load;
	struct calls *calls;
	struct rows *rows;
	int64_t id_base;
	bool has_unfinished;
};

static struct slice or_null(struct slice text)
{
	return text.size ? text : slice_of(NULL);
}

static void write_call(void *context, const struct call *call)
{
	struct call_writer *writer = context;
	struct rows *rows = writer->rows;

	writer->has_unfinished |= call->dur == EVENT_UNKNOWN;
	rows_integer(rows, writer->id_base + call->id);
	rows_integer(rows, load_recording_id(writer->load));
	rows_integer_if(rows, call->parent_id, writer->id_base + call->parent_id);
	rows_integer(rows, call->ts);
	rows_integer_if(rows, call->dur != EVENT_UNKNOWN, call->dur);
	rows_id(rows, call->thread);
	rows_slice(rows, or_null(call->function));
	rows_slice(rows, or_null(call->caller));
	rows_integer(rows, call->depth);
	rows_slice(rows, or_null(call->args));
	rows_slice(rows, or_null(call->result));
	rows_integer(rows, call->is_span);
	rows_integer(rows, call->is_recursive);
}

static void begin(void *state, struct load *load)
{
	struct call_writer *writer = state;

	writer->load = load;
	writer->calls = calls_new((struct calls_sink){ .ended = write_call, .context = writer });
	writer->rows = rows_new(load_store(load), "_call",
				"id, recording_id, parent_id, ts, dur, utid, function, caller, "
				"depth, args, result, is_span, is_recursive");
	query_number(load_store(load), "SELECT max(id) FROM _call", &writer->id_base,
		     &(struct error){ 0 });
}

static void take(void *state, struct load *load, const struct event *event)
{
	const struct call_writer *writer = state;
	const struct model *model = load_model(load);
	uint32_t utid = model_utid(model, event->tid);

	/* percept is in the kernel's filter so that the command inherits it. Its own calls are
	 * dropped. */
	if (event->type == EVENT_CALL_ENTER &&
	    (!utid || model->processes.items[model_upid(model, utid)].role == SCOPE_SELF))
		return;
	if (load_is_recording(load))
		calls_feed(writer->calls, event, load_stored_utid(load, utid),
			   model_upid(model, utid));
}

static int finish(void *state, struct load *load, struct error *err)
{
	const struct call_writer *writer = state;

	calls_finish(writer->calls);

	int rc = rows_finish(writer->rows, err);

	if (rc < 0 || !writer->has_unfinished)
		return rc;
	return query_run_for(load_store(load), load_recording_id(load),
			     embedded_text("schema/queries/call_recursion.sql"), err);
}

static void cleanup(void *state)
{
	struct call_writer *writer = state;

	calls_free(writer->calls);
	rows_free(writer->rows);
}

const struct load_part calls_load_part = {
	.events = EVENT_BIT(EVENT_CALL_ENTER) | EVENT_BIT(EVENT_CALL_EXIT) | EVENT_BIT(EVENT_EXIT) |
		  EVENT_BIT(EVENT_FORK) | EVENT_BIT(EVENT_EXEC) | EVENT_BIT(EVENT_ANOMALY) |
		  EVENT_BIT(EVENT_LOST),
	.size = sizeof(struct call_writer),
	.begin = begin,
	.event = take,
	.finish = finish,
	.cleanup = cleanup,
};
