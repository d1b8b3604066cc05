#include <ctype.h>

#include "analyzer/render/layout.h"
#include "analyzer/report/diagnosis.h"
#include "analyzer/report/phrases.h"
#include "common/base/text.h"

static char *evidence_command(const struct report *report, const char *command)
{
	const char *file = strstr(command, "FILE");
	struct buffer text = { 0 };

	if (!file)
		return mem_string(command);
	buffer_add(&text, command, file - command);
	text_add_shell_word(&text, report->file);
	buffer_add_text(&text, file + strlen("FILE"));
	return buffer_take(&text);
}

void report_print_findings(const struct report *report, const struct table *findings, size_t most,
			   bool in_full)
{
	const struct terminal *terminal = &report->terminal;
	size_t count = MIN(findings->rows.count, most), width = 0;

	for (size_t row = 0; row < count; row++)
		width = MAX(width, strlen(table_text(findings, row, "kind")) + 5);
	for (size_t row = 0; row < count; row++) {
		const char *confidence = table_text(findings, row, "confidence");
		AUTO(mem)
		char *label = mem_printf("%d %s", (int)table_integer(findings, row, "rank"),
					 table_text(findings, row, "kind"));
		AUTO(mem)
		char *text = strcmp(confidence, "high") == 0
				     ? mem_string(table_text(findings, row, "text"))
				     : mem_printf("%s (%s confidence: the recording has gaps)",
						  table_text(findings, row, "text"), confidence);

		for (char *at = label; *at; at++)
			*at = (char)toupper((unsigned char)*at);
		if (in_full || !row)
			fputc('\n', terminal->stream);
		layout_print_labelled(terminal, STYLE_BAD, label, width, text);
		if (!in_full)
			continue;

		AUTO(mem)
		char *command = evidence_command(report, table_text(findings, row, "evidence"));

		layout_print_labelled(terminal, STYLE_DIM, "  at stake", width,
				      units_duration(table_integer(findings, row, "cost_ns")).text);
		layout_print_labelled(terminal, STYLE_DIM, "  try", width,
				      table_text(findings, row, "suggestion"));
		layout_print_labelled(terminal, STYLE_DIM, "  see", width, command);
	}
}

static const char *meaning(const char *bucket)
{
	static const char *const meanings[][2] = {
		{ "used", "running the scope" },
		{ "outside", "taken by other work" },
		{ "idle_while_queued", "idle while a thread queued" },
		{ "throttled", "held back by a CPU quota" },
		{ "serial", "no more work to offer" },
		{ "disk", "all waiting, for the disk" },
		{ "timer", "all waiting, for a timer" },
		{ "network", "all waiting, for the network" },
		{ "outside_process", "all waiting, for another process" },
	};

	for (size_t i = 0; i < LENGTH_OF(meanings); i++)
		if (strcmp(bucket, meanings[i][0]) == 0)
			return meanings[i][1];
	return "";
}

static void print_ledger(const struct report *report, struct table *ledger)
{
	AUTO(mem)
	char *title =
		mem_printf("Where %u CPUs x %s went", cpulist_count(&report->focus->usable_cpus),
			   units_duration(focus_wall_ns(report->focus)).text);
	size_t shown = 0;

	table_sort(ledger, "core_ns", &(struct error){ 0 });
	while (shown < ledger->rows.count && table_real(ledger, shown, "share") >= 0.0005)
		shown++;
	table_limit(ledger, shown);
	ledger->omitted = 0;
	table_add_column(ledger,
			 (struct column){ .name = "meaning", .heading = "", .expendable = 1 });
	for (size_t row = 0; row < shown; row++)
		table_set(ledger, row, "meaning",
			  cell_text(meaning(table_text(ledger, row, "bucket"))));
	phrase_add_bars(report, ledger, "share", 1);
	report_print_table(report, ledger, title);
}

int report_why(struct report *report, struct error *err)
{
	static const struct column looks[] = {
		{ .name = "core_ns", .heading = "CPU TIME" },
		{ .name = "share", .unit = UNIT_SHARE },
		{ 0 },
	};
	struct table *findings, *ledger;
	struct report_part parts[] = { { "findings", "findings", NULL, &findings },
				       { "ledger", "ledger", looks, &ledger },
				       { 0 } };
	int rc = report_query_all(report, parts, NULL, err);

	if (rc == 0)
		rc = report_order(report, findings, 0, err);
	if (rc < 0 || !report_is_text(report))
		return rc < 0 ? rc : report_print(report, err);
	report_print_warnings(report);

	AUTO(buffer) struct buffer line = { 0 };

	buffer_printf(&line, "Used %.2f of %u CPUs for %s. ",
		      ledger->rows.count ? table_real(ledger, 0, "share") *
						   cpulist_count(&report->focus->usable_cpus)
					 : 0,
		      cpulist_count(&report->focus->usable_cpus),
		      units_duration(focus_wall_ns(report->focus)).text);
	if (findings->rows.count)
		phrase_add_count(&line, (int64_t)(findings->rows.count + findings->omitted),
				 "finding:", "findings:");
	else
		buffer_add_text(&line, "No findings: nothing held it up for long.");
	layout_print_wrapped(&report->terminal, 0, line.data);
	report_print_findings(report, findings, SIZE_MAX, true);
	print_ledger(report, ledger);
	return 0;
}
