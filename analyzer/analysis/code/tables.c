/* Fills the tables of schema/derived/code.sql. A recording with no samples is not even walked. */
#include "analyzer/analysis/tables.h"

#include "analyzer/analysis/code/functions.h"
#include "analyzer/analysis/findings/diagnosis.h"
#include "analyzer/store/rows.h"
#include "common/base/array.h"
#include "common/base/idmap.h"

/* Running time, and blocked time. */
struct account {
	int64_t samples, dur, unnamed_ns, critical_ns;
};

struct stack_time {
	uint32_t stack_id;
	int64_t dur[2], critical_ns[2]; /* by is_blocked */
};

struct code_writer {
	struct weights weights;
	const struct focus *focus;
	struct rows *stack_samples, *threads;
	struct account accounts[2];
	int64_t named_path_ns, cut_ns;
	ARRAY(struct stack_time) stacks;
	struct idmap stack_numbers;
};

static void add_to_stack(struct code_writer *writer, const struct sample *sample,
			 const struct weight *weight)
{
	if (!idmap_get(&writer->stack_numbers, sample->stack_id)) {
		ARRAY_PUSH(writer->stacks)->stack_id = sample->stack_id;
		idmap_put(&writer->stack_numbers, sample->stack_id, writer->stacks.count);
	}

	struct stack_time *stack =
		&writer->stacks.items[idmap_get(&writer->stack_numbers, sample->stack_id) - 1];

	stack->dur[sample->is_blocked] += weight->dur;
	stack->critical_ns[sample->is_blocked] += weight->critical_ns;
	writer->named_path_ns += weight->critical_ns;
}

/* `sample` is NULL for time with no sample. */
static void write_weight(struct code_writer *writer, uint32_t utid, bool is_blocked,
			 const struct sample *sample, const struct weight *weight)
{
	static const struct sample none;
	const struct focus *focus = writer->focus;
	const struct sample *known = sample ? sample : &none;
	const struct stack *stack = samples_stack(writer->weights.samples, known->stack_id);
	const struct wait_object *object =
		samples_object(writer->weights.samples, known->object_id);
	struct account *account = &writer->accounts[is_blocked];
	struct rows *rows = writer->stack_samples;

	if (!weight->dur)
		return;
	account->dur += weight->dur;
	account->critical_ns += weight->critical_ns;
	if (stack->count)
		add_to_stack(writer, known, weight);
	else
		account->unnamed_ns += weight->dur;
	writer->cut_ns += stack->is_cut && !is_blocked ? weight->dur : 0;

	rows_integer_if(rows, sample, MIN(MAX(known->ts, focus->start_ts), focus->end_ts));
	rows_integer(rows, weight->dur);
	rows_integer(rows, utid);
	rows_text(rows, is_blocked ? "blocked" : "running");
	rows_id(rows, stack->count ? known->stack_id : 0);
	rows_text(rows, object->name);
	rows_text(rows, wait_object_kind_name(object->kind));
	rows_text(rows, known->call);
	rows_text(rows, known->operation);
	rows_integer_if(rows, sample && !is_blocked, known->in_kernel);
	rows_integer_if(rows, sample && !is_blocked, known->is_pausing);
	rows_integer_if(rows, writer->weights.has_path, weight->critical_ns);
	rows_text(rows, is_blocked ? wake_source_name(weight->source) : NULL);
	rows_integer_if(rows, is_blocked, weight->waits);
	rows_integer_if(rows, is_blocked, weight->max_ns);
}

static void write_thread(struct code_writer *writer, uint32_t utid)
{
	const struct weights *weights = &writer->weights;
	const struct unsampled *unsampled = &weights->unsampled[utid];
	size_t count;
	const struct sample *list = samples_of(weights->samples, utid, &count);
	int64_t running_samples = 0, mode_ns[2] = { 0 };

	for (const struct sample *sample = list; sample < list + count; sample++) {
		const struct weight *weight =
			&weights->of_samples[samples_index(weights->samples, sample)];

		write_weight(writer, utid, sample->is_blocked, sample, weight);
		writer->accounts[sample->is_blocked].samples += weight->dur != 0;
		if (!sample->is_blocked && weight->dur) {
			running_samples++;
			mode_ns[sample->in_kernel] += weight->dur;
		}
	}
	write_weight(writer, utid, false, NULL, &unsampled->running);
	for (int source = 0; source < WAKE_SOURCE_COUNT; source++)
		write_weight(writer, utid, true, NULL, &unsampled->blocked[source]);
	if (!running_samples)
		return;
	rows_integer(writer->threads, utid);
	rows_integer(writer->threads, running_samples);
	rows_integer_if(writer->threads, !writer->focus->lacks_modes, mode_ns[false]);
	rows_integer_if(writer->threads, !writer->focus->lacks_modes, mode_ns[true]);
}

static void write_loan(struct code_writer *writer, const struct loan *loan)
{
	struct sample sample = *loan->borrowed.sample;

	sample.ts = loan->ts;
	sample.object_id = loan->borrowed.has_object ? sample.object_id : 0;
	write_weight(writer, loan->utid, sample.is_blocked, &sample, &loan->weight);
}

static int write_stacks(const struct code_writer *writer, struct store *store, struct error *err)
{
	bool has_path = writer->weights.has_path;
	AUTO(rows)
	struct rows *rows =
		rows_new(store, "stack_summary",
			 "stack_id, running_ns, blocked_ns, critical_ns, critical_blocked_ns");

	ARRAY_EACH(stack, writer->stacks) {
		rows_integer(rows, stack->stack_id);
		rows_integer(rows, stack->dur[false]);
		rows_integer(rows, stack->dur[true]);
		rows_integer_if(rows, has_path,
				stack->critical_ns[false] + stack->critical_ns[true]);
		rows_integer_if(rows, has_path, stack->critical_ns[true]);
	}
	return rows_finish(rows, err);
}

static int write_summary(const struct code_writer *writer, struct store *store, struct error *err)
{
	const struct weights *weights = &writer->weights;
	AUTO(rows)
	struct rows *rows =
		rows_new(store, "code_summary",
			 "recording_id, running_samples, running_ns, running_unnamed_ns, "
			 "critical_running_ns, blocked_samples, blocked_ns, blocked_unnamed_ns, "
			 "critical_blocked_ns, cut_ns, critical_ns, critical_queued_ns, "
			 "critical_unnamed_ns");

	rows_integer(rows, writer->focus->recording_id);
	for (size_t i = 0; i < LENGTH_OF(writer->accounts); i++) {
		rows_integer(rows, writer->accounts[i].samples);
		rows_integer(rows, writer->accounts[i].dur);
		rows_integer(rows, writer->accounts[i].unnamed_ns);
		rows_integer_if(rows, weights->has_path, writer->accounts[i].critical_ns);
	}
	rows_integer(rows, writer->cut_ns);
	rows_integer_if(rows, weights->has_path, weights->path_ns);
	rows_integer_if(rows, weights->has_path, weights->path_queued_ns);
	rows_integer_if(rows, weights->has_path,
			weights->path_ns - weights->path_queued_ns - writer->named_path_ns);
	return rows_finish(rows, err);
}

static void code_writer_cleanup(struct code_writer *writer)
{
	weights_cleanup(&writer->weights);
	rows_free(writer->stack_samples);
	rows_free(writer->threads);
	free(writer->stacks.items);
	idmap_cleanup(&writer->stack_numbers);
}

static int finish(void *state, struct store *store, const struct focus *focus, struct error *err)
{
	AUTO(code_writer) struct code_writer own = { 0 };
	struct code_writer *writer = &own;
	int rc = weights_find(&writer->weights, store, &((const struct diagnosis *)state)->survey,
			      err);

	if (rc < 0 || !writer->weights.of_samples)
		return rc;
	writer->focus = focus;
	writer->stack_samples =
		rows_new(store, "stack_sample",
			 "ts, dur, utid, state, stack_id, object, object_kind, call, operation, "
			 "in_kernel, is_pausing, critical_ns, wake_source, waits, max_ns");
	writer->threads = rows_new(store, "thread_mode", "utid, samples, user_ns, system_ns");
	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++)
		write_thread(writer, utid);
	ARRAY_EACH(loan, writer->weights.loans)
		write_loan(writer, loan);
	rc = rows_finish(writer->stack_samples, err);
	if (rc == 0)
		rc = rows_finish(writer->threads, err);
	if (rc == 0)
		rc = write_stacks(writer, store, err);
	if (rc == 0)
		rc = write_summary(writer, store, err);
	return rc < 0 ? rc : functions_write(&writer->weights, store, focus, err);
}

const struct derivation code_derivation = {
	.name = "code",
	.version = 16,
	.basis = &survey_basis,
	.has_rows = samples_exist,
	.step_cost = 40,
	.finish = finish,
};
