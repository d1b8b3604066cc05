/*
 * Turns spinning into waits. A sample stands for its thread's time up to the next one, so a spin
 * lasts from a sample that spins to one that works, or until the thread blocks or ends. No event
 * tells who released it. That is taken to be the partner who had been at work the longest:
 *
 *	worker-1  w w s s s s w w s s s s      spins twice, each time for worker-2
 *	worker-2  w w w w w w w w w w w w
 *
 * With rounds that are shorter than the time between samples, no one spin is true. But each thread
 * spins for its true share of the time, and the one that never does is still what the rest wait
 *for.
 */
#include "analyzer/analysis/survey/internal.h"
#include "analyzer/analysis/survey/spin_sites.h"

/* With less than this part of the samples, spinning changes no answer. */
#define LEAST_SPIN_PARTS 100
/* A spin of this many samples is no accident of sampling. */
#define SURE_SAMPLES 4
/* A main thread is one of its workers if this part of its work is in their functions. */
#define SHARED_PARTS 10
#define AT_WORK INT64_MAX

struct timed_sample {
	int64_t ts;
	uint32_t utid;
	uint8_t kind; /* enum spin_kind */
};

struct spinner {
	bool takes_part; /* it spins, or has the name or a function of a thread that does */
	bool is_active;
	uint8_t kind; /* of the spin that it is in */
	uint32_t samples;
	int64_t start_ts, last_sample_ts;   /* of that spin */
	int64_t work_start_ts, work_end_ts; /* of its latest work; the second may be AT_WORK */
	int64_t running_ts;		    /* or 0 */
};

struct finder {
	struct survey *survey;
	struct spinner *threads;
	ARRAY(struct timed_sample) samples;
	size_t next;
	ARRAY(uint32_t) sampled; /* the threads that have samples, and may still be alive */
	size_t born;		 /* how many of those have been */
};

static void finder_cleanup(struct finder *finder)
{
	free(finder->threads);
	free(finder->samples.items);
	free(finder->sampled.items);
}

static int by_time(const void *left, const void *right)
{
	const struct timed_sample *a = left, *b = right;

	return COMPARE(a->ts, b->ts) ?: COMPARE(a->utid, b->utid);
}

/* Yields whether there is enough spinning to matter. */
static bool list_samples(struct finder *finder)
{
	struct survey *survey = finder->survey;
	AUTO(spin_sites) struct spin_sites *sites = spin_sites_new(survey->samples);
	size_t spinning = 0;

	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		size_t count;
		const struct sample *samples =
			samples_between(survey->samples, utid, survey->focus->wall_start_ts,
					survey->focus->wall_end_ts, &count);

		for (size_t i = 0; i < count; i++) {
			enum spin_kind kind = spin_sites_judge(sites, &samples[i]);

			if (samples[i].is_blocked)
				continue;
			*ARRAY_PUSH(finder->samples) =
				(struct timed_sample){ samples[i].ts, utid, kind };
			survey->spinning_samples[samples_index(survey->samples, &samples[i])] =
				kind;
			survey->threads[utid].sampled_spin_ns += kind ? samples[i].period_ns : 0;
			spinning += kind != SPIN_NONE;
		}
		if (count)
			*ARRAY_PUSH(finder->sampled) = utid;
	}
	return spinning >= SURE_SAMPLES && spinning * LEAST_SPIN_PARTS >= finder->samples.count;
}

/* The user's function in which the sample was at work, or 0. */
static uint32_t work_function(const struct survey *survey, const struct sample *sample)
{
	const struct frame *user = samples_stack(survey->samples, sample->stack_id)->user;

	return user && !sample->is_blocked && !survey_sample_spins(survey, sample)
		       ? user->function_id
		       : 0;
}

/* Who has been seen at work in one function. */
struct function_users {
	uint32_t last, worker; /* the second is not a main thread */
	bool has_spinner;
};

static void find_users(struct survey *survey, struct function_users *users)
{
	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		size_t count;
		const struct sample *samples = samples_of(survey->samples, utid, &count);

		for (size_t i = 0; i < count; i++) {
			uint32_t id = work_function(survey, &samples[i]);

			if (!id)
				continue;
			survey->shared_functions[id] |= users[id].last && users[id].last != utid;
			users[id].last = utid;
			users[id].worker = survey->threads[utid].is_main ? users[id].worker : utid;
			users[id].has_spinner |= survey->threads[utid].sampled_spin_ns > 0;
		}
	}
}

static void find_partners(struct finder *finder)
{
	struct survey *survey = finder->survey;
	const struct focus_thread *threads = survey->focus->threads;
	uint32_t limit = samples_function_limit(survey->samples);
	AUTO(mem) struct function_users *users = mem_new(limit, sizeof(*users));
	AUTO(mem) bool *name_spins = mem_new(survey->name_count + 1, sizeof(*name_spins));

	survey->shared_functions = mem_new(limit, sizeof(bool));
	find_users(survey, users);
	ARRAY_EACH(utid, finder->sampled)
		name_spins[survey->threads[*utid].name_id] |=
			survey->threads[*utid].sampled_spin_ns > 0;
	ARRAY_EACH(utid, finder->sampled) {
		struct thread_facts *thread = &survey->threads[*utid];
		size_t count, work = 0, shared = 0;
		const struct sample *samples = samples_of(survey->samples, *utid, &count);
		uint32_t worker = 0;

		finder->threads[*utid].takes_part =
			thread->sampled_spin_ns > 0 ||
			(thread->has_own_name && name_spins[thread->name_id]);
		for (size_t i = 0; i < count; i++) {
			uint32_t id = work_function(survey, &samples[i]);

			finder->threads[*utid].takes_part |= users[id].has_spinner;
			work += id != 0;
			if (id && threads[users[id].worker].upid == threads[*utid].upid) {
				worker = users[id].worker;
				shared++;
			}
		}
		if (thread->is_main && shared * SHARED_PARTS >= work)
			thread->code_peer = worker;
	}
}

/* How likely a thread is to be what another spins for; the higher the better, and 0 for not. */
static int closeness(const struct finder *finder, uint32_t utid, uint32_t other)
{
	const struct survey *survey = finder->survey;
	const struct spinner *spinner = &finder->threads[utid];
	bool is_in_process =
		survey->focus->threads[utid].upid == survey->focus->threads[other].upid;

	if (other == utid ||
	    (!is_in_process && survey->threads[utid].name_id != survey->threads[other].name_id))
		return 0;
	if (finder->threads[other].takes_part)
		return 3;
	if (spinner->kind == SPIN_LOCK || !is_in_process)
		return 0;
	if (survey->threads[other].is_main || survey->threads[utid].creator == other)
		return 2;
	return spinner->samples >= SURE_SAMPLES;
}

/* Whether `a` fits better than `b` as the one that a spin, which ends at `ts`, was waiting for. */
static bool fits_better(const struct finder *finder, uint32_t utid, uint32_t a, uint32_t b,
			int64_t ts)
{
	const struct spinner *first = &finder->threads[a], *second = &finder->threads[b];
	int64_t seen_ts = finder->threads[utid].last_sample_ts;
	bool is_recent = first->work_end_ts >= seen_ts;

	return (COMPARE(is_recent, second->work_end_ts >= seen_ts)				   ?:
		is_recent * COMPARE(closeness(finder, utid, a), closeness(finder, utid, b)) ?:
		COMPARE(MIN(first->work_end_ts, ts), MIN(second->work_end_ts, ts))	   ?:
		COMPARE(second->work_start_ts, first->work_start_ts)) > 0;
}

static uint32_t find_releaser(struct finder *finder, uint32_t utid, int64_t ts)
{
	const struct thread_facts *facts = finder->survey->threads;
	uint32_t best = 0;

	/* Threads are numbered in the order of their births. */
	while (finder->born < finder->sampled.count &&
	       facts[finder->sampled.items[finder->born]].start_ts <= ts)
		finder->born++;
	for (size_t i = 0; i < finder->born; i++) {
		uint32_t other = finder->sampled.items[i];

		if (finder->threads[other].work_end_ts > finder->threads[utid].start_ts &&
		    closeness(finder, utid, other) &&
		    (!best || fits_better(finder, utid, other, best, ts)))
			best = other;
	}
	return best;
}

static void add_edge(struct finder *finder, enum spin_edge_kind kind, int64_t ts, uint32_t utid,
		     uint32_t other)
{
	struct survey *survey = finder->survey;
	uint32_t order = survey->spin_edges.count;

	*ARRAY_PUSH(survey->spin_edges) =
		(struct spin_edge){ ts,	   utid, other,
				    order, kind, finder->threads[utid].kind == SPIN_LOCK };
}

static void count_spin(struct finder *finder, uint32_t utid, int64_t ts)
{
	struct spinner *thread = &finder->threads[utid];

	if (!thread->running_ts)
		return;
	finder->survey->threads[utid].spin_ns += thread->kind ? ts - thread->running_ts : 0;
	thread->running_ts = ts;
}

static void end_spin(struct finder *finder, uint32_t utid, int64_t ts)
{
	uint32_t other = find_releaser(finder, utid, ts);

	if (other) {
		int64_t release_ts = MIN(finder->threads[other].work_end_ts, ts);

		add_edge(finder, SPIN_RELEASED, release_ts, utid, other);
		*ARRAY_PUSH(finder->survey->turns) = (struct path_turn){ release_ts, utid, other };
	}
	add_edge(finder, SPIN_ENDS, ts, utid, 0);
	finder->threads[utid].kind = SPIN_NONE;
}

static void set_working(struct spinner *thread, int64_t ts)
{
	bool is_working = thread->is_active && !thread->kind;

	if (is_working == (thread->work_end_ts == AT_WORK))
		return;
	thread->work_start_ts = is_working ? ts : thread->work_start_ts;
	thread->work_end_ts = is_working ? AT_WORK : ts;
}

static void take_sample(struct finder *finder, const struct timed_sample *sample)
{
	struct spinner *thread = &finder->threads[sample->utid];

	if (!thread->is_active)
		return;
	count_spin(finder, sample->utid, sample->ts);
	if (thread->kind && thread->kind != sample->kind)
		end_spin(finder, sample->utid, sample->ts);
	if (sample->kind && !thread->kind) {
		thread->kind = sample->kind;
		thread->start_ts = sample->ts;
		thread->samples = 0;
		add_edge(finder, SPIN_BEGINS, sample->ts, sample->utid, 0);
	}
	thread->samples++;
	thread->last_sample_ts = sample->ts;
	set_working(thread, sample->ts);
}

static void take_steps(void *state, const struct step *steps, size_t count)
{
	struct finder *finder = state;
	const struct focus *focus = finder->survey->focus;

	EACH_STEP(step, steps, count) {
		const struct change *to = &step->to;
		struct spinner *thread = &finder->threads[to->utid];
		int64_t ts = MIN(to->ts, focus->wall_end_ts);

		while (finder->next < finder->samples.count &&
		       finder->samples.items[finder->next].ts < ts)
			take_sample(finder, &finder->samples.items[finder->next++]);
		if (!focus->threads[to->utid].selected || to->state == STATE_MOVED)
			continue;
		count_spin(finder, to->utid, ts);
		thread->running_ts = to->state == STATE_RUNNING ? MAX(ts, 1) : 0;
		thread->is_active = state_is_active(to->state);
		if (thread->kind && !thread->is_active)
			end_spin(finder, to->utid, ts);
		set_working(thread, ts);
	}
}

static int by_time_and_order(const void *left, const void *right)
{
	const struct spin_edge *a = left, *b = right;

	return COMPARE(a->ts, b->ts) ?: COMPARE(a->order, b->order);
}

int spins_find(struct survey *survey, struct store *store, struct error *err)
{
	if (!samples_count(survey->samples))
		return 0;

	AUTO(finder)
	struct finder finder = { survey, .threads = mem_new(survey->focus->utid_limit,
							    sizeof(struct spinner)) };

	survey->spinning_samples = mem_new(samples_count(survey->samples), sizeof(bool));
	if (!list_samples(&finder))
		return 0;
	ARRAY_SORT(finder.samples, by_time);
	find_partners(&finder);

	int rc = walk_all(store, focus_window(survey->focus), take_steps, &finder, err);

	ARRAY_SORT(survey->spin_edges, by_time_and_order);
	return rc;
}
