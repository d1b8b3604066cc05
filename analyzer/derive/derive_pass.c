/*
 * The derivations that take steps are shared out among as many walks as there are threads. Each
 * walk decodes the timeline for itself: a chunk is about a tenth of the size of its steps, so that
 * costs less than sharing the steps between CPUs. A derivation finishes on any free thread, as soon
 * as its walk, its basis and those that it needs are done. A table has one writer, so its rows and
 * their order do not depend on the number of threads.
 */
#include "analyzer/derive/derive_pass.h"

#include <malloc.h>
#include <stdatomic.h>

#include "common/base/array.h"
#include "common/base/workers.h"

/* From here on, a derivation's items for the threads take megabytes. */
#define MANY_THREADS 20000

/* A derivation that is running. */
struct instance {
	struct pass *pass;
	const struct derivation *derivation;
	void *state;
	const struct instance *basis; /* or NULL */
	bool is_basis;
	atomic_uint awaited; /* its walk and the other instances that are not done yet */
	int rc;
	struct error err;
};

struct walker {
	ARRAY(struct instance *) instances;
	unsigned cost;
};

struct pass {
	struct store *store;
	const struct focus *focus;
	struct instance *instances;
	size_t count;
	ARRAY(struct instance *) by_cost; /* the costliest first */
	struct work_group work;
	atomic_bool has_failed;
};

static bool waits_for(const struct instance *instance, const struct instance *other)
{
	for (const struct derivation *const *need = instance->derivation->needs; need && *need;
	     need++)
		if (*need == other->derivation)
			return true;
	return instance->basis == other;
}

static void clean_up(struct instance *instance)
{
	if (instance->state && instance->derivation->cleanup)
		instance->derivation->cleanup(instance->state);
	free(MOVE(instance->state));
}

static void count_down(struct instance *instance);

static void finish(void *argument)
{
	struct instance *instance = argument;
	struct pass *pass = instance->pass;

	if (pass->has_failed)
		return;
	if (instance->derivation->finish)
		instance->rc =
			instance->derivation->finish((instance->basis ?: instance)->state,
						     pass->store, pass->focus, &instance->err);
	if (instance->rc < 0)
		pass->has_failed = true;
	if (!instance->is_basis)
		clean_up(instance);
	/* What is free in one thread's heap is of no use to a derivation on another. */
	if (pass->focus->utid_limit >= MANY_THREADS)
		malloc_trim(0);
	ARRAY_EACH(other, pass->by_cost)
		if (waits_for(*other, instance))
			count_down(*other);
}

static void count_down(struct instance *instance)
{
	if (!--instance->awaited)
		workers_add(&instance->pass->work, finish, instance);
}

static void take_steps(void *argument, const struct step *steps, size_t count)
{
	ARRAY_EACH(instance, ((struct walker *)argument)->instances)
		(*instance)->derivation->steps((*instance)->state, steps, count);
}

static void walk(void *argument)
{
	struct walker *walker = argument;
	struct instance *first = walker->instances.items[0];
	struct pass *pass = first->pass;

	first->rc =
		walk_all(pass->store, focus_window(pass->focus), take_steps, walker, &first->err);
	if (first->rc < 0)
		pass->has_failed = true;
	ARRAY_EACH(instance, walker->instances)
		count_down(*instance);
}

static int costliest_first(const void *left, const void *right)
{
	const struct instance *a = *(struct instance *const *)left,
			      *b = *(struct instance *const *)right;

	return COMPARE(b->derivation->step_cost, a->derivation->step_cost) ?: COMPARE(a, b);
}

/* Gives each derivation, the costliest first, to the walker that has the least to do. */
static void share_out(struct pass *pass, struct walker *walkers, size_t count)
{
	ARRAY_EACH(instance, pass->by_cost) {
		struct walker *least = walkers;

		if (!(*instance)->derivation->steps)
			continue;
		for (struct walker *walker = walkers; walker < walkers + count; walker++)
			least = walker->cost < least->cost ? walker : least;
		*ARRAY_PUSH(least->instances) = *instance;
		least->cost += (*instance)->derivation->step_cost;
		(*instance)->awaited++;
	}
}

static void run(struct pass *pass)
{
	size_t count = workers_count();
	AUTO(mem) struct walker *walkers = mem_new(count, sizeof(*walkers));

	for (size_t i = 0; i < pass->count; i++)
		*ARRAY_PUSH(pass->by_cost) = &pass->instances[i];
	ARRAY_SORT(pass->by_cost, costliest_first);
	share_out(pass, walkers, count);
	for (size_t i = 0; i < count && walkers[i].instances.count; i++)
		workers_add(&pass->work, walk, &walkers[i]);
	for (size_t i = 0; i < pass->count; i++)
		count_down(&pass->instances[i]);
	workers_wait(&pass->work);
	for (size_t i = 0; i < count; i++)
		free(walkers[i].instances.items);
	free(pass->by_cost.items);
}

static struct instance *add_instance(struct pass *pass, const struct derivation *derivation,
				     const struct instance *basis)
{
	struct instance *instance = &pass->instances[pass->count++];

	instance->pass = pass;
	instance->derivation = derivation;
	instance->state = mem_new_apart(1, derivation->size);
	instance->basis = basis;
	instance->awaited = 1; /* until run() has started the walks */
	for (const struct instance *other = pass->instances; other < instance; other++)
		instance->awaited += waits_for(instance, other);
	return instance;
}

static const struct instance *find_basis(struct pass *pass, const struct derivation *basis)
{
	for (size_t i = 0; i < pass->count; i++)
		if (pass->instances[i].derivation == basis)
			return &pass->instances[i];

	struct instance *instance = add_instance(pass, basis, NULL);

	instance->is_basis = true;
	return instance;
}

int derive_pass(struct store *store, const struct focus *focus,
		const struct derivation *const *derivations, size_t count, struct error *err)
{
	AUTO(mem) struct instance *instances = mem_new(2 * count, sizeof(*instances));
	struct pass pass = { store, focus, instances, .count = 0 };
	int rc = 0;

	for (size_t i = 0; i < count; i++) {
		const struct derivation *derivation = derivations[i];
		int has_rows = derivation->has_rows ? derivation->has_rows(store, focus, err) : 1;

		if (has_rows > 0)
			add_instance(&pass, derivation,
				     derivation->basis ? find_basis(&pass, derivation->basis)
						       : NULL);
		rc = rc < 0 ? rc : MIN(has_rows, 0);
	}
	for (size_t i = 0; i < pass.count && rc == 0; i++)
		if (instances[i].derivation->begin)
			rc = instances[i].derivation->begin(instances[i].state, store, focus, err);
	if (rc == 0)
		run(&pass);
	for (size_t i = 0; i < pass.count; i++) {
		if (rc == 0 && instances[i].rc < 0) {
			rc = instances[i].rc;
			*err = instances[i].err;
		}
		clean_up(&instances[i]);
	}
	return rc;
}
