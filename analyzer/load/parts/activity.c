/* Block requests, CPU idle states, hotplug and cgroup throttling. */
#include "analyzer/load/load_part.h"
#include "analyzer/store/rows.h"

#include <stdio.h>

#define SECTOR_BYTES 512

struct request {
	int64_t ts; /* NO_TS: the slot is free */
	uint32_t utid, major, minor, sectors;
	uint64_t sector;
	char operation[12];
};

struct idle_period {
	int64_t ts;
	int32_t state;
	bool is_idle;
};

struct activity_writer {
	uint8_t hotplug_states[MAX_CPUS]; /* the last that was written: 1 is online, 2 offline */
	struct rows *throttles, *blocks, *idles, *hotplugs;
	struct event last_throttle;
	ARRAY(struct request) requests;
	ARRAY(uint32_t) free_requests;
	struct idmap in_flight; /* by device and sector: an index, plus 1 */
	ARRAY(struct idle_period) periods;
};

static void begin(void *state, struct load *load)
{
	struct activity_writer *writer = state;
	struct store *store = load_store(load);

	writer->throttles =
		rows_new(store, "cgroup_throttle",
			 "recording_id, ts, dur, periods, throttled_periods, throttled_ns");
	writer->blocks =
		rows_new(store, "block_request",
			 "recording_id, ts, dur, utid, device, operation, sector, bytes, error");
	writer->idles = rows_new(store, "cpu_idle", "recording_id, ts, dur, cpu, state");
	writer->hotplugs = rows_new(store, "cpu_hotplug", "recording_id, ts, cpu, online");
}

static int64_t growth(int64_t before, int64_t after)
{
	return before >= 0 && after > before ? after - before : 0;
}

static void take_throttle(struct activity_writer *writer, const struct load *load,
			  const struct event *event)
{
	const struct event *last = &writer->last_throttle;
	struct rows *rows = writer->throttles;

	if (last->type == EVENT_THROTTLE && load_model(load)->phase != MODEL_WARMING_UP) {
		rows_integer(rows, load_recording_id(load));
		rows_integer(rows, last->ts);
		rows_integer(rows, event->ts - last->ts);
		rows_integer(rows, growth(last->throttle.periods, event->throttle.periods));
		rows_integer(rows, growth(last->throttle.throttled_periods,
					  event->throttle.throttled_periods));
		rows_integer(rows,
			     growth(last->throttle.throttled_ns, event->throttle.throttled_ns));
	}
	writer->last_throttle = *event;
}

/* `completion` is NULL if none was seen. */
static void end_request(struct activity_writer *writer, const struct load *load,
			struct request *request, const struct event *completion)
{
	struct rows *rows = writer->blocks;
	char device[24];

	snprintf(device, sizeof(device), "%u:%u", request->major, request->minor);
	rows_integer(rows, load_recording_id(load));
	rows_integer(rows, request->ts);
	rows_integer_if(rows, completion, completion ? completion->ts - request->ts : 0);
	rows_id(rows, request->utid);
	rows_text(rows, device);
	rows_text(rows, request->operation);
	rows_integer_if(rows, request->sectors, (int64_t)request->sector);
	rows_integer(rows, (int64_t)request->sectors * SECTOR_BYTES);
	rows_integer_if(rows, completion, completion ? completion->block.error : 0);
	request->ts = NO_TS;
	*ARRAY_PUSH(writer->free_requests) = request - writer->requests.items;
}

static void take_block(struct activity_writer *writer, const struct load *load,
		       const struct event *event)
{
	bool is_issue = event->type == EVENT_BLOCK_ISSUE;
	/* A flush has no sector, and its two events differ on what to write there. */
	uint64_t place = event->block.sectors ? event->block.sector : UINT64_MAX;
	uint64_t key = place ^ ((uint64_t)event->block.major << 20 | event->block.minor) *
				       0x9e3779b97f4a7c15ULL;
	uint32_t number = idmap_get(&writer->in_flight, key);

	if (number) {
		end_request(writer, load, &writer->requests.items[number - 1],
			    is_issue ? NULL : event);
		idmap_remove(&writer->in_flight, key);
	}
	if (!is_issue)
		return;

	struct request *request =
		writer->free_requests.count
			? &writer->requests.items[writer->free_requests
							  .items[--writer->free_requests.count]]
			: ARRAY_PUSH(writer->requests);

	*request = (struct request){
		.ts = event->ts,
		.utid = event->context <= CONTEXT_TASK ? load_utid(load, event->tid) : 0,
		.major = event->block.major,
		.minor = event->block.minor,
		.sectors = event->block.sectors,
		.sector = event->block.sector,
	};
	if (event->block.operation.size)
		memcpy(request->operation, event->block.operation.data,
		       MIN(event->block.operation.size, sizeof(request->operation) - 1));
	idmap_put(&writer->in_flight, key, request - writer->requests.items + 1);
}

static void end_period(struct activity_writer *writer, const struct load *load,
		       struct idle_period *period, int64_t ts)
{
	if (!period->is_idle)
		return;
	rows_integer(writer->idles, load_recording_id(load));
	rows_integer(writer->idles, period->ts);
	rows_integer(writer->idles, ts - period->ts);
	rows_integer(writer->idles, period - writer->periods.items);
	rows_integer(writer->idles, period->state);
	period->is_idle = false;
}

static void take_cpu_state(struct activity_writer *writer, const struct load *load,
			   const struct event *event)
{
	size_t cpu = event->type == EVENT_LOST ? event->cpu : event->cpu_state.cpu;

	if (cpu >= MAX_CPUS)
		return;
	while (writer->periods.count <= cpu)
		(void)ARRAY_PUSH(writer->periods);

	struct idle_period *period = &writer->periods.items[cpu];

	if (event->type == EVENT_CPU_IDLE) {
		end_period(writer, load, period, event->ts);
		*period = (struct idle_period){ event->ts, event->cpu_state.value,
						event->cpu_state.value >= 0 };
		return;
	}
	period->is_idle = false;
	/* The kernel's events tell of each step of a hotplug. */
	if (event->type == EVENT_CPU_ONLINE &&
	    writer->hotplug_states[cpu] != 1 + !event->cpu_state.value) {
		writer->hotplug_states[cpu] = 1 + !event->cpu_state.value;
		rows_integer(writer->hotplugs, load_recording_id(load));
		rows_integer(writer->hotplugs, event->ts);
		rows_integer(writer->hotplugs, (int64_t)cpu);
		rows_integer(writer->hotplugs, event->cpu_state.value != 0);
	}
}

static void take(void *state, struct load *load, const struct event *event)
{
	if (event->type == EVENT_THROTTLE)
		take_throttle(state, load, event);
	else if (!load_is_recording(load))
		return;
	else if (event->type == EVENT_BLOCK_ISSUE || event->type == EVENT_BLOCK_COMPLETE)
		take_block(state, load, event);
	else
		take_cpu_state(state, load, event);
}

static int finish(void *state, struct load *load, struct error *err)
{
	struct activity_writer *writer = state;
	struct rows *all[] = { writer->throttles, writer->blocks, writer->idles, writer->hotplugs };
	int rc = 0;

	ARRAY_EACH(request, writer->requests)
		if (request->ts != NO_TS)
			end_request(writer, load, request, NULL);
	ARRAY_EACH(period, writer->periods)
		end_period(writer, load, period, load_model(load)->end_ts);
	for (size_t i = 0; i < LENGTH_OF(all) && rc == 0; i++)
		rc = rows_finish(all[i], err);
	return rc;
}

static void cleanup(void *state)
{
	struct activity_writer *writer = state;

	rows_free(writer->throttles);
	rows_free(writer->blocks);
	rows_free(writer->idles);
	rows_free(writer->hotplugs);
	free(writer->requests.items);
	free(writer->free_requests.items);
	free(writer->periods.items);
	idmap_cleanup(&writer->in_flight);
}

const struct load_part activity_load_part = {
	.events = EVENT_BIT(EVENT_THROTTLE) | EVENT_BIT(EVENT_BLOCK_ISSUE) |
		  EVENT_BIT(EVENT_BLOCK_COMPLETE) | EVENT_BIT(EVENT_CPU_IDLE) |
		  EVENT_BIT(EVENT_CPU_ONLINE) | EVENT_BIT(EVENT_LOST),
	.size = sizeof(struct activity_writer),
	.begin = begin,
	.event = take,
	.finish = finish,
	.cleanup = cleanup,
};
