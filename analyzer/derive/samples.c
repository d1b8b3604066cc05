#include "analyzer/derive/samples.h"

#include <fnmatch.h>

#include "analyzer/store/query.h"
#include "common/base/embedded.h"
#include "common/base/function_name.h"
#include "common/base/interner.h"

/* For a sample that gives no period: the collector's. */
#define USUAL_PERIOD_NS (NS_PER_S / 199)
#define MAX_PERIOD_NS (60 * NS_PER_S)

/* A recording's frames, stacks and objects each have consecutive ids, from the first one's. */
struct samples {
	ARRAY(struct sample) list; /* by thread, and then by time */
	uint32_t first_utid, utid_limit;
	size_t *starts; /* by utid - first_utid: where its samples begin; and where the last end */
	ARRAY(struct frame) frames;
	ARRAY(struct stack) stacks;
	ARRAY(struct wait_object) objects;
	int64_t first_frame_id, first_stack_id, first_object_id;
	struct interner texts, functions;
	ARRAY(const char *) sources; /* by function_id: the first translation unit with that name */
};

void samples_free(struct samples *samples)
{
	if (!samples)
		return;
	ARRAY_EACH(stack, samples->stacks)
		free((void *)stack->frames);
	free(samples->list.items);
	free(samples->starts);
	free(samples->frames.items);
	free(samples->stacks.items);
	free(samples->objects.items);
	free(samples->sources.items);
	interner_cleanup(&samples->texts);
	interner_cleanup(&samples->functions);
	free(samples);
}

static const char *keep_text(struct samples *samples, const struct query *query, int column)
{
	return query_is_null(query, column)
		       ? NULL
		       : interner_keep(&samples->texts, slice_of(query_text(query, column)));
}

struct sample_list {
	struct samples *samples;
	const struct focus *focus;
	ARRAY(uint32_t) utids; /* an item for each sample */
};

static void sample_list_cleanup(struct sample_list *list)
{
	free(list->utids.items);
}

static void add_sample(void *state, const struct query *query)
{
	struct sample_list *list = state;
	struct samples *samples = list->samples;
	int64_t utid = query_integer(query, 9);

	if (utid < samples->first_utid || utid >= samples->utid_limit ||
	    !list->focus->threads[utid].selected)
		return;
	*ARRAY_PUSH(list->utids) = utid;

	int64_t period_ns = query_integer(query, 1);
	bool is_blocked = query_integer(query, 6);

	if (period_ns <= 0 || period_ns > MAX_PERIOD_NS)
		period_ns = USUAL_PERIOD_NS;
	*ARRAY_PUSH(samples->list) = (struct sample){
		.ts = query_integer(query, 0),
		.period_ns = is_blocked ? 0 : period_ns,
		.stack_id = query_integer(query, 2),
		.object_id = query_integer(query, 3),
		.call = keep_text(samples, query, 4),
		.operation = keep_text(samples, query, 5),
		.is_blocked = is_blocked,
		.in_kernel = query_integer(query, 7),
		.is_pausing = query_integer(query, 8),
	};
}

/* Keeps the order of each thread's samples. `utids` has an item for each. */
static void sort_by_thread(struct samples *samples, const uint32_t *utids)
{
	size_t threads = samples->utid_limit - samples->first_utid, count = samples->list.count;
	struct sample *sorted = mem_new(count, sizeof(*sorted));

	samples->starts = mem_new(threads + 1, sizeof(*samples->starts));
	for (size_t i = 0; i < count; i++)
		samples->starts[utids[i] - samples->first_utid]++;
	for (size_t i = 0; i < threads; i++)
		samples->starts[i + 1] += samples->starts[i];
	for (size_t i = count; i-- > 0;)
		sorted[--samples->starts[utids[i] - samples->first_utid]] = samples->list.items[i];
	free(samples->list.items);
	samples->list.items = sorted;
	samples->list.capacity = count;
}

static int load_threads(struct samples *samples, struct store *store, const struct focus *focus,
			int64_t from_ts, int64_t to_ts, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	AUTO(sample_list) struct sample_list list = { samples, focus, .utids = { 0 } };
	int rc = query_open_for(store, focus->recording_id,
				embedded_text("schema/queries/samples.sql"), &query, err);

	if (rc < 0)
		return rc;
	samples->first_utid = focus->first_utid;
	samples->utid_limit = focus->utid_limit;
	query_bind_integer(query, ":from_ts", from_ts);
	query_bind_integer(query, ":to_ts", to_ts);
	rc = query_each(query, add_sample, &list, err);
	if (list.utids.items)
		sort_by_thread(samples, list.utids.items);
	return rc;
}

/* A static function is known only within its own source, as opposed to a header or a grammar. */
static bool is_translation_unit(const char *file)
{
	return file && fnmatch("*.@(c|cc|cpp|cxx)", file, FNM_EXTMATCH) == 0;
}

static uint32_t number_function(struct samples *samples, const char *function, const char *module,
				const char *file)
{
	const char *key[] = { function, module, file };

	return interner_add(&samples->functions, (struct slice){ (const char *)key, sizeof(key) });
}

/* An inlined lambda may be named only by its line, or "operator()": its file tells it apart. */
static uint32_t identify_function(struct samples *samples, const char *function, const char *module,
				  const char *file)
{
	if (slice_starts_with(slice_of(function), LAMBDA_PREFIX) ||
	    strcmp(function, "operator()") == 0)
		return number_function(samples, function, module, file);

	uint32_t id = number_function(samples, function, module, NULL);

	if (!is_translation_unit(file))
		return id;
	while (samples->sources.count <= id)
		(void)ARRAY_PUSH(samples->sources);
	if (!samples->sources.items[id])
		samples->sources.items[id] = file;
	return samples->sources.items[id] == file
		       ? id
		       : number_function(samples, function, module, file);
}

static void add_frame(struct samples *samples, const struct query *query)
{
	const char *function = interner_keep(&samples->texts, slice_of(query_text(query, 1)));
	const char *file = keep_text(samples, query, 3);
	const char *module = keep_text(samples, query, 2);

	*ARRAY_PUSH(samples->frames) = (struct frame){
		.function = function,
		.module = module,
		.file = file,
		.line = (int32_t)query_integer(query, 4),
		.function_id = identify_function(samples, function, module, file),
		.is_inlined = query_integer(query, 5),
		.is_runtime = query_integer(query, 6),
	};
}

static void add_stack(struct samples *samples, const struct query *query)
{
	ARRAY(const struct frame *) frames = { 0 };
	uint64_t user_depth = query_integer(query, 3), leaf_depth = query_integer(query, 4);
	char *end;

	for (const char *at = query_text(query, 1); *at == '[' || *at == ','; at = end) {
		uint64_t index = strtoull(at + 1, &end, 10) - samples->first_frame_id;

		if (index < samples->frames.count)
			*ARRAY_PUSH(frames) = &samples->frames.items[index];
	}
	*ARRAY_PUSH(samples->stacks) = (struct stack){
		.frames = frames.items,
		.count = frames.count,
		.is_cut = query_integer(query, 2),
		.user = user_depth < frames.count ? frames.items[user_depth] : NULL,
		.leaf = frames.count ? frames.items[MIN(leaf_depth, frames.count - 1)] : NULL,
	};
}

static void add_object(struct samples *samples, const struct query *query)
{
	struct wait_object *object = ARRAY_PUSH(samples->objects);

	for (unsigned kind = OBJECT_FUTEX; wait_object_kind_name(kind); kind++)
		if (strcmp(query_text(query, 1), wait_object_kind_name(kind)) == 0)
			object->kind = kind;
	object->name = keep_text(samples, query, 2);
}

/* The query's first column is the id. */
static int load_rows(struct samples *samples, struct store *store, int64_t recording_id,
		     const char *sql, void (*add)(struct samples *, const struct query *),
		     int64_t *first_id, struct error *err)
{
	STORE_LOCKED(store);
	AUTO(query) struct query *query = NULL;
	int rc = query_open_for(store, recording_id, sql, &query, err);

	for (uint64_t count = 0; rc >= 0 && (rc = query_next(query, err)) > 0; count++) {
		if (!count)
			*first_id = query_integer(query, 0);
		if ((uint64_t)query_integer(query, 0) != *first_id + count) {
			error_describe(err, false, "the database's stacks have been altered");
			return error_remedy(err, -EBADMSG, "Load the recording again.");
		}
		add(samples, query);
	}
	return rc;
}

static int load_names(struct samples *samples, struct store *store, int64_t recording_id,
		      struct error *err)
{
	int rc = load_rows(samples, store, recording_id,
			   "SELECT frame_id, function, module, file, line, is_inlined, is_runtime "
			   "FROM _frame WHERE recording_id = :recording_id ORDER BY 1",
			   add_frame, &samples->first_frame_id, err);

	if (rc == 0)
		rc = load_rows(
			samples, store, recording_id,
			"SELECT stack_id, frames, is_cut, coalesce(user_depth, -1), leaf_depth "
			"FROM _stack WHERE recording_id = :recording_id ORDER BY 1",
			add_stack, &samples->first_stack_id, err);
	if (rc == 0)
		rc = load_rows(samples, store, recording_id,
			       "SELECT object_id, kind, name FROM wait_object "
			       "WHERE recording_id = :recording_id ORDER BY 1",
			       add_object, &samples->first_object_id, err);
	return rc;
}

int samples_exist(struct store *store, const struct focus *focus, struct error *err)
{
	AUTO(mem)
	char *any = mem_printf("SELECT 1 FROM sample WHERE utid >= %u AND utid < %u LIMIT 1",
			       focus->first_utid, focus->utid_limit);
	int64_t has_any;
	int rc = query_number(store, any, &has_any, err);

	return rc < 0 ? rc : has_any != 0;
}

int samples_load_between(struct store *store, const struct focus *focus, int64_t from_ts,
			 int64_t to_ts, struct samples **out, struct error *err)
{
	AUTO(samples) struct samples *samples = mem_new(1, sizeof(*samples));
	int rc = samples_exist(store, focus, err);

	if (rc > 0)
		rc = load_threads(samples, store, focus, from_ts, to_ts, err);
	if (rc == 0 && samples->list.count)
		rc = load_names(samples, store, focus->recording_id, err);
	if (rc == 0)
		*out = MOVE(samples);
	return rc;
}

int samples_load(struct store *store, const struct focus *focus, struct samples **out,
		 struct error *err)
{
	return samples_load_between(store, focus, focus->start_ts, focus->end_ts, out, err);
}

size_t samples_count(const struct samples *samples)
{
	return samples->list.count;
}

size_t samples_index(const struct samples *samples, const struct sample *sample)
{
	return sample - samples->list.items;
}

const struct sample *samples_of(const struct samples *samples, uint32_t utid, size_t *count)
{
	static const struct sample none;

	*count = 0;
	if (!samples->list.count || utid < samples->first_utid || utid >= samples->utid_limit)
		return &none;

	const size_t *start = &samples->starts[utid - samples->first_utid];

	*count = start[1] - start[0];
	return samples->list.items + start[0];
}

static size_t count_before(const struct sample *list, size_t count, int64_t ts)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;

		if (list[middle].ts < ts)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

const struct sample *samples_between(const struct samples *samples, uint32_t utid, int64_t from_ts,
				     int64_t to_ts, size_t *count)
{
	const struct sample *list = samples_of(samples, utid, count);
	size_t skipped = count_before(list, *count, from_ts);

	*count = count_before(list + skipped, *count - skipped, to_ts);
	return list + skipped;
}

const struct sample *samples_of_wait(const struct samples *samples, const struct change *wait,
				     int64_t woken_ts, int64_t ts)
{
	size_t count;
	const struct sample *sample = samples_between(
		samples, wait->utid, MAX(wait->ts - SAMPLE_LEAD_NS, woken_ts), ts, &count);

	return count && sample[count - 1].is_blocked ? &sample[count - 1] : NULL;
}

const struct stack *samples_stack(const struct samples *samples, uint32_t stack_id)
{
	static const struct stack none;
	uint64_t index = (uint64_t)stack_id - samples->first_stack_id;

	return index < samples->stacks.count ? &samples->stacks.items[index] : &none;
}

const struct wait_object *samples_object(const struct samples *samples, uint32_t object_id)
{
	static const struct wait_object none;
	uint64_t index = (uint64_t)object_id - samples->first_object_id;

	return index < samples->objects.count ? &samples->objects.items[index] : &none;
}

uint32_t samples_function_limit(const struct samples *samples)
{
	return samples->functions.texts.count + 1;
}
