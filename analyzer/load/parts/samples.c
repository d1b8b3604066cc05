/* Writes the samples, and once each, the frames, the stacks and the objects that they name. */
#include "analyzer/load/load_part.h"
#include "analyzer/model/futex_owner.h"
#include "analyzer/model/runtime.h"
#include "analyzer/store/query.h"
#include "analyzer/store/rows.h"
#include "common/base/function_name.h"
#include "common/base/interner.h"

enum table {
	SAMPLES,
	FRAMES,
	STACKS,
	OBJECTS,
	TABLE_COUNT,
};

static const struct {
	const char *name, *columns;
} tables[TABLE_COUNT] = {
	[SAMPLES] = { "sample", "utid, ts, stack_id, is_blocked, period_ns, in_kernel, is_pausing, "
				"call, operation, object_id" },
	[FRAMES] = { "_frame", "frame_id, recording_id, function, module, file, line, is_inlined, "
			       "is_runtime" },
	[STACKS] = { "_stack", "stack_id, recording_id, frames, is_cut, user_depth, leaf_depth, "
			       "frame_count, user_frame_id" },
	[OBJECTS] = { "wait_object", "object_id, recording_id, kind, name" },
};

struct sample_loader {
	int64_t recording_id;
	struct rows *rows[TABLE_COUNT];
	struct interner known[TABLE_COUNT];
	int64_t id_bases[TABLE_COUNT]; /* the ids that earlier recordings have taken */
	ARRAY(bool) is_runtime;	       /* by a frame's number - 1 */
	ARRAY(uint32_t) numbers;       /* of the frames of the stack in hand */
	struct buffer key;
	struct idmap layouts; /* by stack_id: its enum futex_layout, plus 1 */
	/* From the source's numbers to ours. A stack's key there says whether it is cut, too. */
	uint32_t numbering;
	struct idmap frame_numbers, stack_numbers;
};

static struct slice or_null(struct slice text)
{
	return text.size ? text : slice_of(NULL);
}

static void begin(void *state, struct load *load)
{
	struct sample_loader *writer = state;

	writer->recording_id = load_recording_id(load);
	for (enum table table = 0; table < TABLE_COUNT; table++) {
		AUTO(mem) char *last = mem_printf("SELECT max(rowid) FROM %s", tables[table].name);

		writer->rows[table] =
			rows_new(load_store(load), tables[table].name, tables[table].columns);
		query_number(load_store(load), last, &writer->id_bases[table],
			     &(struct error){ 0 });
	}
}

/* Numbers what writer->key describes. If that is new, it begins its row, and yields true. */
static bool begin_if_new(struct sample_loader *writer, enum table table, uint32_t *number)
{
	size_t count = writer->known[table].texts.count;

	*number = interner_add(&writer->known[table], buffer_slice(&writer->key));
	buffer_truncate(&writer->key, 0);
	if (*number <= count)
		return false;
	rows_integer(writer->rows[table], writer->id_bases[table] + *number);
	rows_integer(writer->rows[table], writer->recording_id);
	return true;
}

static uint32_t add_frame(struct sample_loader *writer, const struct event_frame *frame)
{
	const size_t head[] = { frame->function.size, frame->module.size,
				2 * (size_t)MAX(frame->line, 0) + frame->is_inlined };
	struct rows *rows = writer->rows[FRAMES];
	uint32_t number;

	buffer_add(&writer->key, head, sizeof(head));
	buffer_add(&writer->key, frame->function.data, frame->function.size);
	buffer_add(&writer->key, frame->module.data, frame->module.size);
	buffer_add(&writer->key, frame->file.data, frame->file.size);
	if (!begin_if_new(writer, FRAMES, &number))
		return number;
	*ARRAY_PUSH(writer->is_runtime) = runtime_has_frame(frame);

	AUTO(buffer) struct buffer name = { 0 };

	function_name_add_untiered(&name,
				   frame->function.size ? frame->function : slice_of("[unknown]"));
	rows_slice(rows, buffer_slice(&name));
	rows_slice(rows, or_null(frame->module));
	rows_slice(rows, or_null(frame->file));
	rows_integer_if(rows, frame->line > 0, frame->line);
	rows_integer(rows, frame->is_inlined);
	rows_integer(rows, writer->is_runtime.items[number - 1]);
	return number;
}

static uint32_t find_frame(struct sample_loader *writer, const struct event_frame *frame)
{
	uint32_t number = idmap_get(&writer->frame_numbers, frame->number);

	if (number)
		return number;
	number = add_frame(writer, frame);
	if (frame->number)
		idmap_put(&writer->frame_numbers, frame->number, number);
	return number;
}

static bool is_runtime_at(const struct sample_loader *writer, size_t depth)
{
	return writer->is_runtime.items[writer->numbers.items[depth] - 1];
}

static void write_stack(struct sample_loader *writer, const struct event_sample *sample)
{
	struct rows *rows = writer->rows[STACKS];
	AUTO(buffer) struct buffer frames = { 0 };
	size_t user_depth = 0, leaf_depth = 0;

	ARRAY_EACH(number, writer->numbers) {
		buffer_add_char(&frames, frames.size ? ',' : '[');
		buffer_add_integer(&frames, writer->id_bases[FRAMES] + *number);
	}
	buffer_add_char(&frames, ']');
	while (user_depth < sample->count && is_runtime_at(writer, user_depth))
		user_depth++;
	while (leaf_depth < MIN(user_depth, sample->count - 1) &&
	       sample->frames[leaf_depth].is_inlined)
		leaf_depth++;
	/* What Python's interpreter does for a function is that function's time. */
	for (size_t depth = MIN(user_depth + 1, sample->count); depth--;)
		if (slice_starts_with(sample->frames[depth].function, PYTHON_PREFIX))
			leaf_depth = depth;
	rows_slice(rows, buffer_slice(&frames));
	rows_integer(rows, sample->is_cut);
	rows_integer_if(rows, user_depth < sample->count, (int64_t)user_depth);
	rows_integer(rows, (int64_t)leaf_depth);
	rows_integer(rows, (int64_t)sample->count);
	if (user_depth < sample->count)
		rows_integer(rows, writer->id_bases[FRAMES] + writer->numbers.items[user_depth]);
	else
		rows_null(rows);
}

static uint32_t add_stack(struct sample_loader *writer, const struct event_sample *sample)
{
	uint32_t number;

	writer->numbers.count = 0;
	for (size_t i = 0; i < sample->count; i++)
		*ARRAY_PUSH(writer->numbers) = find_frame(writer, &sample->frames[i]);
	buffer_add(&writer->key, writer->numbers.items, sample->count * sizeof(number));
	buffer_add_char(&writer->key, sample->is_cut ? 'c' : 'w');
	if (begin_if_new(writer, STACKS, &number))
		write_stack(writer, sample);
	return number;
}

static void forget_numbers(struct sample_loader *writer)
{
	idmap_cleanup(&writer->frame_numbers);
	idmap_cleanup(&writer->stack_numbers);
}

/* This and add_object() yield an id, or 0 for none. */
static int64_t find_stack(struct sample_loader *writer, const struct event_sample *sample)
{
	if (!sample->count)
		return 0;
	if (sample->numbering != writer->numbering)
		forget_numbers(writer);
	writer->numbering = sample->numbering;

	uint64_t key = 2 * (uint64_t)sample->stack_number + sample->is_cut;
	uint32_t number = idmap_get(&writer->stack_numbers, key);

	if (!number) {
		number = add_stack(writer, sample);
		if (sample->stack_number)
			idmap_put(&writer->stack_numbers, key, number);
	}
	return writer->id_bases[STACKS] + number;
}

static enum futex_layout layout_of(struct sample_loader *writer, const struct event_sample *sample,
				   int64_t stack_id)
{
	if (!idmap_get(&writer->layouts, stack_id))
		idmap_put(&writer->layouts, stack_id, futex_owner_layout(sample) + 1);
	return idmap_get(&writer->layouts, stack_id) - 1;
}

static int64_t add_object(struct sample_loader *writer, const struct event_sample *sample,
			  int64_t stack_id)
{
	const char *kind = wait_object_kind_name(sample->object_kind);
	AUTO(buffer) struct buffer lock = { 0 };
	struct slice name = sample->object;
	uint32_t number;

	if (!kind)
		return 0;
	if (sample->object_kind == OBJECT_FUTEX) {
		futex_owner_add_name(&lock, name, layout_of(writer, sample, stack_id));
		name = buffer_slice(&lock);
	}
	buffer_add_char(&writer->key, (char)sample->object_kind);
	buffer_add(&writer->key, name.data, name.size);
	if (begin_if_new(writer, OBJECTS, &number)) {
		rows_text(writer->rows[OBJECTS], kind);
		rows_slice(writer->rows[OBJECTS], or_null(name));
	}
	return writer->id_bases[OBJECTS] + number;
}

static void take(void *state, struct load *load, const struct event *event)
{
	const struct event_sample *sample = &event->sample;
	struct sample_loader *writer = state;
	struct rows *rows = writer->rows[SAMPLES];
	uint32_t utid = load_utid(load, event->tid);
	/* A wait that was sampled before the start may last into the recording. */
	bool is_early_wait = sample->is_blocked && load_model(load)->phase == MODEL_WARMING_UP;

	if (!utid || !(load_is_recording(load) || is_early_wait))
		return;

	int64_t stack_id = find_stack(writer, sample);
	int64_t object_id = add_object(writer, sample, stack_id);

	rows_id(rows, utid);
	rows_integer(rows, event->ts);
	rows_integer_if(rows, stack_id, stack_id);
	rows_integer(rows, sample->is_blocked);
	rows_integer_if(rows, !sample->is_blocked && sample->period_ns > 0, sample->period_ns);
	rows_integer_if(rows, !sample->is_blocked, sample->in_kernel);
	rows_integer_if(rows, !sample->is_blocked, sample->is_pausing);
	rows_slice(rows, or_null(sample->call));
	rows_slice(rows, or_null(sample->operation));
	rows_integer_if(rows, object_id, object_id);
}

static int finish(void *state, struct load *load UNUSED, struct error *err)
{
	const struct sample_loader *writer = state;
	int rc = 0;

	for (enum table table = 0; table < TABLE_COUNT && rc == 0; table++)
		rc = rows_finish(writer->rows[table], err);
	return rc;
}

static void cleanup(void *state)
{
	struct sample_loader *writer = state;

	for (enum table table = 0; table < TABLE_COUNT; table++) {
		rows_free(writer->rows[table]);
		interner_cleanup(&writer->known[table]);
	}
	forget_numbers(writer);
	idmap_cleanup(&writer->layouts);
	free(writer->is_runtime.items);
	free(writer->numbers.items);
	buffer_cleanup(&writer->key);
}

const struct load_part samples_load_part = {
	.events = EVENT_BIT(EVENT_SAMPLE),
	.size = sizeof(struct sample_loader),
	.begin = begin,
	.event = take,
	.finish = finish,
	.cleanup = cleanup,
};
