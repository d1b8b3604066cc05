#include "analyzer/analysis/survey/carriers.h"
#include "analyzer/analysis/survey/internal.h"
#include "analyzer/analysis/survey/polls.h"

static void load_samples(void *argument)
{
	struct sample_load *load = argument;

	load->rc = samples_load(load->store, load->focus, &load->samples, &load->err);
}

/* The walk needs no samples, so another thread loads them meanwhile. */
static void start_samples(struct sample_load *load, struct store *store, const struct focus *focus)
{
	*load = (struct sample_load){ store, focus, .rc = 0 };
	workers_add(&load->work, load_samples, load);
}

static int await_samples(struct survey *survey, struct error *err)
{
	struct sample_load *load = &survey->walk->sample_load;

	workers_wait_only(&load->work);
	survey->samples = MOVE(load->samples);
	if (load->rc < 0)
		*err = load->err;
	return load->rc;
}

int survey_begin(struct survey *survey, struct store *store, const struct focus *focus,
		 struct error *err)
{
	survey->focus = focus;
	survey->cpus = MAX(cpulist_count(&focus->usable_cpus), 1);
	survey->threads = mem_new_apart(focus->utid_limit, sizeof(*survey->threads));
	survey->is_final = mem_new(focus->utid_limit, sizeof(*survey->is_final));
	survey->walk = mem_new_apart(1, sizeof(*survey->walk));
	survey->walk->threads = mem_new_apart(focus->utid_limit, sizeof(*survey->walk->threads));
	survey->walk->wakers.threads = mem_new_apart(focus->utid_limit, sizeof(struct waker));
	survey->walk->processes = mem_new_apart(focus->upid_limit, sizeof(struct idle_clock));

	int rc = subject_read(survey, store, err) ?: roles_read_names(survey, store, err);

	start_samples(&survey->walk->sample_load, store, focus);
	survey->walk->peers = mem_new_apart(survey->name_count + 1, sizeof(struct peers));
	for (uint32_t utid = 0; utid < focus->utid_limit; utid++) {
		survey->walk->threads[utid].peers_id = survey->threads[utid].name_id;
		survey->walk->threads[utid].process =
			&survey->walk->processes[focus->threads[utid].upid];
	}
	return rc;
}

static void free_walk(struct survey *survey)
{
	if (survey->walk) {
		workers_wait_only(&survey->walk->sample_load.work);
		samples_free(survey->walk->sample_load.samples);
		free(survey->walk->threads);
		free(survey->walk->wakers.threads);
		free(survey->walk->peers);
		free(survey->walk->watched.items);
		free(survey->walk->processes);
	}
	free(MOVE(survey->walk));
}

static void list_children(struct survey *survey)
{
	const struct focus *focus = survey->focus;

	/* Threads are numbered in the order of their births. */
	for (uint32_t utid = focus->utid_limit; utid-- > focus->first_utid;) {
		struct thread_facts *thread = &survey->threads[utid];

		if (focus->threads[utid].selected && focus->threads[thread->creator].selected) {
			thread->next_sibling = survey->threads[thread->creator].first_child;
			survey->threads[thread->creator].first_child = utid;
		}
	}
}

/* The first turns at a timed lock come before anything proves that there is one. */
static int walk_again_if_locked(struct survey *survey, struct store *store, struct error *err)
{
	const struct focus *focus = survey->focus;
	AUTO(mem) int64_t *timeouts_ns = timed_locks_find(survey);

	if (!timeouts_ns)
		return 0;
	survey_cleanup(survey);
	*survey = (struct survey){ .wants_slots = survey->wants_slots };

	int rc = survey_begin(survey, store, focus, err);

	if (rc < 0)
		return rc;
	timed_locks_seat(survey, timeouts_ns);
	return walk_all(store, focus_window(focus), survey_take_steps, survey, err);
}

int survey_finish(struct survey *survey, struct store *store, struct error *err)
{
	int rc = walk_again_if_locked(survey, store, err);
	AUTO(array) watched_list watched = survey->walk->watched;

	survey->walk->watched = (watched_list){ 0 };
	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		struct survey_thread *progress = &survey->walk->threads[utid];
		struct thread_facts *thread = &survey->threads[utid];
		int64_t last_ns = thread->running_ns - progress->run_at_wake;
		double squares = progress->work_squares + (double)last_ns * (double)last_ns;

		thread->longest_work_ns = MAX(progress->longest_work_ns, last_ns);
		thread->usual_work_ns = (int64_t)(squares / (double)MAX(thread->running_ns, 1));
		thread->period_ns =
			thread->long_waits.count ? 0 : cadence_period_ns(&progress->cadence);
		collisions_settle(&progress->collider, thread);
		wakes_settle(&survey->walk->wakers.threads[utid], thread);
	}
	if (rc == 0)
		rc = await_samples(survey, err);
	free_walk(survey);
	if (rc == 0) {
		exits_settle(survey);
		own_work_find(survey);
		stop_flags_find(survey);
		subject_settle(survey);
		shared_locks_find(survey);
		rc = spins_find(survey, store, err);
	}
	sleep_run_settle(survey);
	watchdogs_settle(survey, &watched);
	list_children(survey);
	carriers_find(survey);
	boots_find(survey);
	trades_find(survey);
	roles_assign(survey);
	if (survey->subject == SUBJECT_JOB)
		attendants_find(survey);
	script_polls_find(survey);
	lock_helpers_find(survey);
	sleep_run_sort_turns(survey);
	storms_find(survey);
	if (rc == 0)
		rc = slots_find(survey, store, err);
	if (rc == 0)
		rc = pauses_find(survey, store, err);
	sharing_find(survey);
	return rc < 0 ? rc : sequel_follow(survey, store, err);
}

int survey_run(struct survey *survey, struct store *store, const struct focus *focus,
	       struct error *err)
{
	int rc = survey_begin(survey, store, focus, err);

	if (rc == 0)
		rc = walk_all(store, focus_window(focus), survey_take_steps, survey, err);
	return rc < 0 ? rc : survey_finish(survey, store, err);
}

void survey_cleanup(struct survey *survey)
{
	for (uint32_t utid = 0; survey->threads && utid < survey->focus->utid_limit; utid++) {
		free(survey->threads[utid].marks.items);
		free(survey->threads[utid].long_waits.items);
		free(survey->threads[utid].collisions.items);
		free(survey->threads[utid].inputs.items);
	}
	free_walk(survey);
	free(survey->threads);
	free(survey->is_final);
	free(survey->turns.items);
	free(survey->pauses.items);
	samples_free(survey->samples);
	free(survey->spinning_samples);
	free(survey->spin_edges.items);
	free(survey->shared_functions);
}
