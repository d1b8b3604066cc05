#include "analyzer/ingest/text/columns.h"

#include "analyzer/ingest/text/pattern.h"
#include "common/base/cpulist.h"
#include "common/base/units.h"

#define MAX_HEAD_BYTES 512
#define MAX_DIGITS 18

/* Moves from `at` towards `start`. */
struct reverse {
	const char *start, *at;
};

static char previous(const struct reverse *in)
{
	return in->at > in->start ? in->at[-1] : '\0';
}

static bool take(struct reverse *in, char c)
{
	if (previous(in) != c)
		return false;
	in->at--;
	return true;
}

static bool take_blanks(struct reverse *in)
{
	const char *from = in->at;

	while (is_blank(previous(in)))
		in->at--;
	return in->at != from;
}

/* Yields 10 to the power of the number of digits, or 0 if there are none or too many. */
static int64_t take_number(struct reverse *in, int64_t *value)
{
	const char *at = in->at;
	const char *limit = at - MIN(at - in->start, MAX_DIGITS);
	int64_t scale = 1, sum = 0;

	for (; at > limit && is_digit(at[-1]); scale *= 10)
		sum += (*--at - '0') * scale;
	in->at = at;
	*value = sum;
	return scale == 1 || is_digit(previous(in)) ? 0 : scale;
}

static bool take_id(struct reverse *in, int32_t *id)
{
	int64_t value;

	if (!take_number(in, &value) || value > INT32_MAX)
		return false;
	*id = (int32_t)value;
	return true;
}

/* "200us" and a character that flags a long delay. */
static bool take_latency_time(struct reverse *in, struct head *head)
{
	int64_t us;

	if (!previous(in) || !strchr(" +!#*@$", previous(in)))
		return false;
	in->at--;
	if (!take(in, 's') || !take(in, 'u') || !take_number(in, &us) || us >= 1LL << 52)
		return false;
	head->ts = us * NS_PER_US;
	return true;
}

static bool take_time(struct reverse *in, struct head *head)
{
	int64_t fraction, seconds;

	head->in_ticks = false;
	if (!is_digit(previous(in)))
		return take_latency_time(in, head);
	int64_t scale = take_number(in, &fraction);

	if (!take(in, '.')) {
		head->in_ticks = true;
		return scale;
	}
	if (!scale || !take_number(in, &seconds) || seconds >= (1LL << 62) / NS_PER_S)
		return false;
	if (scale == 1000000)
		fraction *= NS_PER_US;
	else if (scale != NS_PER_S)
		fraction = scale < NS_PER_S ? fraction * (NS_PER_S / scale)
					    : fraction / (scale / NS_PER_S);
	head->ts = seconds * NS_PER_S + fraction;
	return true;
}

/* The flag is the third, but the real-time patches put one more before it. */
static enum event_context context_of(struct slice flags)
{
	if (flags.size < 3)
		return CONTEXT_UNKNOWN;
	for (size_t i = 2; i < MIN(flags.size, 4); i++) {
		char c = flags.data[i] | 0x20;

		if (c == 'h' || c == 'z')
			return CONTEXT_HARDIRQ;
		if (c == 's')
			return CONTEXT_SOFTIRQ;
	}
	return CONTEXT_TASK;
}

/* "[001]", "[001] d..2." or "1d..2.". */
static bool take_cpu_and_flags(struct reverse *in, struct head *head)
{
	struct slice flags = { in->at, 0 };

	for (char c; (c = previous(in)) && !is_blank(c) && c != ']'; flags.size++)
		flags.data = --in->at;
	take_blanks(in);
	if (take(in, ']')) {
		if (!take_id(in, &head->cpu) || !take(in, '['))
			return false;
		take_blanks(in);
	} else {
		size_t digits = 0;

		for (head->cpu = 0; digits < MIN(flags.size, 5) && is_digit(flags.data[digits]);
		     digits++)
			head->cpu = head->cpu * 10 + flags.data[digits] - '0';
		flags = slice_after(flags, digits);
		if (!digits || flags.size < 3)
			return false;
	}
	head->context = context_of(flags);
	return head->cpu < MAX_CPUS;
}

/* "(  412)" or "(-----)", if it is there. */
static bool take_process(struct reverse *in, struct head *head)
{
	head->pid = EVENT_UNKNOWN;
	if (!take(in, ')'))
		return true;
	if (is_digit(previous(in)) && !take_id(in, &head->pid))
		return false;
	while (take(in, '-') || take(in, ' '))
		continue;
	if (!take(in, '('))
		return false;
	take_blanks(in);
	return true;
}

/* perf has -1 for a task that has exited: "-1" after a space or a slash. */
static bool take_perf_unknown(struct reverse *in, int32_t *id)
{
	struct reverse before = *in;

	if (*id != 1 || !take(&before, '-') ||
	    (previous(&before) != ' ' && previous(&before) != '/'))
		return false;
	*in = before;
	*id = EVENT_UNKNOWN;
	return true;
}

static bool take_task(struct reverse *in, struct head *head)
{
	if (!take_id(in, &head->tid))
		return false;
	head->is_perf = take_perf_unknown(in, &head->tid) || !take(in, '-');
	if (head->is_perf && take(in, '/')) {
		if (!take_id(in, &head->pid))
			return false;
		take_perf_unknown(in, &head->pid);
	}
	head->task = (struct slice){ in->start, in->at - in->start };
	return !head->is_perf || !head->task.size || is_blank(previous(in));
}

static bool parse_before(struct slice line, const char *colon, struct head *head)
{
	struct reverse in = { line.data, colon };

	if (!take_time(&in, head) || !take_blanks(&in) || !take_cpu_and_flags(&in, head) ||
	    !take_process(&in, head) || !take_task(&in, head))
		return false;
	head->rest = slice_skip_blanks(slice_after(line, colon + 1 - line.data));
	return true;
}

static bool parse_within(struct slice line, size_t from, size_t to, struct head *head)
{
	for (to = MIN(to, line.size); from < to;) {
		const char *colon = memchr(line.data + from, ':', to - from);

		if (!colon)
			break;
		if (parse_before(line, colon, head))
			return true;
		from = colon + 1 - line.data;
	}
	return false;
}

bool head_parse(struct slice line, struct head *head)
{
	return parse_within(line, HEAD_NAME_COLUMNS, MAX_HEAD_BYTES, head) ||
	       parse_within(line, 0, HEAD_NAME_COLUMNS, head);
}

size_t head_missing_columns(const struct head *head)
{
	struct slice name = head->task;

	/* perf pads the tid as well. */
	while (head->is_perf && name.size && is_blank(name.data[name.size - 1]))
		name.size--;
	return name.size < HEAD_NAME_COLUMNS ? HEAD_NAME_COLUMNS - name.size : 0;
}
