#include "analyzer/ingest/text/columns.h"

#include "analyzer/ingest/text/pattern.h"
#include "common/base/cpulist.h"
#include "common/base/units.h"

#define MAX_COLUMNS_BYTES 512
#define MAX_DIGITS 18

/* Moves from `at` towards `start`. */
struct reverse_cursor {
	const char *start, *at;
};

static char previous(const struct reverse_cursor *in)
{
	return in->at > in->start ? in->at[-1] : '\0';
}

static bool take(struct reverse_cursor *in, char c)
{
	if (previous(in) != c)
		return false;
	in->at--;
	return true;
}

static bool take_blanks(struct reverse_cursor *in)
{
	const char *from = in->at;

	while (is_blank(previous(in)))
		in->at--;
	return in->at != from;
}

/* Yields 10 to the power of the number of digits, or 0 if there are none or too many. */
static int64_t take_number(struct reverse_cursor *in, int64_t *value)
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

static bool take_id(struct reverse_cursor *in, int32_t *id)
{
	int64_t value;

	if (!take_number(in, &value) || value > INT32_MAX)
		return false;
	*id = (int32_t)value;
	return true;
}

/* "200us" and a character that flags a long delay. */
static bool take_latency_time(struct reverse_cursor *in, struct columns *columns)
{
	int64_t us;

	if (!previous(in) || !strchr(" +!#*@$", previous(in)))
		return false;
	in->at--;
	if (!take(in, 's') || !take(in, 'u') || !take_number(in, &us) || us >= 1LL << 52)
		return false;
	columns->ts = us * NS_PER_US;
	return true;
}

static bool take_time(struct reverse_cursor *in, struct columns *columns)
{
	int64_t fraction, seconds;

	columns->in_ticks = false;
	if (!is_digit(previous(in)))
		return take_latency_time(in, columns);
	int64_t scale = take_number(in, &fraction);

	if (!take(in, '.')) {
		columns->in_ticks = true;
		return scale;
	}
	if (!scale || !take_number(in, &seconds) || seconds >= (1LL << 62) / NS_PER_S)
		return false;
	if (scale == 1000000)
		fraction *= NS_PER_US;
	else if (scale != NS_PER_S)
		fraction = scale < NS_PER_S ? fraction * (NS_PER_S / scale)
					    : fraction / (scale / NS_PER_S);
	columns->ts = seconds * NS_PER_S + fraction;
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
static bool take_cpu_and_flags(struct reverse_cursor *in, struct columns *columns)
{
	struct slice flags = { in->at, 0 };

	for (char c; (c = previous(in)) && !is_blank(c) && c != ']'; flags.size++)
		flags.data = --in->at;
	take_blanks(in);
	if (take(in, ']')) {
		if (!take_id(in, &columns->cpu) || !take(in, '['))
			return false;
		take_blanks(in);
	} else {
		size_t digits = 0;

		for (columns->cpu = 0; digits < MIN(flags.size, 5) && is_digit(flags.data[digits]);
		     digits++)
			columns->cpu = columns->cpu * 10 + flags.data[digits] - '0';
		flags = slice_after(flags, digits);
		if (!digits || flags.size < 3)
			return false;
	}
	columns->context = context_of(flags);
	columns->allows_interrupts = flags.size && flags.data[0] == '.';
	return columns->cpu < MAX_CPUS;
}

/* "(  412)" or "(-----)", if it is there. */
static bool take_process(struct reverse_cursor *in, struct columns *columns)
{
	columns->pid = EVENT_UNKNOWN;
	if (!take(in, ')'))
		return true;
	if (is_digit(previous(in)) && !take_id(in, &columns->pid))
		return false;
	while (take(in, '-') || take(in, ' '))
		continue;
	if (!take(in, '('))
		return false;
	take_blanks(in);
	return true;
}

/* perf has -1 for a task that has exited: "-1" after a space or a slash. */
static bool take_perf_unknown(struct reverse_cursor *in, int32_t *id)
{
	struct reverse_cursor before = *in;

	if (*id != 1 || !take(&before, '-') ||
	    (previous(&before) != ' ' && previous(&before) != '/'))
		return false;
	*in = before;
	*id = EVENT_UNKNOWN;
	return true;
}

static bool take_task(struct reverse_cursor *in, struct columns *columns)
{
	if (!take_id(in, &columns->tid))
		return false;
	columns->is_perf = take_perf_unknown(in, &columns->tid) || !take(in, '-');
	if (columns->is_perf && take(in, '/')) {
		if (!take_id(in, &columns->pid))
			return false;
		take_perf_unknown(in, &columns->pid);
	}
	columns->task = (struct slice){ in->start, in->at - in->start };
	return !columns->is_perf || !columns->task.size || is_blank(previous(in));
}

static bool parse_before(struct slice line, const char *colon, struct columns *columns)
{
	struct reverse_cursor in = { line.data, colon };

	if (!take_time(&in, columns) || !take_blanks(&in) || !take_cpu_and_flags(&in, columns) ||
	    !take_process(&in, columns) || !take_task(&in, columns))
		return false;
	columns->rest = slice_skip_blanks(slice_after(line, colon + 1 - line.data));
	return true;
}

static bool parse_within(struct slice line, size_t from, size_t to, struct columns *columns)
{
	for (to = MIN(to, line.size); from < to;) {
		const char *colon = memchr(line.data + from, ':', to - from);

		if (!colon)
			break;
		if (parse_before(line, colon, columns))
			return true;
		from = colon + 1 - line.data;
	}
	return false;
}

bool columns_parse(struct slice line, struct columns *columns)
{
	return parse_within(line, COLUMNS_NAME_WIDTH, MAX_COLUMNS_BYTES, columns) ||
	       parse_within(line, 0, COLUMNS_NAME_WIDTH, columns);
}

/* Removes the next of the function_graph tracer's columns, and puts a cursor at its end. */
static struct reverse_cursor cut_graph_column(struct slice *line)
{
	const char *bar = memchr(line->data, '|', line->size);
	struct reverse_cursor in = { line->data, bar ?: line->data };

	*line = slice_after(*line, bar ? bar + 1 - line->data : 0);
	take_blanks(&in);
	return in;
}

bool columns_parse_graph(struct slice line, struct columns *columns)
{
	const char *comment = line.size ? memmem(line.data, line.size, "/* ", 3) : NULL;
	union capture cpu[PATTERN_MAX_CAPTURES];

	if (!comment || !slice_cut_suffix(&line, " */") || comment + 3 > line.data + line.size)
		return false;
	*columns = (struct columns){ .tid = EVENT_UNKNOWN,
				     .pid = EVENT_UNKNOWN,
				     .rest = slice_after(line, comment + 3 - line.data) };
	line.size = comment - line.data;

	struct reverse_cursor time = cut_graph_column(&line);

	if (!take_time(&time, columns) || columns->in_ticks ||
	    !pattern_match(line, "%D) %p", cpu) || (uint64_t)cpu[0].number >= MAX_CPUS)
		return false;
	columns->cpu = (int32_t)cpu[0].number;
	line = cpu[1].text;
	/* The task and the flags are there only on request. */
	for (struct reverse_cursor in = cut_graph_column(&line); in.at > in.start;
	     in = cut_graph_column(&line)) {
		struct slice word = slice_skip_blanks((struct slice){ in.start, in.at - in.start });
		int32_t tid;

		if (take_id(&in, &tid) && take(&in, '-'))
			columns->tid = tid;
		else if (word.data[0] == 'd')
			columns->context = context_of(word);
	}
	return true;
}

struct slice columns_origin(const struct columns *columns)
{
	struct slice task = columns->task;
	/* The task's own name, which may have a colon too, fills the rest. */
	const char *colon =
		columns->is_perf || task.size <= COLUMNS_NAME_WIDTH
			? NULL
			: memmem(task.data, task.size - COLUMNS_NAME_WIDTH + 1, ": ", 2);

	return slice_skip_blanks((struct slice){ task.data, colon ? colon - task.data : 0 });
}

size_t columns_missing_name_bytes(const struct columns *columns)
{
	struct slice name = columns->task;

	/* perf pads the tid as well. */
	while (columns->is_perf && name.size && is_blank(name.data[name.size - 1]))
		name.size--;
	return name.size < COLUMNS_NAME_WIDTH ? COLUMNS_NAME_WIDTH - name.size : 0;
}
