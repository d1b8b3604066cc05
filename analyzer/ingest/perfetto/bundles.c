#include "analyzer/ingest/perfetto/bundles.h"

#include "analyzer/ingest/perfetto/fields.h"
#include "analyzer/ingest/perfetto/ftrace.h"
#include "common/base/cpulist.h"
#include "common/base/protobuf_reader.h"

#define MAX_COMPACT_NAMES 65536
/* TASK_FREEZABLE, which most sleeps have had since Linux 6.1, and no tracepoint shows. */
#define RAW_FREEZABLE_SLEEP 0x2001

/* The bundle that is being read. */
struct bundle {
	int16_t cpu;
	int64_t first_ts, last_ts; /* of its events so far; the first is INT64_MAX with none */
};

/* The compact form has a packed list for each field, and its times are differences. */
enum column {
	COLUMN_TS,
	COLUMN_TID,
	COLUMN_PLACE,
	COLUMN_NAME,
	COLUMN_STATE,
	COLUMN_COUNT
};

void bundles_cleanup(struct bundles *bundles)
{
	free(bundles->cpus.items);
	free(bundles->names.items);
}

static void add_loss(struct bundles *bundles, size_t cpu, int64_t ts, enum entry_form form)
{
	sorter_add(bundles->sorter, &(struct sorter_entry){ ts, (int16_t)cpu, form, { "", 0 } });
}

static void add_entry(struct bundles *bundles, struct bundle *bundle, int64_t ts,
		      enum entry_form form, struct slice bytes)
{
	sorter_add(bundles->sorter, &(struct sorter_entry){ ts, bundle->cpu, form, bytes });
	bundle->first_ts = MIN(bundle->first_ts, ts);
	bundle->last_ts = MAX(bundle->last_ts, ts);
	bundles->events++;
}

static void add_damage(struct bundles *bundles, const struct bundle *bundle)
{
	bundles->damaged++;
	if (bundle->first_ts == INT64_MAX)
		bundles->cpus.items[bundle->cpu].has_pending_loss = true;
	else
		add_loss(bundles, bundle->cpu, bundle->last_ts, FORM_LOSS_AFTER);
}

static void add_event(struct bundles *bundles, struct bundle *bundle, struct slice message)
{
	struct ftrace_event decoded;

	if (message.size > BUNDLES_MAX_EVENT_BYTES ||
	    !ftrace_decode(message, bundle->cpu, &decoded)) {
		add_damage(bundles, bundle);
		return;
	}
	bundles->has_raw_states |=
		decoded.event.type == EVENT_SWITCH && decoded.prev_state == RAW_FREEZABLE_SLEEP;
	process_tree_add_event(bundles->tree, &decoded.event);
	add_entry(bundles, bundle, decoded.event.ts, FORM_EVENT, message);
}

static bool add_compact_row(struct bundles *bundles, struct bundle *bundle, enum entry_form form,
			    struct slice *columns, uint64_t *ts)
{
	uint64_t row[COLUMN_COUNT] = { [COLUMN_STATE] = (uint64_t)EVENT_UNKNOWN };

	for (size_t i = 0; i < COLUMN_COUNT; i++) {
		/* Perfetto's first versions have no flags. */
		bool may_lack =
			i == COLUMN_STATE && form == FORM_COMPACT_WAKING && !columns[i].data;

		if (!may_lack && !protobuf_take_varint(&columns[i], &row[i]))
			return false;
	}
	*ts += row[COLUMN_TS];
	if (*ts > FTRACE_MAX_TS || row[COLUMN_TID] > INT32_MAX ||
	    row[COLUMN_NAME] >= bundles->names.count)
		return false;
	struct slice name = bundles->names.items[row[COLUMN_NAME]];
	struct compact_event event = { (int32_t)row[COLUMN_TID], (int32_t)row[COLUMN_PLACE],
				       (int32_t)row[COLUMN_STATE], "" };

	if (name.size)
		memcpy(event.name, name.data, MIN(name.size, sizeof(event.name)));
	add_entry(bundles, bundle, (int64_t)*ts, form,
		  (struct slice){ (const char *)&event, sizeof(event) });
	return true;
}

static bool add_compact_rows(struct bundles *bundles, struct bundle *bundle, enum entry_form form,
			     struct slice *columns)
{
	for (uint64_t ts = 0; columns[COLUMN_TS].size;)
		if (!add_compact_row(bundles, bundle, form, columns, &ts))
			return false;
	return !columns[COLUMN_TID].size;
}

static void add_compact(struct bundles *bundles, struct bundle *bundle, struct slice message)
{
	struct protobuf_field lists[COMPACT_WAKING_FLAGS + 1], field;
	bool is_sound = protobuf_index(message, lists, LENGTH_OF(lists));
	struct slice switches[COLUMN_COUNT] = {
		lists[COMPACT_SWITCH_TIMESTAMP].bytes,	lists[COMPACT_SWITCH_NEXT_PID].bytes,
		lists[COMPACT_SWITCH_NEXT_PRIO].bytes,	lists[COMPACT_SWITCH_NEXT_NAME].bytes,
		lists[COMPACT_SWITCH_PREV_STATE].bytes,
	};
	struct slice wakings[COLUMN_COUNT] = {
		lists[COMPACT_WAKING_TIMESTAMP].bytes,	lists[COMPACT_WAKING_PID].bytes,
		lists[COMPACT_WAKING_TARGET_CPU].bytes, lists[COMPACT_WAKING_NAME].bytes,
		lists[COMPACT_WAKING_FLAGS].bytes,
	};

	bundles->names.count = 0;
	while (protobuf_next(&message, &field) && bundles->names.count < MAX_COMPACT_NAMES)
		if (field.number == COMPACT_NAME)
			*ARRAY_PUSH(bundles->names) = field.bytes;
	if (!is_sound || !add_compact_rows(bundles, bundle, FORM_COMPACT_SWITCH, switches) ||
	    !add_compact_rows(bundles, bundle, FORM_COMPACT_WAKING, wakings))
		add_damage(bundles, bundle);
}

static void take_clock(struct bundles *bundles, const struct protobuf_field *fields)
{
	if (fields[BUNDLE_CLOCK].number)
		bundles->clock = fields[BUNDLE_CLOCK].integer;
	if (bundles->has_boot_offset || !fields[BUNDLE_BOOT_TIMESTAMP].number)
		return;
	bundles->has_boot_offset = true;
	bundles->boot_offset_ns = (int64_t)(fields[BUNDLE_BOOT_TIMESTAMP].integer -
					    fields[BUNDLE_FTRACE_TIMESTAMP].integer);
}

/*
 * Later versions give each bundle the time at which the CPU's bundle before it ended, or 0. So they
 * show which CPU lacks one. A packet that was dropped in earlier versions may have been any CPU's.
 */
static void find_loss(struct bundles *bundles, struct bundle_cpu *cpu,
		      const struct protobuf_field *fields, bool follows_drop)
{
	struct protobuf_field end = fields[BUNDLE_PREVIOUS_END_TIMESTAMP],
			      read = fields[BUNDLE_LAST_READ_TIMESTAMP];

	bundles->tells_of_overwrites |= end.number || read.number;
	cpu->has_pending_loss |= fields[BUNDLE_LOST_EVENTS].integer ||
				 end.integer > (uint64_t)cpu->last_ts ||
				 (read.integer && !cpu->has_events);
	if (follows_drop && !end.number)
		bundles_lose_all(bundles);
}

void bundles_add(struct bundles *bundles, struct slice message, bool follows_drop)
{
	struct protobuf_field fields[BUNDLE_PREVIOUS_END_TIMESTAMP + 1], field;

	if (!protobuf_index(message, fields, LENGTH_OF(fields)) ||
	    fields[BUNDLE_CPU].integer >= MAX_CPUS) {
		bundles->damaged++;
		bundles_lose_all(bundles);
		return;
	}
	struct bundle bundle = { (int16_t)fields[BUNDLE_CPU].integer, INT64_MAX, 0 };

	while (bundles->cpus.count <= (size_t)bundle.cpu)
		(void)ARRAY_PUSH(bundles->cpus);
	struct bundle_cpu *cpu = &bundles->cpus.items[bundle.cpu];

	take_clock(bundles, fields);
	find_loss(bundles, cpu, fields, follows_drop);
	while (protobuf_next(&message, &field))
		if (field.number == BUNDLE_EVENT)
			add_event(bundles, &bundle, field.bytes);
	add_compact(bundles, &bundle, fields[BUNDLE_COMPACT_SCHED].bytes);
	if (bundle.first_ts == INT64_MAX)
		return;
	if (cpu->has_pending_loss)
		add_loss(bundles, bundle.cpu, bundle.first_ts, FORM_LOSS_BEFORE);
	cpu->has_pending_loss = false;
	cpu->first_ts = cpu->has_events ? MIN(cpu->first_ts, bundle.first_ts) : bundle.first_ts;
	cpu->last_ts = MAX(cpu->last_ts, bundle.last_ts);
	cpu->has_events = true;
}

void bundles_lose_all(struct bundles *bundles)
{
	ARRAY_EACH(cpu, bundles->cpus)
		cpu->has_pending_loss |= cpu->has_events;
}

void bundles_finish(struct bundles *bundles, bool lacks_start, bool lacks_end)
{
	for (size_t number = 0; number < bundles->cpus.count; number++) {
		const struct bundle_cpu *cpu = &bundles->cpus.items[number];

		if (cpu->has_events && lacks_start && !bundles->tells_of_overwrites)
			add_loss(bundles, number, cpu->first_ts, FORM_LOSS_BEFORE);
		if (cpu->has_events && (lacks_end || cpu->has_pending_loss))
			add_loss(bundles, number, cpu->last_ts, FORM_LOSS_AFTER);
	}
}
