#include "analyzer/export/stack_rows.h"

#include "common/base/embedded.h"
#include "common/base/interner.h"

/* Those of schema/exports/stacks.sql. */
enum {
	STACK_ID,
	PROGRAM,
	THREAD,
	PID,
	TID,
	STATE,
	IN_KERNEL,
	OBJECT_KIND,
	OBJECT,
	CALL,
	RUNNING_NS,
	BLOCKED_NS,
	CRITICAL_NS,
	IS_CUT,
};

struct frame_reader {
	struct query *query;
	struct interner texts;
	int64_t stack_id; /* that `frames` is of; or 0 */
	ARRAY(struct stack_row_frame) frames;
};

static void frame_reader_cleanup(struct frame_reader *reader)
{
	query_free(reader->query);
	interner_cleanup(&reader->texts);
	free(reader->frames.items);
}

static void add_placeholder(struct frame_reader *reader, const char *name)
{
	*ARRAY_PUSH(reader->frames) = (struct stack_row_frame){ name, "", "", 0, false };
}

static const char *keep(struct frame_reader *reader, int column)
{
	return interner_keep(&reader->texts, slice_of(query_text(reader->query, column)));
}

static int read_frames(struct frame_reader *reader, const struct query *row, struct error *err)
{
	int rc;

	if (reader->stack_id && reader->stack_id == query_integer(row, STACK_ID))
		return 0;
	reader->stack_id = query_integer(row, STACK_ID);
	reader->frames.count = 0;
	query_bind_integer(reader->query, ":stack_id", reader->stack_id);
	while ((rc = query_next(reader->query, err)) > 0)
		*ARRAY_PUSH(reader->frames) =
			(struct stack_row_frame){ keep(reader, 0), keep(reader, 1), keep(reader, 2),
						  query_integer(reader->query, 3),
						  query_integer(reader->query, 4) };
	if (!reader->frames.count)
		add_placeholder(reader, strcmp(query_text(row, STATE), "queued") == 0
						? "[waiting for a CPU]"
						: "[no stack]");
	else if (query_integer(row, IS_CUT))
		add_placeholder(reader, "[cut]");
	return rc;
}

int stack_rows_each(struct store *store, void (*take)(void *context, const struct stack_row *row),
		    void *context, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	AUTO(frame_reader) struct frame_reader reader = { 0 };
	int rc = query_open(store, embedded_text("schema/exports/stacks.sql"), &query, err);

	if (rc == 0)
		rc = query_open(store,
				"SELECT function, module, file, line, is_inlined FROM stack_frame "
				"WHERE stack_id = :stack_id ORDER BY depth",
				&reader.query, err);
	while (rc >= 0 && (rc = query_next(query, err)) > 0) {
		rc = read_frames(&reader, query, err);
		if (rc < 0)
			return rc;
		take(context, &(struct stack_row){
				      .program = query_text(query, PROGRAM),
				      .thread = query_text(query, THREAD),
				      .pid = query_integer(query, PID),
				      .tid = query_integer(query, TID),
				      .state = query_text(query, STATE),
				      .object_kind = query_text(query, OBJECT_KIND),
				      .object = query_text(query, OBJECT),
				      .call = query_text(query, CALL),
				      .in_kernel = query_integer(query, IN_KERNEL),
				      .ns = { [WEIGHT_CRITICAL] = query_integer(query, CRITICAL_NS),
					      [WEIGHT_RUNNING] = query_integer(query, RUNNING_NS),
					      [WEIGHT_BLOCKED] = query_integer(query, BLOCKED_NS) },
				      .frames = reader.frames.items,
				      .count = reader.frames.count,
			      });
	}
	return rc;
}
