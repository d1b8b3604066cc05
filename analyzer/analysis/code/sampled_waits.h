/*
 * Finds the sample that speaks for each wait: its own, or else that of a like wait.
 *
 * Waits are alike if one thread made them, in one state and at one place in the kernel, if the same
 * kind of thing ended them, and if their lengths are within a factor of two. A thread's waits are
 * sampled by count, so among like waits, the nearest sampled one is a fair draw.
 */
#pragma once

#include "analyzer/derive/samples.h"
#include "analyzer/timeline/walk.h"

/* A blocked stretch. */
struct thread_wait {
	struct change stretch;
	int64_t end_ts;
	const struct sample *sample; /* its own, or NULL */
};

struct sampled_waits;

/* Walks the window once. It borrows the focus and the samples. */
int sampled_waits_find(struct store *store, const struct focus *focus, struct window window,
		       const struct samples *samples, struct sampled_waits **out,
		       struct error *err);
void sampled_waits_free(struct sampled_waits *waits);
DEFINE_AUTO(sampled_waits)

/*
 * For a second walk of that window, give it each step of the focus's threads, migrations aside. It
 * yields a thread's wait once the thread has stopped queuing after it; otherwise NULL.
 */
const struct thread_wait *sampled_waits_follow(struct sampled_waits *waits,
					       const struct step *step);
/* The sample of the nearest like wait, or NULL. Call it for a thread's waits in their order. */
const struct sample *sampled_waits_borrow(struct sampled_waits *waits,
					  const struct thread_wait *wait);
