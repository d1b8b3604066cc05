#include "analyzer/analysis/code/functions.h"

#include "analyzer/store/rows.h"
#include "common/base/array.h"
#include "common/base/idmap.h"

struct times {
	int64_t running_ns, system_ns, pausing_ns, blocked_ns, critical_ns;
	int64_t running_samples, blocked_samples, waits;
};

struct function {
	const struct frame *frame; /* one of its frames; NULL if it has no time */
	struct times own, total, with_runtime;
	size_t last_sample; /* that was added to its total, from 1: a recursion counts once */
	const struct frame *user_caller;
	struct weight for_caller;
	bool calls_user, is_called_by_user;
};

struct function_table {
	struct function *functions; /* by function_id */
	/* For each function and user's frame that it works for, the former's own running time. */
	ARRAY(struct weight) pairs;
	struct idmap pair_numbers;
	size_t samples; /* added so far */
};

static void function_table_cleanup(struct function_table *table)
{
	free(table->functions);
	free(table->pairs.items);
	idmap_cleanup(&table->pair_numbers);
}

static void add_time(struct times *times, const struct sample *sample, const struct weight *weight,
		     bool is_loan)
{
	times->critical_ns += weight->critical_ns;
	if (sample->is_blocked) {
		times->blocked_ns += weight->dur;
		times->blocked_samples += !is_loan;
		times->waits += weight->waits;
		return;
	}
	times->running_ns += weight->dur;
	times->system_ns += sample->in_kernel ? weight->dur : 0;
	times->pausing_ns += sample->is_pausing ? weight->dur : 0;
	times->running_samples += !is_loan;
}

/* Whom a leaf works for, if it is the runtime's or inlined: the next user's frame. Else NULL. */
static const struct frame *find_user_caller(const struct stack *stack)
{
	if (stack->leaf->is_runtime)
		return stack->user;
	for (uint32_t depth = 0; stack->leaf->is_inlined && depth < stack->count; depth++)
		if (!stack->frames[depth]->is_runtime &&
		    stack->frames[depth]->function_id != stack->leaf->function_id)
			return stack->frames[depth];
	return NULL;
}

static void note_user_caller(struct function_table *table, const struct stack *stack,
			     const struct weight *weight)
{
	struct function *function = &table->functions[stack->leaf->function_id];
	const struct frame *caller = find_user_caller(stack);

	if (!caller)
		return;

	uint64_t key = (uint64_t)stack->leaf->function_id << 32 | caller->function_id;

	if (!idmap_get(&table->pair_numbers, key)) {
		(void)ARRAY_PUSH(table->pairs);
		idmap_put(&table->pair_numbers, key, table->pairs.count);
	}

	size_t number = idmap_get(&table->pair_numbers, key);
	struct weight *sum = &table->pairs.items[number - 1];

	sum->dur += weight->dur;
	sum->critical_ns += weight->critical_ns;
	if (sum->dur > function->for_caller.dur) {
		function->for_caller = *sum;
		function->user_caller = caller;
	}
}

/* Rust's compiler writes a main() with no source, which has the library call the user's. */
static bool only_starts(const struct stack *stack, const struct frame *frame)
{
	return frame->is_runtime ||
	       (!frame->file && stack->user->file && strcmp(frame->function, "main") == 0);
}

static void add_sample(struct function_table *table, const struct weights *weights,
		       const struct sample *sample, const struct weight *weight, bool is_loan)
{
	size_t number = ++table->samples;
	const struct stack *stack = samples_stack(weights->samples, sample->stack_id);

	if (!weight->dur || !stack->count)
		return;

	const struct frame *owner = sample->is_blocked && stack->user ? stack->user : stack->leaf;

	add_time(&table->functions[owner->function_id].own, sample, weight, is_loan);
	add_time(&table->functions[(stack->user ?: stack->leaf)->function_id].with_runtime, sample,
		 weight, is_loan);
	if (!sample->is_blocked)
		note_user_caller(table, stack, weight);

	uint32_t working = stack->count; /* the frames beyond these only started the user's code */

	while (stack->user && working && only_starts(stack, stack->frames[working - 1]))
		working--;
	for (uint32_t depth = 0; depth < stack->count; depth++) {
		struct function *function = &table->functions[stack->frames[depth]->function_id];

		function->calls_user |= depth >= working;
		function->is_called_by_user |= stack->user && depth < working;
		if (!function->frame || !function->frame->file)
			function->frame = stack->frames[depth];
		if (function->last_sample != number)
			add_time(&function->total, sample, weight, is_loan);
		function->last_sample = number;
	}
}

static void write_times(struct rows *rows, const struct times *times, bool has_path, bool has_modes)
{
	rows_integer(rows, times->running_ns);
	rows_integer_if(rows, has_modes, times->running_ns - times->system_ns);
	rows_integer_if(rows, has_modes, times->system_ns);
	rows_integer(rows, times->pausing_ns);
	rows_integer(rows, times->blocked_ns);
	rows_integer_if(rows, has_path, times->critical_ns);
	rows_integer(rows, times->running_samples);
	rows_integer(rows, times->blocked_samples);
	rows_integer(rows, times->waits);
}

static void write_function(struct rows *rows, const struct function *function, bool has_path,
			   bool has_modes)
{
	struct weight chief = function->for_caller;
	bool has_chief_caller = 2 * chief.dur > function->own.running_ns &&
				2 * chief.critical_ns >= function->own.critical_ns;

	rows_text(rows, function->frame->function);
	rows_text(rows, function->frame->module);
	rows_text(rows, function->frame->file);
	rows_integer(rows, function->frame->is_runtime);
	rows_integer(rows, function->calls_user && !function->is_called_by_user &&
				   !function->own.running_ns && !function->own.blocked_ns);
	rows_text(rows, has_chief_caller ? function->user_caller->function : NULL);
	write_times(rows, &function->own, has_path, has_modes);
	write_times(rows, &function->total, has_path, has_modes);
	rows_integer(rows, function->with_runtime.running_ns);
	rows_integer(rows, function->with_runtime.running_samples);
	rows_integer_if(rows, has_path, function->with_runtime.critical_ns);
}

int functions_write(const struct weights *weights, struct store *store, const struct focus *focus,
		    struct error *err)
{
	uint32_t limit = samples_function_limit(weights->samples);
	AUTO(function_table)
	struct function_table table = { .functions = mem_new(limit, sizeof(struct function)) };
	AUTO(rows)
	struct rows *rows = rows_new(
		store, "function_summary",
		"recording_id, function, module, file, is_runtime, is_start_up, user_caller, "
		"running_ns, "
		"user_ns, system_ns, pausing_ns, blocked_ns, critical_ns, running_samples, "
		"blocked_samples, waits, total_running_ns, total_user_ns, total_system_ns, "
		"total_pausing_ns, total_blocked_ns, total_critical_ns, total_running_samples, "
		"total_blocked_samples, total_waits, frame_running_ns, frame_running_samples, "
		"frame_critical_ns");

	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++) {
		size_t count;
		const struct sample *list = samples_of(weights->samples, utid, &count);

		for (size_t i = 0; i < count; i++)
			add_sample(&table, weights, &list[i],
				   &weights->of_samples[samples_index(weights->samples, &list[i])],
				   false);
	}
	ARRAY_EACH(loan, weights->loans)
		add_sample(&table, weights, loan->borrowed.sample, &loan->weight, true);
	for (uint32_t id = 1; id < limit; id++) {
		if (!table.functions[id].frame)
			continue;
		rows_integer(rows, focus->recording_id);
		write_function(rows, &table.functions[id], weights->has_path, !focus->lacks_modes);
	}
	return rows_finish(rows, err);
}
