/*
 * Writes Chrome's trace-event JSON. States and calls do not nest in each other, so a thread's calls
 * go on tracks of their own, under made-up tids.
 *
 * A slice is a B and an E event, and not one X event. Readers add an X's ts and dur in floating
 * point, where 0.1 + 0.2 is more than 0.3, and then take the next slice for a child of this one.
 */
#include "analyzer/export/call_lanes.h"
#include "analyzer/export/export.h"
#include "analyzer/export/task_names.h"
#include "analyzer/store/query.h"
#include "analyzer/timeline/walk.h"
#include "common/base/embedded.h"
#include "common/base/mem.h"
#include "common/base/text.h"

/* Added to a tid to make that of its first track of calls, and of each next one. No tid is as
 * large. */
#define CALLS_TID_OFFSET 1000000000LL
#define LANE_TID_OFFSET 10000000LL
#define FLUSH_BYTES 65536

/* The columns of a call or a mark. */
enum {
	TS,
	DUR,
	NAME,
	UTID,
	FIRST_DETAIL
};

struct writer {
	struct store *store;
	struct task_names names;
	struct call_lanes *lanes;
	FILE *stream;
	struct buffer out; /* each event has ",\n" after it */
	/* The members that the events of the present slice share: all but ph, ts and dur. */
	struct buffer members;
};

static void writer_cleanup(struct writer *writer)
{
	task_names_cleanup(&writer->names);
	call_lanes_free(writer->lanes);
	buffer_cleanup(&writer->out);
	buffer_cleanup(&writer->members);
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

/* Starts `members` anew. The caller adds the others. */
static struct buffer *begin_members(struct writer *writer, struct slice name, int64_t pid,
				    int64_t tid)
{
	struct buffer *members = &writer->members;

	if (writer->out.size > FLUSH_BYTES) {
		fwrite(writer->out.data, 1, writer->out.size, writer->stream);
		buffer_truncate(&writer->out, 0);
	}
	buffer_truncate(members, 0);
	buffer_add_text(members, ",\"name\":");
	text_add_json(members, name);
	add_number(members, ",\"pid\":", pid);
	add_number(members, ",\"tid\":", tid);
	return members;
}

static void end_event(struct buffer *out, const struct buffer *members)
{
	buffer_add(out, members->data, members->size);
	buffer_add_text(out, "},\n");
}

/* Viewers ignore a B event's dur. It is there for scripts. */
static void add_pair(struct writer *writer, int64_t ts, int64_t dur, struct buffer *ending)
{
	add_microseconds(&writer->out, "{\"ph\":\"B\",\"ts\":", ts);
	add_microseconds(&writer->out, ",\"dur\":", dur);
	end_event(&writer->out, &writer->members);
	add_microseconds(ending, "{\"ph\":\"E\",\"ts\":", ts + dur);
	end_event(ending, &writer->members);
}

/* `reach` is t for the thread, or g for the whole trace. */
static void add_instant(struct writer *writer, int64_t ts, char reach)
{
	add_microseconds(&writer->out, "{\"ph\":\"i\",\"ts\":", ts);
	buffer_printf(&writer->out, ",\"s\":\"%c\"", reach);
	end_event(&writer->out, &writer->members);
}

static void add_name(struct writer *writer, const char *kind, int64_t pid, int64_t tid,
		     struct slice name)
{
	struct buffer *members = begin_members(writer, slice_of(kind), pid, tid);

	buffer_add_text(members, ",\"args\":{\"name\":");
	text_add_json(members, name);
	buffer_add_char(members, '}');
	buffer_add_text(&writer->out, "{\"ph\":\"M\"");
	end_event(&writer->out, members);
}

static uint32_t utid_in(const struct writer *writer, const struct query *row, int column)
{
	return (uint64_t)query_integer(row, column) % writer->names.count;
}

static void add_task(struct writer *writer, const struct query *row)
{
	const struct task_name *task = &writer->names.tasks[utid_in(writer, row, TASKS_UTID)];

	if (query_integer(row, TASKS_IS_MAIN))
		add_name(writer, "process_name", task->pid, task->tid,
			 query_bytes(row, TASKS_COMMAND));
	add_name(writer, "thread_name", task->pid, task->tid, slice_of(task->name));
}

static void describe_row(struct writer *writer, const struct query *row, const char *category,
			 int64_t pid, int64_t tid)
{
	struct buffer *members = begin_members(writer, query_bytes(row, NAME), pid, tid);
	const char *separator = "";

	buffer_printf(members, ",\"cat\":\"%s\",\"args\":{", category);
	for (int column = FIRST_DETAIL; column < query_column_count(row); column++) {
		if (query_is_null(row, column))
			continue;
		buffer_printf(members, "%s\"%s\":", separator, query_column_name(row, column));
		if (query_type(row, column) == SQL_INTEGER)
			buffer_add_integer(members, query_integer(row, column));
		else
			text_add_json(members, query_bytes(row, column));
		separator = ",";
	}
	buffer_add_char(members, '}');
}

/* Readers cannot order the events of pairs with no length, so such a call is an instant. */
static void add_call(struct writer *writer, const struct query *row)
{
	uint32_t utid = utid_in(writer, row, UTID);
	const struct task_name *task = &writer->names.tasks[utid];
	int64_t ts = query_integer(row, TS), dur = query_integer(row, DUR);
	struct open_call *call = call_lanes_enter(writer->lanes, utid, ts, ts + dur, &writer->out);
	int64_t tid = task->tid + CALLS_TID_OFFSET + call->lane * LANE_TID_OFFSET;

	if (call->is_first_in_lane) {
		AUTO(mem)
		char *name = mem_printf("%s %d: %s", task->name ? task->name : "", task->tid,
					call->lane ? "overlapping calls" : "calls");

		add_name(writer, "thread_name", task->pid, tid, slice_of(name));
	}
	describe_row(writer, row, "call", task->pid, tid);
	if (dur)
		add_pair(writer, ts, dur, &call->ending);
	else
		add_instant(writer, ts, 't');
}

static void add_mark(struct writer *writer, const struct query *row)
{
	const struct task_name *task = &writer->names.tasks[utid_in(writer, row, UTID)];

	describe_row(writer, row, "mark", task->pid, task->tid);
	add_instant(writer, query_integer(row, TS), 'g');
}

static void add_stretch(struct writer *writer, const struct step *step)
{
	const struct change *stretch = &step->from;
	const struct task_name *task = &writer->names.tasks[stretch->utid];
	struct buffer *members =
		begin_members(writer, slice_of(state_name(stretch->state)), task->pid, task->tid);

	buffer_add_text(members, ",\"cat\":\"state\",\"args\":{");
	if (stretch->state == STATE_RUNNING) {
		add_number(members, "\"cpu\":", stretch->cpu);
	} else if (state_is_blocked(stretch->state)) {
		buffer_add_text(members, "\"wake_source\":");
		text_add_json(members, slice_of(wake_source_name(stretch->source)));
		if (stretch->source == WAKE_TASK)
			add_number(members,
				   ",\"waker_tid\":", writer->names.tasks[stretch->other].tid);
	}
	buffer_add_char(members, '}');
	add_pair(writer, stretch->ts, step_duration(step), &writer->out);
}

static int add_states(struct writer *writer, struct error *err)
{
	const struct focus *focus = focus_of(writer->store);
	AUTO(walk) struct walk *walk = NULL;
	const struct step *steps;
	int rc = walk_open(writer->store, focus_window(focus), &walk, err);

	while (walk && !ferror(writer->stream) && (rc = walk_next(walk, &steps, err)) > 0)
		EACH_STEP(step, steps, rc)
			if (focus->threads[step->from.utid].selected && step_duration(step) &&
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
				 .lanes = call_lanes_new(focus_of(store)->utid_limit) };
	int rc = task_names_read(&writer.names, store, err);

	if (rc < 0)
		return rc;
	fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n", stream);
	rc = add_each(&writer, "schema/exports/tasks.sql", add_task, err);
	if (rc == 0)
		rc = add_states(&writer, err);
	if (rc == 0)
		rc = add_each(&writer, "schema/exports/calls.sql", add_call, err);
	call_lanes_finish(writer.lanes, &writer.out);
	if (rc == 0)
		rc = add_each(&writer, "schema/exports/marks.sql", add_mark, err);
	if (rc < 0)
		return rc;
	/* A flush comes only before an event, so the last one's comma is still here to drop. */
	if (writer.out.size)
		buffer_truncate(&writer.out, writer.out.size - strlen(",\n"));
	fprintf(stream, "%s\n]}\n", buffer_text(&writer.out));
	return 0;
}
