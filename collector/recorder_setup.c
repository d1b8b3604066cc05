#include "collector/recorder_setup.h"

#include <sys/utsname.h>

#include "collector/checkpoint.h"
#include "collector/segment.h"
#include "collector/tracefs/profile.h"
#include "common/base/clock.h"
#include "common/base/text.h"
#include "common/tracefile/facts.h"

/* Takes a stack when a thread blocks (state S or D), but not when it is preempted. */
#define STACK_TRIGGER "stacktrace if prev_state & 3"

static bool add_format(struct recorder *recorder, const char *system, const char *event)
{
	AUTO(buffer) struct buffer bytes = { 0 };

	if (!instance_read_format(recorder->instance, system, event, &bytes))
		return false;
	journal_add(recorder->journal,
		    &(struct piece){ .kind = PIECE_FORMAT, .bytes = buffer_slice(&bytes) });
	return true;
}

static int enable_events(struct recorder *recorder, unsigned profile, struct error *err)
{
	add_format(recorder, "ftrace", "print");
	for (const struct profile_event *event = profile_events; event->name; event++) {
		if (!(event->profiles & profile) ||
		    (add_format(recorder, event->system, event->name) &&
		     instance_set_event(recorder->instance, event->system, event->name, "enable",
					"1")))
			continue;
		if (!event->unknown_without) {
			int rc = error_errno(err, "cannot record the event %s", event->name);

			return error_remedy(err, rc, "See \"percept doctor\".");
		}
		if (*event->unknown_without)
			note_buffer_warn(&recorder->notes,
					 "This kernel lacks the event %s, so %s are unknown.",
					 event->name, event->unknown_without);
	}
	return 0;
}

/* A line of kallsyms is "ADDRESS TYPE NAME". A stack holds only code, so only that is kept. */
static bool add_kernel_symbols(struct recorder *recorder)
{
	AUTO(buffer) struct buffer all = { 0 }, code = { 0 };

	sysfile_read(&all, "/proc/kallsyms");
	for (const char *line = buffer_text(&all), *end; (end = strchr(line, '\n'));
	     line = end + 1) {
		const char *type = line + strcspn(line, " \n") + 1;

		if (type + 2 < end && strchr("tTwW", *type) && line[strspn(line, "0")] != ' ' &&
		    !slice_starts_with((struct slice){ type + 2, end - type - 2 }, "__pfx_"))
			buffer_add(&code, line, end + 1 - line);
	}
	journal_add(recorder->journal,
		    &(struct piece){ .kind = PIECE_KALLSYMS, .bytes = buffer_slice(&code) });
	return code.size;
}

static void enable_stacks(struct recorder *recorder, bool takes_stacks)
{
	if (!add_kernel_symbols(recorder))
		note_buffer_warn(&recorder->notes,
				 "The kernel hides its addresses from this user, so wait "
				 "sites are unknown. Record as root.");
	else if (!takes_stacks || !add_format(recorder, "ftrace", "kernel_stack") ||
		 !instance_set_event(recorder->instance, "sched", "sched_switch", "trigger",
				     STACK_TRIGGER))
		note_buffer_warn(&recorder->notes,
				 "This kernel cannot record stacks, so wait sites are unknown.");
}

static void note_command(struct recorder *recorder)
{
	const struct settings *settings = recorder->settings;
	AUTO(buffer) struct buffer text = { 0 };

	for (char **word = settings->scope.command; word && *word; word++) {
		buffer_add_text(&text, text.size ? " " : "");
		text_add_shell_word(&text, *word);
		if (settings->scope.argv == ARGV_NONE)
			break;
	}
	if (text.size)
		note_buffer_fact(&recorder->notes, FACT_COMMAND, "%s", text.data);

	AUTO(mem)
	char *cwd = text.size && settings->scope.argv != ARGV_NONE ? getcwd(NULL, 0) : NULL;

	if (cwd)
		note_buffer_fact(&recorder->notes, FACT_CWD, "%s", cwd);
}

void recorder_setup_note_facts(struct recorder *recorder, unsigned profiles)
{
	struct note_buffer *notes = &recorder->notes;
	AUTO(buffer) struct buffer profile = { 0 };
	struct utsname machine;

	uname(&machine);
	profile_format(profiles, &profile);
	note_buffer_fact(notes, FACT_AWAIT_START, "1");
	note_buffer_fact(notes, FACT_RECORDER, "percept " PERCEPT_VERSION);
	note_buffer_fact(notes, FACT_HOSTNAME, "%s", machine.nodename);
	note_buffer_fact(notes, FACT_KERNEL, "%s", machine.release);
	note_buffer_fact(notes, FACT_ARCH, "%s", machine.machine);
	note_buffer_fact(notes, FACT_PROFILE, "%s", profile.data);
	note_buffer_fact(notes, FACT_UNIX_OFFSET, "%lld",
			 (long long)(clock_read_ns(CLOCK_REALTIME) - clock_now_ns()));
	note_command(recorder);
}

static void open_gate(struct recorder *recorder)
{
	AUTO(buffer) struct buffer format = { 0 };

	if (!recorder->sampler)
		return;
	instance_read_format(recorder->instance, "task", "task_newtask", &format);
	sampler_open_gate(recorder->sampler, buffer_text(&format) + sizeof("task"));
}

int recorder_setup_run(struct recorder *recorder, struct error *err)
{
	unsigned profile = recorder->settings->profile;
	bool takes_stacks = (profile & PROFILE_STACKS) && instance_takes_stacks(recorder->instance);

	if (recorder->scope.connector.fork_exit_fd < 0)
		profile |= PROFILE_STATUS;
	journal_begin_segment(recorder->journal);
	recorder_setup_note_facts(recorder, recorder->settings->profile);
	open_gate(recorder);

	int rc = enable_events(recorder, profile, err);

	if (rc == 0)
		rc = drain_start(recorder->instance, TRACEFILE_MAIN, recorder->journal,
				 recorder->wakeup_fd, &recorder->drain, err);
	if (rc == 0)
		rc = probes_add(recorder->probes, &recorder->settings->probes, err);
	if (rc < 0)
		return rc;
	if (profile & PROFILE_STACKS)
		enable_stacks(recorder, takes_stacks);
	/* See find_host_pid() in pid_bridge.c. */
	if (recorder->scope.is_bridged &&
	    (recorder->settings->scope.pids.count || recorder->settings->scope.cgroup))
		instance_set(recorder->instance, "options/record-tgid", "1", &(struct error){ 0 });
	if (recorder->scope.has_global_pids &&
	    cgroup_watch_open(&recorder->cgroups, recorder->instance) &&
	    add_format(recorder, "cgroup", "cgroup_attach_task"))
		instance_set_event(recorder->instance, "cgroup", "cgroup_attach_task", "enable",
				   "1");
	journal_add_notes(recorder->journal, &recorder->notes);
	recorder->online = sysfile_cpus("online");
	instance_set_tracing(recorder->instance, true);
	segment_write_start_notes(recorder);
	sampler_start(recorder->sampler, &recorder->scope, recorder->journal, &recorder->notes);
	scope_sample(&recorder->scope);
	counter_watch_sample(&recorder->counters, &recorder->notes, true);
	memory_watch_sample(&recorder->memory, &recorder->scope, profile, &recorder->notes);
	checkpoint_now(recorder);
	if (journal_state(recorder->journal, err) == JOURNAL_FAILED)
		return error_remedy(err, -EIO, "Make room there, or record somewhere else.");
	return 0;
}
