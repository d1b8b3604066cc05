/*
 * A time that rests on n samples varies by about itself over the square root of n. The same work
 * also takes longer in one run than in another: several runs measure that, and with one it is
 * assumed. Hundreds of functions are tested at once, so a change must exceed three deviations.
 */
#include "analyzer/analysis/code/changes.h"

#include <math.h>

#include "analyzer/store/query.h"
#include "common/base/embedded.h"
#include "common/base/units.h"

#define DEVIATIONS 3
/* The least deviation between runs, as a share of running time and of blocked time. */
#define RUNNING_DEVIATION 0.02
#define BLOCKED_DEVIATION 0.05
/* A function that had no sample may well have run for a sample's period. */
#define LEAST_DEVIATION_NS (5.0 * NS_PER_MS)

/* Those of schema/queries/compare_functions.sql. */
enum {
	NAME,
	RUNNING_NS,
	RUNNING_SAMPLES,
	BLOCKED_NS,
	BLOCKED_SAMPLES,
	WAITS,
	CRITICAL_NS,
	FRAME_NS,
	FRAME_SAMPLES,
	FRAME_CRITICAL_NS,
};

/* `unsampled` is the share of the population that was not measured. */
static void add_run(struct function_sums *sums, double ns, double samples, double unsampled,
		    double critical_ns)
{
	sums->ns += ns;
	sums->squares += ns * ns;
	sums->critical_ns += critical_ns;
	sums->sampling_variance +=
		samples > 0 ? ns * ns / samples * unsampled : ns * LEAST_DEVIATION_NS;
}

int function_changes_add(struct function_changes *changes, int side, struct store *store,
			 int64_t recording_id, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	bool has_stacks = false;
	int rc = query_open_for(store, recording_id,
				embedded_text("schema/queries/compare_functions.sql"), &query, err);

	while (rc >= 0 && (rc = query_next(query, err)) > 0) {
		uint32_t number = interner_add(&changes->names, query_bytes(query, NAME));
		double samples = query_real(query, BLOCKED_SAMPLES),
		       critical_ns = query_real(query, CRITICAL_NS);

		if (number > changes->functions.count)
			(void)ARRAY_PUSH(changes->functions);

		struct function_times *times = &changes->functions.items[number - 1];

		add_run(&times->sums[TIME_RUNNING][side], query_real(query, RUNNING_NS),
			query_real(query, RUNNING_SAMPLES), 1, critical_ns);
		add_run(&times->sums[TIME_BLOCKED][side], query_real(query, BLOCKED_NS), samples,
			1 - samples / fmax(query_real(query, WAITS), 1), critical_ns);
		add_run(&times->sums[TIME_AS_FRAME][side], query_real(query, FRAME_NS),
			query_real(query, FRAME_SAMPLES), 1, query_real(query, FRAME_CRITICAL_NS));
		changes->lacks_path |= query_is_null(query, CRITICAL_NS);
		has_stacks = true;
	}
	changes->runs[side]++;
	changes->lacks_stacks |= !has_stacks;
	return rc;
}

static double variance_of_mean(const struct function_sums *sums, double runs, double deviation)
{
	double mean_ns = sums->ns / runs;
	double expected = sums->sampling_variance / runs + pow(deviation * mean_ns, 2) +
			  pow(LEAST_DEVIATION_NS, 2);
	double measured = runs > 1 ? (sums->squares - runs * mean_ns * mean_ns) / (runs - 1) : 0;

	return fmax(expected, measured) / runs;
}

static int largest_first(const void *left, const void *right)
{
	const struct function_change *a = left, *b = right;
	int order = COMPARE(fabs(b->new_ns - b->old_ns), fabs(a->new_ns - a->old_ns));

	return order ? order : strcmp(a->name, b->name);
}

void function_changes_list(const struct function_changes *changes, enum function_time time,
			   function_change_list *out)
{
	double old_runs = (double)changes->runs[0], new_runs = (double)changes->runs[1];
	double deviation = time == TIME_BLOCKED ? BLOCKED_DEVIATION : RUNNING_DEVIATION;

	if (changes->lacks_stacks || !old_runs || !new_runs)
		return;
	for (size_t i = 0; i < changes->functions.count; i++) {
		const struct function_sums *old = changes->functions.items[i].sums[time],
					   *new = old + 1;
		struct function_change change = {
			.name = changes->names.texts.items[i].data,
			.old_ns = old->ns / old_runs,
			.new_ns = new->ns / new_runs,
			.noise_ns = DEVIATIONS *sqrt(variance_of_mean(old, old_runs, deviation) +
						     variance_of_mean(new, new_runs, deviation)),
			.critical_change_ns =
				changes->lacks_path
					? NAN
					: new->critical_ns / new_runs - old->critical_ns / old_runs,
		};

		if (fabs(change.new_ns - change.old_ns) > change.noise_ns)
			*ARRAY_PUSH(*out) = change;
	}
	ARRAY_SORT(*out, largest_first);
}

void function_changes_cleanup(struct function_changes *changes)
{
	interner_cleanup(&changes->names);
	free(changes->functions.items);
}
