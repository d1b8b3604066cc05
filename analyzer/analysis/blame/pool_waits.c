#include "analyzer/analysis/blame/pool_waits.h"

#include "analyzer/analysis/blame/acceptors.h"
#include "analyzer/analysis/blame/permits.h"
#include "analyzer/analysis/blame/turns.h"
#include "analyzer/analysis/survey/spin_sites.h"

struct pool_waits pool_waits_begin(const struct survey *survey, const struct pool *pools)
{
	return (struct pool_waits){
		survey,
		pools,
		request_sleeps_new(survey),
		permits_new(survey),
		turns_new(survey, pools),
		acceptors_new(survey),
		samples_count(survey->samples) ? spin_sites_new(survey->samples) : NULL,
	};
}

void pool_waits_cleanup(struct pool_waits *waits)
{
	request_sleeps_free(waits->sleeps);
	permits_free(waits->permits);
	turns_free(waits->turns);
	acceptors_free(waits->acceptors);
	spin_sites_free(waits->sites);
}

void pool_waits_take_end(struct pool_waits *waits, const struct step *step, int64_t work_ns)
{
	permits_take_step(waits->permits, step);
	turns_take_step(waits->turns, step);
	acceptors_take_step(waits->acceptors, step, work_ns);
}

/* One thread alone that sleeps between its replies is most likely an event loop. */
static enum kind kind_of_rest(struct pool_waits *waits, const struct change *stretch,
			      struct sleep_verdict *sleep)
{
	uint32_t role = waits->survey->threads[stretch->utid].role;

	if (waits->pools[role].threads < 2 || waits->survey->threads[stretch->utid].is_carrier)
		return KIND_IDLE;
	*sleep = request_sleeps_judge(waits->sleeps, stretch);
	permits_judge(waits->permits, stretch, sleep);
	return sleep->use != SLEEP_IN_REQUEST ? KIND_IDLE
	       : sleep->is_for_permit	      ? KIND_LOCK
	       : sleep->is_call		      ? KIND_EXTERNAL
					      : KIND_SLEEP;
}

/* A lone thread that gets few requests takes its work from the device, as a reader of input does.
 */
static bool uses_device(const struct pool_waits *waits, uint32_t utid)
{
	const struct thread_facts *thread = &waits->survey->threads[utid];

	return waits->pools[thread->role].threads > 1 ||
	       2 * thread->requests >= thread->prompt_waits.count + REPEATED_WAKES;
}

enum kind pool_waits_judge(struct pool_waits *waits, const struct change *stretch,
			   struct wait_cursor *cursor, struct sleep_verdict *sleep)
{
	struct wait wait = survey_next_wait(waits->survey, cursor, stretch);

	if (waits->survey->threads[wait.other].stopper &&
	    survey_paused_ns(waits->survey, stretch->utid, stretch->ts, stretch->ts + 1))
		return KIND_PAUSE;
	if (stretch->state == STATE_STOPPED)
		return KIND_PAUSE;
	if (acceptors_is_idle(waits->acceptors, stretch))
		return KIND_IDLE;
	if (survey_is_lock_wait(waits->survey, stretch->utid, wait) ||
	    turns_is_for_lock(waits->turns, stretch))
		return KIND_LOCK;
	if (wait.source == WAKE_DISK)
		return KIND_IO;
	return wait.source == WAKE_IRQ && (stretch->state == STATE_BLOCKED ||
					   uses_device(waits, stretch->utid))
		       ? KIND_DEVICE
		       : kind_of_rest(waits, stretch, sleep);
}

bool pool_waits_is_seen_at_lock(const struct pool_waits *waits, const struct change *wait,
				int64_t woken_ts, int64_t ts)
{
	const struct survey *survey = waits->survey;

	if (wait->source != WAKE_TASK || !state_is_blocked(wait->state) ||
	    survey->threads[wait->other].role == survey->threads[wait->utid].role)
		return false;

	const struct sample *sample = samples_of_wait(survey->samples, wait, woken_ts, ts);

	return sample && spin_sites_waits_for_lock(waits->sites, sample);
}
