#include "collector/segment.h"

#include "collector/tasks/force_switch.h"
#include "common/base/clock.h"
#include "common/tracefile/facts.h"

void segment_write_start_notes(struct recorder *recorder)
{
	AUTO(note_buffer) struct note_buffer start_notes = { 0 };
	AUTO(task_scan) struct task_scan tasks = { 0 };
	AUTO(buffer) struct buffer online = { 0 };
	bool is_first = !recorder->start_ts;
	struct error ignored;

	cpulist_format(&recorder->online, &online);
	note_buffer_fact(&start_notes, FACT_ONLINE_CPUS, "%s", buffer_text(&online));
	if (recorder->scope.has_global_pids)
		task_scan_read(&tasks, &start_notes);
	else if (recorder->scope.is_bridged)
		task_scan_read_ids(&tasks);
	scope_read_connector(&recorder->scope);
	scope_note_members(&recorder->scope, &tasks, &start_notes);
	if (recorder->scope.has_global_pids)
		note_buffer_pair(&start_notes, NOTE_SCOPE, 0, recorder->watchdog.pid,
				 NOTE_ROLE_SELF);
	if (recorder->scope.has_global_pids && recorder->settings->helper)
		note_buffer_pair(&start_notes, NOTE_SCOPE, 0, recorder->settings->helper,
				 NOTE_ROLE_SELF);
	if (sampler_unwinder(recorder->sampler))
		note_buffer_pair(&start_notes, NOTE_SCOPE, 0, sampler_unwinder(recorder->sampler),
				 NOTE_ROLE_SELF);
	if (is_first) {
		probes_admit_members(recorder->probes);
		journal_add(recorder->journal,
			    &(struct piece){ .kind = PIECE_CMDLINES,
					     .bytes = buffer_slice(&tasks.names) });
		instance_mark(recorder->instance, &(struct marker){ .kind = MARKER_SELF },
			      &ignored);
	}
	cgroup_watch_note_start(&recorder->cgroups, &recorder->notes, &start_notes);
	force_switch_on_cpus(&recorder->online);
	if (is_first)
		instance_mark(recorder->instance, &(struct marker){ .kind = MARKER_START },
			      &ignored);

	int64_t ts = clock_now_ns();

	if (is_first)
		recorder->start_ts = ts;
	note_buffer_add(&start_notes, &(struct note){ .kind = NOTE_START, .ts = ts });
	buffer_add(&start_notes.permanent, start_notes.timed.data, start_notes.timed.size);
	journal_add_start_notes(recorder->journal, ts, buffer_slice(&start_notes.permanent));
}

void segment_begin_if_due(struct recorder *recorder)
{
	if (!journal_wants_segment(recorder->journal))
		return;
	recorder_write_notes(recorder);
	journal_begin_segment(recorder->journal);
	segment_write_start_notes(recorder);
	sampler_begin_segment(recorder->sampler);
}
