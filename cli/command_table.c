/* Every command, in the order of help. The commands of one group stand together. */
#include "cli/command.h"

extern const struct command run_command, start_command, stop_command, status_command, mark_command,
	snapshot_command, recover_command, probe_command, doctor_command, top_command,
	serve_command, report_command, concurrency_command, processes_command, threads_command,
	cpus_command, cgroups_command, latency_command, waits_command, stolen_command, show_command,
	events_command, calls_command, allocs_command, html_command, why_command, path_command,
	code_command, whatif_command, diff_command, check_command, sql_command, load_command,
	export_command, help_command, completion_command, manual_command;

const struct command *const command_table[] = {
	&run_command,	      &start_command,
	&stop_command,	      &status_command,
	&mark_command,	      &snapshot_command,
	&recover_command,     &probe_command,
	&doctor_command,      &top_command,
	&serve_command,	      &report_command,
	&concurrency_command, &processes_command,
	&threads_command,     &cpus_command,
	&cgroups_command,     &latency_command,
	&waits_command,	      &stolen_command,
	&show_command,	      &events_command,
	&calls_command,	      &allocs_command,
	&html_command,	      &why_command,
	&path_command,	      &code_command,
	&whatif_command,      &diff_command,
	&check_command,	      &sql_command,
	&load_command,	      &export_command,
	&help_command,	      &completion_command,
	&manual_command,      NULL,
};
