#include "analyzer/ingest/text/notices.h"

#include <inttypes.h>

#include "analyzer/ingest/text/pattern.h"
#include "common/tracefile/facts.h"

/* Keeps sums far from overflow. */
#define MAX_LOST (1LL << 48)
/* Perfetto's traceconv gives every trace this header. */
#define TRACECONV_ENTRIES "30624/30624   #P:4"

void notices_add_loss(struct notices *notices, int64_t cpu, int64_t count)
{
	if (cpu < 0 || cpu >= MAX_CPUS)
		return;
	int64_t earlier = cpulist_has(&notices->has_loss, cpu) ? notices->lost[cpu] : 0;
	bool known = earlier >= 0 && count >= 0 && count < MAX_LOST - earlier;

	notices->lost[cpu] = known ? earlier + count : EVENT_UNKNOWN;
	cpulist_add(&notices->has_loss, cpu);
}

static void report_loss(struct notices *notices, int32_t cpu, int64_t ts,
			struct reorder_buffer *reorder)
{
	struct event *event = &reorder_buffer_prepare(reorder)->event;

	event->type = EVENT_LOST;
	event->ts = MAX(ts, reorder->released_ts);
	event->cpu = cpu;
	event->lost.count = notices->lost[cpu];
	reorder_buffer_add(reorder);
	notices->has_loss.words[cpu / 64] &= ~(1ULL << cpu % 64);
}

void notices_before_event(struct notices *notices, int32_t cpu, int64_t ts,
			  struct reorder_buffer *reorder)
{
	if (unlikely(!cpulist_has(&notices->seen, cpu))) {
		cpulist_add(&notices->seen, cpu);
		if (notices->overrun && !cpulist_has(&notices->has_loss, cpu))
			notices_add_loss(notices, cpu, EVENT_UNKNOWN);
	}
	if (unlikely(cpulist_has(&notices->has_loss, cpu)))
		report_loss(notices, cpu, ts, reorder);
}

/* Headers give only a number of CPUs. Those that wrote nothing are taken to be the lowest. */
static void report_cpus(const struct notices *notices, struct reorder_buffer *reorder)
{
	AUTO(buffer) struct buffer text = { 0 };
	struct cpulist cpus = notices->seen;
	int64_t silent = notices->cpu_count - cpulist_count(&cpus);

	for (unsigned cpu = 0; silent > 0 && cpu < MAX_CPUS; cpu++) {
		silent -= !cpulist_has(&cpus, cpu);
		cpulist_add(&cpus, cpu);
	}
	cpulist_format(&cpus, &text);
	reorder_buffer_add_fact(reorder, FACT_ONLINE_CPUS, buffer_slice(&text));
}

static void set_cpu_count(struct notices *notices, int64_t count, struct reorder_buffer *reorder)
{
	if (count < 1 || count > MAX_CPUS)
		return;
	notices->cpu_count = count;
	report_cpus(notices, reorder);
}

void notices_finish(struct notices *notices, struct reorder_buffer *reorder)
{
	for (int32_t cpu = 0; cpu < MAX_CPUS; cpu++)
		if (cpulist_has(&notices->has_loss, cpu))
			report_loss(notices, cpu, reorder_buffer_latest_ts(reorder), reorder);
	if (notices->cpu_count)
		report_cpus(notices, reorder);
}

static void read_entries(struct notices *notices, int64_t kept, int64_t written,
			 struct reorder_buffer *reorder)
{
	AUTO(buffer) struct buffer text = { 0 };

	if (kept < 0 || written <= kept)
		return;
	notices->overrun = true;
	buffer_printf(&text, "%" PRId64, written - kept);
	reorder_buffer_add_fact(reorder, FACT_LOST_EVENTS, buffer_slice(&text));
}

static void read_comment(struct notices *notices, struct slice line, struct reorder_buffer *reorder)
{
	union capture c[PATTERN_MAX_CAPTURES];

	if (pattern_match(line, "# tracer: %w", c)) {
		notices->from_kernel = true;
		notices->function_graph = slice_equals(c[0].text, "function_graph");
	} else if (pattern_match(line, "# entries-in-buffer/entries-written: %d/%d", c) ||
		   pattern_match(line, "# latency: %w us, #%d/%d,", c + 2)) {
		size_t at = slice_starts_with(line, "# latency") ? 3 : 0;

		read_entries(notices, c[at].number, c[at + 1].number, reorder);
		if (!slice_contains(line, TRACECONV_ENTRIES) &&
		    (pattern_find(line, "#P:%d", c) || pattern_find(line, "#P:%d)", c)))
			set_cpu_count(notices, c[0].number, reorder);
	} else if (pattern_match(line, "##### CPU %d buffer started", c)) {
		notices->overrun = true;
	} else if (pattern_match(line, "# nrcpus online : %d", c)) {
		set_cpu_count(notices, c[0].number, reorder);
	} else if (pattern_match(line, "# hostname : %w", c)) {
		reorder_buffer_add_fact(reorder, FACT_HOSTNAME, c[0].text);
	} else if (pattern_match(line, "# os release : %w", c)) {
		reorder_buffer_add_fact(reorder, FACT_KERNEL, c[0].text);
	} else if (pattern_match(line, "# arch : %w", c)) {
		reorder_buffer_add_fact(reorder, FACT_ARCH, c[0].text);
	}
}

static bool parse_loss(struct slice line, union capture *c)
{
	c[1].number = EVENT_UNKNOWN;
	return slice_contains(line, "CPU:") &&
	       (pattern_find(line, "CPU:%d [LOST EVENTS]", c) ||
		pattern_find(line, "CPU:%d [EVENTS DROPPED]", c) ||
		pattern_find(line, "CPU:%d [LOST %d EVENTS]", c) ||
		pattern_find(line, "CPU:%d [%d EVENTS DROPPED]", c));
}

bool notices_recognise(struct slice line)
{
	union capture c[PATTERN_MAX_CAPTURES];

	if (slice_starts_with(line, "#"))
		return true;
	line = slice_skip_blanks(line);
	return slice_starts_with(line, "# ") || slice_equals(line, "#") || parse_loss(line, c) ||
	       pattern_match(line, "cpus=%d", c) || pattern_match(line, "version = %d", c) ||
	       pattern_match(line, "CPU %d is empty", c) || slice_equals(line, "TRACE:") ||
	       slice_starts_with(line, "capturing trace...");
}

void notices_read(struct notices *notices, struct slice line, struct reorder_buffer *reorder)
{
	union capture c[PATTERN_MAX_CAPTURES];

	line = slice_skip_blanks(line);
	if (slice_starts_with(line, "#")) {
		read_comment(notices, line, reorder);
	} else if (pattern_match(line, "cpus=%d", c)) {
		notices->from_trace_cmd = true;
		set_cpu_count(notices, c[0].number, reorder);
	} else if (parse_loss(line, c)) {
		notices_add_loss(notices, c[0].number, c[1].number);
	}
}
