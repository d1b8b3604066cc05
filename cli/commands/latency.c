#include "analyzer/report/reports.h"
#include "cli/command.h"
#include "cli/reading.h"

static const struct option_spec options[] = {
	{ "worst", 0, "N", "list the N longest delays, each with who held the CPU" },
	{ "interval", 0, "T", "add a series with a row for each T" },
	{ 0 },
};

static int run(const struct args *args, struct error *err)
{
	struct latency_options wanted = { 0 };
	AUTO(reading) struct reading reading = { 0 };
	int rc = args_count(args, "worst", &wanted.worst, err);

	if (rc == 0)
		rc = args_duration(args, "interval", &wanted.interval_ns, err);
	if (rc == 0 && args_has(args, "interval") && !wanted.interval_ns)
		return error_misuse(err, "--interval cannot be 0");
	if (rc == 0 && wanted.worst > LATENCY_MAX_WORST) {
		error_describe(err, true, "--worst lists at most %d delays", LATENCY_MAX_WORST);
		return error_remedy(err, -EINVAL, "The table delay_cause has them all.");
	}
	if (rc == 0)
		rc = reading_open(&reading, args, args_operand(args, 0, NULL), err);
	return rc < 0 ? rc : report_latency(&reading.report, &wanted, err);
}

const struct command latency_command = {
	.name = "latency",
	.group = GROUP_REPORT,
	.summary = "how long threads waited for a CPU, and behind whom",
	.usage = "[FILE] [OPTIONS]",
	.description =
		"Gives the delay after a wake-up and the delay after a preemption apart. "
		"Percentiles are within 1%, and exact with --interval. Delays that an edge "
		"or a gap cuts are left out. With --profile +timers, it also gives the time from a "
		"timer's deadline, as cyclictest does, split into the late timer and the queue.",
	.examples = "# the worst delays of a service, and who held the CPU\npercept latency "
		    "--select nginx --worst 20\n# a series\npercept latency --interval 1s",
	.options = { options, READING_OPTIONS },
	.max_operands = 1,
	.run = run,
};
