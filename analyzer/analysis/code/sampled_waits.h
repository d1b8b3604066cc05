/*
 * Finds the sample that speaks for each wait: its own, or else that of a like wait.
 *
 * Waits are alike if one thread made them, in one state and at one place in the kernel, if the same
 * kind of thing ended them, and if their lengths are within a factor of two. Waits are sampled by
 * count or by length, so among like waits, a near one of about the same length is a fair draw. A
 * short-lived thread may have had no such sample, and then borrows from its kin: see kin.sql.
 */
#pragma once

#include "analyzer/derive/samples.h"
#include "analyzer/timeline/walk.h"

/* Further apart than this, like waits or threads may belong to different phases of a program. */
#define MAX_LENDER_DISTANCE_NS (5 * NS_PER_S)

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

struct borrowed_sample {
	const struct sample *sample; /* NULL if no like wait has one */
	bool is_of_kin;
	bool has_object; /* false if that was one of a kind, such as a child or a process's own file
			  */
};

struct borrowed_sample sampled_waits_borrow(struct sampled_waits *waits,
					    const struct thread_wait *wait);

/* The numbers of a short-lived thread's kin, and of those with its arguments too; or zeroes. */
struct kinship {
	uint32_t kin, twins;
};

struct kinship sampled_waits_kinship(const struct sampled_waits *waits, uint32_t utid);
