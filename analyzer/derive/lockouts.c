#include "analyzer/derive/lockouts.h"

#include "analyzer/derive/occupancy.h"
#include "common/base/idmap.h"

/*
 * A limit's threads on one CPU. The place for CHANGE_NO_CPU has those that queue nobody knows
 * where, as a new thread does, and counts all that run.
 */
struct place {
	int32_t queued, running;
	int64_t since_ts, idle_ns; /* the lockout's start, and the CPU's idle time by then */
};

struct cpu_clock {
	int32_t running;
	int64_t idle_ns, since_ts;
};

struct counted_thread {
	uint32_t limit;
	int16_t cpu;
	uint8_t state;
};

struct finder {
	const struct throttling *throttling;
	lockout_list *out;
	struct idmap numbers; /* of the places, from 1 */
	ARRAY(struct place) places;
	struct cpu_clock *cpus;
	struct counted_thread *threads; /* by utid */
};

static void finder_cleanup(struct finder *finder)
{
	idmap_cleanup(&finder->numbers);
	free(finder->places.items);
	free(finder->cpus);
	free(finder->threads);
}

static int64_t idle_ns_by(const struct finder *finder, int cpu, int64_t ts)
{
	const struct cpu_clock *clock = cpu < 0 ? NULL : &finder->cpus[cpu];

	return !clock ? 0 : clock->idle_ns + (clock->running ? 0 : ts - clock->since_ts);
}

static struct place *place_of(struct finder *finder, uint32_t limit, int cpu)
{
	uint64_t key = (uint64_t)limit << 16 | (uint16_t)cpu;
	uint32_t number = idmap_get(&finder->numbers, key);

	if (!number) {
		(void)ARRAY_PUSH(finder->places);
		idmap_put(&finder->numbers, key, number = finder->places.count);
	}
	return &finder->places.items[number - 1];
}

static void count_at(struct finder *finder, uint32_t limit, int cpu, int queued, int running,
		     const struct change *change)
{
	struct place *place = place_of(finder, limit, cpu);
	bool was_locked_out = place->queued && !place->running;

	place->queued += queued;
	place->running += running;
	if (was_locked_out == (place->queued && !place->running))
		return;

	int64_t idle_ns = idle_ns_by(finder, cpu, change->ts);

	if (was_locked_out && change->ts - place->since_ts >= MAX_WAKE_LATENCY_NS)
		*ARRAY_PUSH(finder->out[limit]) =
			(struct lockout){ place->since_ts, change->ts,
					  idle_ns - place->idle_ns >= MAX_WAKE_LATENCY_NS,
					  change->state == STATE_NONE };
	place->since_ts = change->ts;
	place->idle_ns = idle_ns;
}

/* `by` is 1 or -1. */
static void count(struct finder *finder, struct counted_thread thread, int by,
		  const struct change *change)
{
	bool is_running = thread.state == STATE_RUNNING;

	if (!state_is_active(thread.state))
		return;
	if (is_running) {
		struct cpu_clock *clock = &finder->cpus[thread.cpu];

		*clock = (struct cpu_clock){ clock->running + by,
					     idle_ns_by(finder, thread.cpu, change->ts),
					     change->ts };
	}
	for (uint32_t limit = thread.limit; limit;
	     limit = finder->throttling->limits.items[limit].parent) {
		count_at(finder, limit, thread.cpu, is_running ? 0 : by, is_running ? by : 0,
			 change);
		if (is_running)
			count_at(finder, limit, CHANGE_NO_CPU, 0, by, change);
	}
}

static void take_steps(void *state, const struct step *steps, size_t step_count)
{
	struct finder *finder = state;

	EACH_STEP(step, steps, step_count) {
		const struct change *to = &step->to;
		struct counted_thread before = finder->threads[to->utid];

		if (!to->utid || (to->state == STATE_MOVED && !state_is_queued(before.state)))
			continue;
		finder->threads[to->utid] = (struct counted_thread){
			throttling_limit_of(finder->throttling, to->utid, to->ts), to->cpu,
			to->state == STATE_MOVED ? before.state : to->state
		};
		/* In this order, a thread that stays in its queue does not end the lockout. */
		count(finder, finder->threads[to->utid], 1, to);
		count(finder, before, -1, to);
	}
}

int lockouts_find(const struct throttling *throttling, struct store *store, lockout_list *out,
		  struct error *err)
{
	const struct focus *focus = throttling->map.focus;
	AUTO(finder)
	struct finder finder = { .throttling = throttling,
				 .out = out,
				 .cpus = mem_new(focus->cpu_limit, sizeof(*finder.cpus)),
				 .threads = mem_new(focus->utid_limit, sizeof(*finder.threads)) };

	return walk_all(store, focus_window(focus), take_steps, &finder, err);
}
