#include "collector/probes/calls_instance.h"

#include "collector/tracefs/tracing.h"

void calls_instance_note(const struct calls_instance *calls, const struct probe_note *probe)
{
	AUTO(buffer) struct buffer bytes = { 0 };
	const struct note note = probe_note_pack(probe, &bytes);

	note_buffer_add(calls->scope->notes, &note);
}

static void add_note(void *calls, const struct probe_note *probe)
{
	calls_instance_note(calls, probe);
}

/* This process is listed too, so that the command inherits a place in the filter when it forks. */
static void list_scope(const struct calls_instance *calls, pid_list *pids)
{
	if (scope_is_whole_machine(calls->scope->settings)) {
		sysfile_list_ids(pids, "/proc");
		return;
	}
	scope_list_members(calls->scope, pids);
	*ARRAY_PUSH(*pids) = getpid();
}

static int filter_by_scope(struct calls_instance *calls, struct error *err)
{
	AUTO(array) pid_list pids = { 0 }, tids = { 0 };
	AUTO(buffer) struct buffer text = { 0 };

	list_scope(calls, &pids);
	ARRAY_EACH(pid, pids)
		if (*pid != getpid())
			sysfile_list_ids(&tids, "/proc/%d/task", *pid);
	*ARRAY_PUSH(tids) = getpid();
	ARRAY_EACH(tid, tids)
		buffer_printf(&text, "%d ", *tid);

	int rc = instance_set(calls->instance, "options/event-fork", "1", err);

	return rc < 0 ? rc : instance_append(calls->instance, "set_event_pid", text.data, err);
}

int calls_instance_start(struct calls_instance *calls, struct error *err)
{
	bool is_whole_machine = scope_is_whole_machine(calls->scope->settings);
	const struct probe_note_sink sink = { add_note, calls };
	AUTO(mem) char *name = mem_printf("%s" CALLS_INSTANCE_SUFFIX, calls->main_name);
	int64_t bytes =
		calls->buffer_bytes ? calls->buffer_bytes : instance_default_buffer_bytes() / 2;

	if (!calls->scope->has_global_pids) {
		error_describe(err, false,
			       "functions cannot be traced from inside a pid namespace");
		return error_remedy(err, -ENOTSUP, "Record from the host (docker run --pid=host).");
	}

	int rc = calls->instance ? 0 : instance_new(name, bytes, bytes, &calls->instance, err);

	if (rc == 0 && !is_whole_machine)
		rc = filter_by_scope(calls, err);
	if (rc == 0)
		rc = drain_start(calls->instance, TRACEFILE_CALLS, calls->journal, calls->wakeup_fd,
				 &calls->drain, err);
	if (rc < 0)
		return rc;
	calls->objects = objects_new(sink);
	calls->spaces = address_spaces_new(calls->objects, sink, is_whole_machine);
	instance_set_tracing(calls->instance, true);
	return 0;
}

void calls_instance_cleanup(struct calls_instance *calls)
{
	if (calls->instance)
		instance_set_tracing(calls->instance, false);
	if (calls->spaces)
		address_spaces_poll(calls->spaces);
	drain_free(calls->drain);
	address_spaces_free(calls->spaces);
	objects_free(calls->objects);
	instance_free(calls->instance);
}

void calls_instance_scan_maps(struct calls_instance *calls)
{
	AUTO(array) pid_list pids = { 0 };

	list_scope(calls, &pids);
	ARRAY_EACH(pid, pids)
		address_spaces_scan(calls->spaces, *pid);
}

void calls_instance_admit_members(struct calls_instance *calls)
{
	const struct scope_settings *settings = calls->scope->settings;
	struct error err;

	if (!calls->spaces || (!settings->pids.count && !settings->cgroup))
		return;
	if (filter_by_scope(calls, &err) < 0)
		note_buffer_warn(
			calls->scope->notes,
			"The calls of some processes of the scope are missing: the kernel did not "
			"take their pids.");
	calls_instance_scan_maps(calls);
}
