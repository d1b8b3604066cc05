/* The counters that the collector reads, and OOM kills: the public tables of stolen.sql. */
#include "analyzer/load/load_part.h"
#include "analyzer/store/rows.h"

struct counter_writer {
	struct rows *cpus, *pressures, *memories, *kills;
	ARRAY(int64_t) faults; /* by the model's utid: the last total, plus 1 */
};

static void begin(void *state, struct load *load)
{
	struct counter_writer *writer = state;
	struct store *store = load_store(load);

	writer->cpus = rows_new(store, "cpu_counter",
				"recording_id, ts, dur, cpu, steal_ns, hardirq_ns, softirq_ns");
	writer->pressures = rows_new(
		store, "pressure",
		"recording_id, ts, dur, cpu_ns, io_ns, io_full_ns, memory_ns, memory_full_ns");
	writer->memories = rows_new(store, "memory_sample",
				    "recording_id, ts, utid, resident_bytes, major_faults");
	writer->kills = rows_new(store, "oom_kill", "recording_id, ts, utid, allocator_utid");
}

static void add_counts(struct rows *rows, const int64_t *counts, size_t count)
{
	for (size_t i = 0; i < count; i++)
		rows_integer_if(rows, counts[i] >= 0, counts[i]);
}

static void begin_stretch(struct rows *rows, const struct load *load, int64_t end_ts, int64_t dur)
{
	rows_integer(rows, load_recording_id(load));
	rows_integer(rows, end_ts - dur);
	rows_integer(rows, dur);
}

static void take_memory(struct counter_writer *writer, const struct load *load,
			const struct event *event)
{
	const struct model *model = load_model(load);
	uint32_t utid = model_utid(model, event->memory.pid);
	int64_t total = event->memory.major_faults;

	if (!utid)
		return;
	while (writer->faults.count <= utid)
		(void)ARRAY_PUSH(writer->faults);

	int64_t *last = &writer->faults.items[utid];
	bool saw_birth = model->processes.items[model_upid(model, utid)].start_ts != NO_TS;
	int64_t before = *last ? *last - 1 : saw_birth ? 0 : EVENT_UNKNOWN;
	const int64_t counts[] = { event->memory.resident_bytes,
				   before >= 0 ? total - before : EVENT_UNKNOWN };

	*last = total >= 0 ? total + 1 : *last;
	rows_integer(writer->memories, load_recording_id(load));
	rows_integer(writer->memories, event->ts);
	rows_integer(writer->memories, load_stored_utid(load, utid));
	add_counts(writer->memories, counts, LENGTH_OF(counts));
}

static void take(void *state, struct load *load, const struct event *event)
{
	struct counter_writer *writer = state;

	if (!load_is_recording(load))
		return;
	if (event->type == EVENT_MEMORY) {
		take_memory(writer, load, event);
	} else if (event->type == EVENT_OOM_KILL) {
		rows_integer(writer->kills, load_recording_id(load));
		rows_integer(writer->kills, event->ts);
		rows_id(writer->kills, load_utid(load, event->named.tid));
		rows_id(writer->kills, load_utid(load, event->tid));
	} else if (event->type == EVENT_PRESSURE) {
		const int64_t counts[] = { event->pressure.cpu_ns, event->pressure.io_ns,
					   event->pressure.io_full_ns, event->pressure.memory_ns,
					   event->pressure.memory_full_ns };

		begin_stretch(writer->pressures, load, event->ts, event->pressure.dur);
		add_counts(writer->pressures, counts, LENGTH_OF(counts));
	} else {
		const int64_t counts[] = { event->cpu_counters.cpu, event->cpu_counters.steal_ns,
					   event->cpu_counters.hardirq_ns,
					   event->cpu_counters.softirq_ns };

		begin_stretch(writer->cpus, load, event->ts, event->cpu_counters.dur);
		add_counts(writer->cpus, counts, LENGTH_OF(counts));
	}
}

static int finish(void *state, struct load *load UNUSED, struct error *err)
{
	struct counter_writer *writer = state;
	struct rows *all[] = { writer->cpus, writer->pressures, writer->memories, writer->kills };
	int rc = 0;

	for (size_t i = 0; i < LENGTH_OF(all) && rc == 0; i++)
		rc = rows_finish(all[i], err);
	return rc;
}

static void cleanup(void *state)
{
	struct counter_writer *writer = state;

	rows_free(writer->cpus);
	rows_free(writer->pressures);
	rows_free(writer->memories);
	rows_free(writer->kills);
	free(writer->faults.items);
}

const struct load_part counters_load_part = {
	.events = EVENT_BIT(EVENT_CPU_COUNTERS) | EVENT_BIT(EVENT_PRESSURE) |
		  EVENT_BIT(EVENT_MEMORY) | EVENT_BIT(EVENT_OOM_KILL),
	.size = sizeof(struct counter_writer),
	.begin = begin,
	.event = take,
	.finish = finish,
	.cleanup = cleanup,
};
