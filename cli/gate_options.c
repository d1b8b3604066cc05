#include "cli/gate_options.h"

#include "cli/command.h"
#include "cli/reading.h"
#include "common/base/embedded.h"

const struct option_spec gate_options[] = {
	{ "fail-if", 0, "GATE",
	  "exit with 3 if this holds, or 4 if that cannot be told; repeatable" },
	{ 0 },
};

int judging_begin(struct judging *judging, const struct args *args, bool compares,
		  struct error *err)
{
	judging->args = args;
	judging->report.terminal = terminal_of(stdout);
	ARRAY_EACH(option, args->options) {
		if (strcmp(option->name, "fail-if") != 0)
			continue;

		struct gate *gate = ARRAY_PUSH(judging->gates);
		int rc = gate_parse(option->value, gate, err);

		if (rc < 0)
			return rc;
		if (gate->is_change && !compares) {
			error_describe(
				err, true,
				"\"%s\" is about a change, and there is nothing to compare with",
				gate->text);
			return error_remedy(err, -EINVAL, "Use \"percept diff OLD NEW\".");
		}
	}
	buffer_printf(&judging->report.queries, "-- For each run:\n%s",
		      embedded_text("schema/queries/metrics.sql"));
	return reading_set_options(&judging->report, args, err);
}

void judging_cleanup(struct judging *judging)
{
	free(judging->gates.items);
	comparison_cleanup(&judging->comparison);
	report_cleanup(&judging->report);
}

int judging_add(struct judging *judging, enum side side, const char *paths, bool details,
		struct error *err)
{
	bool is_list = access(paths, F_OK) < 0;

	for (const char *at = paths;; at++) {
		AUTO(mem) char *path = mem_copy(at, is_list ? strcspn(at, ",") : strlen(at));
		AUTO(store) struct store *store = NULL;
		int rc = reading_open_store(judging->args, path, false, &store, err);

		if (rc == 0)
			rc = comparison_add(&judging->comparison, side, store, details, err);
		at += strlen(path);
		if (rc < 0 || !*at)
			return rc;
	}
}

int judging_conclude(struct judging *judging)
{
	static const int statuses[] = {
		[VERDICT_PASSED] = STATUS_OK,
		[VERDICT_INCONCLUSIVE] = STATUS_GATE_INCONCLUSIVE,
		[VERDICT_FAILED] = STATUS_GATE_FAILED,
	};

	ARRAY_EACH(warning, judging->comparison.warnings)
		report_warn(&judging->report, "%s", *warning);
	return statuses[report_add_gates(&judging->report, &judging->comparison,
					 judging->gates.items, judging->gates.count)];
}
