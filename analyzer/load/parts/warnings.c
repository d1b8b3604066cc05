#include "analyzer/load/parts/warnings.h"

#include "common/base/units.h"

/* Below this share of CPU time, switches missing without a flag are only listed as gaps. */
#define NOTABLE_GAP_SHARE 0.01

int64_t warnings_lost_events(const struct model *model, int64_t stated)
{
	int64_t total = 0;

	if (stated > 0)
		return stated;
	ARRAY_EACH(gap, model->gaps)
		if (gap->lost_events < 0 || __builtin_add_overflow(total, gap->lost_events, &total))
			return EVENT_UNKNOWN;
	return total;
}

static double gap_share(const struct model *model, enum gap_cause cause)
{
	double missing = 0, whole = 0;

	ARRAY_EACH(gap, model->gaps)
		if (gap->cause == cause)
			missing += (double)(gap->to.ts - gap->from.ts);
	ARRAY_EACH(cpu, model->cpus)
		whole += cpu->was_online * (double)(model->end_ts - model->start.ts);
	return whole > 0 ? missing / whole : 0;
}

static void list_losses(const struct model *model, int64_t lost_events, bool is_ours,
			sentence_list *out)
{
	double unflagged = gap_share(model, GAP_MISSING_SWITCH);

	if (lost_events < 0 && model->is_damaged)
		*ARRAY_PUSH(*out) = mem_printf("Events are missing, so %.1f%% of CPU time is "
					       "unknown (the SQL table gap says when).",
					       100 * gap_share(model, GAP_LOST_EVENTS));
	else if (lost_events)
		*ARRAY_PUSH(*out) =
			mem_printf("%s events were lost, so %.1f%% of CPU time is unknown (the SQL "
				   "table gap says when). "
				   "Record again with a larger %s.",
				   lost_events > 0 ? units_count(lost_events).text : "Some",
				   100 * gap_share(model, GAP_LOST_EVENTS),
				   is_ours ? "--buffer-size"
					   : "buffer (buffer_size_kb, trace-cmd record -b, or perf "
					     "record -m)");
	if (unflagged >= NOTABLE_GAP_SHARE)
		*ARRAY_PUSH(*out) = mem_printf(
			"The kernel left out some switches, so %.1f%% of CPU time is unknown (the "
			"SQL table gap says when).%s",
			100 * unflagged, is_ours ? "" : " Record every task, with no pid filter.");
}

static void list_silent_cpus(const struct model *model, sentence_list *out)
{
	AUTO(buffer) struct buffer text = { 0 };
	struct cpulist silent = { 0 };

	ARRAY_EACH(cpu, model->cpus)
		if (cpu->was_online && cpu->state == STATE_CPU_UNKNOWN &&
		    cpu->last_seen.ts == model->start.ts && !cpu->losses.count)
			cpulist_add(&silent, cpu - model->cpus.items);
	cpulist_format(&silent, &text);
	if (text.size)
		*ARRAY_PUSH(*out) = mem_printf("Nothing shows what ran on CPU %s: that time is "
					       "unknown, and not counted as idle.",
					       text.data);
}

/* Where switches have pids, only a thread that never left a CPU lacks one, and no option helps. */
static bool lacks_pids(const struct model *model)
{
	for (size_t upid = 1; !model->has_switch_pids && upid < model->processes.count; upid++) {
		const struct process *process = &model->processes.items[upid];

		if (process->pid == EVENT_UNKNOWN && !process->merged_into && !process->is_kernel &&
		    (process->role || !model->is_scoped))
			return true;
	}
	return false;
}

static void list_missing_events(const struct model *model, sentence_list *out)
{
	AUTO(buffer) struct buffer unknown = { 0 }, remedy = { 0 };
	bool has_wakes = model_has_seen(model, EVENT_WAKING) || model_has_seen(model, EVENT_WAKEUP);
	bool has_sources = model_has_seen(model, EVENT_SOFTIRQ_ENTER) ||
			   model_has_seen(model, EVENT_TIMER_ENTER);
	const struct {
		bool is_missing;
		const char *what, *events;
	} needs[] = {
		{ !has_wakes, "wake-ups (so sleep from queueing)", "sched_waking" },
		{ has_wakes && !has_sources, "timer, disk and network waits",
		  "softirq_entry, softirq_exit, hrtimer_expire_entry, hrtimer_expire_exit, "
		  "block_rq_complete" },
		{ lacks_pids(model), "which threads share a process",
		  "tgids (ftrace's option record-tgid)" },
		{ !model_has_seen(model, EVENT_FORK), "parents",
		  "task_newtask, sched_process_exec" },
		{ !model_has_seen(model, EVENT_EXIT), "exits", "sched_process_exit" },
	};

	for (size_t i = 0; i < LENGTH_OF(needs); i++) {
		if (!needs[i].is_missing)
			continue;
		buffer_printf(&unknown, "%s%s", unknown.size ? "; " : "", needs[i].what);
		buffer_printf(&remedy, "%s%s", remedy.size ? ", " : "", needs[i].events);
	}
	if (unknown.size)
		*ARRAY_PUSH(*out) =
			mem_printf("This trace does not tell: %s. Next time use `percept "
				   "start`, or also record %s.",
				   unknown.data, remedy.data);
}

void warnings_list(const struct model *model, int64_t lost_events, bool is_ours, sentence_list *out)
{
	list_losses(model, lost_events, is_ours, out);
	if (model->is_scope_only) {
		*ARRAY_PUSH(*out) = mem_string(
			"Recorded without root, so wakers and other processes are unknown. Blocked "
			"and sleeping time includes waits for the disk, and for a CPU after a "
			"wake-up; queued time and delays leave those out. Run percept with sudo to "
			"get them.");
		return;
	}
	if (!model_has_seen(model, EVENT_SWITCH) && !is_ours) {
		*ARRAY_PUSH(*out) =
			mem_string("This trace has no sched_switch events, so what ran is "
				   "unknown. Record sched_switch and sched_waking.");
		return;
	}
	list_silent_cpus(model, out);
	if (model->lacks_wakers)
		*ARRAY_PUSH(*out) = mem_string("Blocked time includes the wait for a CPU after a "
					       "wake-up; queued time and delays leave that out.");
	if (model->suspended_ns)
		*ARRAY_PUSH(*out) = mem_printf("The machine was suspended for %s. That counts as "
					       "wall time, in which its CPUs were offline.",
					       units_duration(model->suspended_ns).text);
	if (model->has_guessed_wakers)
		*ARRAY_PUSH(*out) =
			mem_string("Wakers are guessed: without the flags column, an interrupt "
				   "looks like the task that it interrupted. Load a trace.dat, or "
				   "the text of `trace-cmd report -l`.");
	if (!is_ours)
		list_missing_events(model, out);
}
