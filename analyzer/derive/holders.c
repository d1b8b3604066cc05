#include "analyzer/derive/holders.h"

#define LEAST_TRIM_INTERVAL 8192

/* From `ts` on: in a CPU's log, who holds it; in a thread's, which CPU it queues for. */
struct entry {
	int64_t ts;
	int64_t id;
};

typedef ARRAY(struct entry) entry_log;

struct holders {
	const struct focus *focus;
	size_t thread_count;
	entry_log *cpus;
	uint32_t *queue_numbers; /* by utid - first_utid: an index into the queues, or 0 unless it
				    is queued */
	ARRAY(entry_log) queues; /* the first stays empty */
	ARRAY(uint32_t) spare_queues;
	uint32_t *places; /* by utid: where it is in the list being made, plus 1 */
	size_t until_trim;
};

struct holders *holders_new(const struct focus *focus)
{
	struct holders *holders = mem_new(1, sizeof(*holders));

	holders->focus = focus;
	holders->thread_count = focus->utid_limit - focus->first_utid;
	holders->cpus = mem_new(focus->cpu_limit, sizeof(*holders->cpus));
	holders->queue_numbers = mem_new(holders->thread_count, sizeof(*holders->queue_numbers));
	(void)ARRAY_PUSH(holders->queues);
	holders->places = mem_new(focus->utid_limit + 1, sizeof(*holders->places));
	holders->until_trim = LEAST_TRIM_INTERVAL;
	return holders;
}

void holders_free(struct holders *holders)
{
	if (!holders)
		return;
	for (size_t cpu = 0; cpu < holders->focus->cpu_limit; cpu++)
		free(holders->cpus[cpu].items);
	ARRAY_EACH(queue, holders->queues)
		free(queue->items);
	free(holders->cpus);
	free(holders->queue_numbers);
	free(holders->queues.items);
	free(holders->spare_queues.items);
	free(holders->places);
	free(holders);
}

/* How many entries begin at or before `ts`. Most waits are short, so it searches from the end. */
static size_t count_until(const entry_log *log, int64_t ts)
{
	size_t low = 0, high = log->count;

	for (size_t back = 1; back <= high; back *= 2) {
		if (log->items[high - back].ts <= ts) {
			low = high - back + 1;
			break;
		}
		high -= back;
	}
	while (low < high) {
		size_t middle = (low + high) / 2;

		if (log->items[middle].ts <= ts)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static NOINLINE void trim(struct holders *holders, int64_t ts)
{
	ARRAY_EACH(queue, holders->queues)
		if (queue->count)
			ts = MIN(ts, queue->items[0].ts);
	holders->until_trim =
		LEAST_TRIM_INTERVAL + holders->queues.count + holders->focus->cpu_limit;
	for (size_t cpu = 0; cpu < holders->focus->cpu_limit; cpu++) {
		entry_log *log = &holders->cpus[cpu];
		size_t passed = count_until(log, ts);

		if (passed > 1) {
			log->count -= passed - 1;
			memmove(log->items, log->items + passed - 1,
				log->count * sizeof(*log->items));
		}
		holders->until_trim += log->count;
	}
}

static void credit(struct holders *holders, uint32_t utid, int64_t dur, holder_list *out)
{
	if (dur <= 0)
		return;
	if (!holders->places[utid]) {
		ARRAY_PUSH(*out)->utid = utid;
		holders->places[utid] = out->count;
	}
	out->items[holders->places[utid] - 1].held_ns += dur;
}

static void credit_wait(struct holders *holders, int64_t cpu, int64_t ts, int64_t end_ts,
			holder_list *out)
{
	const entry_log *log = cpu < 0 ? &(entry_log){ 0 } : &holders->cpus[cpu];

	for (size_t next = count_until(log, ts); ts < end_ts; next++) {
		int64_t until_ts = next < log->count ? MIN(log->items[next].ts, end_ts) : end_ts;

		credit(holders, next && log->items ? log->items[next - 1].id : 0, until_ts - ts,
		       out);
		ts = until_ts;
	}
}

void holders_find(struct holders *holders, const struct step *step, holder_list *out)
{
	const entry_log *queue =
		&holders->queues
			 .items[holders->queue_numbers[step->to.utid - holders->focus->first_utid]];

	out->count = 0;
	for (size_t i = 0; i < queue->count; i++)
		credit_wait(holders, queue->items[i].id, queue->items[i].ts,
			    i + 1 < queue->count ? queue->items[i + 1].ts : step->to.ts, out);
	ARRAY_EACH(holder, *out)
		holders->places[holder->utid] = 0;
}

static void log_holder(struct holders *holders, int cpu, int64_t ts, uint32_t utid)
{
	entry_log *log = &holders->cpus[cpu];

	if (log->count && log->items[log->count - 1].ts == ts)
		log->count--;
	*ARRAY_PUSH(*log) = (struct entry){ ts, utid };
	if (unlikely(!--holders->until_trim))
		trim(holders, ts);
}

static uint32_t take_spare_queue(struct holders *holders)
{
	if (holders->spare_queues.count)
		return holders->spare_queues.items[--holders->spare_queues.count];
	(void)ARRAY_PUSH(holders->queues);
	return holders->queues.count - 1;
}

FLATTEN void holders_take(struct holders *holders, const struct step *step)
{
	const struct change *to = &step->to;

	if (!to->utid)
		return;

	uint32_t *number = &holders->queue_numbers[to->utid - holders->focus->first_utid];

	if (step->from.state == STATE_RUNNING) {
		const entry_log *log = &holders->cpus[step->from.cpu];

		if (log->count && log->items[log->count - 1].id == to->utid)
			log_holder(holders, step->from.cpu, to->ts, 0);
	}
	if (to->state == STATE_RUNNING)
		log_holder(holders, to->cpu, to->ts, to->utid);
	if (*number && to->state != STATE_MOVED) {
		holders->queues.items[*number].count = 0;
		*ARRAY_PUSH(holders->spare_queues) = *number;
		*number = 0;
	}
	if (state_is_queued(to->state))
		*number = take_spare_queue(holders);
	if (*number)
		*ARRAY_PUSH(holders->queues.items[*number]) = (struct entry){ to->ts, to->cpu };
}
