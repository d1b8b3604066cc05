/*
 * How hard the sampler works. A short recording needs every sample, and a long one must be cheap.
 * So behind a gate the rates are halved twice, each time after about 400 samples of a busy thread.
 * On a large machine that is sooner, if there are more samples than one unwinder can take.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define RATES_STAGES 3

struct rates {
	int64_t from_ns; /* since the start */
	int clock_hz;
	int offers_hz;	  /* of a CPU's switches to the gate, once they have become frequent */
	int64_t round_ns; /* while there are descriptors and files to look at */
	int64_t batch_ns; /* the unwinder is woken this often */
};

/* A zeroed one is at the first stage. */
struct rates_schedule {
	unsigned stage;
	int64_t began_ts[RATES_STAGES];
};

const struct rates *rates_now(const struct rates_schedule *schedule);
const struct rates *rates_at(const struct rates_schedule *schedule, int64_t ts);
/* Goes on to the next stage if that is due, and yields whether it did. `samples_hz` is of all CPUs.
 */
bool rates_advance(struct rates_schedule *schedule, int64_t ts, int64_t samples_hz);
