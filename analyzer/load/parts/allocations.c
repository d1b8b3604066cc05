/* Writes each block's life, and the facts that say how far those rows can be trusted. */
#include <inttypes.h>

#include "analyzer/ingest/allocator_calls.h"
#include "analyzer/load/load_part.h"
#include "analyzer/model/heaps.h"
#include "analyzer/store/rows.h"
#include "common/tracefile/facts.h"

struct allocation_writer {
	struct load *load;
	struct heaps *heaps;
	struct rows *rows;
	bool is_traced, has_lost_events, has_missed_results, has_inner_blocks, has_offset_frees;
};

static void write_block(void *context, const struct block *block)
{
	static const char *const ends[] = {
		[BLOCK_FREED] = "free", [BLOCK_RESIZED] = "realloc", [BLOCK_REUSED] = "reuse",
		[BLOCK_EXEC] = "exec",	[BLOCK_EXIT] = "exit",	     [BLOCK_UNTRACED] = "untraced",
	};
	struct allocation_writer *writer = context;
	struct rows *rows = writer->rows;

	rows_integer(rows, load_recording_id(writer->load));
	rows_integer(rows, block->ts);
	rows_integer_if(rows, block->free_utid, block->end_ts - block->ts);
	rows_id(rows, load_stored_utid(writer->load, block->utid));
	rows_integer(rows, (int64_t)block->address);
	rows_integer(rows, block->size);
	rows_text(rows, block->caller);
	rows_text(rows, block->function);
	rows_integer_if(rows, block->end != BLOCK_LIVE, block->end_ts);
	rows_text(rows, ends[block->end]);
	rows_id(rows, load_stored_utid(writer->load, block->free_utid));
}

static void begin(void *state, struct load *load)
{
	struct allocation_writer *writer = state;

	writer->load = load;
	writer->heaps = heaps_new(load_model(load), (struct heaps_sink){ write_block, writer });
	writer->rows = rows_new(load_store(load), "allocation",
				"recording_id, ts, dur, utid, address, size, caller, function, "
				"end_ts, ended_by, free_utid");
}

/* percept is in the kernel's filter, so that the command inherits it. */
static bool is_own(const struct model *model, const struct event *event)
{
	uint32_t upid = model_upid(model, model_utid(model, event->tid));

	return event->type == EVENT_ALLOC && model->processes.items[upid].role == SCOPE_SELF;
}

static void take(void *state, struct load *load, const struct event *event)
{
	struct allocation_writer *writer = state;

	if (event->type == EVENT_FACT) {
		writer->is_traced |= slice_equals(event->fact.key, FACT_ALLOC_MIN);
		writer->has_lost_events |= slice_equals(event->fact.key, FACT_LOST_EVENTS) &&
					   !slice_equals(event->fact.value, "0");
	} else if (event->type == EVENT_ANOMALY) {
		writer->has_lost_events |=
			slice_equals(event->count.name, ANOMALY_CALL_EVENTS_LOST);
		writer->has_missed_results |= slice_equals(event->count.name, ANOMALY_ALLOC_UNSEEN);
		writer->has_inner_blocks |= slice_equals(event->count.name, ANOMALY_ALLOC_INNER);
		writer->has_offset_frees |= slice_equals(event->count.name, ANOMALY_ALLOC_OFFSET);
	} else if (event->type == EVENT_LOST) {
		/* An exec, or the birth of a thread, may be among them. */
		writer->has_lost_events = true;
	} else if (load_is_recording(load) && !is_own(load_model(load), event)) {
		writer->is_traced |= event->type == EVENT_ALLOC;
		writer->has_missed_results |= event->type == EVENT_ALLOC && event->heap.address &&
					      event->heap.size == EVENT_UNKNOWN;
		heaps_feed(writer->heaps, event);
	}
}

static void write_fact(struct rows *rows, const struct load *load, const char *key,
		       const char *value)
{
	rows_integer(rows, load_recording_id(load));
	rows_text(rows, key);
	rows_text(rows, value);
}

static int write_facts(const struct allocation_writer *writer, struct load *load, struct error *err)
{
	AUTO(rows)
	struct rows *rows =
		rows_new(load_store(load), "recording_fact", "recording_id, key, value");
	int64_t stopped_ts = heaps_stopped_ts(writer->heaps);
	AUTO(mem) char *stopped = mem_printf("%" PRId64, stopped_ts);

	if (stopped_ts != NO_TS)
		write_fact(rows, load, FACT_ALLOC_STOPPED, stopped);
	if (writer->has_lost_events || load_model(load)->is_damaged)
		write_fact(rows, load, FACT_ALLOC_MISSING, "events");
	else if (writer->has_missed_results)
		write_fact(rows, load, FACT_ALLOC_MISSING, "results");
	else if (writer->has_offset_frees)
		write_fact(rows, load, FACT_ALLOC_MISSING, "wrapper_frees");
	else if (heaps_have_missed_frees(writer->heaps))
		write_fact(rows, load, FACT_ALLOC_MISSING, "frees");
	else if (heaps_have_layers(writer->heaps))
		write_fact(rows, load, FACT_ALLOC_MISSING, "layers");
	else if (writer->has_inner_blocks)
		write_fact(rows, load, FACT_ALLOC_MISSING, "inner_blocks");
	return rows_finish(rows, err);
}

static int finish(void *state, struct load *load, struct error *err)
{
	const struct allocation_writer *writer = state;

	heaps_finish(writer->heaps);

	int rc = rows_finish(writer->rows, err);

	return rc < 0 || !writer->is_traced ? rc : write_facts(writer, load, err);
}

static void cleanup(void *state)
{
	struct allocation_writer *writer = state;

	heaps_free(writer->heaps);
	rows_free(writer->rows);
}

const struct load_part allocations_load_part = {
	.events = EVENT_BIT(EVENT_ALLOC) | EVENT_BIT(EVENT_FREE) | EVENT_BIT(EVENT_ALLOC_STOP) |
		  EVENT_BIT(EVENT_EXEC) | EVENT_BIT(EVENT_FACT) | EVENT_BIT(EVENT_ANOMALY) |
		  EVENT_BIT(EVENT_LOST),
	.size = sizeof(struct allocation_writer),
	.begin = begin,
	.event = take,
	.finish = finish,
	.cleanup = cleanup,
};
