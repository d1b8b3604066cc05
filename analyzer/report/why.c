#include "analyzer/analysis/tables.h"
#include "analyzer/derive/derive.h"
#include "analyzer/render/layout.h"
#include "analyzer/report/diagnosis.h"
#include "analyzer/report/findings.h"
#include "analyzer/report/phrases.h"
#include "analyzer/report/service.h"

/* A job that misses this part of the wall time gets figures of its own. */
#define NOTED_PARTS 20

#define NEXT_WIDTH 7

static const char *meaning(const char *bucket)
{
	static const char *const meanings[][2] = {
		{ "used", "running its threads" },
		{ "outside", "taken by other work" },
		{ "idle_while_queued", "idle while a thread queued" },
		{ "throttled", "held back by a CPU quota" },
		{ "serial", "no other thread was ready" },
		{ "disk", "waiting for the disk" },
		{ "timer", "waiting for a timer" },
		{ "network", "waiting for the network" },
		{ "device", "waiting for a device" },
		{ "outside_process", "waiting for another process" },
	};

	for (size_t i = 0; i < LENGTH_OF(meanings); i++)
		if (strcmp(bucket, meanings[i][0]) == 0)
			return meanings[i][1];
	return "";
}

static void print_ledger(const struct report *report, struct table *ledger)
{
	unsigned cpus = cpulist_count(&report->focus->usable_cpus);
	AUTO(mem)
	char *title = mem_printf("Where %u CPU%s x %s went", cpus, cpus == 1 ? "" : "s",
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

static void print_headline(const struct report *report, const struct diagnosis_tables *tables,
			   const struct table *ledger)
{
	unsigned cpus = cpulist_count(&report->focus->usable_cpus);
	size_t count = tables->findings->rows.count + tables->findings->omitted;
	AUTO(buffer) struct buffer line = { 0 };
	int64_t wall_ns = focus_wall_ns(report->focus),
		job_ns = tables->verdict->rows.count ? table_integer(tables->verdict, 0, "job_ns")
						     : 0;
	double used = ledger->rows.count ? table_real(ledger, 0, "share") * cpus : 0;

	buffer_printf(&line, "Used %.2f of %u CPU%s for %s", used, cpus, cpus == 1 ? "" : "s",
		      units_duration(wall_ns).text);
	if (job_ns > 0 && job_ns < wall_ns - wall_ns / NOTED_PARTS)
		buffer_printf(&line, ", or %.2f for the job's own %s",
			      used * (double)wall_ns / (double)job_ns, units_duration(job_ns).text);
	buffer_add_char(&line, '.');
	if (count) {
		buffer_add_char(&line, ' ');
		phrase_add_count(&line, (int64_t)count, "finding:", "findings:");
	}
	layout_print_wrapped(&report->terminal, 0, line.data);
}

int report_why(struct report *report, struct error *err)
{
	static const struct column looks[] = {
		{ .name = "bucket", .heading = "USE" },
		{ .name = "core_ns", .heading = "CPU TIME" },
		{ .name = "share", .unit = UNIT_SHARE },
		{ 0 },
	};
	struct diagnosis_tables tables;
	struct service_tables service;
	struct table *ledger;
	struct report_part parts[] = { { "findings", "findings", NULL, &tables.findings },
				       { "ledger", "ledger", looks, &ledger },
				       { "verdict", "verdict", NULL, &tables.verdict },
				       { "phases", "phases", NULL, &tables.phases },
				       { "concurrency", "concurrency", NULL, &tables.concurrency },
				       { 0 } };
	int rc = derive_now(
		report->store,
		DERIVATIONS(&focus_derivation, &concurrency_derivation, &findings_derivation), err);

	if (rc >= 0)
		rc = report_query_all(report, parts, NULL, err);
	if (rc == 0)
		rc = service_query(report, &service, err);
	if (rc == 0)
		rc = report_order(report, tables.findings, 0, err);
	if (rc != 0 || !report_is_text(report))
		return rc != 0 ? rc : report_print(report, err);
	report_print_warnings(report);
	print_headline(report, &tables, ledger);
	findings_print(report, &tables, SIZE_MAX, true);
	findings_print_chart(report, &tables);
	service_print(report, &service);
	print_ledger(report, ledger);
	if (findings_can_be_replayed(&tables)) {
		fputc('\n', report->terminal.stream);
		phrase_print_next(report, NEXT_WIDTH, "whatif", "--fix 1");
	}
	return 0;
}
