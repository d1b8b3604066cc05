/*
 * The caller's thread reads each packed chunk and decodes it for its own share of the derivations.
 * A second thread is handed the same packed chunk and decodes it again for the rest: a chunk is a
 * sixteenth of the size of its steps, so that costs less than sharing the steps between CPUs.
 */
#include "analyzer/derive/derive_pass.h"

#include "analyzer/timeline/keyframes.h"
#include "analyzer/timeline/step_decoder.h"
#include "common/base/job_thread.h"

/* How many chunks the second thread may fall behind. */
#define SLOTS 16
/* The cost assumed for a derivation with no counting_cost, which writes rows as it goes. */
#define WRITING_COST 100

/* A derivation that is running. */
struct instance {
	const struct derivation *derivation;
	void *state;
};

/* One thread's share of the derivations. */
struct worker {
	const struct instance *instances;
	size_t count;
	struct step_decoder *decoder;
};

/* A chunk that the second thread may not have taken yet. */
struct slot {
	const struct worker *worker;
	uint64_t ticket;
	struct packed_chunk chunk;
};

struct pass {
	struct chunk_reader reader;
	struct keyframe keyframe;
	struct job_thread *jobs;
	struct worker own, second;
	struct slot slots[SLOTS];
};

static void pass_cleanup(struct pass *pass)
{
	job_thread_free(pass->jobs);
	for (size_t i = 0; i < SLOTS; i++)
		packed_chunk_cleanup(&pass->slots[i].chunk);
	step_decoder_free(pass->own.decoder);
	step_decoder_free(pass->second.decoder);
	keyframe_cleanup(&pass->keyframe);
	chunk_reader_cleanup(&pass->reader);
}

static struct worker worker_of(const struct pass *pass, const struct instance *instances,
			       size_t count)
{
	struct worker worker = { instances, count, step_decoder_new(&pass->reader.window) };

	step_decoder_skip(worker.decoder, pass->keyframe.live.items, pass->keyframe.live.count);
	return worker;
}

static void decode_chunk(const struct worker *worker, const struct packed_chunk *chunk)
{
	step_decoder_feed(worker->decoder, chunk);
	for (size_t count; (count = step_decoder_next(worker->decoder));)
		for (size_t i = 0; i < worker->count; i++)
			worker->instances[i].derivation->steps(worker->instances[i].state,
							       worker->decoder->steps, count);
}

static void take_slot(void *argument)
{
	const struct slot *slot = argument;

	decode_chunk(slot->worker, &slot->chunk);
}

static unsigned cost_of(const struct instance *instance)
{
	unsigned cost = instance->derivation->counting_cost;

	return cost ? cost : WRITING_COST;
}

static int by_falling_cost(const void *left, const void *right)
{
	return COMPARE(cost_of(right), cost_of(left));
}

/*
 * Gives each derivation, the costliest first, to the thread that has less to do. Those of the
 * second thread move to the front. Yields their number.
 */
static size_t split_between_threads(struct instance *instances, size_t count)
{
	unsigned own_cost = 0, second_cost = 0;
	size_t shared = 0;

	qsort(instances, count, sizeof(*instances), by_falling_cost);
	for (size_t i = 0; i < count; i++) {
		struct instance instance = instances[i];

		if (instance.derivation->counting_cost && second_cost < own_cost) {
			second_cost += cost_of(&instance);
			instances[i] = instances[shared];
			instances[shared++] = instance;
		} else {
			own_cost += cost_of(&instance);
		}
	}
	return shared;
}

/* Reorders `instances`. */
static int walk_once(struct store *store, struct window window, struct instance *instances,
		     size_t count, struct error *err)
{
	size_t shared = job_thread_has_cpu() ? split_between_threads(instances, count) : 0;
	AUTO(pass) struct pass pass = { .jobs = job_thread_new() };
	int rc = chunk_reader_open(&pass.reader, store, &window, err);

	if (rc == 0)
		rc = keyframe_find(store, &window, &pass.keyframe, err);
	if (rc < 0)
		return rc;
	pass.own = worker_of(&pass, instances + shared, count - shared);
	if (shared)
		pass.second = worker_of(&pass, instances, shared);
	for (size_t done = 0; !step_decoder_has_ended(pass.own.decoder); done++) {
		struct slot *slot = &pass.slots[done % SLOTS];

		job_thread_wait(pass.jobs, slot->ticket);
		rc = chunk_reader_fetch(&pass.reader, pass.keyframe.number + (int64_t)done,
					&slot->chunk, err);
		if (rc < 0)
			return rc;
		slot->worker = &pass.second;
		if (shared)
			slot->ticket = job_thread_post(pass.jobs, take_slot, slot);
		decode_chunk(&pass.own, &slot->chunk);
	}
	return pass.own.decoder->is_damaged ? chunks_damaged(store, err) : 0;
}

int derive_pass(struct store *store, const struct focus *focus,
		const struct derivation *const *derivations, size_t count, struct error *err)
{
	AUTO(mem) void **states = mem_new(count, sizeof(*states));
	AUTO(array) ARRAY(struct instance) walking = { 0 };
	int rc = 0;

	for (size_t i = 0; i < count; i++) {
		states[i] = mem_new_apart(1, derivations[i]->size);
		if (rc == 0 && derivations[i]->begin)
			rc = derivations[i]->begin(states[i], store, focus, err);
		if (derivations[i]->steps)
			*ARRAY_PUSH(walking) = (struct instance){ derivations[i], states[i] };
	}
	if (rc == 0 && walking.count)
		rc = walk_once(store, focus_window(focus), walking.items, walking.count, err);
	for (size_t i = 0; i < count; i++) {
		if (rc == 0)
			rc = derivations[i]->finish(states[i], store, focus, err);
		if (derivations[i]->cleanup)
			derivations[i]->cleanup(states[i]);
		free(states[i]);
	}
	return rc;
}
