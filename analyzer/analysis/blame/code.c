#include "analyzer/analysis/blame/code.h"

/* All shorter waits are alike. */
#define LEAST_WAIT_BITS 12

void code_pass_begin(struct code_pass *code, const struct survey *survey, struct blame *blame)
{
	code->survey = survey;
	if (!samples_count(survey->samples))
		return;
	code->charges = blame->sample_charges =
		mem_new(samples_count(survey->samples), sizeof(*code->charges));
	code->threads = mem_new(survey->focus->utid_limit, sizeof(*code->threads));
	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		size_t count;
		const struct sample *first = samples_of(survey->samples, utid, &count);

		if (count)
			code->threads[utid] =
				(struct code_thread){ first, first, first, first + count, NULL };
	}
}

void code_pass_cleanup(struct code_pass *code)
{
	for (uint32_t utid = 0; code->threads && utid < code->survey->focus->utid_limit; utid++)
		free(code->threads[utid].like);
	free(code->threads);
}

void code_pass_begin_log(struct code_pass *code, struct code_log *log)
{
	code->log = log;
	for (uint32_t utid = 0; code->threads && utid < code->survey->focus->utid_limit; utid++)
		code_pass_charge_work(code, utid, log->edge_ts, log->edge_ts,
				      (struct sample_charge){ 0 });
}

void code_pass_take_entry(struct code_pass *code, size_t sample, struct sample_charge charge)
{
	struct sample_charge *sum = &code->charges[sample];

	if (charge.kind == CODE_LOG_CONFIRMED)
		sum->may_lack_lock = false;
	else if (!sum->weight)
		*sum = charge;
	else if (sum->kind == charge.kind)
		sum->weight += charge.weight;
}

static void add(struct code_pass *code, const struct sample *sample, struct sample_charge charge,
		uint32_t waiter)
{
	size_t index = samples_index(code->survey->samples, sample);

	if (code->log)
		code_log_add(code->log, (struct code_entry){ index, charge, waiter });
	else
		code_pass_take_entry(code, index, charge);
}

void code_pass_charge_work(struct code_pass *code, uint32_t utid, int64_t from_ts, int64_t to_ts,
			   struct sample_charge weight)
{
	struct code_thread *thread = &code->threads[utid];

	for (; thread->next_run != thread->end && thread->next_run->ts < to_ts;
	     thread->next_run++) {
		const struct sample *sample = thread->next_run;
		struct sample_charge its = weight;

		its.weight *= (double)sample->period_ns;
		if (sample->ts >= from_ts && !sample->is_blocked)
			add(code, sample, its, 0);
	}
}

void code_pass_confirm_hold(struct code_pass *code, uint32_t utid, int64_t from_ts)
{
	const struct code_thread *thread = &code->threads[utid];

	for (const struct sample *at = thread->next_run;
	     at != thread->first && at[-1].ts >= from_ts; at--)
		add(code, at - 1, (struct sample_charge){ .kind = CODE_LOG_CONFIRMED }, 0);
}

static unsigned length_of(int64_t ns)
{
	unsigned bits = 63 - __builtin_clzll((uint64_t)ns >> LEAST_WAIT_BITS | 1);

	return MIN(bits / 2, WAIT_LENGTHS - 1);
}

void code_pass_charge_wait(struct code_pass *code, const struct step *step,
			   struct sample_charge charge)
{
	struct code_thread *thread = &code->threads[step->to.utid];
	const struct sample *own = NULL;

	for (; thread->next_wait != thread->end && thread->next_wait->ts < step->to.ts;
	     thread->next_wait++)
		if (thread->next_wait->is_blocked &&
		    (thread->next_wait->ts >= step->from.ts - SAMPLE_LEAD_NS ||
		     step->from.flags & CHANGE_CUT))
			own = thread->next_wait;
	if (own && !thread->like)
		thread->like = mem_new(WAKE_SOURCE_COUNT, sizeof(*thread->like));
	if (!thread->like)
		return;

	const struct sample **like =
		&thread->like[step->from.source][length_of(step_duration(step))];
	bool spans_edge = code->log && step->from.ts < code->log->edge_ts;

	*like = own ?: *like;
	if (*like && (charge.weight || spans_edge))
		add(code, *like, charge, spans_edge ? step->to.utid : 0);
}
