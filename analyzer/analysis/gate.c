#include "analyzer/analysis/gate.h"

#include <ctype.h>
#include <math.h>

#include "common/base/buffer.h"
#include "common/base/units.h"

#define FINDING_PREFIX "finding:"

static int parse_metric(const char *name, struct gate *gate, struct error *err)
{
	AUTO(mem) char *padded = mem_printf(" %s ", name);
	AUTO(buffer) struct buffer names = { 0 };

	for (gate->metric = 0; gate->metric <= METRIC_AT_STAKE; gate->metric++) {
		const struct metric_spec *spec = &metric_specs[gate->metric];

		if (strcmp(name, spec->name) == 0 || strstr(spec->aliases, padded))
			return 0;
		buffer_printf(&names, "%s%s", names.size ? ", " : "", spec->name);
	}
	error_describe(err, true, "a gate cannot test \"%s\"", name);
	return error_remedy(err, -EINVAL, "It can test: %s, and finding:KIND.", names.data);
}

static int parse_finding(const char *name, struct gate *gate, struct error *err)
{
	AUTO(buffer) struct buffer names = { 0 };

	gate->is_above = true;
	for (enum kind kind = 0; kind < FINDING_KINDS; kind++) {
		gate->metric = METRIC_FINDING + kind;
		if (strcasecmp(name, kind_name(kind)) == 0)
			return 0;
		buffer_printf(&names, "%s%s", names.size ? ", " : "", kind_name(kind));
	}
	error_describe(err, true, "there is no kind of finding \"%s\"", name);
	return error_remedy(err, -EINVAL, "The kinds are: %s.", names.data);
}

static bool parse_limit(char *text, struct gate *gate)
{
	double sign = *text == '-' ? -1 : 1;
	size_t size = strlen(text);
	int64_t ns = 0;
	char *end;

	gate->is_percent = size && text[size - 1] == '%';
	gate->is_change = gate->is_percent || *text == '+' || *text == '-';
	text[size - gate->is_percent] = '\0';
	if (gate->metric == METRIC_AT_STAKE && gate->is_percent && *text != '+' && *text != '-') {
		gate->metric = METRIC_AT_STAKE_PERCENT;
		gate->is_percent = gate->is_change = false;
	}
	text += *text == '+' || *text == '-';
	/* Seconds would be a poor guess here, where a percentage is as likely. */
	if (gate->metric == METRIC_AT_STAKE && !gate->is_percent && strtod(text, NULL) &&
	    !text[strspn(text, "0123456789.")])
		return false;
	if (metric_specs[gate->metric].is_duration && !gate->is_percent) {
		bool is_good = units_parse_duration(text, &ns);

		gate->limit = sign * (double)ns;
		return is_good;
	}
	gate->limit = sign * strtod(text, &end);
	return (isdigit((unsigned char)*text) || *text == '.') && !*end && isfinite(gate->limit);
}

int gate_parse(const char *text, struct gate *out, struct error *err)
{
	AUTO(buffer) struct buffer bare = { 0 };

	for (const char *at = text; *at; at++)
		if (!isspace((unsigned char)*at))
			buffer_add_char(&bare, *at);

	char *relation = bare.data ? strpbrk(bare.data, "<>") : NULL;

	*out = (struct gate){ .text = text };
	if (strncmp(buffer_text(&bare), FINDING_PREFIX, strlen(FINDING_PREFIX)) == 0)
		return parse_finding(buffer_text(&bare) + strlen(FINDING_PREFIX), out, err);
	if (relation) {
		out->is_above = *relation == '>';
		out->includes_limit = relation[1] == '=';
		*relation = '\0';

		int rc = parse_metric(bare.data, out, err);

		if (rc < 0 || parse_limit(relation + 1 + out->includes_limit, out))
			return rc;
	}
	error_describe(err, true, "cannot read the gate \"%s\"", text);
	return error_remedy(
		err, -EINVAL,
		"Write it in quotes, like 'wall>+10%%', 'delay_p99>5ms' or 'parallelism<1.5'.");
}

bool gate_trips(const struct gate *gate, double value)
{
	return value == gate->limit ? gate->includes_limit
				    : (value > gate->limit) == gate->is_above;
}

static const char *find_missing_data(const struct gate *gate, const run_list *runs)
{
	ARRAY_EACH(run, *runs) {
		if (gate->metric >= METRIC_COUNT ? run->may_hide_findings : run->is_incomplete)
			return "part of a recording is missing";
		if (gate->metric == METRIC_FAILED && run->unknown_exits)
			return "some exit statuses are unknown";
	}
	return NULL;
}

struct judgement gate_judge(const struct gate *gate, const run_list *old, const run_list *new)
{
	struct judgement judgement = { .verdict = VERDICT_INCONCLUSIVE,
				       .reason = find_missing_data(gate, new) };
	struct estimate *seen = &judgement.seen;

	*seen = gate->is_change ? metrics_change(old, new, gate->metric)
				: (struct estimate){ metrics_mean(new, gate->metric), 0 };
	if (gate->is_percent) {
		double before = metrics_mean(old, gate->metric);

		*seen = (struct estimate){ seen->value ? 100 * seen->value / before : 0,
					   seen->margin ? 100 * seen->margin / before : 0 };
	}
	if (!judgement.reason && gate->is_change)
		judgement.reason = find_missing_data(gate, old);

	bool at_least = gate_trips(gate, seen->value - seen->margin),
	     at_most = gate_trips(gate, seen->value + seen->margin);

	/* A failure, a call or a finding that was seen is certain, whatever else was missed. */
	if ((gate->metric == METRIC_FAILED || gate->metric >= METRIC_CALL_MAX) && gate->is_above &&
	    !gate->is_change && at_least)
		judgement.reason = NULL;
	if (isnan(seen->value - seen->margin))
		judgement.reason = "the recording does not tell";
	else if (!judgement.reason && at_least != at_most)
		judgement.reason = "the limit is within the noise; give more runs";
	if (!judgement.reason)
		judgement.verdict = at_least ? VERDICT_FAILED : VERDICT_PASSED;
	return judgement;
}
