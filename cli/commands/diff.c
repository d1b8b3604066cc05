#include "cli/command.h"
#include "cli/gate_options.h"
#include "cli/reading.h"

static const struct option_spec options[] = {
	{ "old", 0, "FILE", "one more run of the old side; repeatable" },
	{ "new", 0, "FILE", "one more run of the new side; repeatable" },
	{ 0 },
};

static int add_sides(struct gate_check *check, const struct args *args, struct error *err)
{
	bool has_sides = args->tail || args_has(args, "old") || args_has(args, "new");
	int rc = 0;

	if (!has_sides && args->operands.count != 2) {
		error_describe(err, true, "diff takes two recordings");
		return error_remedy(err, -EINVAL,
				    "For several runs a side: percept diff OLD... -- NEW...");
	}
	for (size_t i = 0; i < args->operands.count && rc == 0; i++)
		rc = gate_check_add(check, has_sides ? SIDE_OLD : (enum side)i,
				    args->operands.items[i], true, err);
	for (char **path = args->tail; path && *path && rc == 0; path++)
		rc = gate_check_add(check, SIDE_NEW, *path, true, err);
	ARRAY_EACH(option, args->options)
		if (rc == 0 &&
		    (strcmp(option->name, "old") == 0 || strcmp(option->name, "new") == 0))
			rc = gate_check_add(check, *option->name == 'o' ? SIDE_OLD : SIDE_NEW,
					    option->value, true, err);
	if (rc == 0 &&
	    (!check->comparison.runs[SIDE_OLD].count || !check->comparison.runs[SIDE_NEW].count))
		return error_misuse(err, "each side needs a run");
	return rc;
}

static int run(const struct args *args, struct error *err)
{
	AUTO(gate_check) struct gate_check check = { 0 };
	struct report *report = &check.report;
	int rc = gate_check_begin(&check, args, true, err);

	if (rc == 0)
		rc = add_sides(&check, args, err);
	if (rc == 0)
		rc = report_add_diff(report, &check.comparison, err);
	if (rc < 0)
		return rc;

	int status = gate_check_conclude(&check);

	if (!report_is_text(report))
		return (rc = report_print(report, err)) < 0 ? rc : status;
	report_print_warnings(report);
	report_print_diff(report, &check.comparison);
	return status;
}

const struct command diff_command = {
	.name = "diff",
	.group = GROUP_DIAGNOSE,
	.summary = "explain the change in wall time between runs",
	.usage = "OLD NEW [OPTIONS]\n[OPTIONS] OLD... -- NEW...",
	.description =
		"Compares by ledger bucket, program, critical path and matching process, and where "
		"every run has user stacks, by function. A side "
		"may be several runs: names with commas between, a database of several recordings, "
		"or the second form. Several runs measure the noise; with one a side it is "
		"assumed.\n\nA gate tests wall, cpu, queued, parallelism, delay_p50, delay_p90, "
		"delay_p99, delay_p999, delay_max, failed, processes, switches or at_stake, with "
		"<, <=, > or "
		">=; or it is finding:KIND, as for check. A limit with a sign or a % is on the "
		"change. The exit status is 3 if a gate "
		"holds, and 4 if noise or loss forbids a verdict.",
	.examples = "# what changed?\npercept diff before.dat after.dat\n# in CI, with three runs "
		    "a side\npercept diff a1.dat,a2.dat,a3.dat b1.dat,b2.dat,b3.dat --fail-if "
		    "'wall>+10%'",
	.options = { options, gate_options, READING_OPTIONS },
	.tail = TAIL_AFTER_DASHES,
	.max_operands = SIZE_MAX,
	.run = run,
};
