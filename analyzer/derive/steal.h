/*
 * The time that a hypervisor took from each CPU. The kernel only counts it, so it is taken to be
 * spread evenly between two readings.
 */
#pragma once

#include "analyzer/derive/focus.h"
#include "common/base/array.h"
#include "common/base/units.h"

/* /proc/stat counts in steps of this. */
#define STEAL_STEP_NS (10 * NS_PER_MS)

struct steal_reading {
	int64_t start_ts, end_ts;
	int64_t steal_ns, unclaimed_ns;
};

struct cpu_steal {
	ARRAY(struct steal_reading) readings;
};

struct steal {
	struct cpu_steal *cpus;
	uint32_t cpu_limit;
	int64_t total_ns; /* of the readings that touch the window */
};

/* `steal` is zeroed. */
int steal_read(struct steal *steal, struct store *store, const struct focus *focus,
	       struct error *err);
void steal_cleanup(struct steal *steal);

/* The steal of CPU `number` between two times. */
double steal_within(const struct steal *steal, uint32_t number, int64_t from_ts, int64_t to_ts);
/* The most of that stretch that can have been steal. What it yields is not yielded again. */
int64_t steal_claim(struct steal *steal, uint32_t number, int64_t from_ts, int64_t to_ts);
