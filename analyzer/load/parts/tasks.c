/* Writes the model's processes, execs and threads, and the wait sites and contexts of their
 * changes. */
#include <sys/wait.h>

#include "analyzer/load/load_part.h"
#include "analyzer/model/folders.h"
#include "analyzer/model/label.h"
#include "analyzer/store/rows.h"
#include "common/base/text.h"
#include "common/base/workers.h"

/* One of two halves that are written side by side. */
struct half {
	int (*write)(struct load *load, const bool *is_listed, struct error *err);
	struct load *load;
	const bool *is_listed; /* by upid */
	int rc;
	struct error err;
};

/* The processes' labels, which most of their threads have too. */
struct labels {
	struct buffer texts; /* each ends in a NUL */
	size_t *starts;	     /* by upid */
};

static void labels_cleanup(struct labels *labels)
{
	buffer_cleanup(&labels->texts);
	free(labels->starts);
}

static const char *label_of(const struct labels *labels, uint32_t upid)
{
	return buffer_text(&labels->texts) + labels->starts[upid];
}

static void add_time(struct rows *rows, const struct model *model, int64_t ts)
{
	rows_integer_if(rows, ts >= model->start.ts, ts);
}

/* Adds the buffer's text, or NULL for none, and empties the buffer. */
static void add_built(struct rows *rows, struct buffer *text)
{
	rows_slice(rows, text->size ? buffer_slice(text) : slice_of(NULL));
	buffer_truncate(text, 0);
}

/* A thread that was seen only before the start is left out. */
static bool was_observed(const struct model *model, const struct thread *thread)
{
	return !thread->is_dead || thread->end_ts >= model->start.ts;
}

/* The processes of the threads that were observed, and their ancestors. */
static bool *find_listed(const struct model *model)
{
	bool *is_listed = mem_new(model->processes.count, sizeof(bool));

	for (uint32_t utid = 1; utid < model->threads.count; utid++) {
		uint32_t upid = was_observed(model, &model->threads.items[utid])
					? model_upid(model, utid)
					: 0;

		for (; upid && !is_listed[upid]; upid = model->processes.items[upid].parent_upid)
			is_listed[upid] = true;
	}
	return is_listed;
}

static void add_command_line(struct buffer *text, const struct exec *exec)
{
	buffer_add(text, exec->arguments, exec->arguments_size - !!exec->arguments_size);
	for (size_t at = 0; at < text->size && (at += strlen(text->data + at)) < text->size;)
		text->data[at++] = ' ';
}

static void add_process(struct rows *rows, const struct load *load, uint32_t upid,
			struct labels *labels, struct buffer *text)
{
	const struct model *model = load_model(load);
	const struct process *process = &model->processes.items[upid];
	const struct exec *exec = &model->execs.items[process->exec];
	int32_t status = process_status(process);

	rows_integer(rows, load_stored_upid(load, upid));
	rows_integer_if(rows, process->pid != EVENT_UNKNOWN, process->pid);
	rows_text(rows, model->threads.items[process->main_utid].name);
	rows_text(rows, exec->path);
	add_command_line(text, exec);
	add_built(rows, text);
	rows_id(rows, load_stored_upid(load, process->parent_upid));
	add_time(rows, model, process->start_ts);
	add_time(rows, model, process->end_ts);
	rows_integer_if(rows, status >= 0 && !WTERMSIG(status), WEXITSTATUS(status));
	rows_integer_if(rows, status >= 0 && WTERMSIG(status), WTERMSIG(status));
	rows_integer(rows, model_in_scope(model, process) && (process->end_ts == NO_TS ||
							      process->end_ts >= model->start.ts));
	rows_integer(rows, load_recording_id(load));
	label_add_program(text, model, process);
	add_built(rows, text);
	labels->starts[upid] = labels->texts.size;
	label_add_process(&labels->texts, model, process);
	buffer_add_char(&labels->texts, '\0');
	rows_text(rows, label_of(labels, upid));
	rows_id(rows, load_stored_utid(load, process->main_utid));
	rows_integer(rows, process->is_kernel);
	rows_integer(rows, process->role == SCOPE_SELF);
	rows_id(rows, load_process_cgroup_id(load, upid));
}

static int write_processes(struct load *load, const bool *is_listed, struct labels *labels,
			   struct error *err)
{
	const struct model *model = load_model(load);
	AUTO(buffer) struct buffer text = { 0 };
	AUTO(rows)
	struct rows *rows =
		rows_new(load_store(load), "process",
			 "upid, pid, name, exe, cmdline, parent_upid, start_ts, end_ts, "
			 "exit_code, exit_signal, in_scope, recording_id, program, label, "
			 "main_utid, is_kernel, is_self, cgroup_id");

	for (uint32_t upid = 1; upid < model->processes.count; upid++)
		if (is_listed[upid])
			add_process(rows, load, upid, labels, &text);
	return rows_finish(rows, err);
}

static int write_folders(struct load *load, const bool *is_listed, struct error *err)
{
	const struct model *model = load_model(load);
	AUTO(rows)
	struct rows *rows = rows_new(load_store(load), "process_cwd", "upid, path, label");

	for (uint32_t upid = 1; upid < model->processes.count; upid++) {
		const struct exec *exec = &model->execs.items[model->processes.items[upid].exec];

		if (!is_listed[upid] || !exec->cwd)
			continue;
		rows_integer(rows, load_stored_upid(load, upid));
		rows_text(rows, exec->cwd);
		rows_text(rows, folders_label(model, exec));
	}
	return rows_finish(rows, err);
}

static int write_execs(struct load *load, struct error *err)
{
	const struct model *model = load_model(load);
	AUTO(buffer) struct buffer json = { 0 };
	AUTO(rows)
	struct rows *rows = rows_new(load_store(load), "process_exec", "ts, upid, exe, argv");

	ARRAY_EACH(exec, model->execs) {
		if (exec->ts < model->start.ts)
			continue;
		for (size_t at = 0; at < exec->arguments_size;
		     at += strlen(exec->arguments + at) + 1) {
			buffer_add_char(&json, at ? ',' : '[');
			text_add_json(&json, slice_of(exec->arguments + at));
		}
		if (json.size)
			buffer_add_char(&json, ']');
		rows_integer(rows, exec->ts);
		rows_integer(rows, load_stored_upid(load, exec->upid));
		rows_text(rows, exec->path);
		add_built(rows, &json);
	}
	return rows_finish(rows, err);
}

static int write_threads(struct load *load, const struct labels *labels, struct error *err)
{
	const struct model *model = load_model(load);
	AUTO(buffer) struct buffer text = { 0 };
	AUTO(rows)
	struct rows *rows =
		rows_new(load_store(load), "thread",
			 "utid, tid, upid, name, start_ts, end_ts, in_scope, recording_id, label");

	for (uint32_t utid = 1; utid < model->threads.count; utid++) {
		const struct thread *thread = &model->threads.items[utid];
		uint32_t upid = model_upid(model, utid);

		if (!was_observed(model, thread))
			continue;
		rows_integer(rows, load_stored_utid(load, utid));
		rows_integer(rows, thread->first_tid);
		rows_integer(rows, load_stored_upid(load, upid));
		rows_text(rows, thread->name);
		add_time(rows, model, thread->start_ts);
		add_time(rows, model, thread->end_ts);
		rows_integer(rows, model_in_scope(model, &model->processes.items[upid]));
		rows_integer(rows, load_recording_id(load));
		if (label_is_process_s(model, utid))
			buffer_add_text(&text, label_of(labels, upid));
		else
			label_add_thread(&text, model, utid);
		add_built(rows, &text);
	}
	return rows_finish(rows, err);
}

static int write_sites(struct load *load, struct error *err)
{
	const struct sites *sites = &load_model(load)->sites;
	AUTO(rows)
	struct rows *rows =
		rows_new(load_store(load), "wait_site", "recording_id, site_id, site, function");

	ARRAY_EACH(site, sites->list) {
		rows_integer(rows, load_recording_id(load));
		rows_integer(rows, site - sites->list.items + 1);
		rows_text(rows, site->name);
		rows_text(rows, site->function);
	}
	return rows_finish(rows, err);
}

static int write_contexts(struct load *load, struct error *err)
{
	const struct contexts *contexts = &load_model(load)->contexts;
	AUTO(rows)
	struct rows *rows =
		rows_new(load_store(load), "_context", "id, recording_id, interrupt, disk_request");

	ARRAY_EACH(context, contexts->list) {
		rows_integer(rows, contexts->id_base + (context - contexts->list.items) + 1);
		rows_integer(rows, load_recording_id(load));
		rows_text(rows, context->interrupt);
		rows_text(rows, (const char *[]){ NULL, "read", "write" }[context->request]);
	}
	return rows_finish(rows, err);
}

static int write_tasks(struct load *load, const bool *is_listed, struct error *err)
{
	AUTO(labels)
	struct labels labels = { .starts = mem_new(load_model(load)->processes.count,
						   sizeof(*labels.starts)) };

	return write_processes(load, is_listed, &labels, err) ?: write_threads(load, &labels, err);
}

static int write_rest(struct load *load, const bool *is_listed, struct error *err)
{
	int rc = write_execs(load, err);

	if (rc == 0)
		rc = write_folders(load, is_listed, err);
	if (rc == 0)
		rc = write_sites(load, err);
	return rc < 0 ? rc : write_contexts(load, err);
}

static void write_half(void *argument)
{
	struct half *half = argument;

	half->rc = half->write(half->load, half->is_listed, &half->err);
}

static int finish(void *state UNUSED, struct load *load, struct error *err)
{
	AUTO(mem) bool *is_listed = find_listed(load_model(load));
	struct half halves[] = { { write_tasks, load, is_listed, .rc = 0 },
				 { write_rest, load, is_listed, .rc = 0 } };

	workers_run_each(write_half, halves, LENGTH_OF(halves), sizeof(*halves));

	const struct half *failed = &halves[halves->rc == 0];

	if (failed->rc < 0)
		*err = failed->err;
	return failed->rc;
}

const struct load_part tasks_load_part = {
	.finish = finish,
};
