/* Writes what is true of the recording as a whole: its facts, CPUs, gaps, counts and warnings. */
#include "analyzer/load/load_part.h"
#include "analyzer/load/parts/warnings.h"
#include "analyzer/store/rows.h"
#include "common/tracefile/facts.h"

#define MAX_WARNINGS 100

struct entry {
	char *name, *text;
	int64_t count;
	size_t arrival;
};

typedef ARRAY(struct entry) entry_list;

struct metadata {
	entry_list facts, events, anomalies;
	sentence_list warnings;
};

static int by_name(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;
	int order = strcmp(a->name, b->name);

	return order ? order : COMPARE(a->arrival, b->arrival);
}

/* Leaves one entry for each name, with the last text and the sum of the counts. */
static void merge_duplicates(entry_list *list)
{
	size_t kept = 0;

	ARRAY_SORT(*list, by_name);
	ARRAY_EACH(entry, *list) {
		struct entry *last = kept ? &list->items[kept - 1] : NULL;

		if (last && strcmp(last->name, entry->name) == 0) {
			entry->count = (int64_t)((uint64_t)entry->count + last->count);
			/* NOLINTBEGIN(clang-analyzer-unix.Malloc): no two entries share a name.
			 */
			free(MOVE(last->name));
			free(MOVE(last->text));
			/* NOLINTEND(clang-analyzer-unix.Malloc) */
			kept--;
		}
		entry->arrival = kept;
		list->items[kept++] = *entry;
	}
	list->count = kept;
}

static void add_entry(entry_list *list, struct slice name, struct slice text, int64_t count)
{
	struct entry entry = { mem_copy(name.data, name.size), mem_copy(text.data, text.size),
			       count, list->count };

	*ARRAY_PUSH(*list) = entry;
}

static void take(void *state, struct load *load UNUSED, const struct event *event)
{
	struct metadata *metadata = state;

	if (event->type == EVENT_FACT)
		add_entry(&metadata->facts, event->fact.key, event->fact.value, 0);
	else if (event->type != EVENT_WARNING)
		add_entry(event->type == EVENT_COUNT ? &metadata->events : &metadata->anomalies,
			  event->count.name, slice_of(""), event->count.count);
	else if (metadata->warnings.count < MAX_WARNINGS)
		*ARRAY_PUSH(metadata->warnings) =
			mem_copy(event->fact.value.data, event->fact.value.size);
}

static const char *fact(const struct metadata *metadata, const char *key)
{
	ARRAY_EACH(entry, metadata->facts)
		if (strcmp(entry->name, key) == 0)
			return entry->text;
	return NULL;
}

static int64_t number_fact(const struct metadata *metadata, const char *key)
{
	const char *text = fact(metadata, key);

	return text ? strtoll(text, NULL, 10) : 0;
}

static int write_entries(struct load *load, const char *table, const char *columns,
			 const entry_list *list, bool has_text, struct error *err)
{
	AUTO(rows) struct rows *rows = rows_new(load_store(load), table, columns);

	ARRAY_EACH(entry, *list) {
		rows_integer(rows, load_recording_id(load));
		rows_text(rows, entry->name);
		if (has_text)
			rows_text(rows, entry->text);
		else
			rows_integer(rows, entry->count);
	}
	return rows_finish(rows, err);
}

static int write_lists(struct metadata *metadata, struct load *load, struct error *err)
{
	const struct model *model = load_model(load);

	for (enum anomaly anomaly = 0; anomaly < ANOMALY_COUNT; anomaly++)
		if (model->anomalies[anomaly])
			add_entry(&metadata->anomalies, slice_of(anomaly_name(anomaly)),
				  slice_of(""), model->anomalies[anomaly]);
	merge_duplicates(&metadata->facts);
	merge_duplicates(&metadata->events);
	merge_duplicates(&metadata->anomalies);

	int rc = write_entries(load, "recording_fact", "recording_id, key, value", &metadata->facts,
			       true, err);

	if (rc == 0)
		rc = write_entries(load, "event_count", "recording_id, name, count",
				   &metadata->events, false, err);
	if (rc == 0)
		rc = write_entries(load, "anomaly", "recording_id, name, count",
				   &metadata->anomalies, false, err);
	return rc;
}

static int write_cpus(const struct metadata *metadata, struct load *load, int64_t *count,
		      struct error *err)
{
	const struct model *model = load_model(load);
	AUTO(rows)
	struct rows *rows = rows_new(load_store(load), "cpu", "recording_id, cpu, usable");
	const char *text = fact(metadata, FACT_AFFINITY);
	struct cpulist affinity = { 0 };
	bool has_affinity = text && cpulist_parse(&affinity, text) && cpulist_count(&affinity);

	for (size_t cpu = 0; cpu < model->cpus.count; cpu++) {
		if (!model->cpus.items[cpu].was_online)
			continue;
		rows_integer(rows, load_recording_id(load));
		rows_integer(rows, (int64_t)cpu);
		rows_integer(rows, !has_affinity || cpulist_has(&affinity, cpu));
		++*count;
	}
	return rows_finish(rows, err);
}

static int write_gaps(struct load *load, struct error *err)
{
	AUTO(rows)
	struct rows *rows =
		rows_new(load_store(load), "gap", "recording_id, cpu, ts, dur, cause, lost_events");

	ARRAY_EACH(gap, load_model(load)->gaps) {
		rows_integer(rows, load_recording_id(load));
		rows_integer(rows, gap->cpu);
		rows_integer(rows, gap->from.ts);
		rows_integer(rows, gap->to.ts - gap->from.ts);
		rows_text(rows, gap->cause == GAP_LOST_EVENTS ? "lost_events" : "missing_switch");
		rows_integer_if(rows, gap->lost_events > 0, gap->lost_events);
	}
	return rows_finish(rows, err);
}

static int write_warnings(struct metadata *metadata, struct load *load, int64_t lost,
			  struct error *err)
{
	AUTO(rows) struct rows *rows = rows_new(load_store(load), "warning", "recording_id, text");

	if (fact(metadata, FACT_UNFINISHED))
		*ARRAY_PUSH(metadata->warnings) =
			mem_string("This recording is unfinished: it is still being made, or its "
				   "collector died. "
				   "Its last second or two may be missing.");
	warnings_list(load_model(load), lost, fact(metadata, FACT_RECORDER), &metadata->warnings);
	ARRAY_EACH(text, metadata->warnings) {
		rows_integer(rows, load_recording_id(load));
		rows_text(rows, *text);
	}
	return rows_finish(rows, err);
}

static int write_recording(const struct metadata *metadata, struct load *load, int64_t cpus,
			   int64_t lost, struct error *err)
{
	const struct model *model = load_model(load);
	const char *reason = fact(metadata, FACT_STOP_REASON);
	AUTO(rows)
	struct rows *rows =
		rows_new(load_store(load), "recording",
			 "recording_id, hostname, kernel, cpus, start_ts, end_ts, "
			 "start_unix_ns, command, stop_reason, command_upid, lost_events, file");
	int64_t unix_ns;
	bool overflows = __builtin_add_overflow(model->start.ts,
						number_fact(metadata, FACT_UNIX_OFFSET), &unix_ns);

	rows_integer(rows, load_recording_id(load));
	rows_text(rows, fact(metadata, FACT_HOSTNAME));
	rows_text(rows, fact(metadata, FACT_KERNEL));
	rows_integer(rows, cpus);
	rows_integer(rows, model->start.ts);
	rows_integer(rows, model->end_ts);
	rows_integer_if(rows, fact(metadata, FACT_UNIX_OFFSET) && !overflows, unix_ns);
	rows_text(rows, fact(metadata, FACT_COMMAND));
	rows_text(rows, !reason && fact(metadata, FACT_UNFINISHED) ? "unfinished" : reason);
	rows_id(rows, load_stored_upid(load, model->command_upid));
	rows_integer_if(rows, lost != EVENT_UNKNOWN, lost);
	rows_text(rows, load_file_name(load));
	return rows_finish(rows, err);
}

static int finish(void *state, struct load *load, struct error *err)
{
	struct metadata *metadata = state;
	int64_t cpus = 0;
	int rc = write_lists(metadata, load, err);
	int64_t lost =
		warnings_lost_events(load_model(load), number_fact(metadata, FACT_LOST_EVENTS));

	if (rc == 0)
		rc = write_cpus(metadata, load, &cpus, err);
	if (rc == 0)
		rc = write_gaps(load, err);
	if (rc == 0)
		rc = write_warnings(metadata, load, lost, err);
	return rc < 0 ? rc : write_recording(metadata, load, cpus, lost, err);
}

static void free_entries(entry_list *list)
{
	ARRAY_EACH(entry, *list) {
		free(entry->name);
		free(entry->text);
	}
	free(list->items);
}

static void cleanup(void *state)
{
	struct metadata *metadata = state;

	free_entries(&metadata->facts);
	free_entries(&metadata->events);
	free_entries(&metadata->anomalies);
	ARRAY_EACH(text, metadata->warnings)
		free(*text);
	free(metadata->warnings.items);
}

const struct load_part recording_load_part = {
	.events = EVENT_BIT(EVENT_FACT) | EVENT_BIT(EVENT_WARNING) | EVENT_BIT(EVENT_COUNT) |
		  EVENT_BIT(EVENT_ANOMALY),
	.size = sizeof(struct metadata),
	.event = take,
	.finish = finish,
	.cleanup = cleanup,
};
