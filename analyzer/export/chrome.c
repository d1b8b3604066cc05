/*
 * Writes Chrome's trace-event JSON. States and calls do not nest in each other, so a thread's calls
 * go on a track of their own, under a made-up tid.
 */
#include "analyzer/export/export.h"
#include "analyzer/export/task_names.h"
#include "analyzer/store/query.h"
#include "analyzer/timeline/walk.h"
#include "common/base/embedded.h"
#include "common/base/mem.h"
#include "common/base/text.h"

/* Added to a tid to make that of its calls' track. It is above any real tid. */
#define CALLS_TID_OFFSET 1000000000LL
#define FLUSH_BYTES 65536

struct writer {
	struct store *store;
	struct task_names names;
	FILE *stream;
	struct buffer out;
	bool has_event, *has_calls_track;
};

static void writer_cleanup(struct writer *writer)
{
	task_names_cleanup(&writer->names);
	buffer_cleanup(&writer->out);
	free(writer->has_calls_track);
}

static void add_number(struct buffer *out, const char *key, int64_t value)
{
	buffer_add_text(out, key);
	buffer_add_integer(out, value);
}

static void add_microseconds(struct buffer *out, const char *key, int64_t ns)
{
	const char decimals[] = { '.', (char)('0' + ns / 100 % 10), (char)('0' + ns / 10 % 10),
				  (char)('0' + ns % 10) };

	add_number(out, key, ns / 1000);
	buffer_add(out, decimals, sizeof(decimals));
}

/* The caller adds the other members and the closing brace. */
static struct buffer *begin_event(struct writer *writer, const char *phase, struct slice name,
				  int64_t pid, int64_t tid)
{
	struct buffer *out = &writer->out;

	if (out->size > FLUSH_BYTES) {
		fwrite(out->data, 1, out->size, writer->stream);
		buffer_truncate(out, 0);
	}
	buffer_add_text(out, writer->has_event ? ",\n{\"ph\":\"" : "\n{\"ph\":\"");
	buffer_add_text(out, phase);
	buffer_add_text(out, "\",\"name\":");
	text_add_json(out, name);
	add_number(out, ",\"pid\":", pid);
	add_number(out, ",\"tid\":", tid);
	writer->has_event = true;
	return out;
}

static void add_name(struct writer *writer, const char *kind, int64_t pid, int64_t tid,
		     struct slice name)
{
	struct buffer *out = begin_event(writer, "M", slice_of(kind), pid, tid);

	buffer_add_text(out, ",\"args\":{\"name\":");
	text_add_json(out, name);
	buffer_add_text(out, "}}");
}

static void add_task(struct writer *writer, const struct query *row)
{
	enum {
		TID = 1,
		NAME,
		PID,
		IS_MAIN,
		COMMAND = 6
	};

	if (query_integer(row, IS_MAIN))
		add_name(writer, "process_name", query_integer(row, PID), query_integer(row, TID),
			 query_bytes(row, COMMAND));
	add_name(writer, "thread_name", query_integer(row, PID), query_integer(row, TID),
		 query_bytes(row, NAME));
}

/* A row is a ts, a dur, a name, a utid, and details. */
static void add_slice(struct writer *writer, const struct query *row, const char *category,
		      const struct task_name *task, int64_t tid_offset)
{
	struct buffer *out = begin_event(writer, query_is_null(row, 1) ? "i" : "X",
					 query_bytes(row, 2), task->pid, task->tid + tid_offset);
	const char *separator = "";

	add_microseconds(out, ",\"ts\":", query_integer(row, 0));
	if (query_is_null(row, 1))
		buffer_add_text(out, tid_offset ? ",\"s\":\"t\"" : ",\"s\":\"g\"");
	else
		add_microseconds(out, ",\"dur\":", query_integer(row, 1));
	buffer_printf(out, ",\"cat\":\"%s\",\"args\":{", category);
	for (int column = 4; column < query_column_count(row); column++) {
		if (query_is_null(row, column))
			continue;
		buffer_printf(out, "%s\"%s\":", separator, query_column_name(row, column));
		if (query_type(row, column) == SQL_INTEGER)
			buffer_add_integer(out, query_integer(row, column));
		else
			text_add_json(out, query_bytes(row, column));
		separator = ",";
	}
	buffer_add_text(out, "}}");
}

static void add_call(struct writer *writer, const struct query *row)
{
	uint32_t utid = (uint64_t)query_integer(row, 3) % writer->names.count;
	const struct task_name *task = &writer->names.tasks[utid];

	if (!writer->has_calls_track[utid]) {
		AUTO(mem)
		char *name = mem_printf("%s %d: calls", task->name ? task->name : "", task->tid);

		add_name(writer, "thread_name", task->pid, task->tid + CALLS_TID_OFFSET,
			 slice_of(name));
		writer->has_calls_track[utid] = true;
	}
	add_slice(writer, row, "call", task, CALLS_TID_OFFSET);
}

static void add_mark(struct writer *writer, const struct query *row)
{
	add_slice(writer, row, "mark",
		  &writer->names.tasks[(uint64_t)query_integer(row, 3) % writer->names.count], 0);
}

static void add_stretch(struct writer *writer, const struct step *step)
{
	const struct change *stretch = &step->from;
	const struct task_name *task = &writer->names.tasks[stretch->utid];
	struct buffer *out = begin_event(writer, "X", slice_of(state_name(stretch->state)),
					 task->pid, task->tid);

	add_microseconds(out, ",\"ts\":", stretch->ts);
	add_microseconds(out, ",\"dur\":", step_duration(step));
	buffer_add_text(out, ",\"cat\":\"state\",\"args\":{");
	if (stretch->state == STATE_RUNNING) {
		add_number(out, "\"cpu\":", stretch->cpu);
	} else if (state_is_blocked(stretch->state)) {
		buffer_add_text(out, "\"wake_source\":");
		text_add_json(out, slice_of(wake_source_name(stretch->source)));
		if (stretch->source == WAKE_TASK)
			add_number(out, ",\"waker_tid\":", writer->names.tasks[stretch->other].tid);
	}
	buffer_add_text(out, "}}");
}

static int add_states(struct writer *writer, struct error *err)
{
	const struct focus *focus = focus_of(writer->store);
	AUTO(walk) struct walk *walk = NULL;
	const struct step *steps;
	int rc = walk_open(writer->store, focus_window(focus), &walk, err);

	while (walk && !ferror(writer->stream) && (rc = walk_next(walk, &steps, err)) > 0)
		EACH_STEP(step, steps, rc)
			if (focus->threads[step->from.utid].selected &&
			    change_activity(&step->from) != ACTIVITY_NONE)
				add_stretch(writer, step);
	return MIN(rc, 0);
}

static int add_each(struct writer *writer, const char *path,
		    void (*add)(struct writer *, const struct query *), struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open(writer->store, embedded_text(path), &query, err);

	while (rc >= 0 && (rc = query_next(query, err)) > 0)
		add(writer, query);
	return rc;
}

int export_chrome(struct store *store, FILE *stream, struct error *err)
{
	AUTO(writer)
	struct writer writer = { .store = store,
				 .stream = stream,
				 .has_calls_track =
					 mem_new(focus_of(store)->utid_limit, sizeof(bool)) };
	int rc = task_names_read(&writer.names, store, err);

	buffer_add_text(&writer.out, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
	if (rc == 0)
		rc = add_each(&writer, "schema/exports/tasks.sql", add_task, err);
	if (rc == 0)
		rc = add_states(&writer, err);
	if (rc == 0)
		rc = add_each(&writer, "schema/exports/calls.sql", add_call, err);
	if (rc == 0)
		rc = add_each(&writer, "schema/exports/marks.sql", add_mark, err);
	if (rc == 0)
		fprintf(stream, "%s\n]}\n", writer.out.data);
	return rc;
}
