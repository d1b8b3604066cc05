#include "collector/counter_watch.h"

#include <sys/param.h>
#include <unistd.h>

#include "collector/os/sysfile.h"
#include "common/base/clock.h"

/* The least time between readings, for each CPU. Up to 32 CPUs, that allows one every 100 ms. */
#define PAUSE_PER_CPU_NS (3 * NS_PER_MS)

/* The columns of a CPU's line in /proc/stat. */
enum {
	STAT_HARDIRQ = 5,
	STAT_SOFTIRQ,
	STAT_STEAL,
	STAT_COLUMNS
};

static const char *proc_of(const struct counter_watch *watch)
{
	return watch->proc ?: "/proc";
}

static void take_cpu(struct counter_watch *watch, const char *line, int64_t ts,
		     struct note_buffer *notes)
{
	int64_t columns[STAT_COLUMNS], tick_ns = NS_PER_S / sysconf(_SC_CLK_TCK);
	char *end;
	unsigned long cpu = strtoul(line, &end, 10);

	if (cpu >= MAX_CPUS)
		return;
	for (size_t i = 0; i < STAT_COLUMNS; i++)
		columns[i] = strtoll(end, &end, 10);
	while (watch->cpus.count <= cpu)
		(void)ARRAY_PUSH(watch->cpus);

	struct cpu_ticks *last = &watch->cpus.items[cpu];
	struct cpu_ticks now = { true, columns[STAT_STEAL], columns[STAT_HARDIRQ],
				 columns[STAT_SOFTIRQ] };
	struct note note = { NOTE_CPU_COUNTERS, 5, ts,
			     .values = { (int64_t)cpu, ts - watch->last_ts,
					 MAX(now.steal - last->steal, 0) * tick_ns,
					 MAX(now.hardirq - last->hardirq, 0) * tick_ns,
					 MAX(now.softirq - last->softirq, 0) * tick_ns } };

	if (last->is_known && (note.values[2] || note.values[3] || note.values[4]))
		note_buffer_add(notes, &note);
	*last = now;
}

static void sample_cpus(struct counter_watch *watch, int64_t ts, struct note_buffer *notes)
{
	static const char start[] = "\ncpu";

	sysfile_read(&watch->text, "%s/stat", proc_of(watch));
	for (const char *at = buffer_text(&watch->text); (at = strstr(at, start));)
		take_cpu(watch, at += strlen(start), ts, notes);
}

/* Of a line such as "some avg10=0.00 avg60=0.00 avg300=0.00 total=3823511". */
static int64_t total_us_of(const struct buffer *text, const char *word)
{
	const char *line = strstr(buffer_text(text), word);
	const char *total = line ? strstr(line, "total=") : NULL;

	return total ? strtoll(total + strlen("total="), NULL, 10) : NOTE_UNKNOWN;
}

static void sample_pressure(struct counter_watch *watch, int64_t ts, struct note_buffer *notes)
{
	/* In the order of NOTE_PRESSURE's values. A NULL file is the one before. */
	static const struct {
		const char *file, *word;
	} counters[PRESSURE_COUNTERS] = {
		{ "cpu", "some" },    { "io", "some" }, { NULL, "full" },
		{ "memory", "some" }, { NULL, "full" },
	};
	struct note note = { NOTE_PRESSURE, 1 + PRESSURE_COUNTERS, ts,
			     .values = { ts - watch->last_ts } };
	bool has_any = false;

	for (size_t i = 0; i < PRESSURE_COUNTERS; i++) {
		if (counters[i].file)
			sysfile_read(&watch->text, "%s/pressure/%s", proc_of(watch),
				     counters[i].file);

		int64_t last_us = watch->pressure_us[i];
		int64_t total_us = total_us_of(&watch->text, counters[i].word);
		bool is_known = watch->last_ts && last_us >= 0 && total_us >= last_us;

		note.values[i + 1] = is_known ? (total_us - last_us) * NS_PER_US : NOTE_UNKNOWN;
		watch->pressure_us[i] = total_us;
		has_any |= is_known;
	}
	if (has_any)
		note_buffer_add(notes, &note);
}

void counter_watch_sample(struct counter_watch *watch, struct note_buffer *notes, bool is_needed)
{
	int64_t ts = clock_now_ns();

	if (!is_needed && ts - watch->last_ts < (int64_t)watch->cpus.count * PAUSE_PER_CPU_NS)
		return;
	sample_cpus(watch, ts, notes);
	sample_pressure(watch, ts, notes);
	watch->last_ts = ts;
}

void counter_watch_cleanup(struct counter_watch *watch)
{
	free(watch->cpus.items);
	buffer_cleanup(&watch->text);
	*watch = (struct counter_watch){ 0 };
}
