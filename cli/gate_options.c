#include "cli/gate_options.h"

#include "cli/command.h"
#include "cli/reading.h"
#include "common/base/embedded.h"

const struct option_spec gate_options[] = {
	{ "fail-if", 0, "GATE",
	  "exit with 3 if this holds, or 4 if that cannot be told; repeatable" },
	{ 0 },
};

int gate_check_begin(struct gate_check *check, const struct args *args, bool compares,
		     struct error *err)
{
	check->args = args;
	check->report.terminal = terminal_of(stdout);
	ARRAY_EACH(option, args->options) {
		if (strcmp(option->name, "fail-if") != 0)
			continue;

		struct gate *gate = ARRAY_PUSH(check->gates);
		int rc = gate_parse(option->value, gate, err);

		if (rc < 0)
			return rc;
		check->comparison.needs_findings |= gate->metric >= METRIC_COUNT;
		if (gate->is_change && !compares) {
			error_describe(
				err, true,
				"\"%s\" is about a change, and there is nothing to compare with",
				gate->text);
			return error_remedy(err, -EINVAL, "Use \"percept diff OLD NEW\".");
		}
	}
	buffer_printf(&check->report.queries, "-- For each run:\n%s",
		      embedded_text("schema/queries/metrics.sql"));
	return reading_set_options(&check->report, args, err);
}

void gate_check_cleanup(struct gate_check *check)
{
	free(check->gates.items);
	comparison_cleanup(&check->comparison);
	report_cleanup(&check->report);
}

int gate_check_add(struct gate_check *check, enum side side, const char *paths, bool details,
		   struct error *err)
{
	bool is_list = access(paths, F_OK) < 0;

	for (const char *at = paths;; at++) {
		AUTO(mem) char *path = mem_copy(at, is_list ? strcspn(at, ",") : strlen(at));
		AUTO(store) struct store *store = NULL;
		int rc = reading_open_store(check->args, path, false, &store, err);

		if (rc == 0)
			rc = comparison_add(&check->comparison, side, store, details, err);
		at += strlen(path);
		if (rc < 0 || !*at)
			return rc;
	}
}

int gate_check_conclude(struct gate_check *check)
{
	static const int statuses[] = {
		[VERDICT_PASSED] = STATUS_OK,
		[VERDICT_INCONCLUSIVE] = STATUS_GATE_INCONCLUSIVE,
		[VERDICT_FAILED] = STATUS_GATE_FAILED,
	};

	ARRAY_EACH(warning, check->comparison.warnings)
		report_warn(&check->report, "%s", *warning);
	return statuses[report_add_gates(&check->report, &check->comparison, check->gates.items,
					 check->gates.count)];
}
