#include "analyzer/export/perfetto.h"

#include "analyzer/export/call_lanes.h"
#include "analyzer/store/query.h"
#include "common/base/embedded.h"
#include "common/base/mem.h"

/* A thread's track has its utid for a number, and these come after. */
#define MARKS_TRACK (1LL << 40)
#define FIRST_GAPS_TRACK (MARKS_TRACK + 1)
#define TRACKS_PER_LANE (MARKS_TRACK * 2)

struct writer {
	struct store *store;
	const struct task_names *names;
	FILE *stream;
	struct buffer out;
	size_t packet, body;
	int64_t last_track;
	struct call_lanes *lanes;
};

static struct buffer *begin_packet(struct writer *writer, int64_t ts, uint32_t kind)
{
	buffer_truncate(&writer->out, 0);
	writer->packet = protobuf_begin(&writer->out, TRACE_PACKET);
	protobuf_integer(&writer->out, PACKET_TIMESTAMP, ts);
	protobuf_integer(&writer->out, PACKET_SEQUENCE_ID, 1);
	writer->body = protobuf_begin(&writer->out, kind);
	return &writer->out;
}

static void end_packet(struct writer *writer)
{
	protobuf_end(&writer->out, writer->body);
	protobuf_end(&writer->out, writer->packet);
	fwrite(writer->out.data, 1, writer->out.size, writer->stream);
}

/* Perfetto reads the state bits by the kernel's release, and those written are of 4.14 and later.
 */
static void add_system(struct writer *writer, const struct query *row)
{
	const char *release = query_text(row, 1);
	char *rest;
	long major = strtol(release, &rest, 10), minor = *rest ? strtol(rest + 1, NULL, 10) : 0;
	struct buffer *out = begin_packet(writer, query_integer(row, 0), PACKET_SYSTEM_INFO);
	size_t utsname = protobuf_begin(out, SYSTEM_UTSNAME);

	protobuf_bytes(out, UTSNAME_SYSNAME, slice_of("Linux"));
	protobuf_bytes(
		out, UTSNAME_RELEASE,
		slice_of(major > 4 || (major == 4 && minor >= 14) ? release : "4.14.0-converted"));
	protobuf_end(out, utsname);
	end_packet(writer);
}

static void add_task(struct writer *writer, const struct query *row)
{
	const struct task_name *task =
		&writer->names
			 ->tasks[(uint64_t)query_integer(row, TASKS_UTID) % writer->names->count];
	struct buffer *out =
		begin_packet(writer, query_integer(row, TASKS_TS), PACKET_PROCESS_TREE);
	size_t entry;

	if (query_integer(row, TASKS_IS_MAIN)) {
		entry = protobuf_begin(out, TREE_PROCESS);
		protobuf_integer(out, PROCESS_PID, task->pid);
		if (!query_is_null(row, TASKS_PARENT_PID))
			protobuf_integer(out, PROCESS_PPID, query_integer(row, TASKS_PARENT_PID));
		protobuf_bytes(out, PROCESS_CMDLINE, query_bytes(row, TASKS_COMMAND));
		protobuf_end(out, entry);
	}
	entry = protobuf_begin(out, TREE_THREAD);
	protobuf_integer(out, THREAD_TID, task->tid);
	protobuf_bytes(out, THREAD_NAME, slice_of(task->name));
	protobuf_integer(out, THREAD_TGID, task->pid);
	protobuf_end(out, entry);
	end_packet(writer);
}

static void name_track(struct writer *writer, int64_t ts, int64_t track, const char *name)
{
	if (writer->last_track == track)
		return;

	struct buffer *out = begin_packet(writer, ts, PACKET_TRACK_DESCRIPTOR);

	writer->last_track = track;
	protobuf_integer(out, TRACK_UUID, track);
	protobuf_bytes(out, TRACK_NAME, slice_of(name));
	end_packet(writer);
}

/* A row is a ts, a dur and a name; the columns from `first_detail` on are shown with the slice. */
static void add_slice(struct writer *writer, int64_t track, const struct query *row,
		      int first_detail)
{
	struct buffer *out = begin_packet(writer, query_integer(row, 0), PACKET_TRACK_EVENT);

	protobuf_integer(out, SLICE_TYPE, query_is_null(row, 1) ? TYPE_INSTANT : TYPE_BEGIN);
	protobuf_integer(out, SLICE_TRACK, track);
	protobuf_bytes(out, SLICE_NAME, query_bytes(row, 2));
	for (int column = first_detail; column < query_column_count(row); column++) {
		if (query_is_null(row, column))
			continue;

		size_t annotation = protobuf_begin(out, SLICE_ANNOTATION);

		protobuf_bytes(out, ANNOTATION_NAME, slice_of(query_column_name(row, column)));
		if (query_type(row, column) == SQL_INTEGER)
			protobuf_integer(out, ANNOTATION_INTEGER, query_integer(row, column));
		else
			protobuf_bytes(out, ANNOTATION_TEXT, query_bytes(row, column));
		protobuf_end(out, annotation);
	}
	end_packet(writer);
	if (query_is_null(row, 1))
		return;
	out = begin_packet(writer, query_integer(row, 0) + query_integer(row, 1),
			   PACKET_TRACK_EVENT);
	protobuf_integer(out, SLICE_TYPE, TYPE_END);
	protobuf_integer(out, SLICE_TRACK, track);
	end_packet(writer);
}

/* The first lane is the thread's own track, and the others are its children. */
static void describe_lane(struct writer *writer, int64_t ts, uint32_t utid, int64_t track)
{
	struct buffer *out = begin_packet(writer, ts, PACKET_TRACK_DESCRIPTOR);

	protobuf_integer(out, TRACK_UUID, track);
	if (track == utid) {
		size_t thread = protobuf_begin(out, TRACK_THREAD);

		protobuf_integer(out, TRACK_THREAD_PID, writer->names->tasks[utid].pid);
		protobuf_integer(out, TRACK_THREAD_TID, writer->names->tasks[utid].tid);
		protobuf_end(out, thread);
	} else {
		protobuf_bytes(out, TRACK_NAME, slice_of("Overlapping calls"));
		protobuf_integer(out, TRACK_PARENT, utid);
	}
	end_packet(writer);
}

/* Perfetto sorts the packets, so a call's end is written at once, and its lane gets no ending. */
static void add_call(struct writer *writer, const struct query *row)
{
	int64_t ts = query_integer(row, 0);
	uint32_t utid = (uint64_t)query_integer(row, 3) % writer->names->count;
	const struct open_call *call =
		call_lanes_enter(writer->lanes, utid, ts, ts + query_integer(row, 1), &writer->out);
	int64_t track = utid + call->lane * TRACKS_PER_LANE;

	if (call->is_first_in_lane)
		describe_lane(writer, ts, utid, track);
	add_slice(writer, track, row, 4);
}

static void add_mark(struct writer *writer, const struct query *row)
{
	name_track(writer, query_integer(row, 0), MARKS_TRACK, "Marks");
	add_slice(writer, MARKS_TRACK, row, 4);
}

static void add_gap(struct writer *writer, const struct query *row)
{
	AUTO(mem) char *name = mem_printf("CPU %d: unknown, not idle", (int)query_integer(row, 3));

	name_track(writer, query_integer(row, 0), FIRST_GAPS_TRACK + query_integer(row, 3), name);
	add_slice(writer, FIRST_GAPS_TRACK + query_integer(row, 3), row, 4);
}

static int add_each(struct writer *writer, const char *sql,
		    void (*add)(struct writer *, const struct query *), struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open(writer->store, sql, &query, err);

	if (rc == 0)
		query_bind_integer(query, ":all", !focus_of(writer->store)->has_selection);
	while (rc >= 0 && (rc = query_next(query, err)) > 0)
		add(writer, query);
	return rc;
}

int export_perfetto(struct store *store, FILE *stream, struct error *err)
{
	AUTO(task_names) struct task_names names = { 0 };
	AUTO(call_lanes) struct call_lanes *lanes = call_lanes_new(focus_of(store)->utid_limit);
	struct writer writer = {
		.store = store, .names = &names, .stream = stream, .lanes = lanes
	};
	int rc = task_names_read(&names, store, err);

	if (rc == 0)
		rc = add_each(&writer,
			      "SELECT f.start_ts, kernel FROM focus f JOIN recording USING "
			      "(recording_id)",
			      add_system, err);
	if (rc == 0)
		rc = add_each(&writer, embedded_text("schema/exports/tasks.sql"), add_task, err);
	if (rc == 0)
		rc = perfetto_write_schedule(store, &names, stream, err);
	if (rc == 0)
		rc = add_each(&writer, embedded_text("schema/exports/calls.sql"), add_call, err);
	if (rc == 0)
		rc = add_each(&writer, embedded_text("schema/exports/marks.sql"), add_mark, err);
	if (rc == 0)
		rc = add_each(&writer, embedded_text("schema/exports/gaps.sql"), add_gap, err);
	buffer_cleanup(&writer.out);
	return rc;
}
