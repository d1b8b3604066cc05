/*
 * The event stream as JSON Lines. A model runs beside it: to tell whose each event is, and so that
 * a window can open with the state of the machine, as a recording does.
 */
#include <sys/wait.h>

#include "analyzer/export/export.h"
#include "analyzer/export/jsonl_redact.h"
#include "analyzer/ingest/jsonl/fields.h"
#include "analyzer/ingest/jsonl/writer.h"
#include "analyzer/model/cgroups.h"
#include "common/base/text.h"
#include "common/tracefile/facts.h"

#define FLUSH_BYTES 65536

struct exporter {
	const struct focus *focus;
	FILE *stream;
	struct model *model;
	struct cgroups cgroups;
	struct idmap allocating;      /* the upids in which a selected thread has allocated */
	ARRAY(struct event) readings; /* each cgroup's last before the window, by its number */
	enum {
		BEFORE,
		WITHIN,
		AFTER
	} phase; /* the window */
	struct buffer out, stop_reason;
	int64_t sequence;
	bool hides_arguments;
	struct event_redactor redactor;
};

static void exporter_cleanup(struct exporter *exporter)
{
	model_free(exporter->model);
	cgroups_cleanup(&exporter->cgroups);
	idmap_cleanup(&exporter->allocating);
	free(exporter->readings.items);
	event_redactor_cleanup(&exporter->redactor);
	buffer_cleanup(&exporter->out);
	buffer_cleanup(&exporter->stop_reason);
}

static void emit(struct exporter *exporter, const struct event *event)
{
	if (exporter->hides_arguments)
		event = event_redact(&exporter->redactor, event);
	if (event)
		jsonl_add_event(&exporter->out, exporter->sequence++, event);
	if (exporter->out.size < FLUSH_BYTES)
		return;
	fwrite(exporter->out.data, 1, exporter->out.size, exporter->stream);
	buffer_truncate(&exporter->out, 0);
}

static struct event note_at(int64_t ts, enum event_type type)
{
	return (struct event){ .ts = ts,
			       .type = type,
			       .cpu = EVENT_NO_CPU,
			       .tid = EVENT_UNKNOWN,
			       .pid = EVENT_UNKNOWN };
}

static bool is_selected(const struct exporter *exporter, uint32_t utid)
{
	const struct focus *focus = exporter->focus;

	return !focus || !focus->has_selection ||
	       (utid < focus->utid_limit && focus->threads[utid].selected);
}

static void emit_thread(struct exporter *exporter, int64_t ts, uint32_t utid)
{
	static const uint8_t states[STATE_COUNT] = {
		[STATE_RUNNING] = TASK_RUNNABLE,    [STATE_RUNNABLE] = TASK_RUNNABLE,
		[STATE_PREEMPTED] = TASK_PREEMPTED, [STATE_SLEEPING] = TASK_SLEEPING,
		[STATE_BLOCKED] = TASK_BLOCKED,	    [STATE_IDLE] = TASK_IDLE,
		[STATE_STOPPED] = TASK_STOPPED,	    [STATE_TRACED] = TASK_TRACED,
		[STATE_PARKED] = TASK_PARKED,
	};
	const struct model *model = exporter->model;
	const struct thread *thread = &model->threads.items[utid];
	const struct process *process = &model->processes.items[model_upid(model, utid)];
	struct event event = note_at(ts, EVENT_TASK);

	event.task.tid = thread->tid;
	event.task.pid = process->pid;
	event.task.parent_pid = model->processes.items[process->parent_upid].pid;
	event.task.cpu = thread->cpu;
	event.task.priority = EVENT_NO_PRIORITY;
	event.task.is_kernel = process->is_kernel;
	event.task.state = states[thread->current.state];
	event.task.name = slice_of(thread->name);
	emit(exporter, &event);
}

static void emit_cgroup(struct exporter *exporter, int64_t ts, uint32_t utid)
{
	uint32_t cgroup = cgroups_at(&exporter->cgroups, exporter->model, utid, ts);
	struct event event = note_at(ts, EVENT_CGROUP);

	if (!cgroup)
		return;
	event.cgroup.tid = exporter->model->threads.items[utid].tid;
	event.cgroup.path = cgroups_path(&exporter->cgroups, cgroup);
	emit(exporter, &event);
}

/* A window opens with the last readings before it, as the counters are running totals. */
static void keep_reading(struct exporter *exporter, const struct event *event)
{
	uint32_t cgroup = cgroups_add(&exporter->cgroups, event->cgroup_stat.path);

	if (!cgroup)
		return;
	while (exporter->readings.count <= cgroup)
		(void)ARRAY_PUSH(exporter->readings);
	exporter->readings.items[cgroup] = note_at(exporter->focus->start_ts, EVENT_CGROUP_STAT);
	exporter->readings.items[cgroup].cgroup_stat = event->cgroup_stat;
	exporter->readings.items[cgroup].cgroup_stat.path =
		cgroups_path(&exporter->cgroups, cgroup);
}

static void emit_process(struct exporter *exporter, int64_t ts, uint32_t upid)
{
	const struct model *model = exporter->model;
	const struct process *process = &model->processes.items[upid];
	const struct exec *exec = &model->execs.items[process->exec];
	struct event arguments = note_at(ts, EVENT_ARGV), cwd = note_at(ts, EVENT_CWD),
		     scope = note_at(ts, EVENT_SCOPE);

	arguments.argv.pid = cwd.cwd.pid = scope.scope.pid = process->pid;
	cwd.cwd.path = slice_of(exec->cwd);
	arguments.argv.arguments = (struct slice){ exec->arguments, exec->arguments_size };
	scope.scope.role = process->role == SCOPE_COMMAND && upid != model->command_upid
				   ? SCOPE_MEMBER
				   : process->role;
	if (exec->arguments)
		emit(exporter, &arguments);
	if (exec->cwd)
		emit(exporter, &cwd);
	if (process->role)
		emit(exporter, &scope);
}

static void open_window(struct exporter *exporter, int64_t ts)
{
	const struct model *model = exporter->model;
	struct event start = note_at(ts, EVENT_START);

	for (uint32_t utid = 1; utid < model->threads.count; utid++) {
		if (model->threads.items[utid].is_dead || !is_selected(exporter, utid))
			continue;
		emit_thread(exporter, ts, utid);
		emit_cgroup(exporter, ts, utid);
	}
	ARRAY_EACH(reading, exporter->readings)
		if (reading->type == EVENT_CGROUP_STAT)
			emit(exporter, reading);
	for (uint32_t upid = 1; upid < model->processes.count; upid++) {
		const struct process *process = &model->processes.items[upid];

		if (process->live_threads && process->pid > 0 &&
		    is_selected(exporter, process->main_utid))
			emit_process(exporter, ts, upid);
	}
	ARRAY_EACH(cpu, model->cpus)
		if (cpu->state == STATE_CPU_KNOWN)
			emit(exporter, &(struct event){ .ts = ts,
							.context = CONTEXT_TASK,
							.cpu = (int32_t)(cpu - model->cpus.items),
							.tid = cpu->tid,
							.pid = EVENT_UNKNOWN });
	emit(exporter, &start);
	exporter->phase = WITHIN;
}

/* Any thread of a process may free a block that a selected one allocated. */
static bool may_free_selected(const struct exporter *exporter, int32_t tid)
{
	const struct model *model = exporter->model;

	return !exporter->focus || !exporter->focus->has_selection ||
	       idmap_get(&exporter->allocating, model_upid(model, model_utid(model, tid)));
}

/* What is about no thread, such as an interrupt, is kept: it tells what woke the selected ones. */
static bool concerns_selection(const struct exporter *exporter, const struct event *event)
{
	int32_t tid;

	switch (event->type) {
	case EVENT_SWITCH:
		return is_selected(exporter,
				   model_utid(exporter->model, event->sched_switch.prev_tid)) ||
		       is_selected(exporter,
				   model_utid(exporter->model, event->sched_switch.next_tid));
	case EVENT_WAKING:
	case EVENT_WAKEUP:
	case EVENT_WAKEUP_NEW:
		tid = event->wake.tid;
		break;
	case EVENT_MIGRATE:
		tid = event->migrate.tid;
		break;
	case EVENT_FORK:
		tid = event->fork.child_tid;
		break;
	case EVENT_RENAME:
	case EVENT_OOM_KILL:
	case EVENT_EXIT:
		tid = event->named.tid;
		break;
	case EVENT_TASK:
		tid = event->task.tid;
		break;
	case EVENT_CGROUP:
		tid = event->cgroup.tid;
		break;
	case EVENT_ARGV:
		tid = event->argv.pid;
		break;
	case EVENT_CWD:
		tid = event->cwd.pid;
		break;
	case EVENT_EXIT_STATUS:
		tid = event->exit_status.tid;
		break;
	case EVENT_SCOPE:
		tid = event->scope.pid;
		break;
	case EVENT_MEMORY:
		tid = event->memory.pid;
		break;
	case EVENT_RECLAIM_BEGIN:
	case EVENT_RECLAIM_END:
	case EVENT_EXEC:
	case EVENT_EXIT_CALL:
	case EVENT_STACK:
	case EVENT_SAMPLE:
	case EVENT_CALL_ENTER:
	case EVENT_CALL_EXIT:
	case EVENT_ALLOC:
		tid = event->tid;
		break;
	case EVENT_FREE:
		return may_free_selected(exporter, event->tid);
	default:
		return true;
	}
	return is_selected(exporter, model_utid(exporter->model, tid));
}

/* A selection leaves out the births of other threads, so this line must say whose heap it is in. */
static void emit_with_pid(struct exporter *exporter, const struct event *event)
{
	const struct model *model = exporter->model;
	struct event copy = *event;

	copy.pid = model->processes.items[model_upid(model, model_utid(model, event->tid))].pid;
	emit(exporter, &copy);
}

static void take(struct exporter *exporter, const struct event *event)
{
	const struct focus *focus = exporter->focus;
	bool is_timed = event_type_is_timed(event->type);

	if (is_timed && exporter->phase == BEFORE && event->ts >= focus->start_ts)
		open_window(exporter, focus->start_ts);
	if (is_timed && exporter->phase == WITHIN && focus && focus->end_ts < focus->last_ts &&
	    event->ts >= focus->end_ts) {
		struct event stop = note_at(focus->end_ts, EVENT_STOP);

		emit(exporter, &stop);
		exporter->phase = AFTER;
	}
	model_feed(exporter->model, event);
	if (exporter->phase == BEFORE && event->type == EVENT_CGROUP_STAT)
		keep_reading(exporter, event);
	else if (exporter->phase == BEFORE)
		cgroups_feed(&exporter->cgroups, exporter->model, event);
	if (event->type == EVENT_ALLOC && concerns_selection(exporter, event))
		idmap_put(&exporter->allocating,
			  model_upid(exporter->model, model_utid(exporter->model, event->tid)), 1);
	if (event->type == EVENT_FACT && slice_equals(event->fact.key, FACT_STOP_REASON)) {
		buffer_truncate(&exporter->stop_reason, 0);
		text_add_json(&exporter->stop_reason, event->fact.value);
	}
	/* The counts of the whole would be wrong for a part, which is counted when it is loaded. */
	if (is_timed ? exporter->phase != WITHIN || !concerns_selection(exporter, event)
		     : focus && event->type == EVENT_COUNT)
		return;
	if (focus && (event->type == EVENT_ALLOC || event->type == EVENT_FREE))
		emit_with_pid(exporter, event);
	else
		emit(exporter, event);
}

static void end_session(struct exporter *exporter)
{
	struct model *model = exporter->model;
	struct buffer *out = &exporter->out;

	model_finish(model);

	int32_t status = model->command_upid
				 ? process_status(&model->processes.items[model->command_upid])
				 : EVENT_UNKNOWN;

	jsonl_begin_line(out, exporter->sequence, JSONL_SESSION_END);
	buffer_printf(out, ",\"status\":\"%s\",\"stop_reason\":%s",
		      status == EVENT_UNKNOWN ? "unknown"
		      : status		      ? "failed"
					      : "ok",
		      exporter->stop_reason.size ? exporter->stop_reason.data : "null");
	if (status != EVENT_UNKNOWN)
		buffer_printf(out, WIFEXITED(status) ? ",\"exit_code\":%d" : ",\"exit_signal\":%d",
			      WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
	fprintf(exporter->stream, "%s}\n", out->data);
}

int export_jsonl(struct source *source, const struct focus *focus, bool hides_arguments,
		 FILE *stream, struct error *err)
{
	AUTO(exporter)
	struct exporter exporter = { .focus = focus,
				     .stream = stream,
				     .model = model_new(timeline_no_sink()),
				     .phase = focus && focus->start_ts > focus->origin_ts ? BEFORE
											  : WITHIN,
				     .hides_arguments = hides_arguments };
	struct event awaits = note_at(0, EVENT_FACT);
	const struct event *event;
	int rc = 0;

	jsonl_begin_line(&exporter.out, exporter.sequence++, JSONL_SESSION_START);
	buffer_add_text(&exporter.out, ",\"writer\":\"percept " PERCEPT_VERSION "\"}\n");
	awaits.fact.key = slice_of(FACT_AWAIT_START);
	awaits.fact.value = slice_of("1");
	if (exporter.phase == BEFORE)
		emit(&exporter, &awaits);
	while (!ferror(stream) && (rc = source_next(source, &event, err)) > 0)
		take(&exporter, event);
	if (rc == 0)
		end_session(&exporter);
	return MIN(rc, 0);
}
