#include "analyzer/analysis/replay/trials.h"

#include <stdatomic.h>

#include "common/base/workers.h"

#define TRIAL_CURES 2

struct trial {
	struct trials *trials;
	struct cure cures[TRIAL_CURES]; /* a zeroed one for none */
	struct work_group work;
	bool is_baseline;
	atomic_bool is_unwanted;
	struct outcome outcome;
};

static const struct cure no_cure;

static bool are_same_bytes(const void *a, const void *b, size_t size)
{
	return a && b ? memcmp(a, b, size) == 0 : a == b;
}

/* As bytes, so that no field can be forgotten. Padding that differs costs only a replay. */
static bool is_copy(const struct cure *copy, const struct cure *cure, size_t threads)
{
	struct cure like;

	memcpy(&like, cure, sizeof(like));
	like.members = copy->members;
	like.stolen_shares = copy->stolen_shares;
	return are_same_bytes(&like, copy, sizeof(like)) &&
	       are_same_bytes(cure->members, copy->members, threads * sizeof(*cure->members)) &&
	       are_same_bytes(cure->stolen_shares, copy->stolen_shares,
			      threads * sizeof(*cure->stolen_shares));
}

static void make_copy(struct cure *copy, const struct cure *cure, size_t threads)
{
	memcpy(copy, cure, sizeof(*copy));
	if (cure->members)
		copy->members = mem_copy(cure->members, threads * sizeof(*cure->members));
	if (cure->stolen_shares)
		copy->stolen_shares =
			mem_copy(cure->stolen_shares, threads * sizeof(*cure->stolen_shares));
}

static void play(void *argument)
{
	struct trial *trial = argument;
	struct trials *trials = trial->trials;
	struct scenario scenario = trials->scenario;

	if (trial->is_unwanted)
		return;
	for (size_t i = 0; i < TRIAL_CURES; i++)
		scenario.cures[i] = &trial->cures[i];
	scenario.limit_ns = &trials->limit_ns;
	trial->outcome = replay_play(trials->graph, &scenario);
	if (trial->is_baseline && trials->least_gain_ns > 0)
		trials->limit_ns = trial->outcome.wall_ns - trials->least_gain_ns;
}

static struct trial *find_or_add(struct trials *trials, const struct cure *cure,
				 const struct cure *second)
{
	size_t threads = trials->graph->utid_limit;

	cure = cure ?: &no_cure;
	second = second ?: &no_cure;
	ARRAY_EACH(trial, trials->list)
		if (is_copy(&(*trial)->cures[0], cure, threads) &&
		    is_copy(&(*trial)->cures[1], second, threads))
			return *trial;

	struct trial *trial = *ARRAY_PUSH(trials->list) = mem_new(1, sizeof(*trial));

	trial->trials = trials;
	trial->is_baseline = cure == &no_cure && second == &no_cure;
	make_copy(&trial->cures[0], cure, threads);
	make_copy(&trial->cures[1], second, threads);
	workers_add(&trial->work, play, trial);
	return trial;
}

static struct trial *ask_for(struct trials *trials, const struct cure *cure,
			     const struct cure *second)
{
	pthread_mutex_lock(&trials->lock);

	struct trial *trial = find_or_add(trials, cure, second);

	pthread_mutex_unlock(&trials->lock);
	return trial;
}

void trials_expect(struct trials *trials, const struct cure *cure, const struct cure *second)
{
	if (replay_fits_beside_others(trials->graph))
		ask_for(trials, cure, second);
}

struct outcome trials_play(struct trials *trials, const struct cure *cure,
			   const struct cure *second)
{
	struct trial *trial = ask_for(trials, cure, second);

	workers_wait(&trial->work);
	return trial->outcome;
}

void trials_cleanup(struct trials *trials)
{
	ARRAY_EACH(trial, trials->list)
		(*trial)->is_unwanted = true;
	ARRAY_EACH(trial, trials->list) {
		workers_wait(&(*trial)->work);
		for (size_t i = 0; i < TRIAL_CURES; i++) {
			free((*trial)->cures[i].members);
			free((*trial)->cures[i].stolen_shares);
		}
		free(*trial);
	}
	free(trials->list.items);
}
