#include <math.h>

#include "analyzer/report/diagnosis.h"

static struct units_text describe(const struct gate *gate, double value, bool is_signed)
{
	struct units_text text;

	if ((!gate->is_percent && gate->metric != METRIC_AT_STAKE_PERCENT) || !isfinite(value))
		return report_metric_text(gate->metric, value, is_signed);
	snprintf(text.text, sizeof(text.text), is_signed ? "%+.1f%%" : "%.1f%%", value);
	return text;
}

enum verdict report_add_gates(struct report *report, const struct comparison *comparison,
			      const struct gate *gates, size_t count)
{
	static const char *const verdicts[] = { "passed", "inconclusive", "failed" };
	static const struct column columns[] = {
		{ .name = "gate", .heading = "FAIL IF" },
		{ .name = "verdict" },
		{ .name = "value", .audience = AUDIENCE_MACHINE },
		{ .name = "noise", .audience = AUDIENCE_MACHINE },
		{ .name = "seen", .audience = AUDIENCE_TEXT },
		{ .name = "reason", .null_text = "", .hide_if_empty = true },
		{ 0 },
	};
	struct table *table = table_new("gates", columns);
	enum verdict worst = VERDICT_PASSED;

	for (const struct gate *gate = gates; gate < gates + count; gate++) {
		struct judgement judgement =
			gate_judge(gate, &comparison->runs[SIDE_OLD], &comparison->runs[SIDE_NEW]);
		AUTO(buffer) struct buffer seen = { 0 };

		buffer_add_text(&seen, describe(gate, judgement.seen.value, gate->is_change).text);
		if (judgement.seen.margin > 0)
			buffer_printf(&seen, ", give or take %s",
				      describe(gate, judgement.seen.margin, false).text);
		table_add_row(table,
			      (struct cell[]){ cell_text(gate->text),
					       cell_text(verdicts[judgement.verdict]),
					       cell_real(judgement.seen.value),
					       cell_real(judgement.seen.margin),
					       cell_text(seen.data), cell_text(judgement.reason) });
		worst = MAX(worst, judgement.verdict);
	}
	report_add(report, table);
	return worst;
}
