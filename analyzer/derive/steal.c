#include "analyzer/derive/steal.h"

#include "analyzer/store/query.h"

static void add_reading(struct steal *steal, uint64_t number, int64_t ts, int64_t dur,
			int64_t steal_ns)
{
	if (number >= steal->cpu_limit || dur <= 0 || ts > INT64_MAX - dur)
		return;

	struct cpu_steal *cpu = &steal->cpus[number];

	if (cpu->readings.count && ts < cpu->readings.items[cpu->readings.count - 1].end_ts)
		return;
	steal_ns = MIN(steal_ns, dur);
	*ARRAY_PUSH(cpu->readings) = (struct steal_reading){ ts, ts + dur, steal_ns, steal_ns };
	steal->total_ns += MIN(steal_ns, INT64_MAX - steal->total_ns);
}

int steal_read(struct steal *steal, struct store *store, const struct focus *focus,
	       struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open_for(store, focus->recording_id,
				"SELECT cpu, ts, dur, steal_ns FROM cpu_counter "
				"WHERE recording_id = :recording_id AND steal_ns > 0 "
				"AND ts < :to AND ts + dur > :from ORDER BY ts",
				&query, err);

	steal->cpu_limit = focus->cpu_limit;
	steal->cpus = mem_new(focus->cpu_limit, sizeof(*steal->cpus));
	if (rc < 0)
		return rc;
	query_bind_integer(query, ":from", focus->start_ts);
	query_bind_integer(query, ":to", focus->end_ts);
	while ((rc = query_next(query, err)) > 0)
		add_reading(steal, query_integer(query, 0), query_integer(query, 1),
			    query_integer(query, 2), query_integer(query, 3));
	return rc;
}

void steal_cleanup(struct steal *steal)
{
	for (uint32_t cpu = 0; cpu < steal->cpu_limit; cpu++)
		free(steal->cpus[cpu].readings.items);
	free(steal->cpus);
}

/* The index of the first reading that ends after `ts`. */
static size_t first_after(const struct cpu_steal *cpu, int64_t ts)
{
	size_t low = 0, high = cpu->readings.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (cpu->readings.items[middle].end_ts <= ts)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static int64_t overlap_of(const struct steal_reading *reading, int64_t from_ts, int64_t to_ts)
{
	return MIN(to_ts, reading->end_ts) - MAX(from_ts, reading->start_ts);
}

double steal_within(const struct steal *steal, uint32_t number, int64_t from_ts, int64_t to_ts)
{
	const struct cpu_steal *cpu = &steal->cpus[number];
	double steal_ns = 0;

	for (size_t at = first_after(cpu, from_ts);
	     at < cpu->readings.count && cpu->readings.items[at].start_ts < to_ts; at++) {
		const struct steal_reading *reading = &cpu->readings.items[at];

		steal_ns += (double)reading->steal_ns *
			    (double)overlap_of(reading, from_ts, to_ts) /
			    (double)(reading->end_ts - reading->start_ts);
	}
	return steal_ns;
}

int64_t steal_claim(struct steal *steal, uint32_t number, int64_t from_ts, int64_t to_ts)
{
	struct cpu_steal *cpu = &steal->cpus[number];
	int64_t claimed_ns = 0;

	for (size_t at = first_after(cpu, from_ts);
	     at < cpu->readings.count && cpu->readings.items[at].start_ts < to_ts; at++) {
		struct steal_reading *reading = &cpu->readings.items[at];
		int64_t part_ns = MIN(reading->unclaimed_ns, to_ts - from_ts - claimed_ns);

		reading->unclaimed_ns -= part_ns;
		claimed_ns += part_ns;
	}
	return claimed_ns;
}
