#include "analyzer/export/jsonl_redact.h"

#include "common/base/paths.h"
#include "common/tracefile/facts.h"

void event_redactor_cleanup(struct event_redactor *redactor)
{
	free(redactor->frames.items);
	interner_cleanup(&redactor->names);
	interner_cleanup(&redactor->instances);
}

static void redact_sample(struct event_redactor *redactor, struct event_sample *sample)
{
	AUTO(buffer) struct buffer name = { 0 };

	redactor->frames.count = 0;
	for (size_t i = 0; i < sample->count; i++) {
		struct event_frame *frame = ARRAY_PUSH(redactor->frames);

		*frame = sample->frames[i];
		buffer_truncate(&name, 0);
		path_add_without_folders(&name, frame->function);
		frame->function =
			(struct slice){ interner_keep(&redactor->names, buffer_slice(&name)),
					name.size };
		frame->module = path_file_name(frame->module);
		frame->file = path_file_name(frame->file);
	}
	sample->frames = redactor->frames.items;
	if (sample->object_kind == OBJECT_FILE || sample->object_kind == OBJECT_SOCKET ||
	    slice_starts_with(sample->object, "0x") ||
	    path_file_name(sample->object).size != sample->object.size)
		sample->object = slice_of(NULL);
}

static void redact_cgroup(struct event_redactor *redactor, struct slice *path)
{
	AUTO(buffer) struct buffer text = { 0 };

	path_add_without_instances(&text, *path, &redactor->instances);
	*path = (struct slice){ interner_keep(&redactor->names, buffer_slice(&text)), text.size };
}

const struct event *event_redact(struct event_redactor *redactor, const struct event *event)
{
	struct event *copy = &redactor->event;

	if (event->type == EVENT_ARGV || event->type == EVENT_CWD ||
	    (event->type == EVENT_FACT && (slice_equals(event->fact.key, FACT_COMMAND) ||
					   slice_equals(event->fact.key, FACT_CWD))))
		return NULL;
	*copy = *event;
	if (event->type == EVENT_EXEC)
		copy->exec.path = path_file_name(event->exec.path);
	else if (event->type == EVENT_CALL_ENTER || event->type == EVENT_CALL_EXIT)
		copy->call.values = slice_of(NULL);
	else if (event->type == EVENT_SAMPLE)
		redact_sample(redactor, &copy->sample);
	else if (event->type == EVENT_CGROUP)
		redact_cgroup(redactor, &copy->cgroup.path);
	else if (event->type == EVENT_CGROUP_STAT)
		redact_cgroup(redactor, &copy->cgroup_stat.path);
	else if (event->type == EVENT_FACT && (slice_equals(event->fact.key, FACT_CGROUP) ||
					       slice_equals(event->fact.key, FACT_QUOTA_CGROUP)))
		redact_cgroup(redactor, &copy->fact.value);
	return copy;
}
